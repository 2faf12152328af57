"""The concept policy for a value of an open type, which is always read back and submitted only after a yes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise, takewhile
from math import prod

from rapidfuzz.distance import Levenshtein

from askwise.confirm import (
    ASSUMED_CONFIDENCE,
    ENOUGH_YESES,
    MAX_EXCHANGES,
    Decision,
    Hypotheses,
    Observation,
    Retry,
    count_exchanges,
)
from askwise.confirm.capture.belief import FALSE_NO, Belief, Try, likeliest
from askwise.confirm.capture.dictation import Context, Dictation, Passage
from askwise.domain.open_types import UNSAID, Incomplete, Invalid, OpenType
from askwise.domain.symbols import NO, YES, fold

__all__ = ["Capture", "Context", "Dictation", "Passage"]

VERIFY_ABOVE = 0.3  # below this, hearing it again saves more exchanges than a read-back
OTHERS_SURE = 0.95  # a group is asked for alone only if the rest is this likely
DOUBT_AFTER_YES = 0.01  # assumed
SURE_YES = 0.5  # a fainter yes is more often of a wrong value than of a right one
SURE_TRY = 0.75  # one with this confidence stands by itself
MAX_TRIES, MAX_HYPOTHESES = 5, 10  # that are combined
SAME_VALUE = 0.4  # a try that differs from the latest in more than this share is of another value


@dataclass(frozen=True)
class Capture:
    type: OpenType
    dictation: Dictation
    calibration: Callable[[float], float] | None = None  # from a confidence to the chance of being right

    def value_of(self, text: str) -> str | None:
        """Returns the value, if the text gives a whole one."""
        reading = self.dictation.read(text, self.type, Context())
        return reading and self.type.valid(reading.characters)

    def context(self, evidence: Sequence[Observation]) -> Context:
        """What the caller's next words may build on."""
        decision, tries = self.decide(evidence), _tries(evidence)
        latest = (tries[-1].heard or "") if tries else ""
        if decision.value is None and not self.type.valid(latest) and UNSAID not in latest:
            return Context(latest)
        read_back = next((each.verifying for each in reversed(evidence) if each.verifying), None)
        value = decision.value if decision.action != "ask" or decision.part else read_back or decision.value
        is_read_back, is_refused = decision.action != "ask" or bool(read_back), evidence[-1].heard == NO
        return Context(self.type.characters(value or latest), decision.part, is_read_back, is_refused)

    def observe(
        self, evidence: Sequence[Observation], hypotheses: Hypotheses, answer: Observation
    ) -> list[Observation]:
        """What a reply adds to the evidence. `answer` has its yes, no or nothing, and what it replies to."""
        context, hypotheses = self.context(evidence), hypotheses[:MAX_HYPOTHESES]
        readings = [(self.dictation.read(text, self.type, context), chance) for text, chance in hypotheses]
        if hypotheses and (best := readings[0][0]) and not answer.heard:  # as in "yes, that is 4 1 5 ..."
            around = hypotheses[0][0][: best.start] + hypotheses[0][0][best.end :]
            answer = replace(answer, heard=self.dictation.answer_in(around))
        elif answer.heard == YES and not (hypotheses and readings[0][0]):
            against = sum(chance or 0 for text, chance in hypotheses if self.dictation.answer_in(text) == NO)
            is_contested = against >= (answer.confidence or 1) / 2
            return [replace(answer, confidence=min(answer.confidence or 1, SURE_YES / 2)) if is_contested else answer]
        heard = self._as_try([(each, chance) for each, chance in readings if each], evidence)
        value = heard and self.type.valid(heard.heard or "")
        is_settled = answer.heard != NO and self.decide(evidence).action == "submit"
        if heard is None or (is_settled and not value):
            return [answer]
        is_same = answer.verifying is not None and value == answer.verifying
        if answer.heard == YES and is_same:
            return [answer]
        if answer.verifying is None or (is_same and answer.heard != NO):
            return [replace(heard, unprompted=answer.unprompted or heard.unprompted)]
        return [replace(answer, heard=NO), replace(heard, unprompted=True)]

    def _as_try(
        self, readings: list[tuple[Passage, float | None]], evidence: Sequence[Observation]
    ) -> Observation | None:
        """A hypothesis that is a value comes before one that is not, unless it is much fainter."""
        if not readings:
            return None
        chances: dict[str, float] = {}
        for rank, (reading, chance) in enumerate(readings):
            assumed = (
                ASSUMED_CONFIDENCE * (1 - ASSUMED_CONFIDENCE) ** rank if not readings[0][1] or chance is None else 0
            )
            chances[reading.characters] = min(chances.get(reading.characters, 0) + (chance or assumed), 1)
        ranked = sorted(chances.items(), key=lambda each: -each[1] * (4 if self.type.valid(each[0]) else 1))
        (characters, chance), *runners = ranked
        kind = next(reading.kind for reading, _ in readings if reading.characters == characters)
        so_far = (_tries(evidence)[-1].confidence or 1) if kind == "continuation" else 1
        alike = tuple((each, its * so_far) for each, its in runners if its and (UNSAID in each) == (kind == "part"))
        # One more group is not one more try, so it does not count toward giving up.
        return Observation(characters, chance * so_far, None, kind == "correction", kind == "continuation", alike)

    def decide(self, evidence: Sequence[Observation]) -> Decision:
        tries = _tries(evidence)
        if (agreed := self._agreed(evidence)) is not None:
            return agreed
        if not tries:
            return Decision("ask")
        if UNSAID not in (latest := tries[-1].heard or ""):
            try:
                self.type.value(latest)
            except Incomplete as error:
                return Decision("ask", retry=Retry("incomplete", latest, fault=error.fault))
            except Invalid as error:
                return Decision("ask", retry=Retry("invalid", latest, fault=error.fault))
        if not (belief := self._belief(evidence, tries)):
            return Decision("ask", retry=Retry("unclear"))
        value = self.type.value(belief.characters)
        if self._reads_back(evidence, belief):
            return Decision("verify", value, belief.probability)
        part = self._doubtful_part(value, belief, tries)
        retry = Retry("part", belief.characters, part) if part else Retry("unclear")
        return Decision("ask", value, belief.probability, retry=retry)

    def _reads_back(self, evidence: Sequence[Observation], belief: Belief) -> bool:
        """Nobody is asked three times in a row, and nobody hears three guesses in a row."""
        *earlier, latest = [each for each in evidence if each.heard][-2:]
        if count_exchanges(evidence) == MAX_EXCHANGES - 1:  # there is no time to hear it again
            return True
        if latest.is_answer:
            return belief.probability >= VERIFY_ABOVE and not any(each.heard == NO for each in earlier)
        is_second = any(not each.is_answer for each in earlier)
        return is_second or latest.reopens or self.type.name in ("name", "text") or belief.probability >= VERIFY_ABOVE

    def _agreed(self, evidence: Sequence[Observation]) -> Decision | None:
        """If the caller has said yes to a value, and nothing against it since."""
        value, yeses = None, list[float]()
        for each in evidence:
            if each.heard == YES and each.verifying is not None:
                yeses = [*(yeses if each.verifying == value else ()), each.confidence or ASSUMED_CONFIDENCE]
                value = each.verifying
            elif each.heard not in (None, YES) and (each.heard == NO or self.type.valid(each.heard or "") != value):
                value, yeses = None, []
        if value is None:
            return None
        chance = 1 - max(prod(1 - each for each in yeses) / 2, DOUBT_AFTER_YES)
        if max(yeses) >= SURE_YES or len(yeses) >= ENOUGH_YESES:
            return Decision("submit", value, chance)
        return Decision("verify", value, chance)

    def _belief(self, evidence: Sequence[Observation], tries: list[Observation]) -> Belief | None:
        wholes = [each.heard for each in tries if each.heard and UNSAID not in each.heard]
        if not wholes:
            return None
        pivot, lists = wholes[-1], list[Try]()
        is_sure = tries[-1].heard == pivot and (tries[-1].confidence or 0) >= SURE_TRY
        for each in tries[-1:] if is_sure or self.type.name == "text" else tries[-MAX_TRIES:]:
            listed = ((each.heard or "", each.confidence or ASSUMED_CONFIDENCE), *each.runners)
            if near := [(text, self._chance(its)) for text, its in listed if _is_near(text, pivot)]:
                lists.append(near)
        refusals = self._refusals(evidence)

        def weight(characters: str) -> float:
            return refusals.get(fold(characters), 1) if self.type.valid(characters) else 0

        if self.type.name == "text":
            return Belief(pivot, lists[0][0][1], []) if weight(pivot) else None
        return likeliest(lists, pivot, 36 if self.type.has_letters else 10, weight)

    def _chance(self, confidence: float) -> float:
        return self.calibration(confidence) if self.calibration else confidence

    def _refusals(self, evidence: Sequence[Observation]) -> dict[str, float]:
        """The weight of each refused value. It is 0 until the caller gives that value again."""
        counts, standing = dict[str, int](), set[str]()
        for each in evidence:
            if each.heard == NO and each.verifying is not None:
                standing.add(refused := fold(self.type.characters(each.verifying)))
                counts[refused] = counts.get(refused, 0) + 1
            elif each.heard:
                standing.discard(fold(each.heard))
        return {refused: 0 if refused in standing else FALSE_NO**count for refused, count in counts.items()}

    def _doubtful_part(self, value: str, belief: Belief, tries: list[Observation]) -> tuple[int, int] | None:
        """Short groups are heard worse than whole numbers, so one is asked for at most once."""
        if self.type.name not in ("phone", "code") or any(UNSAID in (each.heard or "") for each in tries):
            return None
        ends = [0, *accumulate(map(len, self.type.groups(value)))]
        for start, end in pairwise(ends) if len(ends) > 2 and ends[-1] == len(belief.sureness) else ():
            if prod(belief.sureness[:start] + belief.sureness[end:]) >= OTHERS_SURE > prod(belief.sureness[start:end]):
                return (start, end) if end - start > 1 else None
        return None


def _tries(evidence: Sequence[Observation]) -> list[Observation]:
    """Since the last correction, which holds all that is still wanted of those before it."""
    heard = [each for each in evidence if each.heard and not each.is_answer]
    later = len([*takewhile(lambda each: not each.reopens, reversed(heard))])
    return heard[max(len(heard) - later - 1, 0) :]


def _is_near(characters: str, pivot: str) -> bool:
    if UNSAID in characters:
        return len(characters) == len(pivot)
    return Levenshtein.normalized_distance(characters, pivot) <= SAME_VALUE and abs(len(characters) - len(pivot)) <= 2
