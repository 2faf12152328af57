"""Runs comparisons over ten seeds, and prints them as Markdown tables."""

import argparse
import csv
import os
from collections import defaultdict
from pathlib import Path

import yaml

import askwise

EXAMPLES = Path(__file__).parent.parent / "examples"
DATA = Path(os.environ["ASKWISE_DATA"])
NO_CURVE = {"evaluate_every": 0}


def compare(out, name, experiment, curve="success"):
    """Returns each entry's summary, and its curve as real dialogues to each seed's figure."""
    if isinstance(experiment, dict):
        out.mkdir(parents=True, exist_ok=True)
        keys, experiment = {"format": 1, "seeds": 10, "dialogues": 5000, **experiment}, out / f"{name}.yaml"
        experiment.write_text(yaml.safe_dump(keys, sort_keys=False))
    summary, curves = askwise.compare(experiment, out / name), defaultdict(lambda: defaultdict(list))
    for row in csv.DictReader((out / name / "curves.csv").read_text().splitlines()):
        curves[row["entry"]][int(row["real_dialogues"])].append(float(row[curve]))
    print(f"\n{name}, ceiling {summary['ceiling']:.3f}\n| Entry | Real dialogues | Success | Worst | Turns | Reward |")
    for entry, each in summary["entries"].items():
        each |= {measure: each[measure]["mean"]["value"] for measure in ("success", "turns", "reward")}
        each |= {"worst": min(run["success"] for run in each["runs"]), "ceiling": summary["ceiling"]}
        print(
            "| {} | {real_dialogues} | {success:.3f} | {worst:.3f} | {turns:.1f} | {reward:.1f} |".format(
                entry, **each
            ),
            flush=True,
        )
    return summary["entries"], curves


def run_parts(*parts):
    """Those that the command line names, or all. Each is given the folder in which finished runs are kept."""
    by_name, parser = {part.__name__: part for part in parts}, argparse.ArgumentParser()
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("parts", nargs="*", default=[*by_name])
    arguments = parser.parse_args()
    if unknown := {*arguments.parts} - by_name.keys():
        parser.error(f"there is no part {unknown.pop()}. Choose from: {', '.join(by_name)}")
    for name in arguments.parts:
        by_name[name](arguments.out)
