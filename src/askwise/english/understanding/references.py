"""Takes out of a turn the words that point to an earlier task, as "there" and "the same day" do, and time zones."""

import re
from collections.abc import Iterable, Iterator

from askwise.dialogue.acts import Meaning
from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.domain.symbols import fold
from askwise.english.understanding.cues import HINT, Cues
from askwise.english.understanding.roles import side_of
from askwise.english.words import ENGLISH, label, name_words, words

_LISTS = {name: each.replace(", ", "|") for name, each in ENGLISH["references"].items()}
_PLACES = frozenset(_LISTS["places"].split("|"))
_DAY_TYPES = "date", "weekday", "month", "day"
_SAME = re.compile(r"(?i)\b(?:(?:in|at|on|with|for) )?(?:the |that )?same(?=(?P<following>(?: \w+){1,6}))")
_THAT_DAY = re.compile(
    r"(?i)\b(?:on )?(?:(?:that|those) (?:days?|dates?|weekend)"
    r"|(?:that|(?:the |that )?same) (?P<part>morning|afternoon|evening|night))\b"
    r"(?! (?:is|are|works?|suits?|sounds?|will|would|does))"  # which speaks of the day on offer
)
_DURING = re.compile(
    r"(?i)\b(?:(?:during|throughout) (?:our|my|the|that) (?:stay|visit|trip|holiday|vacation|time there)"
    r"|(?:while|whilst|when) (?:we|i)(?:['\u2019]?(?:re|m|ll be)| are| am| will be)? (?:(?:stay|staying) )?"
    r"(?:there|here|in town|staying|visiting))\b"
)
_THERE = re.compile(
    rf"(?i)\b(?:(?P<no_place>(?:{_LISTS['before no place']}) there"
    rf"|there(?:['\u2019]\w+| (?:{_LISTS['after no place']})))"
    r"|(?P<leaving>from )?(?:over |around |near )?there|nearby|close by)\b"
)
_NEAR = re.compile(r"(?i)\b(?:near|close to|next to|around) (?:the|our|my) (?P<noun>\w+)")
_NEGATED = re.compile(r"(?i)(?:n['\u2019]t|\b(?:not|but|except|than|of))(?: (?:be|want|go|it))* $")
_OFFSET = r"(?: ?[-+\u2212] ?\d\d?(?::?\d\d)?\b)?"
_AFTER_A_TIME = r"(?:(?<=\d )|(?<=[\d .][ap]m )|(?<=\.m\. )|(?<=noon )|(?<=clock ))"
_ZONE = re.compile(
    rf"(?i)(?:\b(?:times? (?:are |is )?)?in )?\b(?P<zone>(?:{_LISTS['zone letters']})\b{_OFFSET}"
    rf"|(?:{_LISTS['zones']})(?: standard| daylight| summer)? time(?: ?zone)?\b|(?:my |your |our )?time ?zone\b"
    rf"|{_AFTER_A_TIME}(?:(?:my|your|our) time\b|(?:{_LISTS['zones after a time']})\b(?! (?!on\b|please\b|or\b)\w)))"
)


def take_references(domain: Domain, text: str, state: DialogueState) -> tuple[list[Meaning], str]:
    """Returns the meanings, with the text that is left for the understander."""
    prompted = domain.open_types.get(state.prompted or "")
    if prompted and prompted.name == "text":  # a remark is kept as it was said
        return [], text
    found, text = _take_zone(domain, text)
    if len(domain.tasks) == 1 and not (state.booking or state.earlier):
        return found, text
    for take in _during, _that_day, _same, _near_a_task, _there:
        # From right to left, so that taking out one moves none of the others.
        for start, end, meanings, rest in reversed([*take(domain, text)]):
            if meanings and not _NEGATED.search(text[:start]):
                found += meanings
                text = f"{text[:start]}{rest}{text[end:]}"
    return list(dict.fromkeys(found)), text


def beside_references(references: list[Meaning], meanings: list[Meaning]) -> list[Meaning]:
    """A value that is given outright beats a reference. And whoever refers elsewhere has not consented yet."""
    if not references:
        return meanings
    given = {each.slot for each in meanings if each.kind == "inform"} - {None}
    referred = {each.slot for each in references} - given - {None}
    return [
        *(each for each in references if each.slot not in given),
        *(each for each in meanings if each.slot not in referred and each.kind != "consent"),
    ]


def _take_zone(domain: Domain, text: str) -> tuple[list[Meaning], str]:
    found = _ZONE.search(text)
    if not found or {"time", "date"}.isdisjoint(domain.types.values()):
        return [], text
    if any(domain.spelling(concept, found["zone"]) for concept in domain.concepts):  # "Central" may be a station
        return [], text
    return [Meaning("zone", None, found["zone"])], _ZONE.sub("", text)


_Reference = tuple[int, int, list[Meaning], str]  # where its words start and end, and what is left in their place


def _during(domain: Domain, text: str) -> Iterator[_Reference]:
    for found in _DURING.finditer(text):
        yield *found.span(), _each("during", _of_types(domain, *_DAY_TYPES)), ""


def _that_day(domain: Domain, text: str) -> Iterator[_Reference]:
    """Of "that evening", the evening is left to be a wish for the time."""
    for found in _THAT_DAY.finditer(text):
        rest = f", in the {found['part']}" if found["part"] and _of_types(domain, "time") else ""
        yield *found.span(), _each("same", _of_types(domain, *_DAY_TYPES)), rest


def _same(domain: Domain, text: str) -> Iterator[_Reference]:
    """The longest run of words after "same" that names some roles counts."""
    cues = None
    for found in _SAME.finditer(text):
        said, cues = found["following"].split(), cues or Cues(domain, {})
        for count in range(len(said), 0, -1):
            if roles := _named(domain, cues, words(noun := " ".join(said[:count]))):
                yield found.start(), found.end() + len(f" {noun}"), _each("same", roles), ""
                break


def _named(domain: Domain, cues: Cues, noun: list[str]) -> list[str]:
    if "and" in noun[1:-1]:  # "the same day and time"
        at = noun.index("and")
        first, second = _named(domain, cues, noun[:at]), _named(domain, cues, noun[at + 1 :])
        return [*first, *second] if first and second else []
    if noun[:2] == ["number", "of"] and noun[2:]:
        return _named(domain, cues, noun[2:])
    said = " ".join(noun)
    if said in ("day", "days", "date", "dates"):
        return _of_types(domain, *_DAY_TYPES)
    if said in ("time", "month", "weekday") and (roles := _of_types(domain, said)):
        return roles
    if said in ("place", "location"):
        return _places(domain)
    end, weights = cues.at(noun, 0, len(noun)) or (0, {})
    roles = [role for role in domain.roles if weights.get(role, 0) > HINT and end == len(noun)]
    return roles or (_places(domain) if said in _PLACES else [])


def _near_a_task(domain: Domain, text: str) -> Iterator[_Reference]:
    """As in "a concert near the hotel", which asks for no hotel."""
    for found in _NEAR.finditer(text):
        if fold(found["noun"]) in _task_words(domain):
            yield *found.span(), _each("same", _places(domain)), ""


def _there(domain: Domain, text: str) -> Iterator[_Reference]:
    """One goes there, unless one goes from there."""
    for found in _THERE.finditer(text):
        if not found["no_place"]:
            roles = [role for role in _places(domain) if side_of(role) != ("end" if found["leaving"] else "start")]
            yield *found.span(), _each("same", roles), ""


def _each(kind: str, roles: Iterable[str]) -> list[Meaning]:
    return [Meaning(kind, role) for role in roles]


def _of_types(domain: Domain, *types: str) -> list[str]:
    return [role for role in domain.roles if domain.types.get(role) in types]


def _places(domain: Domain) -> list[str]:
    """Finds the roles whose name, label or cues speak of a place."""
    return [
        name
        for name, role in domain.roles.items()
        if name not in domain.types
        and name not in domain.open_types
        and not _PLACES.isdisjoint([*name_words(name), *words(" ".join([label(domain, name), *role.cues]))])
    ]


def _task_words(domain: Domain) -> set[str]:
    found = list(domain.tasks)
    for role in domain.graph.deciding:
        concept = domain.spec.concepts.get(domain.concept_of[role])
        found += domain.values_of(role)
        for synonyms in concept.synonyms.values() if concept else ():
            found += synonyms
    return {*map(fold, found)}
