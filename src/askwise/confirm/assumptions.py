"""What is assumed of a recogniser where there are no logs. The figures were chosen on DSTC2's training calls."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.special import expit

from askwise.confirm.bins import FIXED_EDGES, Bins, log_odds
from askwise.confirm.confusions import shrink
from askwise.confirm.observation_model import Answers, ObservationModel

ERROR_RATE, SILENCE_RATE, URN = 0.15, 0.05, 10
CHANGES = 0.05, 0.3  # of goal, before a prompted result and another
# Yes, no, another value and silence after a verify of a right value and of a wrong one.
ANSWERS = np.array([[0.92, 0.03, 0.02, 0.03], [0.1, 0.7, 0.15, 0.05]])
VALUE_SLOPE, ANSWER_SLOPE = 0.7, 0.7  # how much the log-odds of being right rise with those of the confidence


def assumed_model(values: Sequence[str]) -> ObservationModel:
    size, (yeses, noes, correction, silence) = len(values), ANSWERS.T
    prior, answer_bins = np.full(size, 1 / size), _bins(ANSWER_SLOPE)
    confusions = shrink(coo_array((size, size)), np.zeros(size), prior, ERROR_RATE, SILENCE_RATE)
    answers = Answers(answer_bins.times(*yeses), answer_bins.swapped().times(*noes), correction, silence)
    return ObservationModel(values, prior, confusions, _bins(VALUE_SLOPE), answers, 1 / size, URN, np.array(CHANGES))


def _bins(slope: float) -> Bins:
    """Confidences are taken to spread evenly over the bins."""
    chance = expit(CURVE_START + slope * log_odds((np.append(0, FIXED_EDGES) + np.append(FIXED_EDGES, 1)) / 2))
    return Bins(FIXED_EDGES, chance / chance.sum(), (1 - chance) / (1 - chance).sum())


CURVE_START = 0.5
