"""Brings states and the agent's acts of format 1 up to format 2, as plain data."""

from collections.abc import Callable
from datetime import datetime

from askwise.dialogue.agent_acts import PROMPTS
from askwise.domain.symbols import ANY, SPECIAL_VALUES
from askwise.upgrades.format_2 import Data


def upgraded_act(act: Data) -> Data:
    """A booking, and the three kinds of repair, had types of the benchmark's vocabulary."""
    if act.get("row") is not None and act["type"] == "inform":
        return act | {"type": "booked"}
    if act.get("request") and act["type"] in ("multiple_choice", "deny", "not_sure"):
        return act | {"type": "select" if act["type"] == "not_sure" and act.get("options") else "request"}
    return act | {"type": "ask_change"} if act["type"] == "not_sure" else act


def upgraded_state(state: Data) -> Data:
    """A role had an entry in each of several fields. A row that was named as booked stands as the booking."""
    roles: dict[str, Data] = {}
    doubts = state.get("doubts", {}) | ({state["active"]: state.get("decision")} if state.get("active") else {})
    held = {concept: waiting[0] for concept, waiting in state.get("held", {}).items() if waiting}
    for key, entries in ("evidence", held | state.get("evidence", {})), ("asked", state.get("asked", {})):
        for name, entry in entries.items():
            roles.setdefault(name, {})[key] = entry
    for name, value in state.get("known", {}).items():
        roles.setdefault(name, {})["wish"] = [value]
    for name, doubt in doubts.items():
        if roles.get(name, {}).get("evidence") and doubt and doubt["action"] in ("ask", "verify"):
            roles[name]["pending"] = doubt
    for name, value in state.get("refused", ()):
        wish = roles.setdefault(name, {}).setdefault("wish", [None])
        if wish[0] in (None, ANY):
            wish[1:] = [[], [], [*(wish[3] if wish[1:] else ()), value]]
    kept: Data = {
        key: state[key] for key in ("wanted", "told", "verdicts", "strain", "user_act", "turns") if key in state
    }
    if agent_act := state.get("agent_act"):
        kept["agent_act"] = act if (act := upgraded_act(agent_act))["type"] in PROMPTS else {"type": "ask_more"}
    booking = state.get("booking") or {}
    if state.get("booked") and not state.get("complaints") and booking.get("row") is not None:
        values = {role: each for role, each in state.get("booked_with", {}).items() if each not in SPECIAL_VALUES}
        kept["booking"] = [booking["task"], booking["row"], values]
        kept["offer"] = ["booked", booking["task"], [booking["row"]]]
    elif passed := state.get("passed"):
        kept["offer"] = ["none", passed[-1][0], [], [row for task, row in passed if task == passed[-1][0]]]
    return kept | {"roles": roles}


def upgraded_transcript(transcript: Data) -> Data:
    exchanges = [each | {"agent": upgraded_act(each["agent"])} for each in transcript.get("exchanges", ())]
    return transcript | {"exchanges": exchanges, "state": upgraded_state(transcript.get("state", {}))}


def upgraded_turn(turn: Data) -> Data:
    """A stored turn had one act."""
    if "acts" in turn or not turn.get("act"):
        return turn
    return turn | {"act": upgraded_act(turn["act"]), "acts": [upgraded_act(turn["act"])]}


def upgraded_snapshot(snapshot: Data, books: Callable[[str], bool], has_function: bool, now: datetime) -> Data:
    """A row was called booked once it was named, though a task may only find, or a function wait for a yes.

    There was no clock, so "tomorrow" is taken from `now`.
    """
    state: Data = upgraded_state(snapshot["state"]) | {"misses": snapshot.get("misses", 0), "now": now}
    if made := snapshot.get("booked"):
        state["booking"] = [made["task"], made["row_number"], made["values"]]
    elif "booking" in state and (has_function or not books(state["booking"][0])):
        task, row, values = state.pop("booking")
        state["offer"] = ["read_back" if has_function else "found", task, [row]]
        if has_function and not snapshot.get("done"):
            state["agent_act"] = {"type": "read_back", "inform": values, "row": row, "task": task}
    if snapshot.get("done") and state.get("agent_act", {}).get("type") != "closing":
        state["agent_act"] = {"type": "thanks"}
    return {"state": state}
