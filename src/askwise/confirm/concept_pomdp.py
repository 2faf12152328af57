"""One concept as a POMDP (Varges et al., section 4).

States are the N values and then `end`, which a submit leads to. Actions are ask, verify each value, and submit each.
Observations are each value in each confidence bin, then silence if the model has it, then the answers to a verify.
"""

import re

import numpy as np
from scipy.sparse import csr_array

from askwise.confirm import Payoffs
from askwise.confirm.bins import Bins
from askwise.confirm.observation_model import ObservationModel
from askwise.pomdp.model import Names, Pomdp
from askwise.util.arrays import Floats, Ints

ASK = 0


def concept_pomdp(model: ObservationModel, payoffs: Payoffs) -> Pomdp:
    """Every action's observations are a matrix of rank one and a few more entries, so no N by N matrix is made."""
    size, (accuracy, silence, floor, column, extra), bins = len(model.values), model.confusions, model.bins
    states, actions, spoken = size + 1, 2 * size + 1, size * len(bins.right)
    values, (if_right, if_wrong), heard = np.arange(size), model.answers.outcomes().T, spoken + int(silence.any())
    width = heard + len(if_right)

    next_states = np.tile(np.arange(states), (actions, 1))
    next_states[1 + size :] = size
    transitions = csr_array((np.ones(actions * states), next_states.ravel(), np.arange(actions * states + 1)))

    rewards = np.full((actions, states), float(payoffs.exchange))
    rewards[1 + size :] = payoffs.wrong
    rewards[1 + size + values, values] = payoffs.right
    rewards[:, size] = 0

    left, right = np.ones((actions, states)), np.zeros((actions, width))
    left[ASK], right[ASK, :spoken] = np.append(floor, 0), np.outer(bins.wrong, column).ravel()
    right[1 : 1 + size, heard:] = if_wrong
    right[1 + size :, -1] = 1
    confused = extra.tocoo()
    entries = [(np.array([size]), np.array([width - 1]), np.ones(1))]  # asking at the end
    if silence.any():
        entries.append((values, np.full(size, spoken), silence))
    for level, (share_right, share_wrong) in enumerate(zip(bins.right, bins.wrong, strict=True)):
        entries.append((confused.row, level * size + confused.col, confused.data * share_wrong))
        entries.append((values, level * size + values, accuracy * share_right - floor * column * share_wrong))
    for answer, difference in enumerate(if_right - if_wrong):
        entries.append(((1 + values) * states + values, np.full(size, heard + answer), np.full(size, difference)))
    rows, columns, chances = map(np.concatenate, zip(*entries, strict=True))
    observations = csr_array((chances, (rows, columns)), shape=(actions * states, width))
    return Pomdp(payoffs.discount, np.append(model.prior, 0), transitions, observations, rewards, states, (left, right))


def shortlist(size: int, states: Ints, chances: Floats) -> Ints:
    """The actions worth trying at a belief: ask, verify one of the two likeliest values, or submit the likeliest."""
    top = states[np.argsort(-chances, kind="stable")[:2]]
    return np.array([ASK] if top[0] == size else [ASK, *(1 + top), 1 + size + top[0]])


def concept_names(model: ObservationModel) -> Names:
    """Names that the `.pomdp` grammar allows. The number keeps apart values that lose their other letters."""
    values = [f"v{index}-{re.sub(r'[^A-Za-z0-9]+', '_', value)}" for index, value in enumerate(model.values)]
    answers = model.answers

    def levels(bins: Bins) -> list[str]:
        return (
            [[""], ["_LOW", "_HIGH"]][len(bins.edges)]
            if len(bins.edges) < 2
            else [f"_{n}" for n in range(len(bins.right))]
        )

    return Names(
        [*values, "end"],
        ["ask", *(f"{verb}-{value}" for verb in ("verify", "submit") for value in values)],
        [value + level for level in levels(model.bins) for value in values]
        + ["silence"] * bool(model.confusions.silence.any())
        + [answer + level for answer, bins in (("yes", answers.yes), ("no", answers.no)) for level in levels(bins)]
        + [
            name
            for name, chances in (("correction", answers.correction), ("no-answer", answers.silence))
            if chances.any()
        ],
    )
