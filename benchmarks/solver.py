"""SARSOP on the standard models, beside APPL's recorded bounds after 9 seconds. Needs ASKWISE_DATA.

python benchmarks/solver.py
"""

import csv
import os
from pathlib import Path

from measure import Targets, askwise_json

DATA = Path(os.environ["ASKWISE_DATA"])

if __name__ == "__main__":
    targets = Targets()
    for appl in csv.DictReader((DATA.parent / "reference/appl_standard.csv").read_text().splitlines()):
        name = appl["file"]
        ours = askwise_json("solve", DATA / "pomdp/standard" / name, "--time", 9)
        print(f"        {name}: {ours['lower']:.4f} to {ours['upper']:.4f} in {ours['seconds']:.2f} s;", end=" ")
        print(f"APPL: {appl['lower']} to {appl['upper']}" if appl["lower"] else appl["note"])
        if not appl["lower"]:
            continue
        lower, upper = float(appl["lower"]), float(appl["upper"])
        overlap = min(upper - ours["lower"], ours["upper"] - lower)
        targets.check("overlap with APPL's bounds, as it rounds them", overlap, at_least=-1e-4)
        if appl["note"].startswith("converged"):
            targets.check("difference", max(abs(ours["lower"] - lower), abs(ours["upper"] - upper)), at_most=0.002)
        else:
            targets.check("lower bound", ours["lower"], at_least=lower - 0.05 * abs(lower))
    targets.exit()
