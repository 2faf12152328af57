"""Counts the wrong guesses at bookings, by what they were made from and what they were aimed at."""

import time
from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import delete, func, insert, select

from askwise.store.connections import Connections
from askwise.store.tables import guesses

HOUR, DAY = 3600, 86400


class Allowance(NamedTuple):
    digest: str
    guesses: int
    seconds: int  # at most a day


class Guesses:
    def __init__(self, connections: Connections) -> None:
        self._connections = connections

    def is_used_up(self, allowance: Allowance) -> bool:
        own = guesses.c.digest == allowance.digest, guesses.c.at > time.time() - allowance.seconds
        return self._connections.rows(select(func.count()).where(*own))[0][0] >= allowance.guesses

    def note(self, conversation: str, allowances: Iterable[Allowance]) -> None:
        with self._connections.transaction("guesses") as db:
            db.execute(delete(guesses).where(guesses.c.at < time.time() - DAY))
            for each in allowances:
                db.execute(insert(guesses), {"conversation": conversation, "digest": each.digest, "at": time.time()})
