"""Reads the files of `businesses/`, whose README has the format. As a script, it checks the files that it is given."""

import re
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).with_name("businesses")
TYPES = "date", "time", "count", "number", "money", "flag", "name", "phone", "email", "code", "text"
_PROMPT = re.compile(r"open|list|read_back|change|booked|more|cancel|(?:ask|check) (?P<slot>\w+)")
_LABEL = re.compile(
    r"yes|no|ok|consent|book|move|cancel|new|status|human|robot|hello|thanks|bye|wait|repeat|restart|skip|another|help"
    r"|wrong|chat|foreign|(?:pick|about)(?:[123]|last)|faq(?P<entry>\d+)"
    r"|(?:\?|(?:options|any|wrong|more|less|most|least):)(?P<slot>\w+)"
)
_MARKED = re.compile(r"\[(?P<words>[^][|{}]+)\|(?P<slot>\w+) ?(?P<sign>[!~?+-]|[<>]=?)?\]|\{(?P<question>[^][|{}]+)\}")


class Span(NamedTuple):
    words: str
    slot: str = ""  # or "note", "extra" or "question"; empty for the words between spans
    sign: str = ""


class Turn(NamedTuple):
    prompt: str
    asked: str | None
    labels: tuple[str, ...]
    spans: tuple[Span, ...]
    known: frozenset[str] | None = None  # the labels that its source gives, if not all


@dataclass
class Business:
    name: str
    roles: dict[str, str | list[str]] = field(default_factory=dict)  # each with its type or its values
    facts: dict[str, str | list[str]] = field(default_factory=dict)
    faq: list[tuple[list[str], str]] = field(default_factory=list)
    turns: list[Turn] = field(default_factory=list)


def read_business(path: Path) -> Business:
    business, faults = Business(path.stem), []
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        try:
            _read_line(business, line.strip())
        except ValueError as fault:
            faults.append(f"{path}:{number}: {fault}: {line}")
    if faults:
        raise ValueError("\n".join(faults))
    return business


def _read_line(business: Business, line: str) -> None:
    if slot := re.fullmatch(r"(role|fact) ([a-z0-9_]+): (.+)", line):
        if slot[2] in ("note", "extra", "question") or (slot[3] not in TYPES and ", " not in slot[3]):
            raise ValueError("a slot needs a name of its own, and a type or several values")
        slots = business.roles if slot[1] == "role" else business.facts
        slots[slot[2]] = slot[3] if slot[3] in TYPES else slot[3].split(", ")
    elif entry := re.fullmatch(r"faq: (.+) => (.+)", line):
        business.faq.append((entry[1].split(" / "), entry[2]))
    elif line and not line.startswith("about:"):
        business.turns.append(read_turn(business, line))


def read_turn(business: Business, line: str) -> Turn:
    prompt, labels, text = (part.strip() for part in line.split("|", 2))
    slots = {None, *business.roles, *business.facts}
    if not (asking := _PROMPT.fullmatch(prompt)) or asking["slot"] not in slots:
        raise ValueError(f'"{prompt}" is no prompt')
    for label in labels.split():
        found = _LABEL.fullmatch(label)
        if not found or found["slot"] not in slots or int(found["entry"] or 0) > len(business.faq):
            raise ValueError(f'"{label}" is no label')
    spans, at = [], 0
    for marked in _MARKED.finditer(text):
        span = Span(marked["words"] or marked["question"], marked["slot"] or "question", marked["sign"] or "")
        spans += [Span(text[at : marked.start()]), span]
        at = marked.end()
    spans.append(Span(text[at:]))
    if any(
        re.search(r"[][|{}]", each.words) or each.slot not in {*slots, "", "note", "extra", "question"}
        for each in spans
    ):
        raise ValueError("a span is malformed, or names no slot")
    if ("faq" in labels) != any(each.slot == "question" for each in spans):
        raise ValueError("a side question needs both braces and a faq label")
    return Turn(prompt.split()[0], asking["slot"], tuple(labels.split()), tuple(each for each in spans if each.words))


if __name__ == "__main__":
    for name in sys.argv[1:]:
        try:
            print(name, len(read_business(Path(name)).turns), "turns")
        except ValueError as faults:
            print(faults)
