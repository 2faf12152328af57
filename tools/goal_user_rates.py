"""Counts how often people do each thing in Schema-Guided Dialogue, for the defaults of `simulation.goal_user`.

python tools/goal_user_rates.py DIR    # the folder of the train split
"""

import json
import sys
from collections import defaultdict
from itertools import pairwise
from pathlib import Path
from statistics import fmean


def slots_by_act(turn):
    acts = defaultdict(set)
    for frame in turn["frames"]:
        for action in frame["actions"]:
            acts[action["act"]].add(action["slot"])
    return dict(acts)


def observations(dialogue):
    """Each chance to do something, as the rate's name and whether it was done."""
    turns = [slots_by_act(turn) for turn in dialogue["turns"]]
    exchanges = list(pairwise(turns))[1::2]
    for system, user in exchanges:
        if "REQUEST" in system:
            yield "over_answer_rate", bool(user.get("INFORM", set()) - system["REQUEST"])
        if "OFFER" in system:
            yield "decline_rate", "REQUEST_ALTS" in user and "INFORM" not in user
            yield "ask_first_rate", "REQUEST" in user
        if "CONFIRM" in system and "AFFIRM" in user:
            yield "ask_with_yes_rate", "REQUEST" in user
        if system.keys() & {"NOTIFY_SUCCESS", "NOTIFY_FAILURE"}:
            yield "unmet_rate", "NOTIFY_FAILURE" in system
    answers = [user for system, user in exchanges if "CONFIRM" in system]
    if answers:
        yield "change_rate", "NEGATE" in answers[0]
    if answers or any("OFFER_INTENT" in system for system, _ in exchanges):
        yield "leave_rate", not answers


if __name__ == "__main__":
    counted = defaultdict(list)
    for path in sorted(Path(sys.argv[1]).glob("dialogues_*.json")):
        for dialogue in json.loads(path.read_bytes()):
            for name, done in observations(dialogue):
                counted[name].append(done)
    for name, chances in sorted(counted.items()):
        print(f"{name:20}{fmean(chances):.2f} of {len(chances):,}")
