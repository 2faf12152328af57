"""What one turn may have meant, with the features of each candidate.

The candidates are a shortlist of values, then yes, no, nothing, and some value that is not on the shortlist.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from askwise.confirm import Hypotheses
from askwise.confirm.hypotheses import MAX_CHARACTERS, MAX_READ, ranked
from askwise.confirm.log import UNPROMPTED, VERIFIED
from askwise.domain.symbols import ANY, NO, NONE, YES, fold
from askwise.english.answers import NO_WORDS, YES_WORDS, answer_in
from askwise.english.naming import spoken_words
from askwise.nlu.word_model import associations
from askwise.nlu.word_model.associations import NO_ASSOCIATIONS, Associations, Terms, terms_of
from askwise.nlu.word_model.vocabulary import Vocabulary
from askwise.util.arrays import Flags, Floats

SHORTLIST = 6
A_VALUE = "<value>"
FIXED = YES, NO, NONE, A_VALUE  # the candidates after the shortlist
YES_AT, NO_AT, NOTHING_AT, OTHER_AT, CANDIDATES = range(SHORTLIST, SHORTLIST + len(FIXED) + 1)
FEATURES = 34 + 2 * associations.FEATURES
OF_CONCEPT = slice(-2 * associations.FEATURES, -associations.FEATURES)  # the features that a new value lacks
# Before any fit, a text counts for a value from the first likeness, and at the second as this share of an exact match.
FAR, NEAR, NEAR_SHARE = 0.65, 0.9, 0.9
LEAST, IMPOSSIBLE = 0.002, -30  # a candidate's chance before any fit, and the score of a place that holds none


class Question(NamedTuple):
    concept: str
    prompt: int  # as in a `Log`
    verifying: str | None = None

    @property
    def tables(self) -> tuple[str, str]:
        """The associations of its concept, and those that all concepts share for this kind of prompt."""
        return f"concept {fold(self.concept)}", f"prompt {self.prompt}"


class Words(NamedTuple):
    """A turn's hypotheses, made ready."""

    texts: list[list[str]]
    answers: list[str | None]
    confidences: Floats  # which total 1 at most
    best: float  # the first one as it was given
    terms: Terms
    given: tuple[str, ...]  # the texts as they came

    @classmethod
    def of(cls, hypotheses: Hypotheses) -> "Words":
        known = [(text[:MAX_CHARACTERS], confidence or None) for text, confidence in hypotheses]  # zero stands for none
        given, chances = zip(*ranked(known)[:MAX_READ], strict=True)
        texts, confidences = [*map(spoken_words, given)], np.maximum(chances, 1e-4)
        if confidences.sum() > 1.01:  # some recognisers score each text alone
            confidences *= confidences[0] / confidences.sum()
        flatter = np.sqrt(confidences)
        terms = terms_of(texts, flatter / flatter.sum())
        return cls(texts, [*map(answer_in, given)], confidences, chances[0], terms, given)


class Candidates(NamedTuple):
    places: list[int]  # of the shortlist, in the vocabulary
    features: Floats  # [CANDIDATES, FEATURES]
    scores: Floats  # the log of each one's chance before any fit


def kind_of(meaning: str, vocabulary: Vocabulary) -> str:
    """As the associations that all concepts share know it."""
    if meaning in FIXED:
        return meaning
    return ANY if vocabulary.places.get(meaning, -1) == vocabulary.indifferent else A_VALUE


def candidates(
    vocabulary: Vocabulary, words: Words, question: Question, tables: Mapping[str, Associations]
) -> Candidates:
    own, shared = (tables.get(name, NO_ASSOCIATIONS) for name in question.tables)
    of_concept, of_prompt, spans = (
        own.features(words.terms),
        shared.features(words.terms),
        vocabulary.spans(words.texts),
    )
    verifying = vocabulary.places.get(fold(question.verifying or ""))

    promise = vocabulary.nearest(spans)
    for row in np.argsort(-of_concept[:-1, 0] - of_concept[:-1, 2])[: 2 * SHORTLIST].tolist():
        if (place := vocabulary.places.get(own.meanings[row])) is not None:
            promise[place] += of_concept[row, 0] + of_concept[row, 2]
    for named, confidence in zip(spans.named, words.confidences.tolist(), strict=True):
        promise[[*named]] += 1 + confidence
    if vocabulary.indifferent is not None and question.prompt != UNPROMPTED:
        promise[vocabulary.indifferent] += 0.5
    places = np.argsort(-promise, kind="stable")[:SHORTLIST].tolist()

    matches = np.zeros((4, len(words.texts), CANDIDATES))  # named exactly, then the three kinds of likeness
    matches[0, :, : len(places)] = [[place in named for place in places] for named in spans.named]
    matches[1:, :, : len(places)] = vocabulary.likeness(spans, places)
    matches[0, :, YES_AT:NOTHING_AT] = [(answer == YES, answer == NO) for answer in words.answers]
    matches[1, :, YES_AT:NOTHING_AT] = [
        [not some.isdisjoint(text) for some in (YES_WORDS, NO_WORDS)] for text in words.texts
    ]
    is_possible = np.arange(CANDIDATES) >= NOTHING_AT
    refused = vocabulary.refused(words.texts[0], spans.named[0])  # logs have too few of those to learn from
    if question.prompt == VERIFIED:  # a yes or a no is then the answer, though the concept has such values
        refused |= vocabulary.flags
    is_possible[: len(places)] = [place not in refused for place in places]
    is_possible[YES_AT:NOTHING_AT] = question.prompt == VERIFIED
    is_possible[YES_AT] &= words.answers[0] != NO
    matches *= is_possible
    matches[0, :, NOTHING_AT] = ~matches[0].any(axis=1)

    meanings = [*(fold(vocabulary.values[place]) for place in places), *[NONE] * (SHORTLIST - len(places)), *FIXED]
    kinds = [kind_of(each, vocabulary) for each in meanings]
    chances = _unfitted(matches, words.confidences, np.equal(kinds, ANY) & (question.prompt == UNPROMPTED))
    shares = words.confidences / words.confidences.sum()
    of_each = np.zeros((CANDIDATES, 2))
    of_each[: len(places)] = [(min(vocabulary.lengths[each], 15) / 10, each == verifying) for each in places]
    of_turn = [
        question.prompt == VERIFIED,
        question.prompt == UNPROMPTED,
        words.best,
        words.confidences.sum(),
        shares[0],
        min(len(words.texts[0]), 12) / 6,
        np.log(len(vocabulary.values)) / 5,
        len(shares) > 1,
    ]
    features = np.column_stack(
        [
            *(shares @ matches),
            *matches[:, 0],
            *matches.max(axis=1),
            *matches.mean(axis=1),
            chances,
            np.log(chances) / 5,
            of_each,
            np.equal.outer(kinds, [YES, NO, NONE, ANY, A_VALUE]),
            np.arange(CANDIDATES) == OTHER_AT,
            np.tile(of_turn, (CANDIDATES, 1)),
            of_concept[[own.places.get(each, -1) for each in meanings]],
            of_prompt[[shared.places.get(each, -1) for each in kinds]],
        ]
    )
    return Candidates(places, features * is_possible[:, None], np.where(is_possible, np.log(chances), IMPOSSIBLE))


def _unfitted(matches: Floats, confidences: Floats, is_unlikely: Flags) -> Floats:
    """Each text gives its confidence to what it names, and what confidence is left goes to some other value."""
    named, likeness = matches[0].copy(), matches[3]
    named[:, NOTHING_AT] = 0
    named[named[:, NO_AT] > 0, :NO_AT] = 0  # "no, Thai" is a no
    named[matches[1, :, YES_AT] > matches[1, :, NO_AT], YES_AT] += 0.5  # and "yes, thanks a lot" may be a yes
    near = NEAR_SHARE * ((likeness - FAR) / (NEAR - FAR)).clip(0, 1) ** 2
    support = np.where(named.any(axis=1, keepdims=True), named, near) * np.where(is_unlikely, 0.2, 1)
    support /= np.maximum(support.sum(axis=1, keepdims=True), 1)
    # A long list leaves much of its confidence to variants of the words around the value.
    confidences = confidences / confidences.sum() * confidences.sum() ** (len(confidences) ** -0.5)
    chances = confidences @ support
    # Words that name nothing may be a value that was misheard.
    chances[NOTHING_AT] = (confidences.sum() - chances.sum()) / 2
    chances[OTHER_AT] = 1 - chances.sum()
    return chances.clip(0) + LEAST
