"""Makes meanings of the words that the model has picked out and no reader has a value for."""

import re
from collections.abc import Iterator

from askwise.dialogue.acts import Meaning
from askwise.english.answers import NO_WORDS, YES_WORDS
from askwise.english.places import Place
from askwise.english.understanding.caution import LONG
from askwise.english.understanding.lexicon import Lexicon
from askwise.english.understanding.model import vector_of
from askwise.english.understanding.model.labels import BOUNDS
from askwise.english.understanding.ranges import marker
from askwise.english.understanding.utterance import LIKELY, SHORT, Run, Utterance
from askwise.english.understanding.wishes import DOUBTED, in_doubt
from askwise.english.words import FILLERS, is_rare, words

SURE = 0.7  # the least chance at which the user is told that something cannot be had
MAX_COMPARED, ALIKE, LEAD = 12, 0.3, 0.08  # for taking words as another way to say a value: values, and two cosines
OBSCURE_FOR_A_GUESS = 4e-6  # how seldom a word is used
MAX_GUESSED = 3  # runs in a turn
_HAVING = re.compile(r"\b(?:with|without|near) (?:an? |the )?([a-z]+(?: [a-z]+)?)(?=\W*$)")  # as a short turn ends
MAX_LEAD = 5  # words that a note takes from before it, in its clause
_CLAUSE = re.compile(r"(?:[^,.;!? ]| (?! ))*")
_MESSAGE = re.compile(r"(?i)\b(?:let (?:\w+ ){1,2}know|tell (?:them|the \w+))(?: that)? (?P<words>[^.?!]{8,})")
_LEAD = re.compile(r"(?i)\b(?:for|with|without|near|under|over) $")  # which belongs to a condition


def flags(turn: Utterance, has_other_values: bool) -> Iterator[Meaning]:
    """Roles whose values are yes and no: "with parking", "I have a dog", or a bare yes to the question."""
    domain, named = turn.domain, dict[str, Meaning]()
    for place, stance, role, chance in turn.runs("value"):
        if role in domain.flags and chance > LIKELY:
            turn.take(place)
            if stance == "ask":
                named[role] = Meaning("request", role)
            elif stance in ("wish", "refuse"):
                chance = turn.stances(place)[stance] * turn.slot_chances(place)[role]
                named[role] = Meaning("inform", role, domain.flags[role][stance == "wish"], round(chance, 2))
    answer = max("yes", "no", key=turn.intents.__getitem__)
    if turn.prompt == "ask" and turn.asked in domain.flags and turn.intents[answer] > LIKELY:
        value = domain.flags[turn.asked or ""][answer == "yes"]
        # Among other values, a "no" may only be part of a correction.
        is_amid = has_other_values and turn.words[0] not in (*YES_WORDS, *NO_WORDS)
        chance = min(turn.intents[answer], DOUBTED if is_amid or len(turn.words) > SHORT else 1)
        own = named.get(turn.asked or "")
        if not own or own.confidence < (chance if own.value == value else min(chance, SURE)):
            named[turn.asked or ""] = Meaning("inform", turn.asked, value, round(chance, 2))
    yield from named.values()


def unknown_values(turn: Utterance, lexicon: Lexicon, given: set[str | None]) -> Iterator[Meaning]:
    """ "Martian food" must not pass for no wish at all, and "outside" may be the terrace."""
    domain = turn.domain
    for run in turn.runs("value")[:MAX_GUESSED]:
        said, slot = turn.text(run.place), run.slot or ""
        is_wish = run.stance == "wish" or run.stance in BOUNDS
        if not is_wish or slot in given or slot in domain.open_types or FILLERS.issuperset(words(said)):
            continue
        given.add(slot)
        if said.isdecimal():  # the readers would have found it, if it could be for this slot
            continue
        if slot in domain.roles and turn.slots.kinds[slot] == "list":
            yield from _listed_value(turn, lexicon, run)
        elif run.chance >= SURE:
            yield Meaning("unused", None, said)


def _listed_value(turn: Utterance, lexicon: Lexicon, run: Run) -> list[Meaning]:
    role, said = run.slot or "", turn.text(run.place)
    if guesses := lexicon.guesses("".join(words(said)), turn.domain.concept_of[role]):
        return in_doubt(role, said, guesses)
    # A name, such as a town's or a cuisine's, means nothing but itself.
    is_a_name = said[:1].isupper() or any(is_rare(word, OBSCURE_FOR_A_GUESS) for word in words(said))
    if not is_a_name and (alike := _alike(turn, role, said)):
        return [Meaning("inform", role, alike, round(min(run.chance, DOUBTED), 2))]
    return in_doubt(role, said, ()) if run.chance >= SURE or (is_a_name and _is_cued(turn, run)) else []


def _is_cued(turn: Utterance, run: Run) -> bool:
    """Whether a cue of its role comes just before, as in "in Paris". The model is seldom sure of an unknown name's."""
    firsts = turn.spotted.words_in(run.place)[:1]
    return any(run.slot in cue.weights and 0 <= at - cue.end <= 1 for at in firsts for cue in turn.spotted.cues)


def _alike(turn: Utterance, role: str, said: str) -> str | None:
    """Returns the value that means much the same, if one stands out."""
    values = turn.domain.values_of(role)
    if not 1 < len(values) <= MAX_COMPARED or turn.slots.kinds[role] != "list":
        return None
    cosines = {value: float(vector_of(value) @ vector_of(said)) for value in values}
    best, second = sorted(values, key=cosines.__getitem__, reverse=True)[:2]
    return best if cosines[best] >= ALIKE and cosines[best] - cosines[second] >= LEAD else None


def remarks(turn: Utterance) -> Iterator[Meaning]:
    """Notes for the staff, and wishes that no role can hold. The user must not think that such a wish was met."""
    text = turn.spotted.said
    for run in turn.runs("remark"):
        if run.chance < SURE or not turn.is_free(run.place) or FILLERS.issuperset(words(turn.text(run.place))):
            continue
        if run.stance == "note":
            place = _whole_clause(turn, run.place)
        else:
            lead = _LEAD.search(text[: run.place[0]])
            place = lead.start() if lead else run.place[0], run.place[1]
        turn.take(place)
        yield Meaning("note" if run.stance == "note" else "unused", None, turn.text(place))
    if (message := _MESSAGE.search(text)) and turn.is_free(message.span()):  # it looks like a question, but is none
        turn.take(_whole_clause(turn, message.span()))
        yield Meaning("note", None, turn.text(message.span("words")))
    having = _HAVING.search(turn.spotted.said) if len(turn.words) < SHORT else None
    if having and turn.is_free(having.span()) and {*words(having[1])} <= {*turn.unexplained()}:
        yield Meaning("unused", None, having[0])


def _whole_clause(turn: Utterance, place: Place) -> Place:
    """A note must not be cut short, so it goes on to the next punctuation, or to words with another meaning."""
    rest = turn.rest()
    start = max(rest.rfind(mark, 0, place[0]) for mark in ",.;!?") + 1
    following = _CLAUSE.match(rest, place[1])
    lead = rest[start : place[0]]
    start = place[0] if "  " in lead or len(lead.split()) > MAX_LEAD else place[0] - len(lead.lstrip())
    return start, following.end() if following else place[1]


def unused_quantities(turn: Utterance) -> Iterator[Meaning]:
    """In a short turn, an amount or a time that has gone to no role is unused, whatever the model makes of it.

    Otherwise "yes, for 7 pm" could book, and "under $20" pass for a wish that was met.
    """
    spotted = turn.spotted
    for mention in (*spotted.others, *spotted.mentions) if len(turn.words) < LONG else ():
        place, found = spotted.place(mention.start, mention.end), marker(spotted, mention)
        is_led = turn.words[: mention.start][-1:] in (["for"], ["at"], ["on"])
        is_a_quantity = mention.moment or (mention.number and turn.text(place).lower() != "one")
        if not (is_a_quantity and (found or is_led)) or (mention.readings and not mention.number):
            continue
        if turn.is_free(place) and turn.stances(place).get("question", 1) < LIKELY:
            has_unit = mention.number and not FILLERS.issuperset(turn.words[mention.end : mention.end + 1])
            first, stop = (found.words.start, found.words.stop) if found else (mention.start - 1, 0)
            place = spotted.place(min(first, mention.start), max(stop, mention.end + has_unit))
            turn.take(place)
            yield Meaning("unused", None, turn.text(place))


def last_resort(turn: Utterance, lexicon: Lexicon) -> list[Meaning]:
    """An answer that looks like one of the prompted role's values, or describes one, is put to the user."""
    said, role = [word for word in turn.words if word not in FILLERS], turn.asked or ""
    if role not in turn.domain.roles or not said:
        return []
    if len(said) <= 4 and (values := lexicon.guesses("".join(said), turn.domain.concept_of[role])):
        return in_doubt(role, " ".join(said), values)
    alike = _alike(turn, role, turn.spotted.said) if turn.prompt == "ask" else None
    return [Meaning("inform", role, alike, LIKELY)] if alike else []
