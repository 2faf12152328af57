"""Schema-Guided Dialogue (Rastogi et al., 2020; CC BY-SA 4.0) as askwise domains, and its user turns in staged chats.

A domain comes from a service's schema and the results that it returned, with no synonyms, cues or code of its own.
askwise cannot be told what another system said, so each turn gets a new chat that has made the nearest move.
"""

import json
import re
import tempfile
from collections import defaultdict
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import askwise
from askwise import ANY, Act, Action, Meaning

NOW = datetime(2019, 3, 1)  # as in every dialogue
TASK, KEY, OFFER = "booking", "ref", Action("inform", "taskcomplete")
# Services of train that the model is not fitted to. Settings are chosen, and probabilities calibrated, on these.
HELD_OUT = "Buses_2", "Events_2", "Flights_2", "Hotels_3", "RentalCars_2", "Services_3"
_NAMES_ROWS = re.compile("(restaurant|place|property|movie|event|stylist|therapist|song)_name|title|track")
_SHAPES = {"yes/no": "True|False", "date": r"\d{4}-\d\d-\d\d", "time": r"\d\d:\d\d", "number": r"[\d.]+"}
_ALL_OF_KIND = {
    "date": {f"2019-03-{day:02}" for day in range(1, 15)},
    "time": {f"{quarter // 4:02}:{quarter % 4 * 15:02}" for quarter in range(96)},
}


def read_split(data, split):
    """Each service's schema, with the dialogues that use it alone."""
    dialogues = defaultdict(list)
    for path in sorted(Path(data, split).glob("dialogues_*.json")):
        for dialogue in json.loads(path.read_bytes()):
            if len(dialogue["services"]) == 1:
                dialogues[dialogue["services"][0]].append(dialogue)
    schemas = {each["service_name"]: each for each in json.loads(Path(data, split, "schema.json").read_bytes())}
    return {name: (schemas[name], dialogues[name]) for name in sorted(dialogues)}


def same(one, other):
    def plain(value):
        text = "dontcare" if value == ANY else str(value).lower()
        return float(text) if re.fullmatch(r"\d+(\.\d+)?", text) else text

    return plain(one) == plain(other)


class Exchange(NamedTuple):
    """A user's turn. Acts are by name, and give each slot's canonical value."""

    system: dict
    offered: dict  # the values of the offer or the confirmation that stands
    text: str
    acts: dict
    goal: dict


def exchanges(dialogue):
    system, offered, canonical = {}, {}, {}
    for turn in dialogue["turns"]:
        (frame,), acts = turn["frames"], defaultdict(dict)
        for action in frame["actions"]:
            spellings = dict(zip(action["values"], action["canonical_values"], strict=True))
            canonical |= {(action["slot"], said): value for said, value in spellings.items()}
            acts[action["act"]][action["slot"]] = next(iter(spellings.values()), "")
        if turn["speaker"] == "SYSTEM":
            system = dict(acts)
            offered = system.get("CONFIRM") or system.get("OFFER") or (offered if [*system] == ["INFORM"] else {})
        else:
            goal = {
                slot: canonical.get((slot, said[0]), said[0]) for slot, said in frame["state"]["slot_values"].items()
            }
            yield Exchange(system, offered, turn["utterance"], dict(acts), goal)


def asks_yes_or_no(system):
    return "CONFIRM" in system or "OFFER_INTENT" in system or {"NOTIFY_FAILURE", "OFFER"} <= system.keys()


class Puppet:
    action = OFFER

    def choose(self, states):
        return [self.action] * len(states)


class Service:
    def __init__(self, schema, dialogues):
        self.dialogues, slots = dialogues, {slot["name"]: slot for slot in schema["slots"]}
        results = (
            row for each in dialogues for turn in each["turns"] for row in turn["frames"][0].get("service_results", ())
        )
        rows = dict.fromkeys(tuple(row.get(name, "") for name in slots) for row in results)
        self.rows = [{KEY: f"zq{number}zq", **dict(zip(slots, row, strict=True))} for number, row in enumerate(rows)]
        given = {
            name for intent in schema["intents"] for name in (*intent["required_slots"], *intent["optional_slots"])
        }
        self.kinds, concepts, concept_of = {}, {}, {}
        for name in (each for each in slots if each in given):
            values = (
                {*slots[name]["possible_values"]}
                if slots[name]["is_categorical"]
                else {row[name] for row in self.rows} - {""}
            )
            self.kinds[name] = kind = _kind(slots[name], values)
            values |= _ALL_OF_KIND.get(kind, set())
            # Two dates, or two cities, share their values.
            alike = [each for each, known in concepts.items() if 2 * len(known & values) > len(values)]
            concept_of[name] = concept = alike[0] if alike and kind in ("name", "date") else name
            concepts[concept] = concepts.get(concept, set()) | values
        self.values = {name: {value.lower() for value in concepts[each]} for name, each in concept_of.items()}
        self.agent = askwise.Agent(self._domain(slots, concepts, concept_of), Puppet())

    def _domain(self, slots, concepts, concept_of):
        naming = next((name for name in concept_of if _NAMES_ROWS.fullmatch(name)), KEY)
        roles = {name: concept for name, concept in concept_of.items() if name != naming}
        shared = {each for each in concepts if [*concept_of.values()].count(each) > 1}
        names = {
            each: ("date" if self.kinds[each] == "date" else "place") if each in shared else each for each in concepts
        }
        columns = [name for name in slots if any(row[name] for row in self.rows)]
        task = {"table": "table.json", "match": {name: name for name in columns if name in roles}}
        keys = {
            "format": 1,  # in which types are proposed, as `init` does
            "concepts": {
                names[each]: {"values": sorted({value.lower(): value for value in sorted(concepts[each])}.values())}
                for each in roles.values()
            },
            "roles": {
                name: {"concept": names[concept], "optional": True, "ask": f"{slots[name]['description']}?"}
                for name, concept in roles.items()
            },
            "tasks": {TASK: task | {"tell": [*dict.fromkeys([naming, *columns])]}},
        }
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "table.json").write_text(json.dumps(self.rows))
            Path(folder, "domain.yaml").write_text(json.dumps(keys))
            return askwise.load_domain(folder)

    def stage(self, exchange, known):
        """A chat that knows the earlier values which leave a row, and whether it could make the system's move."""
        system, manager, roles = exchange.system, self.agent.manager, self.agent.domain.roles
        chat = self.agent.start(book=(lambda result: None) if asks_yes_or_no(system) else None, now=NOW)
        if not system:
            return chat, True
        rows, kept = self.rows, {}
        for slot, value in (known | exchange.offered).items():
            if slot in self.kinds and (fitting := [row for row in rows if value in (ANY, row[slot])]):
                rows, kept[slot] = fitting, value
        if asked := [slot for slot in system.get("REQUEST", ()) if slot in roles]:
            kept.pop(asked[0], None)
        manager.action = Action("request", asked[0]) if asked else OFFER
        turn = chat.reply(Act("inform", kept))
        is_open = asked or "REQUEST" in system or (exchange.offered and not asks_yes_or_no(system))
        if not is_open and turn.expects == "choice":
            turn = chat.reply(Act("confirm_answer", others=(Meaning("choose", None, "1"),)))
        manager.action = OFFER
        return chat, turn.role == asked[0] if asked else (turn.expects == "consent") == asks_yes_or_no(system)


def _kind(slot, values):
    shaped = (kind for kind, shape in _SHAPES.items() if values and all(re.fullmatch(shape, each) for each in values))
    return next(shaped, "enumerated" if slot["is_categorical"] or re.search("genre|category", slot["name"]) else "name")
