"""Checks a log's rows, whatever file they came from, and turns them into a `Log`."""

import json
import math
from array import array
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from askwise.confirm import Hypotheses
from askwise.confirm.hypotheses import MAX_CHARACTERS, MAX_READ, Heard, best_first, read_response
from askwise.confirm.log import ASKED, NO_CODE, NOTHING, UNKNOWN, UNPROMPTED, VERIFIED, YES_CODE, Log
from askwise.domain.symbols import NO, SPECIAL_VALUES, YES, as_flag, fold, tidy
from askwise.english.answers import answer_in, is_bare_answer, whole_answer
from askwise.english.naming import spoken_words
from askwise.english.numerals import spelled_out
from askwise.nlu.word_model.vocabulary import Synonyms, Vocabulary
from askwise.tables.sheets import CONTROL
from askwise.tables.sheets.writing import unguarded
from askwise.util.arrays import Flags, Floats, Ints

MAX_RUNNERS = 4  # of an n-best list, after the first
MAX_VALUE_LENGTH = 200
_PROMPTS = {"ask": ASKED, "request": ASKED, "verify": VERIFIED, "confirm": VERIFIED, "open": UNPROMPTED, "": -1}
_ANSWERS = {YES: YES_CODE, NO: NO_CODE}
_NO_RUNNERS = [0] * MAX_RUNNERS


class Row(NamedTuple):
    """The columns of a log, as text."""

    call: str
    concept: str
    heard: str
    turn: str = ""
    role: str = ""
    prompt: str = ""
    prompted_value: str = ""
    said: str = ""
    confidence: str = ""
    goal: str = ""
    nbest: str = ""
    synthetic: str = ""
    text: str = ""
    hypotheses: str = ""


REQUIRED = Row._fields[:3]  # but for the last, if there is `text` or `hypotheses`


class Unusable(ValueError):
    """Why a row cannot be used."""


def parse_confidence(text: str) -> float:
    """NaN if there is none. A percentage, and a decimal comma, can mean only one thing here."""
    text = text.strip() if text.isascii() else fold(text).strip()
    if not text or text in ("NaN", "NULL"):
        return math.nan
    try:
        number = float(text.removesuffix("%").replace(",", ".")) / (100 if text[-1] == "%" else 1)
    except ValueError:
        number = math.nan
    if not 0 <= number <= 100:
        raise Unusable(f"the confidence {text[:20]!r} is not a number from 0 to 1, or from 0 to 100")
    return number


def parse_hypotheses(row: Row) -> Heard:
    """The best first, on the log's scale of confidence."""
    cell = " ".join(row.hypotheses.split())
    if cell in ("", "NULL", "null"):
        text, confidence = tidy(unguarded(row.text)), parse_confidence(row.confidence)
        return [(text[:MAX_CHARACTERS], confidence if confidence > 0 else None)] if text not in ("", "NULL") else []
    try:
        data = json.loads(cell)
        if (heard := read_response(data)) is None:
            heard = [*map(_hypothesis, data)] if isinstance(data, list) else None
    except (ValueError, TypeError, RecursionError):
        heard = None
    if heard is None:
        example = '[["thai food", 0.6], ["tie food", 0.3]]'
        raise Unusable(f"hypotheses is not a JSON list like {example}, nor a result of Deepgram, Google or Azure")
    return best_first(heard)[:MAX_READ] if any(text.strip() for text, _ in heard) else []


def _hypothesis(entry: Any) -> tuple[str, float | None]:
    match entry:
        case str(text) | [str(text)] | [str(text), None]:
            return text[:MAX_CHARACTERS], None
        case [str(text), given] | {"text": str(text), "confidence": given}:
            confidence = parse_confidence("" if given is None else str(given))
            return text[:MAX_CHARACTERS], confidence if confidence >= 0 else None
    raise ValueError


class _Names:
    """One number for texts that differ only in case, spacing or a last period. Nothing, and SQL's NULL, is 0."""

    def __init__(self) -> None:
        self.spellings, self._by_text, self._by_key = [""], {"": 0, "NULL": 0}, {"": 0}

    def __call__(self, text: str) -> int:
        if (code := self._by_text.get(text)) is None:
            name = tidy(unguarded(text))
            if CONTROL.search(name) or len(name) > MAX_VALUE_LENGTH:
                raise Unusable(f"{name[:40]!r} is too long for a name or a value, or holds a control character")
            code = self._by_text[text] = self._by_key.setdefault(fold(name).removesuffix("."), len(self.spellings))
            if code == len(self.spellings):
                self.spellings.append(name)
            elif self.spellings[code].endswith("."):
                self.spellings[code] = name
        return code


class LogBuilder:
    """`listed` gives values that each concept has, in order. Whatever else the rows name is added after them."""

    def __init__(self, listed: Mapping[str, Sequence[str]], synonyms: Synonyms | None = None) -> None:
        self._synonyms, self._hypotheses = synonyms or {}, list[Hypotheses]()
        self._calls, self._names = _Names(), _Names()
        self._listed = {self._names(concept): list(values) for concept, values in listed.items()}
        self._codes, self._numbers = array("i"), array("d")
        self._runners, self._runner_confidences = array("i"), array("d")
        self._synthetic = array("b")
        self._prompts: dict[str, int] = {}
        self._seen: set[tuple[int, int, int, float, int]] = set()

    def add(self, row: Row, scale: float = 1) -> None:
        """Raises `Unusable`, and then adds nothing."""
        names, synthetic = self._names, bool(row.synthetic and as_flag(row.synthetic.strip()))
        scale = 1 if synthetic else scale
        call, concept, heard, role = self._calls(row.call), names(row.concept), names(row.heard), names(row.role)
        if not call or not concept:
            raise Unusable(f"it has no {'concept' if call else 'call'}")
        if (prompt := self._prompts.get(row.prompt)) is None:
            if (prompt := _PROMPTS.get(fold(row.prompt.strip()))) is None:
                raise Unusable(f"the prompt {row.prompt[:20]!r} is not ask, verify or open")
            self._prompts[row.prompt] = prompt
        confidence, runners = parse_confidence(row.confidence), self._nbest(row.nbest) if row.nbest.strip() else []
        if runners and not heard:
            heard = runners[0][0]
        if runners and math.isnan(confidence):
            confidence = dict(runners).get(heard, math.nan)
        hypotheses = parse_hypotheses(row) if row.hypotheses or row.text else []
        if confidence > scale or any(chance and chance > scale for _, chance in (*runners, *hypotheses)):
            raise Unusable(f"a confidence is above {scale:g}, unlike the rest of the file")
        try:
            turn = float(row.turn.replace(",", ".")) if row.turn.strip() else math.nan
        except ValueError:
            raise Unusable(f"the turn {row.turn[:20]!r} is not a number") from None
        codes = call, concept, role, prompt, names(row.prompted_value), names(row.said), heard, names(row.goal)
        if turn == turn:
            if (key := (call, concept, role, turn, heard)) in self._seen:
                raise Unusable("it repeats an earlier row for the same call, turn and concept")
            self._seen.add(key)
        self._codes.extend(codes)
        self._hypotheses.append(tuple((text, chance and chance / scale) for text, chance in hypotheses))
        self._synthetic.append(synthetic)
        self._numbers.extend((turn, confidence / scale))
        runners = [each for each in runners if each[0] != heard][:MAX_RUNNERS]
        self._runners.extend([code for code, _ in runners] + _NO_RUNNERS[len(runners) :])
        self._runner_confidences.extend([chance / scale for _, chance in runners] + _NO_RUNNERS[len(runners) :])

    def _nbest(self, text: str) -> list[tuple[int, float]]:
        try:
            entries = [
                (self._names("" if value is None else str(value)), parse_confidence(str(chance)))
                for value, chance in json.loads(text)
            ]
        except (ValueError, TypeError, RecursionError):
            raise Unusable('nbest is not a JSON list like [["thai", 0.4], ["chinese", 0.3]]') from None
        return sorted((entry for entry in entries if entry[0]), key=lambda entry: -entry[1])

    def __len__(self) -> int:
        return len(self._numbers) // 2

    def concepts(self) -> int:
        return len(set(self._codes[1::8]))

    def build(self) -> Log:
        codes, (turn, confidence) = (
            np.array(self._codes, np.int64).reshape(-1, 8),
            np.array(self._numbers).reshape(-1, 2).T,
        )
        order = np.lexsort((np.nan_to_num(turn), codes[:, 2], codes[:, 1], codes[:, 0]))
        call, concept_name, role, prompt, *symbols = codes[order].T
        chain = np.cumsum(np.diff(np.stack([call, concept_name, role]), prepend=-1).any(axis=0)) - 1
        runners = np.array(self._runners, np.int64).reshape(-1, MAX_RUNNERS)[order]
        table = np.column_stack([*symbols, runners])  # verifying, said, heard, goal, runners
        spellings = self._names.spellings
        names = list(
            dict.fromkeys([*self._listed, *sorted(set(concept_name.tolist()), key=lambda n: fold(spellings[n]))])
        )
        concept, values = np.zeros(len(order), np.int64), []
        confidence, hypotheses = confidence[order], np.fromiter(self._hypotheses, object, len(order))[order]
        has_words, is_call_unheard = hypotheses.astype(bool), ~np.isin(call, call[table[:, 2] > 0])
        for number, name in enumerate(names):
            rows = concept_name == name
            concept[rows] = number
            table[rows], vocabulary = self._recode(table[rows], prompt[rows], self._listed.get(name, []))
            values.append(vocabulary)
            has_words_alone = rows & has_words & ((table[rows, 2] == NOTHING).all() | is_call_unheard)
            if vocabulary and has_words_alone.any():
                known = Vocabulary(vocabulary, self._synonyms.get(fold(spellings[name])))
                for row in np.flatnonzero(has_words_alone):
                    table[row, 2], confidence[row] = _plainly_heard(known, hypotheses[row], prompt[row])
        verifying, said, heard, goal = table[:, :4].T
        has_goals_alone = ~np.isin(call, call[said != NOTHING])
        gives_value = (heard >= 0) | ((prompt == ASKED) & has_words)
        said = np.where(has_goals_alone & gives_value, goal, said)
        synthetic = np.array(self._synthetic, bool)[order]
        labelled, real = synthetic.copy(), ~synthetic
        if real.any():
            labelled[real] = _labelled(call[real], said[real], heard[real], goal[real], confidence[real])
        log = Log(
            calls=self._calls.spellings,
            concepts=[spellings[name] for name in names],
            values=values,
            call=call,
            chain=chain,
            concept=concept,
            prompt=prompt,
            verifying=verifying,
            was_right=np.full(len(call), UNKNOWN),
            labelled=labelled,
            said=said,
            heard=heard,
            confidence=np.where(heard == NOTHING, np.nan, confidence),
            hypotheses=hypotheses,
            is_read=np.zeros(len(call), bool),
            runners=np.maximum(table[:, 4:], NOTHING),
            runner_confidence=np.array(self._runner_confidences).reshape(-1, MAX_RUNNERS)[order],
            synthetic=synthetic,
            weight=np.ones(len(call)),
        )
        return _with_verifies(log, goal, has_goals_alone)

    def _answers(self, codes: list[int], replies: Ints, is_verify: Flags, listed: Container[str]) -> dict[int, int]:
        """Finds the spellings that are a yes or a no.

        A word such as "right" may be a value. It is an answer only if it is not listed and mostly replies to a verify.
        """
        answers = {}
        for code in codes:
            spelling = self._names.spellings[code]
            if not (answer := whole_answer(spelling)):
                continue
            verifies = is_verify[(replies == code).any(axis=1)]
            if is_bare_answer(spelling) or (fold(spelling) not in listed and 2 * verifies.sum() > len(verifies)):
                answers[code] = _ANSWERS[answer]
        return answers

    def _recode(self, table: Ints, prompt: Ints, listed: list[str]) -> tuple[Ints, list[str]]:
        """Yes and no answer a verify. Elsewhere they are values only if the concept lists them or has few others."""
        spellings, codes = self._names.spellings, np.setdiff1d(table, [0]).tolist()
        listed_keys = {fold(spelled_out(value)): place for place, value in enumerate(listed)} | {
            key: place
            for place, value in reversed(list(enumerate(listed)))
            for key in (f"{fold(value)}.", fold(value).removesuffix("."), fold(value))
        }
        answers = self._answers(codes, table[:, 1:3], prompt == VERIFIED, listed_keys)
        plain = [code for code in codes if code not in answers or fold(spellings[code]) in listed_keys]
        symbols = [code for code in codes if spellings[code] in SPECIAL_VALUES]
        results = table[:, 2] if table[:, 2].any() else table[:, 1]  # a log of words has at most what was said
        heard = results[(prompt != VERIFIED) & (results > 0) & ~np.isin(results, symbols)]
        if not listed and np.isin(heard, list(answers)).sum() > 0.8 * len(heard):
            plain = [code for code in codes if spellings[code] not in (YES, NO)]
        added = sorted((spellings[code] for code in plain if fold(spellings[code]) not in listed_keys), key=fold)
        places = listed_keys | {fold(value): place for place, value in enumerate(added, len(listed))}
        as_value = {0: NOTHING} | answers | {code: places[fold(spellings[code])] for code in plain}
        known = np.array(sorted(as_value))
        at = known.searchsorted(table)
        recoded = np.array([as_value[code] for code in known.tolist()])[at]
        replies = (prompt == VERIFIED)[:, None] & np.isin(np.arange(table.shape[1]), (1, 2))
        return np.where(replies, np.array([(as_value | answers)[code] for code in known.tolist()])[at], recoded), [
            *listed,
            *added,
        ]


def _plainly_heard(vocabulary: Vocabulary, hypotheses: Hypotheses, prompt: int) -> tuple[int, float]:
    """What an agent without a word model takes: the answer or the one value in the best text, with its confidence."""
    (text, confidence), *_ = hypotheses
    named, answer = vocabulary.spans([spoken_words(text)]).named[0], answer_in(text)
    if answer and (prompt == VERIFIED or (prompt < 0 and not named)):
        return _ANSWERS[answer], confidence or math.nan
    if prompt == UNPROMPTED:  # "I don't care" says nothing of a concept that was not asked about
        named = {each for each in named if each != vocabulary.indifferent}
    return min(named, key=lambda each: each == vocabulary.indifferent, default=NOTHING), confidence or math.nan


def _labelled(call: Ints, said: Ints, heard: Ints, goal: Ints, confidence: Floats) -> Flags:
    """An empty `said` means either that nothing was said or that nobody wrote it down.

    The more confident half of the results were nearly all said, so how many of those are empty tells which.
    """
    confidence = np.nan_to_num(confidence, nan=1)
    sure = (heard >= 0) & (confidence >= np.median(confidence[heard >= 0] if (heard >= 0).any() else 1))
    given, in_labelled_calls = said != NOTHING, np.isin(call, call[(said != NOTHING) | (goal != NOTHING)])
    if given.any() and (sure & ~given).sum() <= 0.1 * sure.sum():
        return np.ones(len(call), bool)
    return (
        in_labelled_calls
        if (sure & in_labelled_calls & ~given).sum() <= 0.35 * (sure & in_labelled_calls).sum()
        else given
    )


def _with_verifies(log: Log, goal: Ints, has_goals_alone: Flags) -> Log:
    """Fills in what a log may leave out: the prompt, the value that was verified, and whether that was right.

    In a call that has goals alone, and in a log whose answers are mostly not labelled, callers have answered truly.
    """
    earlier = log.before(log.heard >= 0)
    answered = (log.heard < NOTHING) | (log.verifying >= 0)
    prompt = np.where(log.prompt < 0, np.where(answered, VERIFIED, ASKED), log.prompt)
    verifying = np.where(log.verifying >= 0, log.verifying, np.where(earlier >= 0, log.heard[earlier], NOTHING))
    verifying[prompt != VERIFIED] = NOTHING
    stated = log.before(log.said >= 0)
    truth = np.select([goal >= 0, log.said >= 0, stated >= 0], [goal, log.said, log.said[stated]], NOTHING)
    was_right = np.select(
        [prompt != VERIFIED, log.said < NOTHING, (truth >= 0) & (verifying >= 0)],
        [UNKNOWN, log.said == YES_CODE, truth == verifying],
        UNKNOWN,
    )
    heard = np.where((log.heard < NOTHING) & (prompt != VERIFIED), NOTHING, log.heard)  # a yes to an open question
    is_answer = (heard < NOTHING) & ~log.synthetic
    is_empty = is_answer & (log.said == NOTHING)
    is_judged = is_empty & (was_right != UNKNOWN) & (has_goals_alone | (is_empty.sum() > is_answer.sum() / 2))
    said = np.where(is_judged, np.where(was_right == 1, YES_CODE, NO_CODE), log.said)
    return replace(log, prompt=prompt, verifying=verifying, was_right=was_right, said=said, heard=heard)
