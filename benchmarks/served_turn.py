"""What a served turn costs beside another checkout, and what a second worker adds. Needs Linux.

python benchmarks/served_turn.py OTHER_CHECKOUT

The targets are set against commit 420091b. Both get the same turns of simulated users of `movie`, in acts and typed.
No typed sentence comes twice. The cost is the CPU time of the server's processes, for each turn that they answered.
"""

import json
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from callers import Caller, Server
from load import Load, Played, unrepeated
from measure import Targets

import askwise
from askwise.util.streams import dialogue_streams

CONVERSATIONS, ROUNDS = 64, 8


def scripts_of(folder, words):
    """The bodies of each conversation's turns, as `rule` drew them out."""
    agent = askwise.train("movie", folder / f"script-{words}", manager="rule")
    caller, scripts = Caller(agent.domain, words), []
    with Server(agent.folder) as server:
        for rng in dialogue_streams(CONVERSATIONS * (ROUNDS + 1), "served turn"):
            id, turns, answer = server.post("conversations")["id"], caller.turns(rng), None
            scripts.append([])
            while (request := turns.send(answer))[0] == "turns":
                scripts[-1].append(request[1])
                answer = server.post(f"conversations/{id}/turns", **request[1])
    for act in (body["act"] for script in scripts for body in script if not words):
        act["others"] = [each[:5] for each in act["others"]]  # as both take them
    texts = unrepeated(body.get("text", "") for script in scripts for body in script)
    return [[json.dumps(body | ({"text": next(texts)} if words else {})) for body in script] for script in scripts]


def program_of(checkout):
    start = f"import sys; sys.path.insert(0, {str(checkout / 'src')!r}); import askwise.cli; askwise.cli.main()"
    return sys.executable, "-c", start


def serving(checkout, folder, *options, domain="movie"):
    """With a default learner of that checkout's own training, and a new store."""
    program = program_of(checkout)
    train = "train", domain, "--manager", "ddq", "--real-dialogues", "10", "--set", "evaluate_every=0", "--out", folder
    if not folder.exists():
        subprocess.run([*program, *train], check=True, capture_output=True)
    store = Path(tempfile.mkdtemp(dir=folder.parent), "store.sqlite")
    return Server(folder, "--store", store, "--rate", 100_000, *options, program=program)


def side_by_side(servers, part):
    """Each server has half of the conversations, and a store of its own: all that this machine can add."""
    with ThreadPoolExecutor() as pool:
        one, other = pool.map(lambda n: Load(servers[n]).play(part[n::2]), range(2))
    return Played(one.turns + other.turns, one.cpu_seconds + other.cpu_seconds, max(one.seconds, other.seconds))


def rounds(ways, scripts):
    """The ways take turns, so that all meet the machine in the same moods. The first round only warms them up."""
    played = [[way(scripts[n :: ROUNDS + 1]) for way in ways] for n in range(ROUNDS + 1)][1:]
    return [Played(*map(sum, zip(*own, strict=True))) for own in zip(*played, strict=True)]


if __name__ == "__main__":
    other, ours, targets = Path(sys.argv[1]).resolve(), Path(askwise.__file__).parents[2], Targets()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for kind, most in ("in acts", 0.5), ("typed", 1):
            with (
                serving(other, scratch / "other") as theirs,
                serving(ours, scratch / "ours") as single,
                serving(ours, scratch / "ours", "--workers", 2) as double,
                serving(ours, scratch / "ours") as first,
                serving(ours, scratch / "ours") as second,
            ):
                ways = [*(Load(each).play for each in (theirs, single, double)), partial(side_by_side, [first, second])]
                before, one, two, apart = rounds(ways, scripts_of(scratch, kind == "typed"))
            costs = f"{one.milliseconds:.2f} ms over {before.milliseconds:.2f}"
            targets.check(f"a turn {kind}, {costs}", one.milliseconds / before.milliseconds, at_most=most)
            targets.check(f"two workers, {two.rate:.0f} turns a second over {one.rate:.0f}", two.rate / one.rate, 1.6)
            print(f"        two servers that share nothing: {apart.rate:.0f}; the other checkout: {before.rate:.0f}")
    targets.exit()
