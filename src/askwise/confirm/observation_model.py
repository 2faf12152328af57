"""What the agent assumes about recognition errors for one concept, and the beliefs that follow from it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csc_array

from askwise.confirm import Observation
from askwise.confirm.bins import NO_BINS, Bins
from askwise.confirm.confusions import Confusions
from askwise.domain.symbols import ANY, YES, fold
from askwise.util.arrays import Floats
from askwise.util.files import Arrays

CHANGE_OF_MIND = 0.5  # the chance that the goal is new, when a submitted value is contradicted
LEAST_LEFT_OVER = 0.002  # no reading is certain
REPEATED_READING = 0.6  # errors repeat, so a value that was read before counts to this power
NO_PREFERENCE = ("dontcare", "any", ANY)  # as logs spell it
MAX_GUESSES, LEAST_GUESS = 3, 0.005
_FIELDS = attrgetter(*(each.name for each in fields(Observation)))


class Answers(NamedTuple):
    """What follows a verify. Each pair of numbers is for a verified value that is right, and one that is wrong."""

    yes: Bins
    no: Bins
    correction: Floats  # another value is heard
    silence: Floats

    @classmethod
    def symmetric(cls, error_rate: float, bins: Bins = NO_BINS) -> "Answers":
        yes = bins.times(1 - error_rate, error_rate)
        return cls(yes, yes.swapped(), np.zeros(2), np.zeros(2))

    def outcomes(self) -> Floats:
        """[outcomes, right or wrong], of those that can happen: yes in each bin, no in each, a correction, silence."""
        rows = np.vstack([np.stack(self.yes[1:], axis=1), np.stack(self.no[1:], axis=1), self.correction, self.silence])
        return rows[rows.any(axis=1)]


class Belief(NamedTuple):
    stated: Floats  # for each value, the chance that the user has stated it as their goal
    unstated: float  # the chance that they have stated none yet


@dataclass(frozen=True, eq=False)
class ObservationModel:
    """With the defaults of the last fields this is the model of Varges et al."""

    values: Sequence[str]
    prior: Floats
    confusions: Confusions
    bins: Bins
    answers: Answers
    unseen: float = 1e-3  # the prior of a value that the data never had
    urn: float = math.inf  # errors repeat: each earlier result counts as one ball in a Polya urn of this many
    changes: Floats = field(default_factory=lambda: np.zeros(2))  # of goal, before a prompted result and another
    # Results that nobody said, for each one that somebody did: [prompted or not, bins], and their share by value.
    spurious: Floats | None = None
    spurious_values: Floats | None = None
    runners: Bins | None = None  # how often the rest of an n-best list is the true value
    # If results are a word model's readings: of the probability that one leaves over, the share that is other values.
    doubt: float | None = None

    @cached_property
    def index(self) -> dict[str | None, int]:
        return {value: index for index, value in enumerate(self.values)}

    def belief(self, evidence: Sequence[Observation]) -> Floats:
        """Over the user's goal, which is drawn from the prior if they have yet to state it."""
        stated, unstated = self.track(evidence)
        return stated + unstated * self.prior

    def likeliest(self, evidence: Sequence[Observation]) -> Mapping[str, float]:
        """The few likeliest values with their chances, the best first."""
        return _likeliest(self, tuple(map(_FIELDS, evidence)))

    def track(self, evidence: Sequence[Observation]) -> Belief:
        """Equation 1 of Varges et al., once for each observation, which carries the action of the turn before it."""
        belief, earlier = Belief(np.zeros(len(self.prior)), 1), list[str | None]()
        for observation in evidence:
            if observation.heard in self.index:
                is_reading = self.doubt is not None and observation.confidence is not None
                stated, unstated = (self._after_reading if is_reading else self._after_value)(
                    belief, observation, earlier
                )
                earlier.append(observation.heard)
            else:
                stated, unstated = self._after_other(belief, observation)
            if (total := stated.sum() + unstated) > 0:
                belief = Belief(stated / total, unstated / total)
        return belief

    def _after_value(self, belief: Belief, observation: Observation, earlier: list[str | None]) -> Belief:
        heard, (right, wrong) = self.index[observation.heard], self.bins.at(observation.confidence)
        likelihood = self.confusions.heard_as(heard)
        if earlier and self.urn < math.inf:
            likelihood = (self.urn * likelihood + earlier.count(observation.heard)) / (self.urn + len(earlier))
        likelihood *= wrong
        likelihood[heard] *= right / wrong
        for value, confidence in observation.runners:
            if value in self.index:
                # Without n-best lists in the logs, a runner-up is judged as a first result of its confidence would be.
                odds = (self.runners or self.first_results).chance(confidence) / self.first_results.chance(
                    observation.confidence
                )
                likelihood[self.index[value]] = max(likelihood[self.index[value]], min(odds, 1) * likelihood[heard])
        correction = self.answers.correction
        if observation.verifying in self.index and observation.verifying != observation.heard and correction.all():
            likelihood[self.index[observation.verifying]] *= correction[0] / correction[1]
        goal, unsaid = self._goal(belief, observation), 0.0
        if self.spurious is not None and self.spurious_values is not None:
            shares = Bins(self.bins.edges, *self.spurious).at(observation.confidence)
            unsaid = shares[observation.unprompted] * self.spurious_values[heard]
        return Belief(likelihood * goal + unsaid * belief.stated, unsaid * belief.unstated)

    def _after_reading(self, belief: Belief, observation: Observation, earlier: list[str | None]) -> Belief:
        """Its probabilities allow for the confusions and the prior already, so only the prior is taken out again."""
        chances = np.zeros(len(self.prior))
        for value, chance in (*observation.runners, (observation.heard, observation.confidence)):
            if value in self.index:
                chances[self.index[value]] = chance
        left_over, doubt = max(1 - chances.sum(), LEAST_LEFT_OVER), self.doubt or 0
        likelihood = chances / self.prior + doubt * left_over
        likelihood **= REPEATED_READING if observation.heard in earlier else 1
        unsaid = (1 - doubt) * left_over * observation.unprompted
        return Belief(likelihood * self._goal(belief, observation) + unsaid * belief.stated, unsaid * belief.unstated)

    def _goal(self, belief: Belief, observation: Observation) -> Floats:
        """Just before a value is said. The user may have changed their mind."""
        change = CHANGE_OF_MIND if observation.reopens else self.changes[int(observation.unprompted)]
        return (1 - change) * belief.stated + (change * (1 - belief.unstated) + belief.unstated) * self.prior

    def _after_other(self, belief: Belief, observation: Observation) -> Belief:
        """A value that the concept lacks, or a yes to no question, says nothing."""
        if observation.verifying in self.index and observation.is_answer:
            right, wrong = (self.answers.yes if observation.heard == YES else self.answers.no).at(
                observation.confidence
            )
            verified = self.index[observation.verifying]
            likelihood = np.full(len(self.prior), wrong)
            likelihood[verified] = right
            return Belief((belief.stated + belief.unstated * self.prior) * likelihood, 0)
        if observation.heard is None and observation.verifying is None and not observation.unprompted:
            return Belief(
                belief.stated * self.confusions.silence, belief.unstated * (float(self.prior @ self.confusions.silence))
            )
        return belief

    @cached_property
    def first_results(self) -> Bins:
        accuracy = float(self.prior @ self.confusions.accuracy)
        return self.bins.times(accuracy, max(1 - accuracy, 1e-3))

    def for_planning(self) -> "ObservationModel":
        """The part that a POMDP can hold: few bins, and results that do not depend on each other."""
        answers = self.answers._replace(yes=self.answers.yes.coarse(), no=self.answers.no.coarse())
        return ObservationModel(self.values, self.prior, self.confusions, self.bins.coarse(), answers)

    def for_values(self, values: Sequence[str]) -> "ObservationModel":
        """The same model over a domain's values. Those that it has not met get the prior of an unseen one."""
        known = {ANY if fold(value) in NO_PREFERENCE else fold(value): index for index, value in enumerate(self.values)}
        known |= {fold(value): index for index, value in enumerate(self.values)}
        places = np.array([known.get(fold(value), -1) for value in values])
        prior, shares = (
            None if each is None else np.where(places < 0, self.unseen, each[places])
            for each in (self.prior, self.spurious_values)
        )
        assert prior is not None
        confusions = self.confusions.chosen(places, self.prior, self.unseen)
        return replace(self, values=values, prior=prior / prior.sum(), confusions=confusions, spurious_values=shares)

    def arrays(self) -> Arrays:
        extra = self.confusions.extra.tocoo()
        arrays: Arrays = {
            "values": np.array(self.values),
            "prior": self.prior,
            "numbers": np.array([self.unseen, self.urn]),
            "changes": self.changes,
        }
        arrays |= {
            "rows": np.array(self.confusions[:4]),
            "extra": extra.data,
            "extra_at": np.array([extra.row, extra.col]),
        }
        arrays |= {"correction": self.answers.correction, "silence": self.answers.silence}
        arrays |= {} if self.doubt is None else {"doubt": np.array(self.doubt)}
        if self.spurious is not None and self.spurious_values is not None:
            arrays |= {"spurious": self.spurious, "spurious_values": self.spurious_values}
        for kind, bins in {
            "bins": self.bins,
            "yes": self.answers.yes,
            "no": self.answers.no,
            "runners": self.runners,
        }.items():
            arrays |= {f"{kind}_{name}": array for name, array in bins._asdict().items()} if bins else {}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "ObservationModel":
        def bins(kind: str) -> Bins:
            return Bins(*(arrays[f"{kind}_{name}"] for name in Bins._fields))

        values, (said, heard) = arrays["values"].tolist(), arrays["extra_at"]
        unseen, urn = arrays["numbers"].tolist()
        accuracy, silence, floor, column = arrays["rows"].reshape(4, len(values))
        extra = csc_array((arrays["extra"], (said, heard)), shape=(len(values), len(values)))
        return cls(
            values,
            arrays["prior"].reshape(len(values)),
            Confusions(accuracy, silence, floor, column, extra),
            bins("bins"),
            Answers(bins("yes"), bins("no"), arrays["correction"], arrays["silence"]),
            unseen,
            urn,
            arrays["changes"],
            arrays.get("spurious"),
            arrays.get("spurious_values"),
            bins("runners") if "runners_edges" in arrays else None,
            float(arrays["doubt"]) if "doubt" in arrays else None,
        )


@lru_cache(8192)
def _likeliest(model: ObservationModel, evidence: tuple[tuple[Any, ...], ...]) -> Mapping[str, float]:
    """Remembered, since a turn leaves most roles as they were."""
    belief = model.belief([Observation(*each) for each in evidence])
    first, *others = np.argsort(-belief)[:MAX_GUESSES].tolist()
    return {model.values[at]: float(belief[at]) for at in (first, *(at for at in others if belief[at] >= LEAST_GUESS))}
