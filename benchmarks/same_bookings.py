"""Whether a change leaves conversations in text with the bookings that they had. All of it is simulation.

PYTHONPATH=OTHER_CHECKOUT/src python benchmarks/same_bookings.py record FILE
python benchmarks/same_bookings.py compare FILE

`record` keeps what 1,000 seeded callers say to the `rule` agent of each bundled domain, how each line is understood and
what is booked. `compare` says the same lines again. A day counts as the same if it is the same calendar date, and a
column that has been added since does not count. The lines cannot answer a check that is new, so a dialogue that comes
out otherwise is played once more, with a yes to each such check.
"""

import json
import sys
from collections import Counter
from datetime import datetime
from functools import cache
from pathlib import Path

import askwise

DIALOGUES = {"movie": 400, "clinic": 300, "tourist": 300}
NOW = datetime(2026, 1, 7)  # the clock of these domains' simulations
SETTINGS = {
    "simulation.text": True,
    "simulation.channel.error_scale": 0,
    "simulation.goal_user.cancel_rate": 0,
    "simulation.goal_user.move_rate": 0,
}


@cache
def agent(domain):
    return askwise.train(askwise.load_domain(domain, SETTINGS), manager="rule")


def play(domain, lines, agrees=False):
    chat, understood = agent(domain).start(now=NOW), []
    for line in lines:
        if not chat.done:
            turn = chat.reply(line)
            understood.append(str(turn.heard))
            for _ in turn.heard.doubted if agrees else ():
                turn = chat.reply("yes") if turn.expects == "check" else turn
    if not (result := chat.result):
        return {"understood": understood, "result": None}
    given = {**result.values, **result.row}
    if "date" in given:
        given["date"] = agent(domain).domain.scales["date"].place(given["date"], NOW.date())
    return {"understood": understood, "result": given}


def record(path):
    with path.open("w") as file:
        for domain, count in DIALOGUES.items():
            for transcript in askwise.simulate_dialogues(agent(domain), count, seed=26):
                lines = [reply.text for reply in transcript.replies() if reply.text]
                print(json.dumps({"domain": domain, "lines": lines, **play(domain, lines)}), file=file)


def is_same(before, after):
    return before == after or bool(before and after and before.items() <= after.items())


def compare(path):
    counts = Counter()
    for number, before in enumerate(map(json.loads, path.read_text().splitlines()), 1):
        after = play(before["domain"], before["lines"])
        counts["dialogues"] += 1
        counts["with a result before"] += before["result"] is not None
        counts["understood alike"] += after["understood"] == before["understood"]
        if is_same(before["result"], after["result"]):
            counts["same result"] += 1
        elif is_same(before["result"], play(before["domain"], before["lines"], agrees=True)["result"]):
            counts["same after a yes to a check"] += 1
        else:
            print(f"{path}:{number}: {before['result']} is now {after['result']}")
    print(*(f"{count} {name}" for name, count in counts.items()), sep=", ")


if __name__ == "__main__":
    {"record": record, "compare": compare}[sys.argv[1]](Path(sys.argv[2]))
