"""What callers went on to confirm or deny, which is all that a word model has to learn from without labels."""

from typing import NamedTuple

import numpy as np

from askwise.confirm.log import ASKED, NO_CODE, NOTHING, UNPROMPTED, VERIFIED, YES_CODE, Log
from askwise.util.arrays import Floats, Ints

CLEAR = 0.5  # a later result counts from this probability
# The chance that a turn meant the value which the caller then agreed to, or gave when asked again.
AFTER_A_YES, AFTER_A_REPEAT = 0.9, 0.6


class Outcomes(NamedTuple):
    confirmed: Ints  # for each row a value, or NOTHING
    trust: Floats  # that the row meant it
    denied: Ints


def outcomes(log: Log) -> Outcomes:
    """A value that is volunteered later may be a change of mind, so it counts only if it agrees, or fills a gap."""
    confirmed, trust, denied = np.full(len(log), NOTHING), np.zeros(len(log)), np.full(len(log), NOTHING)
    value, strength, refused, is_volunteered = NOTHING, 0.0, NOTHING, False  # of the rest of the chain
    is_last = np.append(log.chain[1:] != log.chain[:-1], True)
    for row in reversed(np.flatnonzero(is_last | (log.heard != NOTHING) | (log.prompt != UNPROMPTED)).tolist()):
        heard, prompt = log.heard[row], log.prompt[row]
        if is_last[row]:
            value, strength, refused = NOTHING, 0, NOTHING
        is_unanswered = prompt == ASKED and heard == NOTHING
        if is_unanswered or (heard >= 0 and (heard == value or not is_volunteered)):
            confirmed[row], trust[row], denied[row] = value, strength, refused
        if not log.confidence[row] >= CLEAR:
            continue
        if heard == NO_CODE:
            refused, is_volunteered = log.verifying[row], False
        elif prompt == VERIFIED and heard == YES_CODE:
            value, strength, refused, is_volunteered = log.verifying[row], AFTER_A_YES, NOTHING, False
        elif heard >= 0:
            strength = max(strength * (heard == value), AFTER_A_REPEAT)
            value, refused, is_volunteered = heard, NOTHING, prompt == UNPROMPTED
    return Outcomes(confirmed, trust * (confirmed >= 0), denied)
