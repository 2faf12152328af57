"""Whether a server's memory levels off, in a run that is long enough to fill every cache. Needs Linux.

python benchmarks/memory.py [OTHER_CHECKOUT]

The largest caches hold 20,000 words or searches. Each chat has new wishes, and each turn a word that no other has.
"""

import json
import sys
import tempfile
from pathlib import Path
from random import Random

from interfaces import CRAFTS, write_table
from large_table import invented
from load import Load, megabytes
from measure import Targets, cost
from served_turn import program_of, serving

import askwise

STRETCHES, CHATS = 10, 1500  # of three turns each


def lines_of(towns, rng):
    wishes = (
        f"{rng.choice(CRAFTS)} in {rng.choice(towns)}",
        f"February {rng.randint(1, 28)}",
        f"{rng.randint(9, 19)}:00",
    )
    return [json.dumps({"text": f"{wish}, {invented(rng, 4)}"}) for wish in wishes]


def sizes(checkout, folder, towns):
    rng = Random(1)
    ask = "--ask", "craft,town,date,time"
    cost(
        *program_of(checkout),
        "init",
        folder.parent / "table.csv",
        *ask,
        "--out",
        domain := folder.with_suffix(".domain"),
    )
    with serving(checkout, folder, domain=domain) as server:
        for stretch in range(1, STRETCHES + 1):
            Load(server).play([lines_of(towns, rng) for _ in range(CHATS)])
            print(f"        {folder.name}: {megabytes(server):.1f} MB after {3 * CHATS * stretch:,} turns", flush=True)
            yield megabytes(server)


if __name__ == "__main__":
    checkouts = dict(
        zip(("ours", "other"), [Path(askwise.__file__).parents[2], *map(Path, sys.argv[1:])], strict=False)
    )
    with tempfile.TemporaryDirectory() as scratch:
        places = [invented(random).title() for random in map(Random, range(100))]
        write_table(Path(scratch, "table.csv"), 2000, places, Random(0))
        ours, *_ = [[*sizes(checkout, Path(scratch, name), places)] for name, checkout in checkouts.items()]
    (targets := Targets()).check(
        "growth in MB over the last three tenths", ours[-1] - ours[-4], at_most=0.01 * ours[-4]
    )
    targets.exit()
