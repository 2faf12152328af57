"""Bookings under a race, a faulty backend and `kill -9`; a large table that is edited; and load with a slow backend.

python benchmarks/bookings.py [race] [salon] [faults] [table] [load] [clinic]

Every caller is simulated, and every backend is a stand-in on loopback.
"""

import asyncio
import sys
import tempfile
import time
from pathlib import Path
from random import Random

import numpy as np
from callers import Caller, Server
from database import Postgres
from measure import Targets
from racing import FAULTS, Race, StandIn, make_agent, make_salon, slots
from serving import RATE, Line, load

import askwise
from askwise.booking.outbox import LONGEST_PAUSE

CALLERS, SLOTS, KILLS, ROWS = 200, 20, 100, 100_000


def race(folder, targets):
    with Race(*make_agent(folder, slots(SLOTS)), "--workers", 2) as running:
        running.run(CALLERS, seed=0)
        print(f"race: {running.refused} callers were told that they had lost a slot")
        targets.check("race, slots booked", len(running.settled()), at_least=SLOTS)
        for name, count in running.faults().items():
            targets.check(f"race, {name}", count, at_most=0)


def salon(folder, targets):
    """Services that overlap, on two workers that are killed, and on both databases."""
    domain, agent = make_salon(folder)
    with Postgres() as postgres:
        for name, store in {"SQLite": folder / "salon.sqlite", "PostgreSQL": postgres.new_database()}.items():
            with Race(domain, agent, "--workers", 2, "--store", store) as running:
                running.run(CALLERS, seed=0, kills=3)
                booked = len(running.settled())
                print(f"salon, {name}: {booked} booked, {running.refused} lost a slot, {running.kills} kills")
                for fault, count in running.faults().items():
                    targets.check(f"salon, {name}, {fault}", count, at_most=0)


def faults(folder, targets):
    """Race after race, each with a new store, until the server has been killed often enough."""
    domain, agent = make_agent(folder, slots(SLOTS))
    rng, kills, totals, races = Random(0), 0, {}, 0

    def fault(route):
        return rng.choice(FAULTS) if rng.random() < (0.5 if route == "book" else 0.05) else None

    while kills < KILLS:
        store, races = folder / f"{races}.sqlite", races + 1
        with (
            StandIn(slots(SLOTS), fault) as backend,
            Race(domain, agent, "--workers", 2, "--store", store, "--backend", backend.url) as running,
        ):
            running.run(CALLERS, races, backend, KILLS - kills)
            running.settled(10 * LONGEST_PAUSE)
            totals = {name: totals.get(name, 0) + count for name, count in running.faults(backend.bookings).items()}
            kills += running.kills
            told = f"{len(running.told)} told so at once, {len(running.unknown)} told that it is not known"
            print(f"faults: {kills} kills, {len(backend.bookings)} slots booked, {told}", flush=True)
    for name, count in totals.items():
        targets.check(f"faults, {name}", count, at_most=0)


def table(folder, targets):
    """A bystander's turns, at rest and while the table is read again."""
    rows = [row | {"doctor": f"Dr {n // 50}"} for n in range(0, ROWS, 50) for row in slots(50)]
    agent, path = make_agent(folder, rows)[1], folder / "table.csv"
    with Server(agent, "--table", path) as server:

        def turn():
            id, began = server.post("conversations")["id"], time.perf_counter()
            return server.post(f"conversations/{id}/turns", text="Sunday at 2 pm"), time.perf_counter() - began

        at_rest = [turn()[1] for _ in range(200)]
        path.write_text(path.read_text() + "\nDr New,Sunday,2:00 pm")
        began, during = time.perf_counter(), []
        while (last := turn())[0]["role"] != "name":
            during.append(last[1])
            time.sleep(0.01)
        print(f"table: the new row was offered after {time.perf_counter() - began:.1f} s, and {len(during)} turns")
        print(f"table: at rest, the 99th percentile is {1000 * np.percentile(at_rest, 99):.0f} ms")
        targets.check("table, slowest turn during the reload in ms", 1000 * max(*during, last[1]), at_most=200)


def under_load(folder, targets, seconds=20):
    """The answer to a question about the name needs no backend."""
    domain, agent = make_agent(folder, slots(SLOTS))
    with StandIn(slots(SLOTS), delay=0.2, fills=False) as backend:
        for name, options in (
            ("without a backend", ["--table", folder / "table.csv"]),
            ("with", ["--backend", backend.url]),
        ):
            lines = [Line(number, {"agent": Caller(domain)}) for number in range(CALLERS)]
            with Server(agent, "--workers", 2, "--store", folder / f"{name}.sqlite", *options) as server:
                for rate in 100, RATE:
                    times, held = asyncio.run(load(server, lines, seconds, rate, counts=lambda e: e.role == "name"))
                    slow = np.percentile(times, 99)
                    print(f"load {name}, offered {rate}: {held:.0f} turns a second, 99th percentile {slow:.0f} ms")
    targets.check("load, turns a second", held, at_least=300)
    targets.check("load, 99th percentile of turns that need no backend, in ms", slow, at_most=50)


def clinic(folder, targets):
    for manager in None, "rule":
        askwise.train("clinic", folder / str(manager), manager=manager)
        for in_text in False, True:
            scores = askwise.evaluate(askwise.Agent.load(folder / str(manager), {"simulation.text": in_text}), 2000)
            name = (
                f"clinic, {manager or 'default'} in {'sentences' if in_text else 'acts'}, {scores['turns']:.1f} turns"
            )
            targets.check(f"{name}, success", scores["success"], at_least=0.93)


def main(*names):
    parts = {"race": race, "salon": salon, "faults": faults, "table": table, "load": under_load, "clinic": clinic}
    targets = Targets()
    for name in names or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder), targets)
    targets.exit()


if __name__ == "__main__":
    main(*sys.argv[1:])
