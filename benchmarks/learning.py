"""How well each manager does, as Markdown tables. Needs the benchmark's data. Finished runs are kept in --out.

python benchmarks/learning.py --out DIR [benchmark] [exploration] [unseen] [figure4] [clean] [extension]

Settings were tried out on seeds from 100 up.
"""

import argparse
import csv
import os
import time
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import yaml
from measure import Targets

import askwise

EXAMPLES = Path(__file__).parent.parent / "examples"
DATA = Path(os.environ["ASKWISE_DATA"])
NO_CURVE = {"evaluate_every": 0}
targets = Targets()


def compare(out, name, experiment):
    """Returns each entry's summary, and its curve as real dialogues to each seed's success."""
    if isinstance(experiment, dict):
        out.mkdir(parents=True, exist_ok=True)
        keys, experiment = {"format": 1, "seeds": 10, "dialogues": 5000, **experiment}, out / f"{name}.yaml"
        experiment.write_text(yaml.safe_dump(keys, sort_keys=False))
    summary, curves = askwise.compare(experiment, out / name), defaultdict(lambda: defaultdict(list))
    for row in csv.DictReader((out / name / "curves.csv").read_text().splitlines()):
        curves[row["entry"]][int(row["real_dialogues"])].append(float(row["success"]))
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


def benchmark(out):
    entries, curves = compare(out, "benchmark", EXAMPLES / "benchmark.yaml")
    ddq = entries["ddq"]
    for entry in "ddq", "dqn":
        print(entry, {at: f"{fmean(curves[entry][at]):.3f}" for at in (10, 20, 50, 100, 200, 300)})
    targets.check("the worst seed at 50 real dialogues", min(curves["ddq"][50]), at_least=0.91)
    targets.check("reward at 300, against the best known script's", ddq["reward"], at_least=63.7)
    targets.check("turns at 300", ddq["turns"], at_most=14.5)
    gains = [fmean(curves["ddq"][at]) - fmean(curves["dqn"][at]) for at in curves["ddq"]]
    targets.check("planning's least worth in success", min(gains), at_least=0)
    print("Reward over dqn: {value:+.2f} ({low:+.2f} to {high:+.2f})".format(**ddq["lead"]["dqn"]))


def exploration(out):
    entry = {"manager": "ddq", "set": NO_CURVE | {"exploration": "epsilon", "planning_epsilon": 0.1}}
    compare(out, "exploration", {"domain": "miulab-movie", "seeds": 10, "baselines": [], "entries": {"epsilon": entry}})


def unseen(out):
    keys = {"domain": "miulab-movie", "set": NO_CURVE | {"simulation.held_out": 0.2}, "entries": {"ddq": {}}}
    ddq = compare(out, "unseen", keys)[0]["ddq"]
    targets.check("unseen goals, below their ceiling", ddq["ceiling"] - ddq["success"], at_most=0.04)


def figure4(out):
    started, fresh = time.perf_counter(), not (out / "figure4").exists()
    entries, curves = compare(out, "figure4", EXAMPLES / "figure4.yaml")
    if fresh:
        targets.check("Figure 4, minutes", (time.perf_counter() - started) / 60, at_most=15)
    early = {name: fmean(fmean(curve[at]) for at in range(125, 201)) for name, curve in curves.items()}
    print("Epochs 25-100:", {name: f"{success:.3f}" for name, success in early.items()})
    targets.check("DDQ(10), final success", entries["DDQ(10)"]["success"], at_least=0.70)
    targets.check("its lead over DQN in epochs 25-100", early["DDQ(10)"] - early["DQN"], at_least=0.001)


def check_lead(name, entries, default):
    """Over the best of the three baselines."""
    best = max(("random", "entropy", "rule"), key=lambda each: entries[each]["reward"])
    for entry in [each for each in entries if each.startswith(("ddq", "hybrid", "pomdp"))]:
        print(
            "{} over {}: {value:+.2f} ({low:+.2f} to {high:+.2f})".format(entry, best, **entries[entry]["lead"][best])
        )
    targets.check(f"{name}: the default's lead over {best}", entries[default]["lead"][best]["value"], at_least=0)


def clean(out):
    askwise.init(DATA / "multiwoz" / "hotel_db.json", out / "hotels", overwrite=True)
    for name, domain in ("movie", "movie"), ("table", "./hotels"), ("clinic", "clinic"):
        keys = {"domain": domain, "dialogues": 2000, "entries": {"ddq": {"set": NO_CURVE}}}
        check_lead(name, compare(out, name, keys)[0], "ddq")


def extension(out):
    """The hotels gain the roles `stars` and `type`. Then an agent of `movie` moves to the benchmark."""
    table, sources = DATA / "multiwoz" / "hotel_db.json", {name: out / f"agent-{name}" for name in ("hotels", "movie")}
    askwise.init(
        table, out / "fewer", ask=["area", "internet", "parking", "pricerange"], tell=["name", "phone"], overwrite=True
    )
    askwise.init(
        table,
        out / "more",
        ask=["area", "internet", "parking", "pricerange", "stars", "type"],
        tell=["name", "phone"],
        overwrite=True,
    )
    for name, domain in ("hotels", out / "fewer"), ("movie", "movie"):
        if not sources[name].exists():
            askwise.train(domain, sources[name], real_dialogues=100, settings=NO_CURVE)
    before = askwise.evaluate(askwise.Agent.load(sources["hotels"]), 5000)["success"]
    # Both start with two dialogues, so that the curves can tell them apart at all.
    early = {"warm_start": 2, "evaluation_dialogues": 1000}
    starts = {"fresh": {}} | {
        f"from {name}": {"set": {"source": str(path.resolve())}} for name, path in sources.items()
    }
    for domain, names in ("./more", ["fresh", "from hotels"]), ("miulab-movie", ["fresh", "from movie"]):
        keys = {"domain": domain, "real_dialogues": 32, "set": early, "baselines": [], "dialogues": 2000}
        _, curves = compare(
            out, f"extension-{Path(domain).name}", keys | {"entries": {name: starts[name] for name in names}}
        )
        means = {name: {at: round(fmean(each), 3) for at, each in curves[name].items()} for name in names}
        print(means)
        if domain == "./more":
            needed = [
                min((at for at, mean in means[name].items() if mean >= before - 0.01), default=33) for name in names
            ]
            print(f"        to come within 0.01 of {before:.3f}: {needed[0]}, or {needed[1]} with --from")
            targets.check("real dialogues with --from over those without", needed[1] / needed[0], at_most=0.5)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (benchmark, exploration, unseen, figure4, clean, extension)}
    parser = argparse.ArgumentParser()
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("parts", nargs="*")
    arguments = parser.parse_args()
    for name in arguments.parts or parts:
        parts[name](arguments.out)
    targets.exit()
