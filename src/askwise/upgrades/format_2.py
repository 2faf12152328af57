"""Brings states and the agent's acts of format 2 up to date, as plain data, before they are validated.

Format 2 had one class for all acts, one task at a time, and row numbers in place of options. Without the domain a
number cannot become an option, so it becomes a placeholder, which `row_numbers.py` fills in.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from askwise.dialogue.state import Tries
from askwise.domain.symbols import ANY

Data = dict[str, Any]
KnownRows = Mapping[tuple[str, int], Data]  # by task and number: the cells, where the record has them
PLACEHOLDER = "row "  # the key of a placeholder is this and the row's number
_SUMMARIES = "read_back", "confirm_cancel", "booked", "found", "status", "located", "replaces"
_NO_ROWS: KnownRows = {}


def _option(task: str, number: int | None, known: KnownRows, row: Data | None = None) -> Data:
    number = -1 if number is None else number
    return {"task": task, "key": f"{PLACEHOLDER}{number}", "cells": {}, "row": row or known.get((task, number), {})}


def _whole(stored: Sequence[Any], *defaults: Any) -> list[Any]:
    """The fields of a stored tuple, with the defaults for those at its end that it leaves out."""
    return [*stored, *defaults[len(stored) :]]


def upgraded_act(act: Data, known: KnownRows = _NO_ROWS) -> Data:
    """Each class of act takes the fields that it has, and ignores the others."""
    type, inform, task = act["type"], act.get("inform", {}), act.get("task")
    slot = next(iter((*act.get("request", ()), *inform)), None)
    new: Data = act | {"role": slot, "slot": slot, "values": inform, "wishes": act.get("wishes") or {}}
    if type in ("request", "select"):
        new["said"] = inform.get(slot, "")
    elif type == "confirm_question":
        new["wish"] = _led_by(new["wishes"].get(slot), inform.get(slot))
    elif type == "which_role":
        new |= {"concept": slot, "value": inform[slot]}
    elif type == "offer":
        new |= {"rows": [_option(task or "", number, known) for number in act["rows"]], "shared": inform}
    elif type in _SUMMARIES or act.get("row") is not None:
        new["row"] = _option(task or "", act.get("row"), known) | {"cells": act.get("cells") or {}}
    return new


def _led_by(form: Sequence[Any] | None, value: str | None) -> list[Any]:
    """A check had the form of the wish apart from its first value."""
    _, among, bounds, _ = _whole(form if form and value != ANY else (), None, (), (), ())
    if bounds:
        return [ANY, [], [[bounds[0][0], value], *bounds[1:]]]
    return [ANY, [value, *among[1:]]] if among else [value]


def _booking(booking: Sequence[Any], known: KnownRows = _NO_ROWS) -> Data:
    task, number, values, row, reference = _whole(booking, "", 0, {}, {}, "")
    return {"option": _option(task, number, known, row), "values": values, "reference": reference}


def upgraded_operation(operation: Sequence[Any]) -> list[Any]:
    """A backend knows it by a key without quotes, and may not have answered the last try."""
    kind, booking, turn, replaces = _whole(operation, "", None, 0, None)
    tries = Tries(failed=1, running_until=1, has_bare_key=True)
    return [kind, _booking(booking), turn, replaces and _booking(replaces), [*tries]]


def _role(role: Data) -> Data:
    """A value that waited for a check was kept apart from the evidence."""
    if not (guess := role.get("guess")):
        return role
    value, among, bounds, _ = _whole(guess, None, (), (), ())
    lead = bounds[0][1] if bounds else among[0] if among else value
    evidence = [*role.get("evidence", ()), {"heard": lead, "unsure": True}]
    form = guess if among or bounds else None
    return role | {"evidence": evidence, "form": form, "pending": {"action": "verify", "value": lead}}


def _frame_of(booking: Data, finished: int) -> Data:
    roles = {role: {"wish": [value]} for role, value in booking["values"].items()}
    return {"roles": roles, "offer": ["booked", [booking["option"]]], "booking": booking, "finished": finished}


def upgraded_state(state: Data, known: KnownRows = _NO_ROWS) -> Data:
    new: Data = state | {"roles": {name: _role(role) for name, role in state.get("roles", {}).items()}}
    phase, task, rows, passed = _whole(state.get("offer", ()), "none", None, (), ())
    new["offer"] = [phase, *([_option(task, number, known) for number in each] for each in (rows, passed))]
    new["set_aside"] = [_frame_of(_booking(e, known), n) for n, e in enumerate(state.get("earlier", ()), 1)]
    new["gone"] = [_option(task, number, known) for task, number in state.get("gone", ())]
    new["repeats"] = state.get("strain", 0)
    if state.get("booking"):
        new["booking"] = _booking(state["booking"], known)
        new["offer"][1] = [new["booking"]["option"]] if phase == "booked" else new["offer"][1]
    if state.get("booking") or phase == "found":
        new["finished"] = state.get("turns", 0)
    if state.get("unsettled"):
        new["unsettled"] = upgraded_operation(state["unsettled"])
    return new | {key: upgraded_act(state[key], known) for key in ("agent_act", "due") if state.get(key)}


def upgraded_snapshot(snapshot: Data) -> Data:
    known = {(task, number): cells for task, number, cells in snapshot.get("rows", ())}
    return snapshot | {"state": upgraded_state(snapshot["state"], known)}


def upgraded_transcript(transcript: Data) -> Data:
    exchanges = [
        each | {"agent": upgraded_act(each["agent"]), "told": [*map(upgraded_act, each.get("told", ()))]}
        for each in transcript.get("exchanges", ())
    ]
    return transcript | {"exchanges": exchanges, "state": upgraded_state(transcript.get("state", {}))}


def upgraded_turn(turn: Data) -> Data:
    """A stored turn has the whole of the rows that it named, which matters if they came from a table that was live."""
    known: KnownRows = {}
    for act in turn.get("acts", ()):
        if numbers := act.get("rows") or ([] if act.get("row") is None else [act["row"]]):
            known = {(act["task"], number): row for number, row in zip(numbers, turn.get("rows", ()), strict=False)}
    acts = [upgraded_act(act, known) for act in turn.get("acts", ())]
    return turn | {"acts": acts, "act": turn.get("act") and upgraded_act(turn["act"], known)}
