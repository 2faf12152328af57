"""A turn with the model's judgement of it, which can be asked about any stretch of its text."""

from collections.abc import Iterator
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.english.places import Place
from askwise.english.understanding.model import judge
from askwise.english.understanding.model.inputs import MAX_TOKENS, PAIRS, Slots, prompt_of
from askwise.english.understanding.model.labels import ABOUT_A_SLOT, SLOT_INTENTS, STANCES
from askwise.english.understanding.spotting import Spotted, covered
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


class Utterance:
    def __init__(self, domain: Domain, slots: Slots, spotted: Spotted, state: DialogueState) -> None:
        self.domain, self.slots, self.spotted, self.state = domain, slots, spotted, state
        self.words, self.asked, self.prompt = spotted.words, state.prompted, prompt_of(state)
        self._inputs = slots.inputs(spotted, state)
        self._judged = judge(self._inputs)
        self.intents = self._judged.intents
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
        rows = self._judged.stances[self._inputs.tokens(place)]
        return dict(zip(STANCES, rows.mean(axis=0).tolist(), strict=True)) if len(rows) else {}

    def slot_chances(self, place: Place) -> dict[str, float]:
        rows = self._judged.slots[self._inputs.tokens(place)]
        return dict(zip(self._inputs.slots, rows.mean(axis=0).tolist(), strict=True)) if len(rows) else {}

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
        places, groups = self._inputs.places, self._judged.stances[1:] @ _IN_GROUP
        runs = []
        for group, first, stop in self._stretches(groups[: len(places)]):
            place = int(places[first, 0]), int(places[stop - 1, 1])
            stances, slots = self.stances(place), self.slot_chances(place)
            own = [*_GROUPS.values()][group]
            stance, chance = max(own, key=stances.__getitem__), sum(stances[each] for each in own)
            slot = max(slots, key=slots.__getitem__) if stance in ABOUT_A_SLOT else None
            runs.append(Run(place, stance, slot, chance * (slots[slot] if slot else 1)))
        return runs

    def _stretches(self, groups: np.ndarray) -> Iterator[tuple[int, int, int]]:
        """Yields a group with its first token and its stop. The tokens of one word go together."""
        places, slots = self._inputs.places, self._judged.slots[1:]
        labelled = []
        for _, word in groupby(range(len(places)), lambda at: places[at, 0]):
            tokens = [*word]
            chances = groups[tokens].mean(axis=0)
            group = int(chances.argmax()) if chances.max() > LIKELY else -1
            labelled.append(((group, int(slots[tokens].mean(axis=0).argmax()) if group == 0 else 0), tokens))
        for at in range(1, len(labelled) - 1):  # a remark or a question goes on across one word
            if labelled[at - 1][0] == labelled[at + 1][0] and labelled[at - 1][0][0] > 0 > labelled[at][0][0]:
                labelled[at] = labelled[at - 1][0], labelled[at][1]
        for (group, _), words in groupby(labelled, lambda each: each[0]):
            tokens = [at for _, word in words for at in word]
            if group >= 0:
                yield group, tokens[0], tokens[-1] + 1
