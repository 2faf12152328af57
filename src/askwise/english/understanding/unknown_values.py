"""Makes meanings of wishes that the model has picked out, and that no reader has a value for."""

from collections.abc import Iterator

from askwise.dialogue.acts import Meaning
from askwise.domain.symbols import fold
from askwise.english.places import Place
from askwise.english.understanding.descriptions import alike
from askwise.english.understanding.lexicon import Lexicon
from askwise.english.understanding.model.labels import BOUNDS
from askwise.english.understanding.utterance import Run, Utterance
from askwise.english.understanding.wishes import DOUBTED, FEW, in_doubt
from askwise.english.words import FILLERS, is_rare, words

TOLD = 0.7  # the least chance at which the user is told that something cannot be had
CUED_ODDS, REQUIRED_ODDS = 3, 2  # for the role of an unknown name
OBSCURE_FOR_A_GUESS = 4e-6  # how seldom a word is used
MAX_GUESSED = 3  # runs in a turn


def unknown_values(turn: Utterance, lexicon: Lexicon, given: set[str | None]) -> Iterator[Meaning]:
    """ "Martian food" must not pass for no wish at all, and "outside" may be the terrace."""
    domain = turn.domain
    for run in _with_whole_names(turn)[:MAX_GUESSED]:
        said, slot = turn.text(run.place), run.slot or ""
        is_wish = run.stance == "wish" or run.stance in BOUNDS
        if not is_wish or slot in given or slot in domain.open_types or FILLERS.issuperset(words(said)):
            continue
        given.add(slot)
        if said.isdecimal():  # the readers would have found it, if it could be for this slot
            continue
        if slot in domain.roles and turn.slots.kinds[slot] == "list":
            yield from _listed_value(turn, lexicon, run)
        elif run.chance >= TOLD:
            yield Meaning("unused", None, said)


def _listed_value(turn: Utterance, lexicon: Lexicon, run: Run) -> list[Meaning]:
    role, said = run.slot or "", turn.text(run.place)
    if shortened := _with_part(turn, role, said):
        return [Meaning("inform", role, shortened, round(min(run.chance, DOUBTED), 2))]
    if guesses := lexicon.guesses("".join(words(said)), turn.domain.concept_of[role]):
        return in_doubt(role, said, guesses)
    # A name, such as a town's or a cuisine's, means nothing but itself.
    is_a_name = said[:1].isupper() or any(is_rare(word, OBSCURE_FOR_A_GUESS) for word in words(said))
    if not is_a_name and (described := alike(turn, role, said)):
        return [Meaning("inform", role, described, round(min(run.chance, DOUBTED), 2))]
    return in_doubt(role, said, ()) if run.chance >= TOLD else []


def _with_whole_names(turn: Utterance) -> list[Run]:
    """The model knows that "San Francisco" is wished for, but seldom for which role, so a name is judged as one."""
    text, runs = turn.spotted.said, list[Run]()
    for run in turn.runs("value"):
        start, end = run.place
        if run.stance != "wish" or not text[start].isupper() or run.slot in turn.domain.open_types or not start:
            runs.append(run)
            continue
        if runs and text[runs[-1].place[0]].isupper() and text[runs[-1].place[1] : start] == " ":
            start = runs.pop().place[0]
        runs.append(_as_a_name(turn, (start, end)))
    return runs


def _as_a_name(turn: Utterance, place: Place) -> Run:
    firsts, roles, chances = turn.spotted.words_in(place)[:1], turn.domain.roles, turn.slot_chances(place)
    cued = {slot for cue in turn.spotted.cues if cue.end in firsts for slot in cue.weights}
    odds = {
        slot: chance * CUED_ODDS ** (slot in cued) * REQUIRED_ODDS ** (slot in roles and not roles[slot].optional)
        for slot, chance in chances.items()
    }
    slot = max(odds, key=odds.__getitem__)
    return Run(place, "wish", slot, turn.stances(place)["wish"] * (1 if slot in cued else chances[slot]))


def _with_part(turn: Utterance, role: str, said: str) -> str | None:
    """Returns the one value that a word is short for, or is a kind of: "auto" for automatic, "minivan" for van."""
    values, word = turn.domain.values_of(role), "".join(words(said))
    if len(values) > FEW or len(word) < 4:
        return None
    fitting = [each for each in values if fold(each).startswith(word) or (each[2:] and word.endswith(fold(each)))]
    return fitting[0] if len(fitting) == 1 else None


def last_resort(turn: Utterance, lexicon: Lexicon) -> list[Meaning]:
    """An answer that looks like one of the prompted role's values is put to the user."""
    said, role = [word for word in turn.words if word not in FILLERS], turn.asked or ""
    if role not in turn.domain.roles or not said:
        return []
    if len(said) <= 4 and (values := lexicon.guesses("".join(said), turn.domain.concept_of[role])):
        return in_doubt(role, " ".join(said), values)
    return []
