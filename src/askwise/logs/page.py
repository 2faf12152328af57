"""An audit as one HTML page."""

from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from askwise.logs.verdict import LABELS
from askwise.util.pages import embedded, render

_COLOURS = dict(zip(LABELS, ("#0072b2", "#56b4e9", "#d55e00", "#009e73", "#666666", "#cc79a7"), strict=True))


def audit_page(result: dict[str, Any]) -> str:
    pictures = {name: (_frontier(name, each), _calibration(name, each)) for name, each in result["concepts"].items()}
    labels = {label: text.capitalize() for label, text in LABELS.items() if label in result["correlated"]}
    return render(Path(__file__).with_name("page.html"), result=result, pictures=pictures, labels=labels)


def _frontier(name: str, concept: dict[str, Any]) -> str:
    axes = Figure(figsize=(5.4, 3.8), layout="constrained").subplots()
    for label, curve in concept["frontier"].items():
        lengths, wrong = zip(*((point["exchanges"], 100 * point["wrong"]) for point in curve), strict=True)
        axes.plot(lengths, wrong, color=_COLOURS[label], linewidth=1, marker=".", markersize=4)
    for label, scores in concept["correlated"].items():
        (x, *x_ends), (y, *y_ends) = (
            [k * end for end in scores[key].values()] for key, k in (("exchanges", 1), ("wrong", 100))
        )
        errors: dict[str, Any] = {
            "xerr": [[abs(end - x)] for end in x_ends],
            "yerr": [[abs(end - y)] for end in y_ends],
        }
        axes.errorbar(x, y, **errors, fmt="o", color=_COLOURS[label], label=LABELS[label].capitalize())
    axes.set(xlabel="Exchanges for a value", ylabel="Wrong values (%)", ylim=(0, None))
    axes.set_title(f"{name}: wrong values against length", parse_math=False, fontsize=10)
    axes.legend(fontsize=8, frameon=False)
    return _embedded(axes)


def _calibration(name: str, concept: dict[str, Any]) -> str:
    axes = Figure(figsize=(3.9, 3.8), layout="constrained").subplots()
    axes.plot([0, 1], [0, 1], color="0.7", linestyle="--", linewidth=1, label="A true probability")
    predicted, observed = ([group[key] for group in concept["calibration"]] for key in ("predicted", "observed"))
    axes.plot(predicted, observed, color=_COLOURS["fitted"], marker="o", label="The fitted policy")
    axes.set_title(f"{name}: is it as sure as it should be?", parse_math=False, fontsize=10)
    axes.legend(fontsize=8, frameon=False)
    axes.set(xlabel="Probability after one result", ylabel="Share that was right")
    return _embedded(axes)


def _embedded(axes: Any) -> str:
    axes.grid(alpha=0.25)
    return embedded(axes.figure)
