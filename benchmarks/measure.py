"""What the benchmarks share: running a command as a user would, and holding a figure against its target."""

import json
import math
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

ASKWISE = [sys.executable, "-m", "askwise"]


class Cost(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    megabytes: float
    output: str


def cost(*command):
    """Run a process to its end. Start-up, imports and compiling all count."""
    started = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        output = process.stdout.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"This failed; run it to see why: {' '.join(map(str, command))}")
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - started, usage.ru_maxrss / 1000, output)


def askwise_json(*arguments):
    return json.loads(cost(*ASKWISE, *arguments, "--json").output)


def kept(folder, name, work):
    """The result of `work`, which is done only if `folder` lacks it. So a long benchmark can be stopped, and go on."""
    if folder is None:
        return work()
    path = Path(folder) / f"{'-'.join(map(str, name))}.json"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(work()))
    return json.loads(path.read_text())


ONE_TASK = {"simulation.goal_user.second_task_rate": 0}  # for figures on `tourist`, as in Varges et al.


class Targets:
    def __init__(self):
        self.missed = 0

    def check(self, name, figure, at_least=-float("inf"), at_most=float("inf")):
        met = at_least <= figure <= at_most
        target = ", ".join(
            f"at {word} {n:g}" for word, n in (("least", at_least), ("most", at_most)) if math.isfinite(n)
        )
        print(f"{'met   ' if met else 'MISSED'}  {name}: {figure:.5g} ({target})", flush=True)
        self.missed += not met

    def exit(self):
        sys.exit(f"{self.missed} missed" if self.missed else 0)
