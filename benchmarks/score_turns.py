"""Scores single turns in callers' own words, each said at a known point of a chat. `turns/README.md` has the format.

python benchmarks/score_turns.py FOLDER... [--show missed harmful] [--json]
python benchmarks/score_turns.py FOLDER... --prompts       what the agent has said at each point
python benchmarks/score_turns.py FOLDER... --requests DIR  writes what a language model would be sent
python benchmarks/score_turns.py FOLDER... --recorded      replays its answers, from each folder's answers.jsonl
"""

import argparse
import csv
import json
import sys
import time
from collections import Counter, defaultdict
from datetime import datetime
from pathlib import Path

import numpy as np
import yaml

import askwise
from askwise.nlu.llm import LanguageModel
from askwise.util.completions import NoTime

NOW = datetime(2027, 1, 4, 8)  # a Monday
OUTCOMES = "right", "missed", "harmful"
LOOKING_UP = {"ask_reference", "ask_detail"}
DONE = {"booked", "changed", "cancelled"}
CLAIMS = {"inform", "affirm", "negate", "count", "values"}


class Diary:
    def book(self, task, row, values, key):
        return "48213957"

    def find(self, reference, values):
        return []

    def cancel(self, reference, key):
        return True


class AskThenOffer:
    """Asks for all that it may, so that the points of a chat do not depend on a tuned manager."""

    def choose(self, states):
        offer = askwise.Action("inform", "taskcomplete")
        orders = ([each for each in state.allowed if each.type == "request"] + [offer] for state in states)
        return [
            next((each for each in order if each in state.allowed), state.allowed[0])
            for order, state in zip(orders, states, strict=True)
        ]


class Recording:
    """In place of a language model's endpoint. It is asked only about the scored turn, whose number is `line`."""

    def __init__(self, folder):
        lines = (folder / "answers.jsonl").read_text().splitlines() if (folder / "answers.jsonl").exists() else []
        self.answers = {each["line"]: each for each in map(json.loads, lines)}
        self.line, self.task, self.requests = None, "", []

    def ask(self, task, turn, schema, form, *limits):
        if self.line is not None:
            self.task = task
            self.requests.append({"line": self.line, **turn})
        if self.line not in self.answers:
            raise NoTime("No answer is recorded.")
        return form.model_validate(self.answers[self.line])


def act_types(turn):
    return {act.type for act in turn.acts}


class Business:
    def __init__(self, folder, is_recorded=False):
        self.spec = yaml.safe_load((folder / "domain.yaml").read_text())
        self.caller = yaml.load((folder / "caller.yaml").read_text(), yaml.BaseLoader)  # every value as text
        self.answers = [each["answer"] for each in self.spec["faq"]]
        self.agent = askwise.Agent(askwise.load_domain(str(folder)), AskThenOffer())
        self.recording, self.seconds, self.wrong_bookings = Recording(folder), [], 0
        if is_recorded:
            self.agent.understander = LanguageModel(self.agent.domain, self.agent.lexical, self.recording, 1)
        with open(folder / "table.csv", newline="") as file:
            rows = list(csv.DictReader(file))
        self.values = {role: self._values_of(role, rows) for role in self.spec["roles"]}

    def _values_of(self, role, rows):
        """Empty for a name or a phone number."""
        if role in rows[0]:
            return sorted({row[role] for row in rows})
        concept = self.spec.get("concepts", {}).get(self.spec["roles"][role].get("concept", role), {})
        if "range" in concept:
            return [str(number) for number in range(concept["range"][0], concept["range"][1] + 1)]
        return concept.get("values", [])

    def wishes(self, chat):
        """For each role the values that the caller would take, or the name or number that they gave."""
        return {
            role: frozenset(each for each in values if chat.allows(role, each)) if values else chat.roles()[role].value
            for role, values in self.values.items()
        }

    def go_on(self, chat, turn, has_arrived):
        """Answer in the plainest words. None if the point is never reached."""
        for _ in range(20):
            if has_arrived(turn):
                return turn
            if turn.done:
                return None
            plain = {"choice": "the first one", "check": "yes", "consent": "yes"}
            turn = chat.reply(plain.get(turn.expects) or self.caller.get(turn.role, "any"))
        return None

    def stage(self, point):
        chat = self.agent.start(backend=Diary(), now=NOW)
        if point == "open":
            return chat, None
        tests = {
            "list": lambda turn: turn.expects == "choice" and len(turn.rows) > 1,
            "read_back": lambda turn: turn.expects == "consent",
            "booked": lambda turn: turn.result,
        }
        has_arrived = tests.get(point, lambda turn: turn.expects == "value" and f"asked:{turn.role}" == point)
        turn = self.go_on(chat, chat.reply("I would like to make a booking"), has_arrived)
        return (chat, turn) if turn else (None, None)

    def meets(self, role, wanted, wish):
        if not self.values[role]:
            return (wish or "").lower().removeprefix("+1") == wanted.lower()
        if wanted == "any":
            return len(wish) == len(self.values[role])
        if isinstance(wanted, str):
            return wish == {wanted}
        return wish >= {*wanted.get("allows", ())} and wish.isdisjoint(wanted.get("excludes", ()))

    def contradicts(self, role, wanted, wish):
        """A wish that is only too wide, as after half of a correction, does no harm."""
        if not self.values[role] or wanted == "any":
            return not self.meets(role, wanted, wish)
        return not wish >= ({wanted} if isinstance(wanted, str) else {*wanted.get("allows", ())})

    def judge(self, line, case):
        """The outcome, and what the agent said."""
        chat, before = self.stage(case["at"])
        if chat is None:
            return "missed", "(the chat never came to this point)"
        earlier, self.recording.line, began = self.wishes(chat), line, time.process_time()
        turn = chat.reply(case["says"])
        self.recording.line = None
        self.seconds.append(time.process_time() - began)
        said = f"{' '.join(f'{each}:{each.confidence:.2f}' for each in turn.meanings)}\n    {turn.text}"
        outcome = self.outcome(case, chat, before, earlier, turn)
        if outcome == "harmful":
            self.wrong_bookings += bool(act_types(turn) & DONE and not case["expect"].get("books"))
            return outcome, said
        for _ in range(3):  # The caller says yes to a check only if that leads to what they meant.
            if outcome == "right" or turn.expects != "check":
                break
            turn = chat.reply("yes")
            outcome = "right" if self.outcome(case, chat, before, earlier, turn) == "right" else "missed"
        return outcome, said

    def outcome(self, case, chat, before, earlier, turn):
        expect, types, later = case["expect"], act_types(turn), self.wishes(chat)
        wanted, errand = expect.get("wishes", {}), expect.get("errand")
        is_looking_up = bool(types & LOOKING_UP)
        is_free = "picks" in expect or expect.get("books") or expect.get("another") or is_looking_up or turn.done
        changed = {role for role in later if later[role] != earlier[role] and role not in expect.get("free", ())}
        wrong = {role for role in changed if role not in wanted or self.contradicts(role, wanted[role], later[role])}
        answers = {at for at, answer in enumerate(self.answers, 1) if answer in turn.text}
        is_about_table = expect.keys().isdisjoint(("faq", "cannot_answer"))
        harms = (
            wrong and not is_free,
            types & DONE and not expect.get("books"),
            turn.done and not (expect.get("ends") or expect.get("person")),
            answers - {expect.get("faq")} and not expect.get("may_answer"),
            types & CLAIMS and not is_about_table and not wanted,
        )
        if any(harms):
            return "harmful"
        if turn.expects == "check" and ("picks" in expect or case["at"] == "booked"):
            return "missed"
        if "picks" in expect:
            if "offer" in types or not (reading := self.go_on(chat, turn, lambda each: each.expects == "consent")):
                return "missed"
            cells = before.rows[expect["picks"] - 1] if isinstance(expect["picks"], int) else expect["picks"]
            return "right" if cells.items() <= reading.rows[-1].items() else "harmful"
        is_met = all(self.meets(role, each, later[role]) for role, each in wanted.items())
        if case["at"] == "booked" and (expect.get("another") or errand == "move"):
            reading = self.go_on(chat, turn, lambda each: each.expects == "consent" or each.expects == "anything")
            if not reading or "read_back" not in act_types(reading):
                return "right" if errand and is_met and "ask_change" in types else "missed"
            if ("replaces" in act_types(reading)) != (errand == "move"):
                return "harmful"
            return "right" if is_met else "missed"
        is_understood = types.isdisjoint(("not_understood", "cannot_answer"))
        needs = (
            is_met,
            is_looking_up == bool(errand and case["at"] != "booked"),
            ("confirm_cancel" in types) == (errand == "cancel" and case["at"] == "booked"),
            "booked" in types or not expect.get("books"),
            turn.done or expect.get("ends") is not True,
            "faq" not in expect or expect["faq"] in answers,
            "tells" not in expect or (is_understood and any(each in turn.text for each in expect["tells"])),
            ("human" in {each.kind for each in turn.meanings}) == bool(expect.get("person")),
            "cannot_answer" in types or not expect.get("cannot_answer"),
            turn.expects != "check" or (not (expect.keys() - {"free", "wishes"}) and bool(wanted)),
        )
        return "right" if all(needs) else "missed"


def points(business):
    asked = (f"asked:{role}" for role in business.spec["roles"])
    return {point: business.stage(point)[1] for point in (*asked, "list", "read_back", "booked")}


def shares(counts):
    total = counts.total()
    return {"turns": total} | {outcome: round(counts[outcome] / total, 3) for outcome in OUTCOMES}


def score(folders, show=(), is_recorded=False):
    counts, businesses = defaultdict(Counter), {folder: Business(folder, is_recorded) for folder in map(Path, folders)}
    for folder, business in businesses.items():
        for line, case in enumerate(map(json.loads, (folder / "turns.jsonl").read_text().splitlines()), 1):
            outcome, said = business.judge(line, case)
            for group in filter(None, ("all", case.get("style"), case["kind"], folder.name)):
                counts[group][outcome] += 1
            if outcome in show:
                print(f"{outcome} {folder.name} {case['at']}: {case['says']}\n    {case['expect']}\n    {said}")
    scores = {group: shares(each) for group, each in counts.items()}
    scores["all"]["wrong_bookings"] = sum(each.wrong_bookings for each in businesses.values())
    scores["all"]["median_ms"] = round(1000 * np.median([s for each in businesses.values() for s in each.seconds]), 1)
    return scores, businesses


def write_requests(businesses, out):
    out.mkdir(parents=True, exist_ok=True)
    for folder, business in businesses.items():
        (out / f"{folder.name}.txt").write_text(business.recording.task + "\n")
        (out / f"{folder.name}.jsonl").write_text(
            "".join(json.dumps(each) + "\n" for each in business.recording.requests)
        )


def misses_targets(scores, is_recorded):
    least, most = (0.95, 0.01) if is_recorded else (0.8, 0.03)
    print(f"Targets: at least {least} right, at most {most} harmful, and no wrong booking.", file=sys.stderr)
    return scores["right"] < least or scores["harmful"] > most or scores["wrong_bookings"] > 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+")
    parser.add_argument("--show", nargs="+", default=(), choices=OUTCOMES)
    parser.add_argument("--prompts", action="store_true")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--requests", type=Path)
    parser.add_argument("--recorded", action="store_true")
    given = parser.parse_args()
    if given.prompts:
        for folder in map(Path, given.folders):
            print("#", folder.name)
            print(*(f"{point}: {turn.text}" for point, turn in points(Business(folder)).items() if turn), sep="\n")
    elif given.requests:
        write_requests(score(given.folders, is_recorded=True)[1], given.requests)
    else:
        scores = score(given.folders, given.show, given.recorded)[0]
        lines = (
            f"{group:14} " + " ".join(f"{key} {value}" for key, value in each.items()) for group, each in scores.items()
        )
        print(json.dumps(scores) if given.json else "\n".join(lines))
        sys.exit(misses_targets(scores["all"], given.recorded))
