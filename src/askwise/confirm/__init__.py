"""The concept level: given what was heard, ask again, verify, or submit a value."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

from askwise.domain.open_types import Fault
from askwise.domain.symbols import NO, YES
from askwise.util.files import Arrays

MAX_EXCHANGES = 10  # for one value, before giving up
ENOUGH_YESES = 3  # to one value, however faint they are
ASSUMED_CONFIDENCE = 0.7  # where a recogniser gives none: it errs, so its text is not as sure as typed text
Hypotheses = Sequence[tuple[str, float | None]]  # a recogniser's texts, with their confidences
Runners = tuple[tuple[str, float], ...]  # the rest of an n-best list: values and confidences


@dataclass(slots=True, unsafe_hash=True)  # it is never changed, but a frozen one is slow to make
class Observation:
    """One result of the recogniser about one role."""

    heard: str | None  # a value, YES or NO; None is silence
    confidence: float | None = 1
    verifying: str | None = None  # the value that the agent had put to the user, if any
    reopens: bool = False  # it contradicts a submitted value, or corrects an open one
    unprompted: bool = False  # the agent had not asked about this role
    runners: Runners = ()
    unsure: bool = False  # the words were heard, but may have been meant otherwise

    @property
    def is_answer(self) -> bool:
        return self.heard in (YES, NO)


def count_exchanges(evidence: Sequence[Observation]) -> int:
    return sum(not each.unprompted for each in evidence)


class Retry(NamedTuple):
    """Why a dictated value is asked for again. It holds all that a language needs to word the question."""

    why: Literal["unclear", "incomplete", "invalid", "part"]
    characters: str = ""  # that were heard
    part: tuple[int, int] | None = None  # of them, if only those are asked for
    fault: Fault | None = None  # what is wrong with them, if they are incomplete or invalid


@dataclass(slots=True)
class Decision:
    action: Literal["ask", "verify", "submit", "give_up"]
    value: str | None = None  # the best so far
    probability: float | None = field(default=None, compare=False)  # that it is right, where the policy has a belief
    reason: str = field(default="", compare=False)  # a Confirmer fills in this and the prompt, and no policy does
    prompt: str = field(default="", compare=False)  # what to say for an ask or a verify
    retry: Retry | None = field(default=None, compare=False)  # if a dictated value is asked for again

    @property
    def part(self) -> tuple[int, int] | None:
        """The characters that are asked for, if only some are."""
        return self.retry.part if self.retry else None


class Payoffs(NamedTuple):
    """What a concept policy maximises. Varges et al. give no numbers."""

    right: float = 20
    wrong: float = -100
    exchange: float = -1
    discount: float = 0.99


def payoffs(wrong_cost: float) -> Payoffs:
    """In exchanges. A right value earns a fifth of what a wrong one costs, which makes +20 and -100 by default."""
    return Payoffs(wrong_cost / 5, -wrong_cost, -1, 0.999)


class ConceptPolicy(Protocol):
    """Serves every role of its concept, and keeps nothing per dialogue."""

    def decide(self, evidence: Sequence[Observation]) -> Decision: ...

    def arrays(self) -> Arrays: ...
