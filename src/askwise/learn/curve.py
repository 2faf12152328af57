"""The learning curve, as CSV and as a picture."""

import io
from collections.abc import Sequence
from typing import NamedTuple


class Point(NamedTuple):
    """How the greedy policy scored after an epoch."""

    epoch: int
    real_dialogues: int
    success: float
    turns: float
    reward: float


def curve_csv(curve: Sequence[Point]) -> bytes:
    rows = [Point._fields, *([round(value, 4) for value in point] for point in curve)]
    return "".join(",".join(map(str, row)) + "\n" for row in rows).encode()


def curve_png(curve: Sequence[Point], title: str) -> bytes:
    from matplotlib.figure import Figure  # slow to import

    figure = Figure(figsize=(10, 3.4), dpi=110)
    figure.subplots_adjust(left=0.05, right=0.98, bottom=0.15, top=0.8, wspace=0.22)
    figure.suptitle(title)
    dialogues = [point.real_dialogues for point in curve]
    for axes, measure in zip(figure.subplots(1, 3), ("success", "turns", "reward"), strict=True):
        axes.plot(dialogues, [getattr(point, measure) for point in curve], linewidth=1, marker=".", markersize=3)
        axes.set(title=measure.capitalize(), xlabel="Real dialogues, warm start included")
        axes.set(ylim=(-0.02, 1.02) if measure == "success" else None)
        axes.grid(alpha=0.3)
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()
