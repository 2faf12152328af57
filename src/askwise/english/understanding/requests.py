"""Reads which slots a turn asks about, or whose values the user wants to hear."""

from collections.abc import Iterator

from askwise.dialogue.acts import Meaning
from askwise.english.understanding.cues import NAME
from askwise.english.understanding.roles import side_of
from askwise.english.understanding.utterance import Utterance
from askwise.english.words import QUESTIONS

FAINT = 0.15  # the chance that is enough for the likeliest slot, in what is plainly a question


def requests(turn: Utterance, given: set[str | None]) -> Iterator[Meaning]:
    taken = given | {each.role for each in turn.bound}
    judged = {slot: each for slot, each in turn.judged.requests.items() if slot not in taken}
    for slot, word in sorted(_asked(turn, judged).items(), key=lambda each: each[1]):
        sentence = turn.spotted.around(word)
        cues = [cue for cue in turn.cues if cue.start in sentence and slot in cue.weights]
        is_check = any(turn.stands(at) == "ask" for at in turn.valued.intersection(turn.part_around(word)))
        if is_check and all(cue.small for cue in cues):  # "is it in 2D?" asks for nothing else
            continue
        kinds = {phrase.kind for phrase in turn.phrases if phrase.start in sentence}
        plural = any(turn.words[cue.end - 1].endswith("s") and turn.words[cue.start - 1] != "who" for cue in cues)
        is_countable = turn.domain.types.get(slot) == "number"  # "how many stars?" is about one row
        asks_for_choice = bool(kinds & {"help", "browse"}) and (plural or not turn.state.offer.rows)
        is_choosable = (slot in turn.domain.roles or slot in turn.domain.row_names) and slot not in turn.domain.flags
        lists = is_choosable and (asks_for_choice or (plural and not is_countable and bool(turn.state.roles)))
        yield Meaning("help" if lists else "request", slot)


def _asked(turn: Utterance, judged: dict[str, tuple[float, int]]) -> dict[str, int]:
    """Each with its word, and a word asks for one. Where the model is unsure, a question's cues decide."""
    best: dict[int, tuple[float, str]] = {}
    for word in {word for _, word in judged.values()}:
        cues = [cue for cue in turn.cues if cue.start in turn.part_around(word)]
        rivals = {slot: chance for slot, (chance, at) in judged.items() if at == word}
        cued = turn.slots(cues, [slot for slot in judged if slot in rivals or judged[slot][0] > FAINT])
        best[word] = max(rivals.values()), max(rivals, key=lambda slot: rivals[slot] + (slot in cued))
    asked = {slot: word for word, (chance, slot) in best.items() if chance > 0.5}
    if "and" in turn.words:  # "which stations do I leave from and arrive at?"
        sided = {slot: word for slot, (chance, word) in judged.items() if chance > 0.5 and side_of(slot) != "neither"}
        asked |= {slot: word for slot, word in sided.items() if word in asked.values()}
    for at in (at for at, word in enumerate(turn.words) if word in QUESTIONS):
        part = turn.part_around(at)
        if (
            at - part.start > 3
            or any(word in part for word in asked.values())
            or turn.words[at + 1 : at + 2] == ["about"]
        ):
            continue
        likeliest = max(((*each, word) for word, each in best.items() if word in part), default=(0, "", at))
        if likeliest[0] > FAINT:
            asked[likeliest[1]] = likeliest[2]
        elif turn.words[at] in ("what", "whats", "which"):
            asked |= dict.fromkeys(turn.slots([cue for cue in turn.cues if cue.start in part], [*judged]), at)
    for part in {turn.part_around(cue.start) for cue in turn.cues}:  # "And the format?"
        asks = "?" in turn.words[part.stop : part.stop + 1] or {"know", "tell"} & {*turn.words[part.start : part.stop]}
        if (
            asks
            and QUESTIONS.issuperset(turn.unknown(part))
            and turn.valued.isdisjoint(part)
            and not {*asked.values()} & {*part}
        ):
            named = [cue for cue in turn.cues if cue.start in part and max(cue.weights.values()) >= NAME]
            asked |= dict.fromkeys(turn.slots(named, [*judged]), part.start)
    return asked
