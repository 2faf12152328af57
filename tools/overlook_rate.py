"""Counts how often DSTC2's callers let a wrong value pass, for the default of `simulation.goal_user.overlook_rate`.

python tools/overlook_rate.py DIR    # the unpacked training calls
"""

import json
import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean

SLOTS, OBJECTIONS = ("food", "area", "pricerange"), ("negate", "deny", "reqalts", "restart")


def observations(log, label):
    """For each value that the system states against the caller's goal: its act, and whether the caller let it pass."""
    goal = {}
    for turn, labelled in zip(log["turns"], label["turns"], strict=True):
        acts, reply = turn["output"]["dialog-acts"], labelled["semantics"]["json"]
        is_offer = any(act["act"] == "offer" for act in acts)
        spoken_of = {slot for act in reply if act["act"] in ("inform", "confirm") for slot, _ in act["slots"]}
        objects = any(act["act"] in OBJECTIONS for act in reply)
        for act in acts:
            kind = "offer" if is_offer and act["act"] == "inform" else act["act"]
            for slot, value in act["slots"] if kind in ("offer", "impl-conf", "expl-conf") else ():
                if slot in SLOTS and goal.get(slot) not in (None, "dontcare", value):
                    yield kind, not (objects or slot in spoken_of)
        goal = labelled["goal-labels"]


if __name__ == "__main__":
    counted = defaultdict(list)
    for path in Path(sys.argv[1]).rglob("log.json"):
        for kind, passed in observations(*(json.loads(p.read_bytes()) for p in (path, path.with_name("label.json")))):
            counted[kind].append(passed)
    for kind, chances in sorted(counted.items()):
        print(f"{kind:12}{fmean(chances):.2f} of {len(chances):,}")
