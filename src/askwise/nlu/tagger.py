"""The learned understander: a bi-directional LSTM that predicts slot tags and intents jointly.

After Hakkani-Tur et al. (2016), as in section 2.1 of Zhou and Li. Beside each word it sees the last prompt and what the
spotter found there, so that it copes with values and words that its training never had.
"""

import json
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax

from askwise.dialogue.acts import ACT_TYPES, Meaning
from askwise.dialogue.agent_acts import PROMPTS
from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.domain.symbols import ANY
from askwise.english.understanding.lexical import Lexical
from askwise.english.understanding.roles import bind_roles
from askwise.english.understanding.spotting import PHRASE_KINDS, Spotted
from askwise.english.understanding.wishes import GUESS
from askwise.nlu.beside_default import joined
from askwise.util.files import Arrays
from askwise.util.lstm import Scan, bilstm, numpy_scan

UNKNOWN = 0  # the word id of any word that training never had, and the tag of a word outside any value
TAGGED = ("inform", "refuse", "check")
LIKELY, SECONDED = 0.5, 0.05  # the least chance of a meaning, and of a value that the default understander finds too
_LEFT_TO_RULES = ("consent", "choose", "about", "status", "revise", "order", "wrong", "cancel", "wait", "faq")


def forward(weights: Mapping[str, Any], ids: Any, marks: Any, present: Any, scan: Scan) -> tuple[Any, Any]:
    """Tag logits [words, batch, tags] and intent logits [batch, intents], for NumPy and for JAX.

    `ids` and `present` are [words, batch], `marks` is [words, batch, marks], and `scan` is as `jax.lax.scan`.
    """
    states, pooled = bilstm(weights, weights["words"][ids] + marks @ weights["marks"], present, scan)
    return states @ weights["tags"] + weights["tags_bias"], pooled @ weights["intents"] + weights["intents_bias"]


class Marker:
    """What the network is shown of a sentence beside its words."""

    def __init__(self, domain: Domain) -> None:
        self._domain, self.lexical = domain, Lexical(domain)
        self.spotter = self.lexical.spotter
        slots = list(dict.fromkeys([*domain.roles, *domain.answerable, *domain.row_names, *domain.types]))
        self.tags = [None, *((kind, slot) for kind in TAGGED for slot in [*domain.roles, *domain.row_names])]
        names = [
            *(("value", name) for name in dict.fromkeys([*domain.concepts, *domain.row_names, *domain.types])),
            *((kind, slot) for kind in ("cue", "asked", "bound") for slot in slots),
            *(("phrase", kind) for kind in PHRASE_KINDS),
            *(("prompt", kind) for kind in dict.fromkeys([*ACT_TYPES, *PROMPTS])),
            *(("word", kind) for kind in ("first", "unsure", "asked")),
        ]
        self.index = {name: index for index, name in enumerate(names)}

    def marks(self, spotted: Spotted, state: DialogueState) -> NDArray[np.float32]:
        index, asked = self.index, state.prompted
        marks = np.zeros((len(spotted.words), len(index)), np.float32)
        for start, end, readings, *_ in spotted.mentions:
            marks[start, index["word", "first"]] = 1
            marks[start:end, index["word", "unsure"]] = all(each.needs or each.doubtful for each in readings)
            for reading in readings:
                marks[start:end, index["value", reading.concept]] = 1 if reading.values else 0.5
        for bound in bind_roles(self._domain, state, spotted):
            if ("bound", bound.role) in index:
                marks[bound.mention.start : bound.mention.end, index["bound", bound.role]] = 1
        for cue in spotted.cues:
            for slot, weight in cue.weights.items():
                marks[cue.start : cue.end, index["cue", slot]] = weight
        for phrase in spotted.phrases:
            marks[phrase.start : phrase.end, index["phrase", phrase.kind]] = 1
        if state.agent_act:
            marks[:, index["prompt", state.agent_act.type]] = 1
        if asked:
            marks[:, index["asked", asked]] = 1
            marks[:, index["word", "asked"]] = marks[:, index["bound", asked]]
        return marks


@dataclass(repr=False)
class Tagger:
    domain: Domain
    vocabulary: list[str]  # from id 1
    intents: list[Meaning]  # whatever is not tied to some words: yes, a request, no preference
    weights: Arrays

    @cached_property
    def marker(self) -> Marker:
        return Marker(self.domain)

    @cached_property
    def ids(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.vocabulary, 1)}

    def understand(self, text: str, state: DialogueState) -> list[Meaning]:
        rules, rest = self.marker.lexical.read(text, state)
        return joined(self.domain, rules, rest, partial(self._tagged, rules, state))

    def _tagged(self, rules: list[Meaning], state: DialogueState, text: str) -> list[Meaning]:
        spotted = self.marker.spotter.spot(text, state.now)
        if not spotted.words:
            return []
        # Where a mistake would book what the user did not want, the default understander has the last word.
        if any(each.kind in _LEFT_TO_RULES for each in rules):
            return rules
        ids = np.array([[self.ids.get(word, UNKNOWN)] for word in spotted.words])
        tags, intents = forward(self.weights, ids, self.marker.marks(spotted, state)[:, None], ids >= 0, numpy_scan)
        seconded = {each[:3] for each in rules}
        values = self._values(spotted, state, softmax(tags[:, 0], axis=-1), seconded)
        tagged = {each[:2]: each for each in values}  # the last stands
        predicted = [
            intent._replace(confidence=round(chance, 3))
            for intent, chance in zip(self.intents, expit(intents[0]).tolist(), strict=True)
            if chance > (SECONDED if intent[:3] in seconded and intent.value else LIKELY) and intent[:2] not in tagged
        ]
        guarded = {each.slot for each in rules if each.slot and each.value and not self._is_plain_value(each)}
        guessed = {each.slot for each in rules if each.kind == "inform" and each.confidence == GUESS}
        guarded -= guessed & {each.slot for each in predicted if each.value}  # as examples may teach "pasta"
        kept = [each for each in rules if (each.value and each.slot in guarded) or each.kind in ("unused", "note")]
        return [*kept, *(each for each in (*tagged.values(), *predicted) if not (each.value and each.slot in guarded))]

    def _is_plain_value(self, meaning: Meaning) -> bool:
        """One that the network has a tag for, and that the rules have no doubt about."""
        kind, slot, value, confidence, relation, _ = meaning
        is_tagged = kind != "refuse" and (kind, slot) in self.marker.tags
        is_known = value == ANY or self.domain.spelling(self.domain.concept_of.get(slot or "", slot or ""), value or "")
        return slot is None or bool(is_tagged and is_known and confidence != GUESS and relation == "=")

    def _values(
        self, spotted: Spotted, state: DialogueState, tags: NDArray[np.float32], seconded: Container[object]
    ) -> Iterator[Meaning]:
        """The tags say what a mention is for. The value is the lexicon's, so the network cannot make one up."""
        bound = {each.mention.start for each in bind_roles(self.domain, state, spotted)}
        for start, end, readings, number, _ in spotted.mentions:
            chances = tags[start:end].mean(axis=0)
            options = [
                (float(chances[index]), tag, reading)
                for index, tag in enumerate(self.marker.tags)
                for reading in readings
                if tag and self.domain.concept_of.get(tag[1], tag[1]) == reading.concept
            ]
            if not options or (number and start not in bound):
                continue
            chance, (kind, role), reading = max(options, key=lambda option: option[0])
            is_seconded = (kind, role, *reading.values) in seconded
            is_meant = sum(option[0] for option in options) >= (SECONDED if is_seconded else LIKELY)
            if is_meant and reading.is_clear(supported=chance > 0.9 or is_seconded):
                yield Meaning(kind, role, reading.values[0], round(chance * reading.confidence, 3))

    def arrays(self) -> Arrays:
        return self.weights | {"labels": np.array(json.dumps([self.vocabulary, self.intents, list(self.marker.index)]))}

    @classmethod
    def from_arrays(cls, domain: Domain, arrays: Arrays) -> "Tagger":
        """Marks are stored by name, so a network outlives the addition of new ones."""
        vocabulary, intents, names = json.loads(str(arrays["labels"]))
        weights = {name: array for name, array in arrays.items() if array.dtype.kind == "f"}
        tagger = cls(domain, vocabulary, [Meaning(*each) for each in intents], weights)
        rows = dict(zip(map(tuple, names), weights["marks"], strict=True))
        weights["marks"] = np.array([rows.get(name, 0 * weights["marks"][0]) for name in tagger.marker.index])
        if weights["tags_bias"].size != len(tagger.marker.tags):
            raise ValueError("its tags are for other roles")
        return tagger
