"""Fills the lines of `turns/patterns.txt`, whose head explains them, with the slots and values of a business."""

import re

from templates import ANY_PROMPT, TURNS, terse_wish, value_of
from written import read_turn

from examples import all_but

_TYPES = "DATE", "TIME", "COUNT", "MONEY", "FLAG", "NAME", "LIST"
_SLOT = re.compile(rf"\b(?:{'|'.join(_TYPES)}|START|END)\b")
_EITHER = re.compile(r"\(([^()]*/[^()]*)\)")


def from_patterns(businesses, count, rng):
    """Yields each line about so many times, with a business that suits it."""
    lines = [line for line in (TURNS / "patterns.txt").read_text(encoding="utf-8").splitlines() if line[0] != "#"]
    for line in lines * count:
        drawn = ((business, _filled(business, line, rng)) for business in rng.sample(businesses, 40))
        if found := next((each for each in drawn if each[1]), None):
            yield found


def _slots(business, rng):
    """A type stands for a slot only if there is one of it. A listed role and a flag are drawn from several."""
    kinds, slots = business.roles | business.facts, {}
    alone = [slot for slot, kind in kinds.items() if kind == "flag" or [*kinds.values()].count(kind) == 1]
    for slot in rng.sample(alone, len(alone)):
        if slot in business.roles or kinds[slot] == "money":
            slots["LIST" if isinstance(kinds[slot], list) else kinds[slot].upper()] = slot
    twins = [role for role in business.roles if role not in alone and kinds[role] not in ("count", "number", "money")]
    if len(twins) == 2 and kinds[twins[0]] == kinds[twins[1]]:
        slots["START"], slots["END"] = twins
    return slots


def _filled(business, line, rng):
    kinds, slots = business.roles | business.facts, _slots(business, rng)
    if line.startswith("-"):
        lacking, line = line[1:].split(" ", 1)
        if lacking.lower() in kinds.values():
            return None
    spans = [span for turn in business.turns for span in turn.spans]
    notes, questions = ([span.words for span in spans if span.slot == slot] for slot in ("note", "question"))
    wishable = {role: kind for role, kind in business.roles.items() if kind not in ("name", "phone", "email", "code")}
    has_lengths = "START" in slots or any(
        word in slot for slot in kinds for word in ("minute", "hour", "length", "dur")
    )
    is_about_length = "hour" in line and "extra" in line
    if not slots.keys() >= {*_SLOT.findall(line)} or not (notes and questions) or (has_lengths and is_about_length):
        return None
    line = _EITHER.sub(lambda found: rng.choice(found[1].split("/")), line)
    line = re.sub(r"<([A-Z]+)>", lambda found: value_of(kinds[slots[found[1]]], rng), line)
    line = re.sub(r"'([A-Z]+)'", lambda found: slots[found[1]].replace("_", " "), line)
    line = _SLOT.sub(lambda found: slots[found[0]], line)
    line = line.replace("WISH", terse_wish(rng.choice([*wishable]), wishable, False, rng))
    line = line.replace("NOTE", f"[{rng.choice(notes)}|note]").replace("QUESTION", f"{{{rng.choice(questions)}}}")
    if line.startswith("*"):
        prompt = rng.choice(("open", *ANY_PROMPT[:3], "list", "more"))
        given = [role for role in re.findall(r"\|(\w+)[] ]", line) if role in business.roles]
        asked = rng.choice(given if given and rng.random() < 0.7 else [*business.roles])
        line = f"{prompt} {asked if prompt == 'ask' else ''}{line[1:]}"
    return read_turn(business, line)._replace(known=all_but("ok", "book", "chat") | {"bounds"})
