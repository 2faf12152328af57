"""`askwise compare`."""

import json
from pathlib import Path
from typing import Annotated

import typer

import askwise
from askwise.cli.shared import Json, note


def compare(
    experiment: Annotated[Path, typer.Argument(metavar="FILE", help="An experiment file.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="For the runs and the report. Runs in it are not redone.")],
    own: Annotated[
        list[Path] | None, typer.Option("--with", metavar="NAME.py", help="Run this file as the manager NAME.")
    ] = None,
    workers: Annotated[int | None, typer.Option(min=1, help="How many runs at once.  [default: all cores]")] = None,
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Use a Ray cluster: auto, local or HOST:PORT.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Run managers and settings over seeds, and write CSV files and an HTML report."""
    try:
        summary = askwise.compare(experiment, out, own_managers=own or (), workers=workers, ray=ray, log=note)
    except KeyboardInterrupt:
        note("Stopped. Finished runs are kept, and the same command goes on from them.")
        raise typer.Exit(130) from None
    note(f"The report is {out / 'report.html'}")
    if as_json:
        print(json.dumps(summary, indent=2))
        return
    width = max(map(len, ["entry", *summary["entries"]]))
    print(f"Means over seeds, in simulation. The ceiling on success is {summary['ceiling']:.3f}.")
    print(f"{'entry':{width}}  real dialogues  success  worst seed  unwanted bookings  turns  reward")
    for name, entry in summary["entries"].items():
        success, unwanted, turns, reward = (
            entry[measure]["mean"]["value"] for measure in ("success", "unwanted", "turns", "reward")
        )
        worst = min(run["success"] for run in entry["runs"])
        scores = f"{success:7.3f}  {worst:10.3f}  {unwanted:17.3f}  {turns:5.1f}  {reward:6.1f}"
        print(f"{name:{width}}  {entry['real_dialogues']:14}  {scores}")
