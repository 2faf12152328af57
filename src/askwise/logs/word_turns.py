"""The turns that a word model learns from, with what each meant, and the associations that they give."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count, cycle
from typing import NamedTuple

import numpy as np

from askwise.confirm.log import ASKED, NO_CODE, NOTHING, VERIFIED, YES_CODE
from askwise.domain.symbols import NO, NONE, YES, fold
from askwise.english.naming import USUAL_TURNS, spoken_words
from askwise.logs.outcomes import Outcomes, outcomes
from askwise.logs.privacy import FEWEST_CALLS, is_ordinary, may_name_the_caller
from askwise.logs.words import Worded
from askwise.nlu.word_model import WordModel
from askwise.nlu.word_model.associations import Associations, hashes_of, words_and_pairs
from askwise.nlu.word_model.candidates import A_VALUE, Question, Words, kind_of
from askwise.nlu.word_model.vocabulary import Vocabulary
from askwise.util.arrays import Ints

SYNTHETIC_WEIGHT = 0.2  # beside real rows, they teach what each value sounds like, and count for little else
_MEANINGS = {YES_CODE: YES, NO_CODE: NO, NOTHING: NONE}
_USUAL_CONFIDENCES = 0.95, 0.9, 0.8


class WordedTurn(NamedTuple):
    vocabulary: Vocabulary
    words: Words
    question: Question
    meant: int  # as in a `Log`
    call: int
    is_synthetic: bool = True
    weight: float = 1
    trust: float = 1  # that it meant that
    denied: int = NOTHING


def logged_turns(worded: Worded, unfitted: WordModel) -> list[WordedTurn]:
    """One for each of its rows."""
    log, (meant, trust, denied) = worded.log, _what_was_meant(worded, unfitted)
    weights = np.where(log.synthetic & ~log.synthetic[worded.rows].all(), SYNTHETIC_WEIGHT, 1)
    about = meant, log.call, log.synthetic, weights, trust, denied
    return [
        WordedTurn(worded.vocabulary(n), Words.of(log.hypotheses[n]), worded.question(n), *(each[n] for each in about))
        for n in worded.rows
    ]


def usual_turns(logged: Sequence[WordedTurn]) -> Iterator[WordedTurn]:
    """Imagines turns for each concept, since a network knows nothing of a kind of turn that it never saw.

    Their call numbers only spread them over the folds.
    """
    calls, confidences = count(), cycle(_USUAL_CONFIDENCES)
    for concept, vocabulary in {each.question.concept: each.vocabulary for each in logged}.items():
        values = cycle(vocabulary.values)
        for meant, meaning in _MEANINGS.items():
            for text in USUAL_TURNS[meaning].split("; "):
                words = Words.of([(text, next(confidences))])
                yield WordedTurn(vocabulary, words, Question(concept, VERIFIED, next(values)), meant, next(calls))
                if meant == NOTHING and not vocabulary.spans(words.texts).named[0]:
                    yield WordedTurn(vocabulary, words, Question(concept, ASKED), meant, next(calls))


def _what_was_meant(worded: Worded, unfitted: WordModel) -> Outcomes:
    """A label is wholly trusted. A row that has none, and no outcome, has its unfitted reading with no trust."""
    log = worded.log
    labels = Outcomes(log.said, np.ones(len(log)), np.full(len(log), NOTHING))
    if log.labelled.all():
        return labels
    confirmed, trust, denied = outcomes(read := worded.read_by(unfitted))
    guesses = np.where(trust > 0, confirmed, np.where(read.heard == denied, NOTHING, read.heard)), trust, denied
    return Outcomes(*(np.where(log.labelled, *pair) for pair in zip(labels, guesses, strict=True)))


def associations(turns: Sequence[WordedTurn], storable: Mapping[str, set[str]]) -> dict[str, Associations]:
    """`storable` has each concept's folded values that may be named."""
    groups: dict[str, list[tuple[WordedTurn, str]]] = {}
    for turn in turns:
        meaning = _MEANINGS.get(turn.meant) or fold(turn.vocabulary.values[turn.meant])
        meaning = meaning if turn.meant < 0 or meaning in storable[turn.question.concept] else A_VALUE
        for name, each in zip(turn.question.tables, (meaning, kind_of(meaning, turn.vocabulary)), strict=True):
            groups.setdefault(name, []).append((turn, each))
    allowed = _impersonal_terms(
        turns, {word for each in storable.values() for value in each for word in spoken_words(value)}
    )
    return {
        name: Associations.count([turn.words.terms for turn, _ in group], [each for _, each in group], allowed)
        for name, group in groups.items()
    }


def _impersonal_terms(turns: Sequence[WordedTurn], value_words: set[str]) -> Ints:
    """Ordinary ones of several calls, and those of synthetic turns. A turn with a name does not count."""
    turns = [each for each in turns if each.is_synthetic or not any(map(may_name_the_caller, each.words.given))]
    none = np.zeros(0, np.int64)
    in_calls = np.concatenate([none, *(t.call << 32 | t.words.terms.hashes for t in turns if not t.is_synthetic)])
    terms, calls = np.unique(np.unique(in_calls) & 0xFFFFFFFF, return_counts=True)
    synthetic = np.concatenate([none, *(turn.words.terms.hashes for turn in turns if turn.is_synthetic)])
    said = {term for turn in turns for text in turn.words.texts for term in words_and_pairs(text)}
    ordinary = hashes_of(" ".join(term) for term in said if is_ordinary(term, value_words))
    return np.union1d(np.intersect1d(terms[calls >= FEWEST_CALLS], ordinary), synthetic)
