"""A turn with the model's judgement of it, which can be asked about any stretch of its text."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.english.places import Place
from askwise.english.understanding.model import judge
from askwise.english.understanding.model.inputs import PAIRS, Floats, Slots, prompt_of
from askwise.english.understanding.model.labels import ABOUT_A_SLOT, SLOT_INTENTS, STANCES
from askwise.english.understanding.spotting import MAX_TOKENS, Spotted, covered
from askwise.english.words import FILLERS

LIKELY = 0.5
SHORT = 8  # words. A longer turn has more room for a misunderstanding, and needs more certainty.
# Tokens in a row are one run if their stances are of one group and, in the first group, about one slot.
_GROUPS = {"value": ABOUT_A_SLOT, "remark": ("note", "extra"), "question": ("question",)}
_IN_GROUP = np.array([[stance in group for group in _GROUPS.values()] for stance in STANCES], np.float32)


class Run(NamedTuple):
    """Words that the model has picked out by itself, whether or not a reader has found anything there."""

    place: Place
    stance: str
    slot: str | None
    chance: float  # of its group and its slot


def _means(names: Sequence[str], rows: Floats) -> dict[str, float]:
    return dict(zip(names, (rows.sum(axis=0) / len(rows)).tolist(), strict=True)) if len(rows) else {}


class Utterance:
    def __init__(self, domain: Domain, slots: Slots, spotted: Spotted, state: DialogueState) -> None:
        self.domain, self.slots, self.spotted, self.state = domain, slots, spotted, state
        self.words, self.asked, self.prompt = spotted.words, state.prompted, prompt_of(state)
        self._inputs = slots.inputs(spotted, state)
        self._judged = judge(self._inputs)
        self.intents, self.shown = self._judged.intents, self._inputs.slots
        self.is_read_whole = len(self._inputs.places) < MAX_TOKENS
        self._taken: list[Place] = []

    def text(self, place: Place) -> str:
        return self.spotted.said[place[0] : place[1]].strip(" .,;!")

    def take(self, place: Place) -> None:
        """These words have been given their meaning, and are to have no other."""
        self._taken.append(place)

    def is_free(self, place: Place) -> bool:
        return not any(place[0] < end and start < place[1] for start, end in self._taken)

    def rest(self) -> str:
        """Returns the text with spaces in place of the words that have been taken."""
        text = self.spotted.said
        for start, end in self._taken:
            text = f"{text[:start]}{' ' * (end - start)}{text[end:]}"
        return text

    def stances(self, place: Place) -> dict[str, float]:
        """It is empty for words past the last that the model has read."""
        return _means(STANCES, self._judged.stances[self._inputs.tokens(place)])

    def slot_chances(self, place: Place) -> dict[str, float]:
        return _means(self.shown, self._judged.slots[self._inputs.tokens(place)])

    def marked(self, place: Place, pair: str) -> list[str]:
        """Returns the slots for which some words have a mark of PAIRS, such as the role that the rules give them."""
        marks = self._inputs.pairs[self._inputs.tokens(place), :, PAIRS[pair]].sum(axis=0)
        return [slot for slot, is_marked in zip(self._inputs.slots, marks.tolist(), strict=True) if is_marked]

    def has_phrase(self, *kinds: str) -> bool:
        return any(each.kind in kinds for each in self.spotted.phrases)

    def unexplained(self) -> list[str]:
        """Returns the words of substance that are in no phrase or cue, and have been given no meaning."""
        spotted = self.spotted
        known = covered(spotted.phrases) | covered(spotted.cues)
        free = (at for at, place in enumerate(spotted.places) if at not in known and self.is_free(place))
        return [self.words[at] for at in free if self.words[at] not in FILLERS]

    def slots_with(self, intent: str, least: float = LIKELY) -> dict[str, float]:
        chances = self._judged.slot_intents[:, SLOT_INTENTS.index(intent)].tolist()
        return {slot: round(each, 2) for slot, each in zip(self._inputs.slots, chances, strict=True) if each > least}

    def runs(self, group: str) -> list[Run]:
        """Returns those of a group whose words are still free."""
        return [run for run in self._runs if run.stance in _GROUPS[group] and self.is_free(run.place)]

    @cached_property
    def _runs(self) -> list[Run]:
        places, runs = self._inputs.places, []
        for group, first, stop in self._stretches() if len(places) else ():
            place = int(places[first, 0]), int(places[stop - 1, 1])
            stances, slots = self.stances(place), self.slot_chances(place)
            own = [*_GROUPS.values()][group]
            stance, chance = max(own, key=stances.__getitem__), sum(stances[each] for each in own)
            slot = max(slots, key=slots.__getitem__) if stance in ABOUT_A_SLOT else None
            runs.append(Run(place, stance, slot, chance * (slots[slot] if slot else 1)))
        return runs

    def _stretches(self) -> Iterator[tuple[int, int, int]]:
        """Yields a group with its first token and its stop. The tokens of one word go together."""
        starts, text = self._inputs.places[:, 0], slice(1, 1 + len(self._inputs.places))
        firsts = np.flatnonzero(np.diff(starts, prepend=-1))
        stops = np.append(firsts[1:], len(starts))
        chances = np.add.reduceat(self._judged.stances[text] @ _IN_GROUP, firsts) / (stops - firsts)[:, None]
        groups = np.where(chances.max(axis=1) > LIKELY, chances.argmax(axis=1), -1)
        slots = np.add.reduceat(self._judged.slots[text], firsts).argmax(axis=1) * (groups == 0)
        labels = list(zip(groups.tolist(), slots.tolist(), strict=True))
        for at in range(1, len(labels) - 1):  # a remark or a question goes on across one word
            if labels[at - 1] == labels[at + 1] and labels[at - 1][0] > 0 > labels[at][0]:
                labels[at] = labels[at - 1]
        for (group, _), run in groupby(range(len(labels)), labels.__getitem__):
            words = [*run]
            if group >= 0:
                yield group, firsts[words[0]], stops[words[-1]]
