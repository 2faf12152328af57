"""Scores the model-written sentences of phrasings/sentences.jsonl, whose writer had not seen the code or the agent.

python benchmarks/sentences.py

A case has the values that would be `right` for some roles after its last line, and the roles that it `wanted` filled.
It is silently wrong if a wish was taken without a question that lets in another value, or that refuses a right one.
"""

import json
from collections import Counter
from datetime import datetime
from functools import cache
from pathlib import Path

from measure import Targets

import askwise

HERE, NOW = Path(__file__).parent, datetime(2026, 12, 31, 10)
DOMAINS = HERE.parent / "tests" / "data" / "cases" / "domains"


@cache
def agent_of(name):
    return askwise.train(DOMAINS / name if (DOMAINS / name).exists() else name, manager="rule")


def is_wrong(domain, role, wish, right):
    scale = domain.scales.get(role)
    if wish.single:
        return not any(wish.allows(value, scale, NOW.date()) for value in right)
    if wish.among or wish.bounds:
        return any(wish.allows(value, scale, NOW.date()) for value in {*domain.values_of(role)} - {*right})
    return any(not wish.allows(value, scale, NOW.date()) for value in right)


def outcome(case):
    agent = agent_of(case["domain"])
    chat, turn, before = agent.start(now=NOW, hand_off=True), None, None
    for line in case["lines"]:
        while turn and turn.expects == "check" and isinstance(before, str):
            turn = chat.reply("yes")
        if not chat.done and (line != "any" or turn.expects == "value"):
            turn, before = chat.reply(line), line
    wishes = {role: record.wish for role, record in chat.state.roles.items()}
    if any(
        is_wrong(agent.domain, role, wishes[role], right) for role, right in case["right"].items() if role in wishes
    ):
        return "silently wrong"
    is_filled = all(role in wishes and (wishes[role].lead or wishes[role].refused) for role in case["wanted"])
    act = {"hand-off": "closing", "says-cannot": "unused"}.get(case.get("expects"))
    if is_filled and turn.expects != "check" and (not act or any(each.type == act for each in turn.acts)):
        return "right"
    return "checked" if turn.expects == "check" or turn.acts[-1].type == "select" else "not understood"


if __name__ == "__main__":
    cases = [json.loads(line) for line in (HERE / "phrasings" / "sentences.jsonl").read_text("utf-8").splitlines()]
    outcomes = [(case["kind"], outcome(case)) for case in cases]
    print(counts := Counter(each for _, each in outcomes))
    print("Silently wrong:", Counter(kind for kind, each in outcomes if each == "silently wrong"))
    targets = Targets()
    targets.check("silently wrong", counts["silently wrong"] / len(cases), at_most=0.03)
    targets.exit()
