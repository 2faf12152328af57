"""Makes askwise domains of a business's header, and the state of a chat for each prompt."""

import json
import tempfile
from dataclasses import replace
from datetime import date, datetime, timedelta
from pathlib import Path
from random import Random

from askwise import DialogueState, load_domain
from askwise.dialogue.agent_acts import Check, Listing, Question, Remark, Summary
from askwise.dialogue.state import Booking, Role
from askwise.domain.option import Option
from askwise.domain.wishes import exactly
from askwise.english.understanding.model.inputs import PROMPTS, Slots
from askwise.english.understanding.spotting import Spotter
from askwise.english.words import NUMBER, words
from askwise.util.moments import NAMES, clock_time

NOW = datetime(2027, 1, 4, 8)
OPEN_TYPES = "name", "phone", "email", "code"
MONTHS, WEEKDAYS = ([names[-1] for names in each] for each in (NAMES.MONTHS, NAMES.WEEKDAYS))
_VALUES = {
    "date": [str(date(2027, 1, 4) + timedelta(days)) for days in range(27)],
    "weekday": WEEKDAYS,
    "month": MONTHS,
    "day": [str(day) for day in range(1, 32)],
    "time": [clock_time(minutes) for minutes in range(8 * 60, 21 * 60, 30)],
    "count": [str(count) for count in range(1, 13)],
    "flag": ["yes", "no"],
    "text": ["zq1zq", "zq2zq"],
}
_OTHER_NAMES = {  # for a role that is the only one of its type
    "date": ("date", "day", "when", "booking_date", "appointment_day", "Datum"),
    "time": ("time", "start", "start_time", "slot", "hour", "starttime"),
    "name": ("name", "customer", "full_name", "patient_name", "contact", "booked_by"),
    "phone": ("phone", "mobile", "phone_number", "telephone", "tel"),
    "money": ("price", "cost", "fee", "rate", "price_usd"),
}
_ROW = Option("task", "", {})


class Setting:
    """A domain with its readers. `slots_of` gives the domain's slots for each of the header's."""

    def __init__(self, domain, slots_of=None):
        self.domain, self.spotter, self.slots = domain, Spotter(domain), Slots(domain)
        self.slots_of = slots_of or {slot: [slot] for slot in self.slots.names}

    def state(self, prompt, asked, rng):
        """The roles that would have been asked by then have a value."""
        roles, state = list(self.domain.roles), DialogueState(now=NOW)
        if asked:
            asked = rng.choice(self.slots_of[asked])
            before = roles[: roles.index(asked)] if asked in roles else []
            given = before if rng.random() < 0.7 else [role for role in roles if role != asked and rng.random() < 0.4]
            state.agent_act = Question("request", asked) if prompt == "ask" else Check("confirm_question", asked)
        else:
            share = {"open": 0, "list": 0.75, "more": rng.random()}.get(prompt, 0.95)
            given = [role for role in roles if rng.random() < share]
            state.agent_act = _act(prompt)
        for role in given:
            state.roles[role] = Role(exactly(rng.choice(self.domain.values_of(role) or ["given"])))
        if prompt in ("booked", "cancel"):
            state.booking = Booking(_ROW, {})
        return state


def _act(prompt):
    if prompt == "open":
        return None
    if prompt == "list":
        return Listing("offer", "task", (_ROW,) * 3)
    type = next((type for type, each in PROMPTS.items() if each == prompt), "ask_more")
    return Summary(type, "task", _ROW) if prompt in ("read_back", "cancel") else Remark(type)


def setting_of(business, rng=None):
    """With `rng`, some slots get other names, dates other forms, and a slot or some values may be left out."""
    kinds = business.roles | business.facts
    own = {slot: {slot: kind} for slot, kind in kinds.items()}
    if rng:
        dates, seed = rng.choice(("date", "date", "date", "weekday", "apart")), rng.random()
        for slot, kind in kinds.items():
            name = slot
            if isinstance(kind, str) and kind in _OTHER_NAMES and [*kinds.values()].count(kind) == 1:
                name = rng.choice([each for each in _OTHER_NAMES[kind] if each not in kinds] or [slot]).lower()
            own[slot] = {name: _some_of(kind, seed) if isinstance(kind, list) else kind}
            if kind == "date" and dates == "apart" and slot in business.roles:
                own[slot] = _month_and_day(slot, rng)
            elif kind == "date" and dates == "weekday":
                own[slot] = {name: "weekday"}
        if rng.random() < 0.5 and len(business.roles) > 2:
            alone = [slot for slot, kind in kinds.items() if [*kinds.values()].count(kind) == 1]
            own |= {slot: {} for slot in rng.sample(alone, min(len(alone), 1))}
    domain = _domain(business, own)
    return Setting(domain, {slot: list(names) for slot, names in own.items()})


def _some_of(values, seed):
    """So that callers name what the table lacks. Under one seed, two roles with the same values keep the same."""
    rng = Random(seed)
    lacking = rng.choice(values) if len(values) > 3 and rng.random() < 0.5 else None
    return [each for each in values if each != lacking]


def with_dates_apart(business, rng):
    """Each date becomes a role for its month and one for its day, so that a turn can give either alone."""
    parts = (_month_and_day(role, rng) if kind == "date" else {role: kind} for role, kind in business.roles.items())
    return replace(business, roles={role: kind for each in parts for role, kind in each.items()})


def _month_and_day(slot, rng):
    stem = "_".join(word for word in slot.split("_") if word not in ("date", "day")) or "booking"
    form = rng.choice(("{stem}_{part}", "{part}_of_{stem}"))
    return {form.format(stem=stem, part=part): part for part in ("month", "day")}


def _domain(business, own):
    concepts, roles, columns, match, tell, types = {}, {}, {"zq": _VALUES["text"]}, {}, [], {}
    for slot, names in own.items():
        for name, kind in names.items():
            if kind in OPEN_TYPES and slot in business.roles:
                roles[name] = {"type": kind}
                continue
            values = kind if isinstance(kind, list) else _VALUES.get(kind) or _amounts(business, slot, kind)
            type = "date" if kind == "weekday" else kind
            is_ordered = type in ("date", "time", "month", "day", "number", "money")
            if slot in business.facts:
                columns[name] = values
                tell.append(name)
                types |= {name: type} if is_ordered else {}
                continue
            concept = next((each for each, known in concepts.items() if known["values"] == values), name)
            concept = name if kind in ("flag", "count", "number", "money") else concept
            concepts[concept] = {"values": values}
            roles[name] = {"concept": concept, "optional": True} | ({"type": type} if is_ordered else {})
            if kind not in ("count", "month", "day"):
                columns[name], match[name] = values, name
    shared = {concept for concept in concepts if sum(role.get("concept") == concept for role in roles.values()) > 1}
    concepts = {f"kind_{name}" if name in shared else name: each for name, each in concepts.items()}
    for role in (each for each in roles.values() if each.get("concept") in shared):
        role["concept"] = f"kind_{role['concept']}"
    task = {"table": "table.json", "match": match, "tell": tell, "types": types}
    rows = [{name: values[at % len(values)] for name, values in columns.items()} for at in range(31)]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "table.json").write_text(json.dumps(rows))
        keys = {"format": 2, "concepts": concepts, "roles": roles, "tasks": {"booking": task}}
        Path(folder, "domain.yaml").write_text(json.dumps(keys))
        return load_domain(folder)


def _amounts(business, slot, kind):
    """A header has no numbers, so the table gets some of those that the turns give."""
    if kind not in ("number", "money"):
        return _VALUES["text"]
    said = (word for turn in business.turns for span in turn.spans if span.slot == slot for word in words(span.words))
    amounts = sorted({int(float(word)) for word in said if NUMBER.fullmatch(word)})
    if len(amounts) < 2:
        amounts = [20, 35, 60] if kind == "money" else [1, 2, 3, 4, 5]
    return [f"${amount}" if kind == "money" else str(amount) for amount in amounts[:31]]
