"""A confirmation policy, fitted or assumed, to call from inside any agent."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from askwise.confirm import Hypotheses, payoffs
from askwise.confirm.assumptions import assumed_model
from askwise.confirm.belief_policy import BeliefPolicy, solve_concept
from askwise.confirm.capture import Capture
from askwise.confirm.storage import read_policies
from askwise.confirmer.fitted_calls import FITTING_FILE, read_fitting
from askwise.confirmer.listed import SPARES, ListPolicy
from askwise.confirmer.slot import FORMAT as SLOT_FORMAT
from askwise.confirmer.slot import Slot, SlotState
from askwise.domain.open_types import OpenType
from askwise.domain.symbols import SPECIAL_VALUES, fold, plain_words
from askwise.english.dictation import DICTATION
from askwise.nlu.word_model import WORDS_FILE, Reading, WordModel
from askwise.util.errors import AskwiseError, suggest
from askwise.util.folders import Record, read_record
from askwise.util.validation import Model, Problem

FORMAT = 2
POLICY_FILE = "policy.json"
DEFAULT_COST = 100
ENOUGH_RESULTS = 100  # in the logs of a concept, for them to say what its confidences are worth
MAX_VALUES = 100_000
_TYPE_OF_WORD = dict.fromkeys(("phone", "telephone", "mobile"), "phone") | {"email": "email", "surname": "name"}


class ConceptRecord(Model):
    wrong_cost: float
    results: int
    error_rate: float
    thresholds: tuple[float, float, float]  # the best on the fitting data: accept, verify, yes
    word_thresholds: tuple[float, float, float] | None = None  # the same on a word model's readings, if it has them


class PolicyRecord(Record):
    preset: Literal["default", "paper"]
    calls: int
    labelled: bool
    synthetic: bool = False  # all of its rows were
    confidence_scale: float = Field(gt=0)
    concepts: dict[str, ConceptRecord]
    notes: list[str]


@dataclass(frozen=True)
class Confirmer:
    """Keeps nothing per call, so one serves any number of them, from any thread."""

    record: PolicyRecord | None  # None if nothing was fitted
    policies: Mapping[str, ListPolicy]
    wrong_cost: float = DEFAULT_COST  # of a concept that was not fitted

    @classmethod
    def default(cls, wrong_cost: float = DEFAULT_COST) -> "Confirmer":
        """It needs no logs. `wrong_cost` is in exchanges."""
        if not isinstance(wrong_cost, int | float) or not 0 < wrong_cost <= 1e5:
            raise AskwiseError(f"wrong_cost is {wrong_cost!r}. Give a number of exchanges above 0, up to 100000.")
        return cls(None, {}, wrong_cost)

    @classmethod
    def load(cls, folder: str | Path) -> "Confirmer":
        record, parts = read_policy_record(folder)
        if (parts / FITTING_FILE).exists():
            read_fitting(parts)  # so that a policy which is in use can be shared
        policies = read_policies(parts / "policies.npz")
        words = WordModel.load(parts)
        worded = {name: words for name, each in record.concepts.items() if each.word_thresholds}
        if worded and not words:
            raise AskwiseError(f"{parts / WORDS_FILE} is missing. Copy the whole of the policy's folder.")
        solved = {
            name: ListPolicy(policy, concept=name, words=worded.get(name))
            for name, policy in policies.items()
            if isinstance(policy, BeliefPolicy)
        }
        if solved.keys() != record.concepts.keys():
            raise AskwiseError(f"{parts}: these are not the policies that {POLICY_FILE} lists. Fit again.")
        return cls(record, solved)

    def start(
        self,
        concept: str,
        values: Iterable[str] | None = None,
        type: str | None = None,
        pattern: str | None = None,
        region: str | None = None,
    ) -> Slot:
        """Begin to settle one value: one of `values`, or of an open `type`, or of a concept that was fitted."""
        if not isinstance(concept, str) or not concept.strip():
            raise AskwiseError('Name the concept, as in start("town", values=[...]).')
        type = type or ("code" if pattern else "phone" if region else None)
        if values is not None and type:
            raise AskwiseError(f"{concept}: give values or a type, and not both.")
        name = next((name for name in self.policies if fold(name) == fold(concept)), concept)
        if values is None and not type:
            if self.record and name not in self.policies:
                hint = f"{suggest(concept, self.policies)} For a new one, give its values or its type."
                raise AskwiseError(f'The policy has no concept "{concept}". {hint}')
            type = self._implied_type(name)
        listed = None if values is None else _listed(concept, values)
        return self._slot(SlotState(SLOT_FORMAT, name, [], listed, type, pattern, region))

    def read(
        self,
        concept: str,
        hypotheses: str | Hypotheses,
        verifying: str | None = None,
        unprompted: bool = False,
        values: Iterable[str] | None = None,
    ) -> Reading:
        """What a recogniser's words mean: values, YES or NO with their probabilities, the best first.

        It is empty if the caller most likely said none of them. `values` are as for `start`.
        """
        return self.start(concept, values).read(hypotheses, verifying, unprompted)

    def restore(self, state: Mapping[str, Any]) -> Slot:
        """Go on from what `Slot.state` returned, also under a policy that has been fitted again since."""
        saved = SlotState.read(state)
        concept = self.start(saved.concept, saved.values, saved.type, saved.pattern, saved.region).concept
        return self._slot(replace(saved, format=SLOT_FORMAT, concept=concept))

    def _implied_type(self, concept: str) -> str | None:
        """A concept called `phone` holds phone numbers, unless its values were listed for the fit."""
        if concept in self.policies and not self.policies[concept].takes_new:
            return None
        words = [word for word in plain_words(concept.replace("-", "")) if word not in ("number", "address")]
        return _TYPE_OF_WORD.get("".join(words[-1:]))

    def _slot(self, state: SlotState) -> Slot:
        fitted = self.record.concepts.get(state.concept) if self.record else None
        cost, scale = (
            fitted.wrong_cost if fitted else self.wrong_cost,
            self.record.confidence_scale if self.record else 1,
        )
        if not state.type:
            return Slot(self._list_policies(state.concept, tuple(state.values or ()), cost), state, cost, scale)
        try:
            type = OpenType(state.type, state.pattern, state.region)
        except Problem as problem:
            raise AskwiseError(f"{state.concept}: {problem}") from None
        knows_confidence = fitted and fitted.results >= ENOUGH_RESULTS and not fitted.word_thresholds
        model = self.policies[state.concept].policy.model if knows_confidence else None
        capture = Capture(type, DICTATION, model.first_results.chance if model else None)
        return Slot(capture, state, cost, scale)

    @cached_property
    def _list_policies(self) -> Any:
        return lru_cache(64)(self._list_policy)

    def _list_policy(self, concept: str, values: tuple[str, ...], cost: float) -> ListPolicy:
        fitted = self.policies.get(concept)
        if fitted and not values:
            return fitted
        model = fitted.policy.model.for_values(values) if fitted else assumed_model(values or SPARES)
        return ListPolicy(
            solve_concept(model, payoffs(cost), backups=0), not fitted, concept, fitted.words if fitted else None
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """For process pools. The cache stays behind."""
        return type(self), (self.record, self.policies, self.wrong_cost)


def read_policy_record(folder: str | Path) -> tuple[PolicyRecord, Path]:
    """With the folder of its parts."""
    return read_record(Path(folder).expanduser() / POLICY_FILE, PolicyRecord, FORMAT, "fit LOG")


def _listed(concept: str, values: Iterable[str]) -> list[str]:
    given = [*values] if isinstance(values, Iterable) and not isinstance(values, str) else []
    is_text = all(isinstance(each, str) and each.strip() and each not in SPECIAL_VALUES for each in given)
    if not is_text or not 0 < len(given) <= MAX_VALUES:
        raise AskwiseError(
            f'{concept}: give values as a list of 1 to {MAX_VALUES:,} texts, as in ["Austin", "Boston"].'
        )
    spellings: dict[str, str] = {}
    for value in given:
        spellings.setdefault(fold(" ".join(value.split())), " ".join(value.split()))
    return list(spellings.values())
