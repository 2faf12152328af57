"""The latest requests of each address and conversation, which all servers of a store count together."""

import secrets
import time

from sqlalchemy import delete, func, insert, select

from askwise.store.connections import Connections
from askwise.store.tables import requests
from askwise.util.hashing import Hasher


class SharedCounts:
    def __init__(self, connections: Connections, hasher: Hasher) -> None:
        self._connections, self._hasher, self._server = connections, hasher, secrets.token_hex(8)

    def add(self, key: str, cost: int, seconds: float) -> int:
        """Returns what the other servers have counted for the key in the last `seconds`."""
        digest, now, row = self._hasher.of("requests", key), time.time(), requests.c
        with self._connections.transaction("requests") as db:
            db.execute(delete(requests).where(row.at < now - seconds))
            db.execute(insert(requests).values(digest=digest, server=self._server, at=now, cost=cost))
            return db.scalar(select(func.sum(row.cost)).where(row.digest == digest, row.server != self._server)) or 0
