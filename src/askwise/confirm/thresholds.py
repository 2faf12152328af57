"""Accept, verify or ask again by thresholds on confidence: what voice agents usually do, and the baseline."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np

from askwise.confirm import Decision, Observation, Payoffs
from askwise.confirm.fitting import USUAL_ANSWERS, as_prior, concept_share, share
from askwise.confirm.log import NOTHING, VERIFIED, YES_CODE, Log
from askwise.domain.symbols import NO
from askwise.util.arrays import Flags, Floats
from askwise.util.files import Arrays

_GRID = np.linspace(0, 1.025, 42).round(3)  # the last is above every confidence


@dataclass(frozen=True)
class Thresholds:
    """Looks at the latest result only, and holds no belief. The defaults are for when nothing has been measured."""

    accept_above: float = 0.8
    verify_above: float = 0.3  # below this, ask again
    yes_above: float = 0.3  # a weaker yes is verified again

    def decide(self, evidence: Sequence[Observation]) -> Decision:
        decision = Decision("ask")
        for observation in evidence:
            heard, value = observation.heard, decision.value
            confidence = 1 if observation.confidence is None else observation.confidence
            if heard is None:
                continue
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


ALWAYS_VERIFY = Thresholds(accept_above=2, verify_above=0, yes_above=0)


def tune_thresholds(log: Log, payoffs: Sequence[Payoffs], verify: bool = True) -> list[list[Thresholds]]:
    """By concept and payoffs, the thresholds with the best expected return if results are drawn like the log's.

    Without `verify` there is one threshold, below which the question is asked again.
    """
    log = as_prior(log)
    confidence, right = np.nan_to_num(log.confidence, nan=1), log.said == log.heard
    heard = confidence[log.heard != NOTHING]
    grid = np.unique([*_GRID, *(np.quantile(heard, np.arange(1, 20) / 20, method="lower") if len(heard) else ())])
    accept, low, yes = np.indices((len(grid),) * 3).reshape(3, -1)
    allowed = (low <= accept if verify else low == accept) & (low < len(grid) - 1)
    accept, low, yes = accept[allowed], low[allowed], yes[allowed]
    candidates = np.stack([grid[accept], grid[low], grid[yes]], axis=1)
    unusual = np.abs(candidates - astuple(Thresholds())).sum(axis=1)  # breaks ties, where the data has no say

    def above(rows: Flags, usual: Floats | float = 0, strength: float = 0) -> Floats:
        """The share of these rows at or above each threshold, with `strength` imagined ones that are `usual`."""
        levels = np.bincount(grid.searchsorted(confidence[rows], side="right"), log.weight[rows], len(grid) + 1)
        return (levels[::-1].cumsum()[::-1][1:] + strength * usual) / max(log.total(rows) + strength, 1e-9)

    answers = []  # if the verified value is right and if it is wrong: the chances of a sure yes, and of verifying again
    for truth, usual in zip((1, 0), USUAL_ANSWERS[:, 0].tolist(), strict=True):
        rows, said_yes = (log.prompt == VERIFIED) & (log.was_right == truth), log.heard == YES_CODE
        yeses = share(log, said_yes, rows, usual)
        sure = yeses * above(rows & said_yes, above(log.heard != NOTHING), 1)[yes]
        answers.append((sure, yeses - sure + share(log, log.heard == NOTHING, rows, 0)))

    tuned = []
    for concept in range(len(log.concepts)):
        wrong = concept_share(log, ~right, log.results, concept, 0.2)
        spoken = 1 - concept_share(log, log.heard == NOTHING, log.spoken, concept, 0)
        branches = []
        for rows, chance in (log.results & right, 1 - wrong), (log.results & ~right, wrong):
            shares = spoken * chance * above(rows & (log.concept == concept), above(rows, above(log.results), 1), 30)
            branches.append((shares[accept], shares[low] - shares[accept]))
        worths = (_worth(each, branches, answers) - 1e-7 * unusual for each in payoffs)
        tuned.append([Thresholds(*candidates[worth.argmax()].tolist()) for worth in worths])
    return tuned


def _worth(payoffs: Payoffs, branches: list[tuple[Floats, Floats]], answers: list[tuple[Floats, Floats]]) -> Floats:
    """Of asking, for each candidate. What follows is worth `fixed + again * that`, which gives its equation."""
    exchange, discount, fixed, again = payoffs.exchange, payoffs.discount, np.zeros(1), np.ones(1)
    for payoff, (accepted, verified), (sure, repeated) in zip(payoffs[:2], branches, answers, strict=True):
        verifies = verified / (1 - discount * repeated)
        fixed = fixed + accepted * payoff + verifies * (exchange + discount * sure * payoff)
        again = again - accepted - verified + verifies * discount * (1 - sure - repeated)
    return (exchange + discount * fixed) / (1 - discount * again)
