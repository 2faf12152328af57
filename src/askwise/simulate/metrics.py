"""Scores over many dialogues. They only watch the loop."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from askwise.dialogue.transcript import Transcript


@dataclass(frozen=True)
class Scores:
    dialogues: int
    success: float
    turns: float
    reward: float
    unwanted_bookings: int  # dialogues with a booking that the user did not agree to, or that fails their goal
    standard_error: dict[str, float]  # of each of the three means


def score(transcripts: Iterable[Transcript]) -> Scores:
    count, unwanted, sums, squares = 0, 0, [0.0] * 3, [0.0] * 3
    for transcript in transcripts:
        count += 1
        unwanted += transcript.unwanted
        for index, value in enumerate((bool(transcript.success), transcript.turns, transcript.reward)):
            sums[index] += value
            squares[index] += value * value
    success, turns, reward = means = [total / count for total in sums]
    errors = {
        name: math.sqrt(max(square / count - mean * mean, 0) / max(count - 1, 1))
        for name, mean, square in zip(("success", "turns", "reward"), means, squares, strict=True)
    }
    return Scores(count, success, turns, reward, unwanted, errors)
