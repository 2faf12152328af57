"""The operator's view over 100,000 conversations, and three servers on one database.

python benchmarks/operating.py [search] [fleet]

It needs PostgreSQL's programs. The stored conversations are copies of 200 simulated ones and of some that go wrong.
"""

import json
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from callers import Caller, Server
from database import Postgres
from measure import Targets
from racing import Race, make_agent, slots
from sqlalchemy import insert, select

import askwise
from askwise.store import tables
from askwise.store.database import Store, new_id
from askwise.util.streams import dialogue_streams

STORED = 100_000
QUERIES = {
    "the list": "conversations",
    "a search for common words": "conversations?q=tickets+tomorrow",
    "a search that finds nothing": "conversations?q=zanzibar&status=left",
    "the failure view": "failures",
    "the measures": "measures",
}


def multiply(place):
    """Each copy has an id and a time of its own, and failed sentences that no other has. Its turns are left out."""
    with Store(place) as store, store.connections.transaction() as db:
        kinds = tables.conversations, tables.summaries, tables.findings
        chats, summaries, findings = ([*map(dict, db.execute(select(each)).mappings())] for each in kinds)
        for copy in range(STORED // len(chats)):
            ids = {each["id"]: new_id() for each in chats}
            records = [
                each
                | {"id": ids[each["id"]], "record": json.dumps(json.loads(each["record"]) | {"id": ids[each["id"]]})}
                for each in chats
            ]
            db.execute(insert(kinds[0]), [{key: row[key] for key in row if key != "number"} for row in records])
            for table, rows in zip(kinds[1:], (summaries, findings), strict=True):
                moved = [
                    row | {"conversation": ids[row["conversation"]], "began": row["began"] - 600 * copy} for row in rows
                ]
                lost = (row for row in moved if row.get("kind") == "not_understood")
                for row in lost:
                    row["text"] += f" {copy}"
                db.execute(insert(table), moved)


def search(targets, folder, postgres):
    caller = Caller(askwise.train("movie", folder / "movie", manager="rule").domain)
    for name, place in ("SQLite", folder / "many.sqlite"), ("PostgreSQL", postgres.new_database()):
        with Server(folder / "movie", "--store", place) as server:
            for rng in dialogue_streams(200, "people"):
                caller.call(server, rng)
            for number in range(100):
                id = server.post("conversations")["id"]
                for text in "hello", f"wibble {'o' * number}", "50 tickets":
                    server.post(f"conversations/{id}/turns", text=text)
                server.post(f"conversations/{id}/end")
        multiply(place)
        with Server(folder / "movie", "--store", place) as server, ThreadPoolExecutor() as pool:
            asking, waits = pool.submit(time_queries, server), []
            while not asking.done():
                path, began = f"conversations/{server.post('conversations')['id']}/turns", time.perf_counter()
                server.post(path, text="two tickets for tomorrow")
                waits.append(1000 * (time.perf_counter() - began))
                time.sleep(0.03)
            for query, seconds in asking.result().items():
                targets.check(f"{name}, {query}: the slowest of five, in seconds", seconds, at_most=1)
            print(f"        {name}: {len(waits)} turns meanwhile, median {np.median(waits):.0f} ms")
            targets.check(f"{name}, a caller's slowest turn meanwhile, in ms", max(waits), at_most=100)


def time_queries(server):
    def seconds(path):
        began = time.perf_counter()
        server.get(f"operator/{path}")
        return time.perf_counter() - began

    return {name: max(seconds(path) for _ in range(5)) for name, path in QUERIES.items()}


def fleet(targets, folder, postgres):
    with Race(*make_agent(folder, slots(20)), "--store", postgres.new_database(), servers=3) as race:
        race.run(200, seed=0, kills=6, database=postgres)
        print(f"        {race.kills} kills and restarts; {len(race.answered)} turns, {len(race.told)} booked")
        for fault, count in race.faults().items():
            targets.check(fault, count, at_most=0)


if __name__ == "__main__":
    checked, parts = Targets(), {"search": search, "fleet": fleet}
    with tempfile.TemporaryDirectory() as scratch, Postgres() as database:
        for part in sys.argv[1:] or parts:
            parts[part](checked, Path(scratch), database)
    checked.exit()
