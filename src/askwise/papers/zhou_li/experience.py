"""Turns transcripts into transitions, by running them through the tracker again.

So it makes no difference to a learner where a transcript came from: a scripted user, the world model or a file.
"""

from collections.abc import Iterable

import numpy as np

from askwise.dialogue.state import DialogueState
from askwise.dialogue.tracker import Tracker
from askwise.dialogue.transcript import Exchange, Transcript
from askwise.managers.flat_view import FlatView, stack
from askwise.util.files import Arrays


def transitions(transcripts: Iterable[Transcript], tracker: Tracker, view: FlatView, masks: bool) -> Arrays:
    """(s, a, r, s') for the Q-network. An unfinished dialogue has no ending, so its last value is bootstrapped."""
    features: list[bytearray] = []
    allowed: list[bytearray] = []
    rows: list[int] = []
    exchanges: list[Exchange] = []
    ended: list[bool] = []
    for transcript in transcripts:
        state = DialogueState()
        tracker.hear(state, transcript.opening.heard)
        features.append(view.features(state))
        for exchange in transcript.exchanges:
            rows.append(len(features))
            tracker.note(state, exchange.agent)
            tracker.hear(state, exchange.user.heard)
            features.append(view.features(state))
            if masks:
                allowed.append(view.mask(state))
        exchanges += transcript.exchanges
        ended += transcript.endings()
    if not exchanges:
        return {}
    states, after = stack(features)[:, view.live], np.array(rows)
    return {
        "state": states[after - 1],
        "action": np.array([view.index[exchange.action] for exchange in exchanges], np.int32),
        "reward": np.array([exchange.reward for exchange in exchanges], np.float32),
        "next_state": states[after],
        "ended": np.array(ended),
    } | ({"next_mask": stack(allowed)} if masks else {})
