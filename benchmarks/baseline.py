"""CPU time beside another checkout of askwise, in one run. Needs Linux, and the benchmark's data for `paper`.

python benchmarks/baseline.py OTHER_CHECKOUT [exchange] [paper]

The two take turns on one core, and the best of each one's runs counts.
The targets are set against commit 420091b.
"""

import os
import subprocess
import sys
from pathlib import Path

from measure import Targets

EXCHANGE = """
import askwise, time
agent = askwise.train({domain!r}, manager={manager!r}, real_dialogues={dialogues})
started = time.process_time()
turns = askwise.evaluate(agent, 10_000)["turns"]
print(1e6 * (time.process_time() - started) / (10_000 * turns / 2))
"""
PAPER = """
import askwise, time
agent = askwise.train("miulab-movie", preset="paper", settings={{"epochs": {epochs}}})
seconds, scores = time.process_time(), askwise.evaluate(agent)
print(seconds, scores["success"], scores["turns"], scores["reward"])
"""


def side_by_side(other, code, runs):
    """For the other checkout and for this one, the figures of the run whose first figure is least."""

    def run(checkout):
        environment = {"PYTHONPATH": str(checkout / "src"), "OPENBLAS_NUM_THREADS": "1", "PJRT_NPROC": "1"}
        output = subprocess.check_output([sys.executable, "-c", code], env=os.environ | environment)
        return list(map(float, output.split()))

    pairs = [(run(other), run(Path(__file__).parent.parent)) for _ in range(runs)]
    return map(min, zip(*pairs, strict=True))


def exchange(other, targets):
    for domain, manager, dialogues in ("movie", "ddq", 15), ("tourist", "pomdp", None), ("movie", "rule", None):
        (theirs,), (ours,) = side_by_side(
            other, EXCHANGE.format(domain=domain, manager=manager, dialogues=dialogues), 3
        )
        targets.check(f"{manager} on {domain}, {ours:.0f} microseconds over {theirs:.0f}", ours / theirs, at_most=1.2)


def paper(other, targets):
    for epochs in 100, 500:
        (theirs, *before), (ours, *after) = side_by_side(other, PAPER.format(epochs=epochs), 3)
        targets.check(f"{epochs} epochs, {ours:.1f} CPU seconds over {theirs:.1f}", ours / theirs, at_most=0.7)
        targets.check(f"scores that differ from {before}", sum(map(float.__ne__, before, after)), at_most=0)


if __name__ == "__main__":
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    checked, parts = Targets(), {"exchange": exchange, "paper": paper}
    for name in sys.argv[2:] or parts:
        parts[name](Path(sys.argv[1]).resolve(), checked)
    checked.exit()
