"""Fits the weights of `askwise.english.understanding.confidence` on the services that the network was not fitted to."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sgd_data import same

from askwise.english.understanding.confidence import evidence
from examples import staged_turns

PRIOR = 0.5  # how strongly the weights are drawn toward 0


def readings(data):
    """For each value that would be taken: the evidence, the chance that it is a wish, and whether it is right."""
    for service, exchange, state in staged_turns(data, held_out=True):
        understander, given = service.agent.listener, exchange.acts.get("INFORM", {})
        turn = understander.utterance(understander.spotter.spot(exchange.text, state.now), state)
        for bound in turn.bound:
            at, values = bound.mention.start, bound.reading.values
            if turn.stands(at) == "wish" and bound.role in service.kinds and bound.reading.is_clear(bound.supported):
                is_right = same(values[0], given.get(bound.role))
                stands = any(same(values[0], each.get(bound.role)) for each in (exchange.goal, exchange.offered))
                if is_right or bound.role in given or not stands:
                    yield evidence(turn, bound), turn.stance(at)["wish"], is_right


def calibrate(data):
    signs, wish, is_right = map(np.array, zip(*readings(data), strict=True))

    def chances(weights):
        return np.clip(wish * expit(signs @ weights), 1e-6, 1 - 1e-6)

    def cost(weights):
        return -np.log(np.where(is_right, chances(weights), 1 - chances(weights))).sum() + PRIOR * weights @ weights

    weights = minimize(cost, np.zeros(signs.shape[1])).x
    for low, high in (0, 0.5), (0.5, 0.8), (0.8, 0.95), (0.95, 1):
        within = (chances(weights) > low) & (chances(weights) <= high)
        print(
            f"{within.sum()} values at {chances(weights)[within].mean():.2f}: {is_right[within].mean():.2f} are right"
        )
    return weights
