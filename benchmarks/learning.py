"""How well each manager does, as Markdown tables. Needs the benchmark's data. Finished runs are kept in --out.

python benchmarks/learning.py --out DIR [benchmark] [unseen] [clean]

Settings were tried out on seeds from 100 up.
"""

from statistics import fmean

from comparisons import DATA, EXAMPLES, NO_CURVE, compare, run_parts
from measure import Targets

import askwise

targets = Targets()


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


def unseen(out):
    keys = {"domain": "miulab-movie", "set": NO_CURVE | {"simulation.held_out": 0.2}, "entries": {"ddq": {}}}
    ddq = compare(out, "unseen", keys)[0]["ddq"]
    targets.check("unseen goals, below their ceiling", ddq["ceiling"] - ddq["success"], at_most=0.04)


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


if __name__ == "__main__":
    run_parts(benchmark, unseen, clean)
    targets.exit()
