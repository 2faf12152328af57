"""A comparison as CSV files, a picture, and one HTML page."""

import io
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from askwise.experiments.statistics import estimate, mean
from askwise.tables.sheets.writing import csv_lines
from askwise.util.files import write_bytes
from askwise.util.pages import embedded, render

MEASURES = "success", "turns", "reward"
REPORT_FILES = RESULTS, CURVES, PICTURE, PAGE = "results.csv", "curves.csv", "curves.png", "report.html"
MAX_POINTS = 40  # of a drawn curve. With more, neighbours are averaged.
NUDGE = 0.015  # of the axis, between points that would otherwise hide each other
Runs = dict[str, list[dict[str, Any]]]


def write_report(folder: Path, summary: dict[str, Any], runs: Runs) -> None:
    (folder / "runs").mkdir(exist_ok=True)
    scores, listed = ("real_dialogues", *MEASURES), [(name, run) for name, each in runs.items() for run in each]
    results = (
        [
            name,
            run["seed"],
            *(run[key] for key in scores),
            run["settings"].get("warm_start", 0),
            run["settings"].get("source_dialogues", 0),
            round(run["cpu_seconds"], 1),
            run["simulator"]["version"],
            run["data_hash"],
            unwanted_share(run),
        ]
        for name, run in listed
    )
    about = "warm_start", "source_dialogues", "cpu_seconds", "user_version", "data_hash"
    write_bytes(folder / RESULTS, _csv(["entry", "seed", *scores, *about, "unwanted"], results))
    points = ([name, run["seed"], *(point[key] for key in scores)] for name, run in listed for point in run["curve"])
    write_bytes(folder / CURVES, _csv(["entry", "seed", *scores], points))
    figure = _curves(summary, runs)
    figure.savefig(picture := io.BytesIO(), format="png", dpi=110)
    write_bytes(folder / PICTURE, picture.getvalue())
    samples = {
        name: {kind: text for run in reversed(each) for kind, text in run["samples"].items()}
        for name, each in runs.items()
    }
    page = render(Path(__file__).with_name("report.html"), summary=summary, curves=embedded(figure), samples=samples)
    write_bytes(folder / PAGE, page.encode())


def unwanted_share(run: dict[str, Any]) -> float:
    """Of a run's dialogues, those with an unwanted booking."""
    return float(run["unwanted_bookings"] / run["dialogues"])


def _csv(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> bytes:
    return b"".join(csv_lines([header, *rows]))


def _curves(summary: dict[str, Any], runs: Runs) -> Figure:
    """An entry without a curve is a point with its interval, at the real dialogues that it used."""
    figure = Figure(figsize=(11, 4), layout="constrained")
    has_curves = any(_points(each, "success") for each in runs.values())
    most = max(entry["real_dialogues"] for entry in summary["entries"].values())
    for axes, measure in zip(figure.subplots(1, 3), MEASURES, strict=True):
        taken = Counter[int]()
        for n, (name, each) in enumerate(runs.items()):
            style: dict[str, Any] = {"color": colormaps["tab10"](n % 10), "label": name}
            if groups := _points(each, measure):
                bands = [estimate(mean, scores, draws=2000) for scores in groups.values()]
                axes.plot(list(groups), [band["value"] for band in bands], linewidth=1.5, **style)
                axes.fill_between(
                    list(groups),
                    *([band[end] for band in bands] for end in ("low", "high")),
                    color=style["color"],
                    alpha=0.15,
                    linewidth=0,
                )
            else:
                used, score = summary["entries"][name]["real_dialogues"], summary["entries"][name][measure]["mean"]
                at = used + NUDGE * most * taken[used] if has_curves else n
                taken[used] += 1
                reach = [[abs(score[end] - score["value"])] for end in ("low", "high")]
                axes.errorbar(at, score["value"], reach, fmt="o", markersize=4, capsize=3, **style)
        if measure == "success":
            axes.axhline(summary["ceiling"], color="black", linestyle=":", linewidth=1, label="ceiling")
            figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=8, frameon=False)
        axes.set_ylabel(measure.capitalize())
        if has_curves:
            axes.set_xlabel("Real dialogues, warm start included")
        else:
            axes.set_xticks(range(len(runs)), [*runs], rotation=30, ha="right", parse_math=False)
            axes.set_xlim(-0.5, len(runs) - 0.5)
        axes.grid(alpha=0.25)
    return figure


def _points(runs: list[dict[str, Any]], measure: str) -> dict[float, list[float]]:
    """Maps numbers of real dialogues to each seed's score, wherever every seed has one."""
    curves = [{point["real_dialogues"]: point[measure] for point in run["curve"]} for run in runs]
    places = sorted(set(curves[0]).intersection(*curves))
    groups = np.array_split(places, min(len(places), MAX_POINTS)) if len(places) > 1 else []
    return {float(group.mean()): [float(np.mean([curve[at] for at in group])) for curve in curves] for group in groups}
