"""How well each manager does, as Markdown tables. Needs the benchmark's data. Finished runs are kept in --out.

python benchmarks/learning.py --out DIR [benchmark] [exploration] [unseen] [figure4] [clean] [noise] [extension]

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
        keys, experiment = {"format": 1, "seeds": 5, "dialogues": 5000, **experiment}, out / f"{name}.yaml"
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
    targets.check("success at 100 real dialogues", fmean(curves["ddq"][100]), at_least=0.89)
    targets.check("success at 200", fmean(curves["ddq"][200]), at_least=0.90)
    targets.check("the worst seed at 300", ddq["worst"], at_least=0.90)
    targets.check("reward at 300", ddq["reward"], at_least=60)
    print(f"        the best known script has 63.7 in 15.1 turns; ours has {ddq['reward']:.1f} in {ddq['turns']:.1f}")
    targets.check("planning's worth at 100", fmean(curves["ddq"][100]) - fmean(curves["dqn"][100]), at_least=0.10)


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


def clean(out):
    askwise.init(DATA / "multiwoz" / "hotel_db.json", out / "hotels", overwrite=True)
    for name, domain in ("movie", "movie"), ("table", "./hotels"):
        entries, _ = compare(out, name, {"domain": domain, "entries": {"ddq": {"set": NO_CURVE}}})
        targets.check(
            f"{name}: success below rule's", entries["rule"]["success"] - entries["ddq"]["success"], at_most=0.03
        )
        targets.check(f"{name}: turns above rule's", entries["ddq"]["turns"] - entries["rule"]["turns"], at_most=0)


def noise(out):
    managers = {name: {"manager": name, "set": NO_CURVE} for name in ("hybrid", "ddq")} | {
        "pomdp": {"manager": "pomdp"}
    }
    for name, keys in ("tourist", {}), ("movie", {"set": {"simulation.channel.error_rate": 0.25}}):
        entries, _ = compare(
            out, f"noisy-{name}", {"domain": name, "seeds": 3, "real_dialogues": 500, "entries": managers, **keys}
        )
        leads = {other: entries["hybrid"]["lead"][other] for other in ("ddq", "pomdp", "rule")}
        print(*("{}: {value:+.2f} ({low:+.2f} to {high:+.2f})".format(other, **lead) for other, lead in leads.items()))
        targets.check(
            f"{name}: the hybrid's least lead in reward", min(lead["value"] for lead in leads.values()), at_least=0
        )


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
    parts = {part.__name__: part for part in (benchmark, exploration, unseen, figure4, clean, noise, extension)}
    parser = argparse.ArgumentParser()
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("parts", nargs="*")
    arguments = parser.parse_args()
    for name in arguments.parts or parts:
        parts[name](arguments.out)
    targets.exit()
