"""Turns transcripts into transitions."""

from collections.abc import Iterable

import numpy as np

from askwise.dialogue.replay import replay
from askwise.dialogue.state import DialogueState
from askwise.dialogue.step import Step
from askwise.dialogue.transcript import Exchange, Transcript
from askwise.managers.flat_view import FlatView, stack
from askwise.util.files import Arrays


def transitions(transcripts: Iterable[Transcript], step: Step, view: FlatView, masks: bool) -> Arrays:
    """(s, a, r, s') for the Q-network. An unfinished dialogue has no ending, so its last value is bootstrapped."""
    features: list[bytearray] = []
    allowed: list[bytearray] = []
    rows: list[int] = []
    exchanges: list[Exchange] = []
    ended: list[bool] = []

    def observe(state: DialogueState, _: object = None) -> None:
        features.append(view.features(state))
        if masks:
            allowed.append(view.mask(state))

    for transcript in transcripts:
        rows += range(len(features) + 1, len(features) + 1 + len(transcript.exchanges))
        observe(replay(transcript, step, before=observe))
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
    } | ({"next_mask": stack(allowed)[after]} if masks else {})
