"""Load on loopback: 200 open conversations, then `kill -9` and a restart, with one worker and with two.

python benchmarks/serving.py [SECONDS]

The callers are simulated users who type to the default agents of `movie` and `tourist`. Turns are due at random
moments, and a turn's time runs from when it was due, so a server that stalls is charged for the turns that wait.
"""

import asyncio
import itertools
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from random import Random

import aiohttp
import numpy as np
from callers import Caller, Server
from measure import ASKWISE, Targets, cost

import askwise

CONVERSATIONS, RATE = 200, 330
DOMAINS = "movie", "tourist"


class Line:
    """One caller after another, each to the end of their conversation."""

    def __init__(self, number, callers):
        self.rng, self.agent = Random(number), [*callers][number % len(callers)]
        self.caller, self.id, self.request, self.answered = callers[self.agent], None, None, {}
        self.role = None  # that the last answer asked about

    async def turn(self, post):
        """Returns when the turn was answered. A request that is cut off is sent again by the next call."""
        if self.id is None:
            await self.begin(post)
        if self.request[0] == "end":
            await post(f"/{self.id}/end", self.request[1])
            await self.begin(post)
        answer = await post(f"/{self.id}/turns", self.request[1])
        at, self.answered[self.id, answer["number"]] = time.perf_counter(), answer["text"]
        assert answer["number"] == int(self.request[1]["turn_id"]) + 1
        self.request = self.turns.send(answer)
        self.role = answer["role"] if self.request[0] == "turns" else None
        return at

    async def begin(self, post):
        self.id, self.turns = (await post("", {"agent": self.agent}))["id"], self.caller.turns(self.rng)
        self.request = next(self.turns)


async def load(server, lines, seconds, rate, kill=False, counts=lambda line: True):
    """The milliseconds of each turn that `counts`, and all turns' rate. Without a `rate`, they go flat out."""
    times, free, rng = [], asyncio.Queue(), Random(0)
    for line in lines:
        free.put_nowait(line)
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0), raise_for_status=True) as session:

        async def post(path, body):
            async with session.post(f"{server.url}/api/conversations{path}", json=body) as response:
                return await response.json()

        async def turn(line, due):
            with suppress(*[aiohttp.ClientConnectionError, aiohttp.ClientPayloadError] * kill):
                times.append((counts(line), 1000 * (await line.turn(post) - due)))
            free.put_nowait(line)

        async with asyncio.TaskGroup() as group:  # any other error ends the benchmark
            start = due = time.perf_counter()
            while time.perf_counter() < start + seconds:
                due = due + rng.expovariate(rate) if rate else time.perf_counter()
                await asyncio.sleep(due - time.perf_counter())
                group.create_task(turn(await free.get(), due))
            if kill:
                server.kill()
    return np.array([each for is_counted, each in times if is_counted]), len(times) / (time.perf_counter() - start)


def measure(folder, workers, seconds, targets):
    callers = {name: Caller(askwise.load_domain(name)) for name in DOMAINS}
    lines, name = [Line(number, callers) for number in range(CONVERSATIONS)], f"{workers} worker(s)"
    arguments = [*(folder / each for each in DOMAINS), "--workers", workers, "--store", folder / f"{workers}.sqlite"]
    with Server(*arguments) as server:
        asyncio.run(load(server, lines, seconds / 4, RATE))
        times, rate = asyncio.run(load(server, lines, seconds, RATE))
        print(f"{name}: {len(times)} turns, median {np.median(times):.1f} ms")
        targets.check(f"{name}, turns a second", rate, at_least=300)
        targets.check(f"{name}, 99th percentile in ms", np.percentile(times, 99), at_most=50)
        print(f"{name}: flat out, {asyncio.run(load(server, lines, 10, None, kill=True))[1]:.0f} turns a second")
    with Server(*arguments) as server:
        asyncio.run(load(server, lines, 3, RATE))
        answered = dict(itertools.chain.from_iterable(line.answered.items() for line in lines))
        ids = {id for id, _ in answered}
        stored = {
            (id, each["number"]): each["text"] for id in ids for each in server.get(f"conversations/{id}")["turns"]
        }
        lost = len(answered.items() ^ stored.items())
        targets.check(f"{name}, turns lost or doubled of {len(answered)}, across kill -9", lost, at_most=0)


def main(seconds=60):
    targets = Targets()
    with tempfile.TemporaryDirectory() as folder:
        for domain in DOMAINS:
            cost(*ASKWISE, "train", domain, "--real-dialogues", 100, "--out", Path(folder, domain))
        for workers in 1, 2:
            measure(Path(folder), workers, seconds, targets)
    targets.exit()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
