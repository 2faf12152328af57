"""Accept, verify or ask again by thresholds on confidence: what voice agents usually do, and the baseline."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np

from askwise.confirm import Decision, Observation, Payoffs
from askwise.confirm.fitting import Confidences, Result, error_rates, split_answers
from askwise.domain.symbols import NO
from askwise.files import Arrays
from askwise.pomdp.model import Floats

_GRID = np.linspace(0, 1.02, 52)  # the last is above every confidence


@dataclass(frozen=True)
class Thresholds:
    """Looks at the latest result only, and holds no belief. The defaults are for when nothing has been measured."""

    accept_above: float = 0.8
    verify_above: float = 0.3  # below this, ask again
    yes_above: float = 0.3  # a weaker yes is verified again

    def decide(self, evidence: Sequence[Observation]) -> Decision:
        decision = Decision("ask")
        for observation in evidence:
            heard, confidence, value = observation.heard, observation.confidence, decision.value
            if observation.is_answer:
                if observation.verifying is not None and observation.verifying == value:
                    sure = confidence >= self.yes_above
                    decision = Decision("ask") if heard == NO else Decision("submit" if sure else "verify", value)
            elif confidence >= self.accept_above or (heard == value and decision.action != "ask"):
                decision = Decision("submit", heard)  # a value that is repeated while it is in question is confirmed
            else:
                decision = Decision("verify" if confidence >= self.verify_above else "ask", heard)
        return decision

    def arrays(self) -> Arrays:
        return {"thresholds": np.array(astuple(self))}


def tune_thresholds(
    results: Sequence[Result], concepts: Sequence[str], payoffs: Payoffs, verify: bool
) -> dict[str, Thresholds]:
    """For each concept, the thresholds of a grid that have the best expected return if results are drawn like these.

    Without `verify` there is one threshold, below which the question is asked again.
    """
    values, answers = map(Confidences.of, split_answers(results))
    accept, low, yes = np.indices((len(_GRID),) * 3).reshape(3, -1)
    allowed = (low <= accept if verify else low == accept) & (low < len(_GRID) - 1)
    accept, low, yes = accept[allowed], low[allowed], yes[allowed]
    (right, wrong), (right_yes, wrong_yes), flips = _above(values), _above(answers), answers.error_rate()
    exchange, discount = payoffs.exchange, payoffs.discount

    def after_a_result(above: Floats, says_yes: float, sure: Floats, payoff: float) -> Floats:
        """Its worth as [fixed, share], to mean fixed + share * the worth of asking."""
        repeats = 1 - discount * says_yes * (1 - sure[yes])
        fixed, share = (
            (exchange + discount * says_yes * sure[yes] * payoff) / repeats,
            discount * (1 - says_yes) / repeats,
        )
        verified = above[low] - above[accept]
        return np.array([above[accept] * payoff + verified * fixed, 1 - above[low] + verified * share])

    if_right = after_a_result(right, 1 - flips, right_yes, payoffs.right)
    if_wrong = after_a_result(wrong, flips, wrong_yes, payoffs.wrong)
    candidates = np.stack([_GRID[accept], _GRID[low], _GRID[yes]], axis=1).round(2)
    unusual = np.abs(candidates - astuple(Thresholds())).sum(axis=1)  # breaks ties, where the data has no say
    tuned = {}
    for concept, error_rate in error_rates(split_answers(results)[0], concepts).items():
        fixed, share = (1 - error_rate) * if_right + error_rate * if_wrong
        worth = (exchange + discount * fixed) / (1 - discount * share)
        tuned[concept] = Thresholds(*candidates[(worth - 1e-7 * unusual).argmax()].tolist())
    return tuned


def _above(confidences: Confidences) -> tuple[Floats, Floats]:
    """The shares of right and of wrong results at or above each threshold, with one imagined result like any other."""
    right, wrong = (len(each) - np.sort(each).searchsorted(_GRID - 1e-9) for each in confidences)
    pooled = (right + wrong) / max(right[0] + wrong[0], 1)
    return (right + pooled) / (right[0] + 1), (wrong + pooled) / (wrong[0] + 1)
