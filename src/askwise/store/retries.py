"""When each operation whose outcome is not known is tried next, and which server may call the backend for it."""

import time
from typing import Any

from sqlalchemy import ColumnElement, case, select, update

from askwise.dialogue.state import Tries
from askwise.store.connections import Connections
from askwise.store.intents import Intent, read_intent
from askwise.store.tables import conversations, operations

NEVER = 1e18
_O = operations.c


def _may_be_tried() -> list[ColumnElement[bool]]:
    return [_O.outcome.is_(None), _O.leased_until <= time.time(), _O.not_before <= time.time()]


class Retries:
    def __init__(self, connections: Connections) -> None:
        self._connections, self._rows = connections, connections.rows

    def due(self) -> list[Intent]:
        return self._intents(*_may_be_tried(), _O.retry_at <= time.time())

    def stopped(self) -> list[Intent]:
        """Those that only the operator can settle."""
        return self._intents(_O.outcome.is_(None), _O.not_before == NEVER)

    def lease(self, intent: Intent, seconds: float, running_seconds: float) -> Tries | None:
        """The right to call the backend, so that no two calls have one key at the same time. Gives the tries so far.

        Until `postpone` says otherwise, this try counts as one that got no answer, as it is if its server is killed.
        """
        query = select(_O.tries, _O.running_until).where(_O.key == intent.key, *_may_be_tried()).with_for_update()
        with self._connections.transaction() as db:
            if not (row := db.execute(query).first()):
                return None
            leased = {"leased_until": time.time() + seconds, "running_until": time.time() + running_seconds}
            db.execute(update(operations).where(_O.key == intent.key).values(leased))
        return intent.operation.tries._replace(failed=row.tries, running_until=row.running_until)

    def postpone(self, key: str, tries: Tries, seconds: float) -> None:
        """Ends the lease. A turn of the caller does not wait for these `seconds`, but only for the backend's."""
        not_before = case((_O.not_before == NEVER, NEVER), else_=tries.not_before)
        so_far = {"tries": tries.failed, "running_until": tries.running_until, "not_before": not_before}
        self._change(key, leased_until=0, retry_at=time.time() + seconds, **so_far)

    def stop(self, key: str) -> None:
        self._change(key, not_before=NEVER)

    def is_leased(self, key: str) -> bool:
        return bool(
            self._rows(select(_O.key).where(_O.key == key, _O.outcome.is_(None), _O.leased_until > time.time()))
        )

    def is_orphan(self, intent: Intent) -> bool:
        return not self._rows(select(conversations.c.id).where(conversations.c.id == intent.conversation))

    def _change(self, key: str, **columns: Any) -> None:
        with self._connections.transaction() as db:
            db.execute(update(operations).where(_O.key == key).values(columns))

    def _intents(self, *conditions: ColumnElement[bool]) -> list[Intent]:
        return [read_intent(record) for (record,) in self._rows(select(_O.record).where(*conditions))]
