"""A simple policy whose alpha vectors are known in closed form, for any number of values.

It asks, and then stands on a *rung* for the value it heard. A rung either submits that value, or verifies it and moves
by the answer to another rung or back to asking. Its worth is `fixed + share * asking[state]`, with one pair of numbers
if the value is right and one if it is wrong, so the N * rungs vectors need never be laid out.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from askwise.confirm import Payoffs
from askwise.confirm.concept_pomdp import ASK
from askwise.confirm.observation_model import ObservationModel
from askwise.pomdp.model import AlphaVectors
from askwise.util.arrays import Floats

_CHANCES = 1 / (1 + np.exp(-np.linspace(-3, 7, 21)))  # that the value is right; a rung is fitted to each
_LEAVE = np.array([[[0.0, 1], [0, 1]]])  # going back to asking, in the form of a rung


@dataclass(frozen=True, eq=False)
class Controller:
    asking: Floats  # [values]: the alpha vector of asking
    rungs: Floats  # [rungs, right or wrong, fixed or share]; the first submits, and the others verify

    def best(self, belief: Floats) -> tuple[float, int]:
        """The best inner product of the belief with any of the vectors, and that vector's action."""
        asking, (fixed, share, if_right) = float(self.asking @ belief), self._terms
        worth = fixed + share * asking + belief * if_right
        rung, value = divmod(int(worth.argmax()), len(belief))
        if asking > worth[rung, value]:
            return asking, ASK
        return float(worth[rung, value]), 1 + value + (0 if rung else len(belief))

    @cached_property
    def _terms(self) -> tuple[Floats, Floats, Floats]:
        """Each rung's pair for a wrong value, and what it is worth more for each value that is right."""
        right, wrong = self.rungs.transpose(1, 2, 0)[..., None]
        return wrong[0], wrong[1], right[0] - wrong[0] + (right[1] - wrong[1]) * self.asking

    def alpha_vectors(self) -> AlphaVectors:
        """Laid out for the solver, over the values and `end`."""
        size = len(self.asking)
        right, wrong = (
            fixed[:, None, None] + share[:, None, None] * self.asking for fixed, share in self.rungs.transpose(1, 2, 0)
        )
        vectors = np.vstack([self.asking, *np.where(np.eye(size, dtype=bool), right, wrong)])
        actions = np.concatenate([[ASK], 1 + size + np.arange(size), np.tile(1 + np.arange(size), len(self.rungs) - 1)])
        return AlphaVectors(np.pad(vectors, [(0, 0), (0, 1)]), actions, np.zeros(len(actions), np.int64))


def fit_controller(model: ObservationModel, payoffs: Payoffs) -> Controller:
    """The best rungs depend on what asking is worth, and the other way round, so the two are improved in turn."""
    asking = np.full(len(model.values), payoffs.right + 4.0 * payoffs.exchange)
    for _ in range(4):
        restart = float(model.prior @ asking)
        rungs = _rungs(model, payoffs, restart)
        asking = _asking(model, payoffs, rungs, restart)
    return Controller(asking, rungs)


def _choose(rungs: Floats, right: Floats, wrong: Floats, restart: float) -> Floats:
    """The best of the rungs and leaving, wherever the value is right and wrong with these weights."""
    options = np.concatenate([_LEAVE, rungs])
    worth = options @ [1, restart]
    return options[(right[..., None] * worth[:, 0] + wrong[..., None] * worth[:, 1]).argmax(axis=-1)]


def _rungs(model: ObservationModel, payoffs: Payoffs, restart: float) -> Floats:
    """Point-based value iteration with just two states: the value is right, or it is not."""
    rungs = submit = np.array([[[payoffs.right, 0.0], [payoffs.wrong, 0]]])
    answers = model.answers.outcomes()  # [answers, right or wrong]
    right, wrong = np.outer(_CHANCES, answers[:, 0]), np.outer(1 - _CHANCES, answers[:, 1])
    for _ in range(8):
        verify = payoffs.discount * (answers[..., None] * _choose(rungs, right, wrong, restart)).sum(axis=1)
        best = _choose(
            np.concatenate([submit, verify + np.array([payoffs.exchange, 0])]), _CHANCES, 1 - _CHANCES, restart
        )
        verifying = ~((best == submit).all(axis=(1, 2)) | (best == _LEAVE).all(axis=(1, 2)))
        rungs = np.concatenate([submit, np.unique(best[verifying], axis=0)])
    return rungs


def _asking(model: ObservationModel, payoffs: Payoffs, rungs: Floats, restart: float) -> Floats:
    """The state never changes, so each state's worth solves an equation of its own."""
    confusions, bins = model.confusions, model.bins
    heard_right = np.outer(confusions.accuracy, bins.right)
    weights = model.prior[:, None] * heard_right, np.outer(confusions.mistaken_for(model.prior), bins.wrong)
    chosen = _choose(rungs, *weights, restart)  # [heard, bin, right or wrong, fixed or share]
    fixed, share = (
        (chosen[:, :, 0, part] * heard_right).sum(axis=1) + confusions.wrongly(chosen[:, :, 1, part] @ bins.wrong)
        for part in (0, 1)
    )
    return np.asarray(
        (payoffs.exchange + payoffs.discount * fixed) / (1 - payoffs.discount * (share + confusions.silence))
    )
