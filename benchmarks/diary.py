"""How long a search takes in a large diary: 50 resources, 30 services, a year ahead and 100,000 bookings.

python benchmarks/diary.py

Each search follows a change of the ledger, so none is answered from a cache of results. The time is the step's, from
reading the ledger to the offer or the question. The baseline is the same in a diary without bookings.
"""

import tempfile
import time
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from random import Random

import numpy as np
from measure import Targets
from sqlalchemy import insert

import askwise
from askwise.agent.chat import Chat
from askwise.agent.rows import RowSource
from askwise.booking.diary import Diaries
from askwise.booking.journal import Journal
from askwise.booking.keeper import Occasion
from askwise.booking.ledger_keeper import LedgerKeeper, Shared
from askwise.booking.places import PlacesTaken
from askwise.dialogue.state import Booking, Operation
from askwise.store.database import Store
from askwise.store.records import Conversation
from askwise.store.tables import bookings

RESOURCES, SERVICES, BOOKINGS, SEARCHES = 50, 30, 100_000, 300
NOW = datetime(2027, 1, 4, 8)
KEYS = """\
format: 2
timezone: America/Chicago
roles: {service: {}, date: {type: date}, time: {type: time, optional: true}, stylist: {optional: true}}
tasks:
  appointment: {table: services.csv, hours: hours.csv, resource: stylist, duration: minutes, price: price}
"""


def make_agent(folder):
    """Everyone offers everything, from nine to five on six days."""
    services = "".join(f"service {n},{30 + 15 * (n % 5)},${20 + n}\n" for n in range(SERVICES))
    hours = "".join(f"stylist {n},Mon-Sat,09:00,17:00\n" for n in range(RESOURCES))
    (folder / "domain.yaml").write_text(KEYS)
    (folder / "services.csv").write_text(f"service,minutes,price\n{services}")
    (folder / "hours.csv").write_text(f"stylist,day,from,to\n{hours}")
    return askwise.train(folder, manager="rule")


class Diary:
    def __init__(self, agent, path):
        self.agent, self.store, self.changes = agent, Store(path, create=True), 0
        self.journal = Journal(self.store, Conversation("", "api", "salon", "", 0, 0, {}), agent.domain)
        shared = Shared(PlacesTaken(self.store.ledger), Diaries(self.store.ledger), 0)
        self.keeper = LedgerKeeper(self.journal, shared, lambda _: True)

    def book(self, starts):
        """Straight into the ledger, since 100,000 conversations would take long."""
        domain, rows = self.agent.domain, []
        for day, hour, resource in starts:
            cells = {"service": "service 0", "minutes": "30", "stylist": f"stylist {resource}", "time": f"{hour:02}:00"}
            option = domain.inventories["appointment"].layout.option_of(cells | {"date": str(day)}, day)
            self.changes += 1
            operation = Operation("book", Booking(option, {}, reference := str(10**7 + self.changes)), 0)
            intent = replace(self.journal.intent(Occasion(domain, NOW, "", 0), operation, False), key=reference)
            about = {"key": reference, "reference": reference, "change": self.changes, "status": "booked"}
            rows.append(about | {"conversation": "", **intent.scope._asdict()} | intent.columns)
        with self.store.connections.transaction() as db:
            db.execute(insert(bookings), rows)

    def search(self, wishes):
        chat = Chat(RowSource(self.agent), self.keeper, NOW)
        began = time.process_time()
        chat.reply(askwise.Act("inform", wishes))
        return 1000 * (time.process_time() - began)


def times(diary, free, rng):
    diary.search({})  # a server reads the ledger when it starts
    found = []
    for _ in range(SEARCHES):
        diary.book([free.pop()])
        wishes = {
            "service": f"service {rng.randrange(SERVICES)}",
            "date": str(NOW.date() + timedelta(rng.randrange(365))),
            "time": f"{rng.randrange(9, 17):02}:00",
            "stylist": f"stylist {rng.randrange(RESOURCES)}",
        }
        found.append(diary.search(dict(rng.sample([*wishes.items()], rng.randint(1, 4)))))
    return found


def main(folder):
    agent, rng, targets = make_agent(folder), Random(0), Targets()
    days = [day for later in range(365) if (day := NOW.date() + timedelta(later)).weekday() < 6]
    free = [(day, hour, resource) for day in days for hour in range(9, 17) for resource in range(RESOURCES)]
    rng.shuffle(free)
    print(
        f"without bookings, the median is {np.median(times(Diary(agent, folder / 'empty.sqlite'), free, rng)):.1f} ms"
    )
    diary = Diary(agent, folder / "full.sqlite")
    diary.book([free.pop() for _ in range(BOOKINGS)])
    print(f"reading the ledger at the start takes {diary.search({}) / 1000:.1f} s")
    found = times(diary, free, rng)
    targets.check("a turn's search at the median, in ms", np.median(found), at_most=20)
    targets.check("a turn's search at the 95th percentile, in ms", np.percentile(found, 95), at_most=20)
    targets.exit()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
