"""What is assumed of a recogniser where there are no logs. The figures were chosen on DSTC2's training calls."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.special import expit

from askwise.confirm.bins import FIXED_EDGES, Bins, log_odds
from askwise.confirm.confusions import shrink
from askwise.confirm.observation_model import Answers, ObservationModel

ERROR_RATE, MOST_ERRORS = 0.06, 0.5  # the first for each doubling of the values, since more of them sound alike
SILENCE_RATE, URN = 0.05, 30
CHANGES = 0.05, 0.3  # of goal, before a prompted result and another
CURVE_START, CURVE_SLOPE = -1, 0.6  # a result's log-odds of being right, against those of its confidence
# After a verify: the chance of a faint, a middling and a sure answer, if the value is right and if it is wrong.
ANSWER_EDGES = np.array([0.5, 0.75])
YES = Bins(ANSWER_EDGES, np.array([0.12, 0.12, 0.7]), np.array([0.25, 0.044, 0.006]))
NO = Bins(ANSWER_EDGES, np.array([0.007, 0.002, 0.001]), np.array([0.15, 0.1, 0.25]))
ANSWERS = Answers(YES, NO, correction=np.array([0.02, 0.15]), silence=np.array([0.03, 0.05]))


def assumed_model(values: Sequence[str]) -> ObservationModel:
    size = len(values)
    prior, error_rate = np.full(size, 1 / size), min(ERROR_RATE * np.log2(size + 1), MOST_ERRORS)
    confusions = shrink(coo_array((size, size)), np.zeros(size), prior, error_rate, SILENCE_RATE)
    # Confidences are taken to spread evenly over the bins.
    chance = expit(CURVE_START + CURVE_SLOPE * log_odds((np.append(0, FIXED_EDGES) + np.append(FIXED_EDGES, 1)) / 2))
    bins = Bins(FIXED_EDGES, chance / chance.sum(), (1 - chance) / (1 - chance).sum())
    return ObservationModel(values, prior, confusions, bins, ANSWERS, 1 / size, URN, np.array(CHANGES))
