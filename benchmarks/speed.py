"""Speed and memory on one core. Needs Linux, the benchmark's data and benchmarks/requirements.txt.

python benchmarks/speed.py [help] [dialogues] [table] [paper] [default] [peer]
"""

import csv
import json
import os
import sys
import tempfile
import time
from pathlib import Path
from random import Random
from statistics import median

from measure import ASKWISE, Targets, cost


def dialogues_per_second(agent, dialogues=20_000):
    import askwise

    started = time.process_time()
    askwise.evaluate(agent, dialogues)
    return dialogues / (time.process_time() - started)


def help_(targets, scratch):
    seconds = median(cost(*ASKWISE, "--help").wall_seconds for _ in range(5))
    targets.check("askwise --help, seconds", seconds, at_most=0.5)


def dialogues(targets, scratch):
    import askwise

    script, rule = (dialogues_per_second(askwise.train("miulab-movie", manager=name)) for name in ("script", "rule"))
    targets.check("script on miulab-movie, dialogues a second", script, at_least=6000)
    print(f"        rule, which asks twice as much and runs a concept policy for each role: {rule:.0f}")


def write_domain(folder, rows):
    """Columns from 3 values to one for every 20 rows, each asked for half the time, and a unique name."""
    rng, sizes = Random(0), {"kind": 3, "day": 7, "hour": 24, "town": 100, "venue": rows // 20}
    folder.mkdir()
    with (folder / "table.csv").open("w", newline="") as file:
        table = ([f"name {row}", *(f"v{rng.randrange(size)}" for size in sizes.values())] for row in range(rows))
        csv.writer(file).writerows([["name", *sizes], *table])
    (folder / "domain.yaml").write_text(f"format: 1\ntable: table.csv\nask: [{', '.join(sizes)}]\ntell: [name]\n")
    return folder


def table(targets, scratch):
    """Every agent starts with empty caches. The learned one looks the table up at every turn, for its features."""
    import askwise

    small, large = (write_domain(scratch / str(rows), rows) for rows in (1000, 100_000))
    for manager in "rule", "dqn":
        rates = []
        for folder in small, large:
            cost(
                *ASKWISE,
                "train",
                folder,
                "--manager",
                manager,
                "--preset",
                "paper" if manager == "dqn" else "default",
                "--out",
                folder / manager,
            )
            rates.append(dialogues_per_second(askwise.Agent.load(folder / manager), dialogues=5000))
        print(f"        {manager}: {rates[0]:.0f} dialogues a second with 1,000 rows, {rates[1]:.0f} with 100,000")
        targets.check(f"{manager}, cost of a dialogue at 100,000 rows over 1,000", rates[0] / rates[1], at_most=3)


def paper(targets, scratch):
    run = cost(*ASKWISE, "train", "miulab-movie", "--manager", "ddq", "--preset", "paper", "--out", scratch / "paper")
    targets.check("the paper's run, CPU seconds", run.cpu_seconds, at_most=35)
    targets.check("the paper's run, peak MB", run.megabytes, at_most=1000)


def default(targets, scratch):
    for domain, most in ("movie", 25), ("miulab-movie", 30):
        run = cost(*ASKWISE, "train", domain, "--out", scratch / f"default-{domain}")
        targets.check(f"a default run on {domain}, CPU seconds", run.cpu_seconds, at_most=most)


def peer(targets, scratch):
    script = Path(__file__).with_name("dqn_peer.py")
    ours = cost(sys.executable, script, "askwise")
    work = json.loads(ours.output)
    theirs = cost(sys.executable, script, "sb3", work["steps"], work["updates"])
    for name, run in ("askwise", ours), ("Stable-Baselines3", theirs):
        print(f"        {name}: {run.cpu_seconds:.1f} CPU seconds for {run.output.strip()}")
    targets.check("dqn, times faster than Stable-Baselines3", theirs.cpu_seconds / ours.cpu_seconds, at_least=10)


if __name__ == "__main__":
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])  # child processes inherit this
    parts = {part.__name__.rstrip("_"): part for part in (help_, dialogues, table, paper, default, peer)}
    targets = Targets()
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or parts:
            parts[name](targets, Path(folder))
    targets.exit()
