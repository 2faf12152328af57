"""Whether anything holds up a caller, on a table of 100,000 rows whose names and streets hardly repeat.

python benchmarks/large_table.py

First the time of each kind of turn. Then, over HTTP, how long a bystander's turns take while others send the hardest
turns, while 20,000 conversations are deleted, and while a new agent is loaded. Last, the server's memory.
"""

import csv
import gc
import json
import sqlite3
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date, datetime, timedelta
from pathlib import Path
from random import Random

import numpy as np
from callers import OPERATOR, Server
from load import megabytes
from measure import Targets

import askwise
from askwise.english.words import common_words

ROWS, NOW = 100_000, datetime(2026, 12, 31)
SYLLABLES = [start + end for start in "bcdfglmnprstvz" for end in ("a", "e", "i", "o", "u", "an", "er", "il")]
ITALIAN = (
    "Buongiorno, vorrei prenotare un tavolo per quattro persone domani sera verso le otto, possibilmente vicino alla "
    "stazione centrale, perché arriviamo tardi con il treno e abbiamo anche due bambini piccoli. Grazie mille! "
)


def invented(rng, syllables=3):
    return "".join(rng.choices(SYLLABLES, k=syllables))


def make_agent(folder, rows=ROWS):
    rng, nouns = Random(0), common_words(3000)[500:]
    towns = [invented(rng).title() for _ in range(rows // 20)]
    with (folder / "table.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["id", "name", "town", "street", "food", "date", "time", "price"])
        for number in range(rows):
            name = f"{rng.choice(['Hotel', 'Casa', 'The'])} {invented(rng).title()} {rng.choice(nouns).title()}"
            when = date(2027, 1, 1) + timedelta(rng.randrange(365)), f"{rng.randrange(8, 22):02}:{rng.choice('03')}0"
            place = rng.choice(towns), f"{invented(rng, 2).title()} {invented(rng, 1)}ton Road"
            table.writerow([number, name, *place, rng.choice(nouns[:40]), *when, f"${rng.randrange(10, 300)}"])
    asked, told = ["town", "street", "food", "date", "time"], ["name", "price"]
    askwise.init(folder / "table.csv", folder / "domain", ask=asked, tell=told)
    return askwise.train(folder / "domain", folder / "agent", manager="rule")


def hard_turns(domain, rng):
    """By kind. The long ones are at the limit of 2,000 characters."""
    towns, streets, names = domain.concepts["town"], domain.concepts["street"], domain.row_names["name"]

    def long(word):
        return " ".join(word() for _ in range(1000))[:2000]

    def slip(word):
        at = rng.randrange(1, len(word))
        return word[:at] + rng.choice("aeiou") + word[at + 1 :]

    return {
        "a town": f"something in {rng.choice(towns)} please",
        "a slip": f"something in {slip(rng.choice(towns))} please",
        "a range": f"after {rng.randrange(1, 8)} pm in {rng.choice(['March', 'May'])}, under ${rng.randrange(20, 300)}",
        "the cheapest": rng.choice(["the cheapest one", "anything later?", "what else is there?", "any"]),
        "a question": rng.choice(["which streets are there?", "what towns do you have?", "how much is it?"]),
        "a refusal": f"not in {rng.choice(towns)}",
        "a common word": rng.choice(["road", "the hotel on the road", "casa"]),
        "Italian": ITALIAN,
        "unknown words": long(lambda: invented(rng, rng.randrange(2, 5))),
        "slips": long(lambda: slip(rng.choice(towns))),
        "towns": long(lambda: f"{rng.choice(towns)} or"),
        "streets": long(lambda: rng.choice(streets)),
        "names": long(lambda: rng.choice(names)),
        "common words": long(lambda: rng.choice(["road", "hotel", "casa", "not", "the", ","])),
        "figures": long(lambda: rng.choice([str(rng.randrange(40)), "May", "pm", "7:30", "under", "1/2/27", "$"])),
        "n-best of figures": [(long(lambda: f"{rng.randrange(1, 29)} May 7 pm")[:100], 0.04) for _ in range(20)],
        "letters": long(lambda: rng.choice("abcdefg.,")),
        "one word": "".join(invented(rng) for _ in range(400))[:2000],
        "n-best": [(long(lambda: invented(rng))[:100], 0.04) for _ in range(20)],
    }


def time_turns(agent, targets):
    """Chats of six turns of random kinds, so that each kind meets all sorts of states."""
    agent.prepare(NOW)
    gc.freeze()  # as the server does
    rng, times = Random(1), {}
    for _ in range(100):
        chat, turns = agent.start(now=NOW), hard_turns(agent.domain, rng)
        for kind in rng.sample(list(turns), 6):
            if not chat.done:
                began = time.process_time()
                chat.reply(turns[kind])
                times.setdefault(kind, []).append(1000 * (time.process_time() - began))
    for kind, each in times.items():
        print(f"        {kind}: median {np.median(each):.0f} ms, slowest {max(each):.0f}")
    targets.check("slowest turn in CPU ms", max(map(max, times.values())), at_most=100)


def bystander(server, domain, job):
    """The milliseconds that ordinary turns take while a job runs."""
    rng, times = Random(2), []
    with ThreadPoolExecutor() as pool:
        running = pool.submit(job)
        while not running.done():
            began = time.perf_counter()
            id = server.post("conversations")["id"]
            times.append(1000 * (time.perf_counter() - began))
            began = time.perf_counter()
            server.post(f"conversations/{id}/turns", text=f"something in {rng.choice(domain.concepts['town'])}")
            times.append(1000 * (time.perf_counter() - began))
            time.sleep(0.02)
        running.result()
    return times


def send_hard_turns(server, domain, rng, chats):
    for _ in range(chats):
        path = f"/api/conversations/{server.post('conversations')['id']}/turns"
        for said in rng.sample(list(hard_turns(domain, rng).values()), 6):
            listed = said if isinstance(said, list) else [(said, 1)]
            body = {"hypotheses": [{"text": text, "confidence": confidence} for text, confidence in listed]}
            assert server.client.post(path, json=body).status_code in (200, 410)


def add_old_conversations(store, count):
    used = "SELECT id, version, record FROM conversations WHERE unused_until IS NULL"
    copy_entries = "INSERT INTO entries SELECT ?, number, turn_id, record FROM entries WHERE conversation = ?"
    with closing(sqlite3.connect(store)) as database, database:
        id, version, record = database.execute(used).fetchone()
        for number in range(count):
            row = str(number), version, json.dumps(json.loads(record) | {"id": str(number)})
            database.execute("INSERT INTO conversations VALUES (NULL, ?, ?, NULL, 0, NULL, ?)", row)
            database.execute(copy_entries, (row[0], id))


def serve(agent, targets):
    domain, rng = agent.domain, Random(3)
    with Server(agent.folder, "--now", NOW.isoformat()) as server:

        def delete():
            answer = server.client.delete("/api/operator/conversations?before=2000-01-01T00:00:00Z", headers=OPERATOR)
            assert answer.json() == {"deleted": 20_000}

        def reload():
            server.post("conversations")  # the one caller who waits for it
            return bystander(server, domain, wait_until_live)

        def wait_until_live():
            while "is live" not in server.log():
                time.sleep(0.1)

        times = {"at rest": bystander(server, domain, lambda: time.sleep(5))}
        times["hard turns"] = bystander(server, domain, lambda: send_hard_turns(server, domain, rng, 60))
        add_old_conversations(server.store, 20_000)
        times["a delete"] = bystander(server, domain, delete)
        agent.real_dialogues += 1
        agent.save(agent.folder, overwrite=True)
        times["a reload"] = reload()
        for name, each in times.items():
            print(f"        {name}: {len(each)} requests, median {np.median(each):.0f} ms")
            targets.check(f"a bystander's 99th percentile in ms, {name}", np.percentile(each, 99), at_most=100)
            targets.check(f"a bystander's longest wait in ms, {name}", max(each), at_most=500)
        sizes = []
        for _ in range(6):
            send_hard_turns(server, domain, rng, 100)
            sizes.append(megabytes(server))
        print(f"        MB after each 600 hard turns: {', '.join(f'{size:.0f}' for size in sizes)}")
        targets.check("growth in MB over the second half", sizes[-1] - sizes[2], at_most=0.02 * sizes[2])


def main():
    targets = Targets()
    with tempfile.TemporaryDirectory() as folder:
        time_turns(agent := make_agent(Path(folder)), targets)
        serve(agent, targets)
    targets.exit()


if __name__ == "__main__":
    main()
