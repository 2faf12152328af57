"""The rows of a log that have a recogniser's words, and the log as a word model reads them."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from askwise.confirm.log import NO_CODE, NOTHING, YES_CODE, Log
from askwise.domain.symbols import NO, YES, fold
from askwise.logs.outcomes import outcomes
from askwise.nlu.word_model import Reading, WordModel
from askwise.nlu.word_model.candidates import Question
from askwise.nlu.word_model.vocabulary import Synonyms, Vocabulary

_CODES = {YES: YES_CODE, NO: NO_CODE}


def worded_concepts(log: Log) -> list[int]:
    """Those that have values, and words for most of their results. Synthetic rows decide only if they are alone."""
    real = log.real()
    has_words = real.hypotheses.astype(bool)
    with_words, without = (
        np.bincount(real.concept[rows], minlength=len(log.concepts))
        for rows in (has_words, ~has_words & (real.heard != NOTHING))
    )
    return [concept for concept, values in enumerate(log.values) if values and with_words[concept] > without[concept]]


def reads_better(logged: Log, read: Log) -> bool:
    """Whether real rows are read right clearly more often than they were heard right (McNemar's test).

    Without labels the truth is what callers went on to confirm.
    """
    confirmed, trust, _ = outcomes(read)
    truth, is_known = np.where(read.labelled, read.said, confirmed), ~read.synthetic & (read.labelled | (trust > 0))
    gained = (is_known & (read.heard == truth) & (logged.heard != truth)).sum()
    lost = (is_known & (read.heard != truth) & (logged.heard == truth)).sum()
    return bool(gained - lost > 2 * np.sqrt(gained + lost))


class Worded:
    def __init__(self, log: Log, synonyms: Synonyms, concepts: Iterable[int]) -> None:
        """In these concepts, a result that was logged without its words stands for them."""
        self._vocabularies = {
            each: Vocabulary(log.values[each], synonyms.get(fold(log.concepts[each]))) for each in concepts
        }
        is_chosen, hypotheses = np.isin(log.concept, [*self._vocabularies]), log.hypotheses.copy()
        for row in np.flatnonzero(is_chosen & ~hypotheses.astype(bool) & (log.heard != NOTHING)).tolist():
            names = {YES_CODE: "yes", NO_CODE: "no"}
            text = names.get(log.heard[row]) or log.values[log.concept[row]][log.heard[row]]
            hypotheses[row] = ((text, log.confidence_at(row)),)
        self.log = replace(log, hypotheses=hypotheses)
        self.rows: list[int] = np.flatnonzero(is_chosen & hypotheses.astype(bool)).tolist()

    def vocabulary(self, row: int) -> Vocabulary:
        return self._vocabularies[self.log.concept[row]]

    def question(self, row: int) -> Question:
        log = self.log
        verifying = self.vocabulary(row).values[log.verifying[row]] if log.verifying[row] >= 0 else None
        return Question(log.concepts[log.concept[row]], int(log.prompt[row]), verifying)

    def read_by(self, model: WordModel) -> Log:
        hypotheses = self.log.hypotheses
        return self.with_readings(model.read(self.vocabulary(n), hypotheses[n], self.question(n)) for n in self.rows)

    def with_readings(self, readings: Iterable[Reading]) -> Log:
        """One for each of `rows`, in place of what was heard."""
        log = self.log
        heard, confidence = log.heard.copy(), log.confidence.copy()
        runners, runner_confidence = log.runners.copy(), log.runner_confidence.copy()
        for row, reading in zip(self.rows, readings, strict=True):
            places = self.vocabulary(row).places
            coded = [(_CODES.get(value) or places[fold(value)], chance) for value, chance in reading]
            heard[row], confidence[row] = coded[0] if coded else (NOTHING, np.nan)
            others = [*(each for each in coded[1:] if each[0] >= 0), *[(NOTHING, 0)] * runners.shape[1]]
            runners[row], runner_confidence[row] = zip(*others[: runners.shape[1]], strict=True)
        log = replace(log, runners=runners, runner_confidence=runner_confidence)
        return replace(log, heard=heard, confidence=confidence, is_read=np.isin(np.arange(len(log)), self.rows))
