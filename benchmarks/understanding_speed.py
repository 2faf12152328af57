"""CPU time of the default understander on turns that do not repeat, and the time that a Confirmer takes to start.

python benchmarks/understanding_speed.py benchmarks/turns/*/
"""

import json
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from measure import Targets
from score_turns import Business

from askwise.confirm.hypotheses import MAX_CHARACTERS
from askwise.nlu.hypotheses import understand

LONG_TURNS = 4  # for each business, cut from its turns in a row
CONFIRMER = "import askwise; askwise.Confirmer.default().start('phone', type='phone').hear('415 555 0134')"


def milliseconds(agent, text, state):
    began = time.process_time()
    understand(agent.domain, agent.lexical, text, state)
    return 1000 * (time.process_time() - began)


def confirmer_seconds():
    began = time.perf_counter()
    subprocess.run([sys.executable, "-c", CONFIRMER], check=True)
    return time.perf_counter() - began


def main(folders):
    usual, longest, targets = [], [], Targets()
    for folder in map(Path, folders):
        business, cases = Business(folder), [*map(json.loads, (folder / "turns.jsonl").read_text().splitlines())]
        business.agent.prepare()
        states = {point: business.stage(point)[0].state for point in {case["at"] for case in cases}}
        points = {case["says"]: case["at"] for case in cases}
        usual += [milliseconds(business.agent, text, states[point]) for text, point in points.items()]
        joined = " ".join(points)
        texts = (joined[at * MAX_CHARACTERS :][:MAX_CHARACTERS] for at in range(LONG_TURNS))
        longest += [milliseconds(business.agent, text, states["list"]) for text in texts]
    targets.check("a turn at the median, in ms", median(usual), at_most=8)
    targets.check(f"the slowest turn of {MAX_CHARACTERS} characters, in ms", max(longest), at_most=100)
    targets.check("a Confirmer's first answer, in seconds", median(confirmer_seconds() for _ in range(5)), at_most=1)
    targets.exit()


if __name__ == "__main__":
    main(sys.argv[1:])
