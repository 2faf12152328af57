"""A fitted confirmation policy, to call from inside any agent."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, TypeAdapter, ValidationError

from askwise.confirm import Decision, Observation
from askwise.confirm.belief_policy import BeliefPolicy
from askwise.confirm.storage import read_policies
from askwise.domain.symbols import NO, YES, as_answer, fold
from askwise.util.errors import AskwiseError, suggest
from askwise.util.folders import Record, read_record
from askwise.util.validation import Model, check_format, explain

FORMAT = 1
POLICY_FILE = "policy.json"
MAX_EXCHANGES = 10  # for one value, before giving up
SPARES = tuple(f"<new {n}>" for n in range(1, 7))  # places in a model for values that the logs never had


class ConceptRecord(Model):
    wrong_cost: float
    results: int
    error_rate: float
    thresholds: tuple[float, float, float]  # the best on the fitting data: accept, verify, yes


class PolicyRecord(Record):
    preset: Literal["default", "paper"]
    calls: int
    labelled: bool
    synthetic: bool = False  # all of its rows were
    confidence_scale: float = Field(gt=0)
    concepts: dict[str, ConceptRecord]
    notes: list[str]


@dataclass(frozen=True)
class OpenPolicy:
    """A concept's policy that takes values in any case, and new ones if its model has spare places."""

    policy: BeliefPolicy

    @cached_property
    def spellings(self) -> dict[str, str]:
        return {fold(value): value for value in self.policy.model.values if value not in SPARES}

    def decide(self, evidence: Sequence[Observation]) -> Decision:
        spares = [spare for spare in SPARES if spare in self.policy.model.index]
        lent: dict[str, str] = {}  # folded value to spare place
        said_as: dict[str | None, str] = {}

        def place(value: str) -> str:
            key = fold(value)
            if key not in self.spellings and key not in lent and value not in (YES, NO) and len(lent) < len(spares):
                lent[key] = spares[len(lent)]
                said_as[lent[key]] = value
            return self.spellings.get(key) or lent.get(key, value)

        placed = [
            Observation(
                each.heard and place(each.heard),
                each.confidence,
                each.verifying and place(each.verifying),
                unprompted=each.unprompted,
                runners=tuple((place(value), confidence) for value, confidence in each.runners),
            )
            for each in evidence
        ]
        decision = self.policy.decide(placed)
        if decision.value not in (said := self._said(placed)):
            return self._ask_again(placed, said, said_as)
        if decision.value in SPARES:
            if decision.action == "submit" and sum(decision.value in (o.heard, o.verifying) for o in placed) < 2:
                decision = replace(decision, action="verify")  # nothing is known of a new value; it may be a cough
            return replace(decision, value=said_as[decision.value])
        return decision

    def _said(self, evidence: Sequence[Observation]) -> list[str]:
        """A decision names only these, since any other value of the model came from other callers."""
        named = (value for each in evidence for value in (each.heard, each.verifying, *dict(each.runners)))
        return [value for value in named if value and value in self.policy.model.index]

    def _ask_again(
        self, evidence: Sequence[Observation], said: list[str], said_as: Mapping[str | None, str]
    ) -> Decision:
        belief, index = self.policy.model.belief(evidence), self.policy.model.index
        best = max(said, key=lambda value: belief[index[value]], default=None)
        return Decision("ask", said_as.get(best, best), float(belief[index[best]] if best else belief.max()))


@dataclass(frozen=True)
class Confirmer:
    """Keeps nothing per call, so one serves any number of them, from any thread."""

    record: PolicyRecord
    policies: Mapping[str, OpenPolicy]
    parts: Path

    @classmethod
    def load(cls, folder: str | Path) -> "Confirmer":
        record, parts = read_record(Path(folder).expanduser() / POLICY_FILE, PolicyRecord, FORMAT, "fit LOG")
        policies = read_policies(parts / "policies.npz")
        solved = {name: OpenPolicy(policy) for name, policy in policies.items() if isinstance(policy, BeliefPolicy)}
        if solved.keys() != record.concepts.keys():
            raise AskwiseError(f"{parts}: these are not the policies that {POLICY_FILE} lists. Fit again.")
        return cls(record, solved, parts)

    def start(self, concept: str) -> "Slot":
        """Begin to settle one value."""
        for name in self.policies:
            if fold(name) == fold(concept):
                return Slot(name, self.policies[name], self.record)
        raise AskwiseError(f'The policy has no concept "{concept}". {suggest(concept, self.policies)}')

    def restore(self, state: Mapping[str, Any]) -> "Slot":
        """Go on from what `Slot.state` returned, also under a policy that has been fitted again since."""
        check_format(state, FORMAT, "The slot's state")
        try:
            saved = _STATE.validate_python(state)
        except ValidationError as error:
            raise explain(error, lambda _: "The slot's state") from None
        return replace(self.start(saved.concept), evidence=saved.evidence)


@dataclass
class _State:
    format: int
    concept: str
    evidence: list[Observation]


_STATE = TypeAdapter(_State)


@dataclass
class Slot:
    """One value in one call."""

    concept: str
    policy: OpenPolicy = field(repr=False)
    record: PolicyRecord = field(repr=False)
    evidence: list[Observation] = field(default_factory=list)

    def decide(self) -> Decision:
        """What to do next. It changes nothing, so it may be called any number of times."""
        decision = self.policy.decide(self.evidence)
        asked = sum(not each.unprompted for each in self.evidence)
        if decision.action != "submit" and asked >= MAX_EXCHANGES:
            decision = replace(decision, action="give_up")
        return replace(decision, reason=self._reason(decision))

    def hear(
        self,
        heard: str | Sequence[tuple[str, float]] | None,
        confidence: float | None = None,
        *,
        unprompted: bool = False,
        verifying: str | None = None,
    ) -> None:
        """Note the reply to the last decision: a value, an n-best list, YES, NO, or None for silence.

        With `unprompted` it is something that the caller volunteered while the agent spoke of other things. Give
        `verifying` if the agent read back another value than the decision's.
        """
        listed = [(heard, confidence)] if isinstance(heard, str) else heard or []
        try:
            results = [(" ".join(value.split()), self._scaled(chance)) for value, chance in listed]
        except (AttributeError, TypeError, ValueError):
            raise AskwiseError(f"Cannot hear {heard!r}. Give text, None, or a list of (text, confidence).") from None
        results = sorted((each for each in results if each[0]), key=lambda each: -(each[1] or 0))
        decision = self.policy.decide(self.evidence)
        value, chance = results[0] if results else (None, None)
        checking = verifying is not None or (decision.action == "verify" and not unprompted)
        if value and (checking or fold(value) not in self.policy.spellings):
            value = as_answer(value) or value
        if value in (YES, NO) and decision.action == "ask" and not checking:  # they may be values of the concept
            value = self.policy.spellings.get("yes" if value == YES else "no", value)
        # The agent may have read the value back unbidden. A no is safe to take so; a yes to an open question is not.
        if checking or (not unprompted and (value == NO or (value == YES and decision.action == "submit"))):
            verifying = verifying or decision.value
        runners = tuple((other, its) for other, its in results[1:] if its is not None and not as_answer(other))
        unprompted |= decision.action == "submit" and verifying is None
        self.evidence.append(Observation(value, chance, verifying, unprompted=unprompted, runners=runners))

    def state(self) -> dict[str, Any]:
        """Plain data for JSON, which `Confirmer.restore` takes."""
        return _STATE.dump_python(_State(FORMAT, self.concept, self.evidence), mode="json", exclude_defaults=True)

    def _scaled(self, confidence: Any) -> float | None:
        scale = self.record.confidence_scale
        if confidence is None or (isinstance(confidence, Real) and math.isnan(confidence)):
            return None
        if not isinstance(confidence, Real) or not 0 <= float(confidence) <= scale:
            raise AskwiseError(f"The confidence {confidence!r} is not a number from 0 to {scale:g}, as in the logs.")
        return float(confidence) / scale

    def _reason(self, decision: Decision) -> str:
        if decision.value is None:
            return (
                f"Nothing usable has been heard for {self.concept}{' after many tries' * (decision.action != 'ask')}."
            )
        chance = f'"{decision.value}" is {min(decision.probability or 0, 0.999):.1%} likely'
        cost = f"a wrong value costs {self.record.concepts[self.concept].wrong_cost:g} exchanges"
        return {
            "ask": f"{chance}, and asking again would tell more than verifying.",
            "verify": f"{chance} and {cost}, so a check pays.",
            "submit": f"{chance} and {cost}, so another check would not pay.",
            "give_up": f"{chance} after {MAX_EXCHANGES} exchanges, and more are unlikely to help.",
        }[decision.action]
