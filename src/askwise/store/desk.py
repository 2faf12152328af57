"""The ledger as the operator reads it: whole, by day and resource, or by the conversations that made it."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from typing import Any

from sqlalchemy import ColumnElement, Select, func, select

from askwise.dialogue.lookup import reference_key
from askwise.store.connections import Connections
from askwise.store.intents import Intent, read_intent
from askwise.store.ledger import Status
from askwise.store.search import has_terms
from askwise.store.tables import bookings, operations, summaries

Listed = list[tuple[Status, Intent]]
_B, _O = bookings.c, operations.c


@dataclass(frozen=True)
class DiaryFilter:
    since: date | None = None
    until: date | None = None
    resource: str | None = None
    words: str = ""
    agent: str | None = None
    only_standing: bool = True


class Desk:
    """It has the bookings of some `owners` or of all, and those that they share through the names of `domains`."""

    def __init__(self, connections: Connections, owners: Collection[str] | None, domains: Collection[str]) -> None:
        self._rows, self._owners = connections.rows, owners
        self._shown: list[ColumnElement[bool]] = [_B.record.is_not(None)]
        if owners is not None:
            self._shown.append(_B.owner.in_(owners) | _B.domain.in_(domains))

    def everything(self, latest: int | None = None) -> Listed:
        """The oldest first, of all or of the `latest` to change, and those whose outcome is not known."""
        found = self._listed(self._select().order_by(_B.change.desc()).limit(latest))
        return sorted([*found, *self.unsettled()], key=lambda each: each[1].at)

    def unsettled(self) -> Listed:
        """Those that are being made or cancelled."""
        return [("unknown", each) for each in self._open() if not each.rechecks]

    def doubted(self) -> list[Intent]:
        """Those that the backend has refused, and may have done all the same."""
        return [each for each in self._open() if each.rechecks]

    def has(self, operation: Intent) -> bool:
        return self._owners is None or operation.scope.owner in self._owners

    def standing(self, reference: str) -> list[Intent]:
        found = self._listed(self._select(_B.reference == reference_key(reference), _B.status == "booked"))
        return [intent for _, intent in found]

    def with_words(self, words: str) -> Listed:
        """Also those that have no words yet to be found by."""
        return self._listed(self._select(has_terms(_B.words, words) | _B.words.is_(None)))

    def made_in(self, conversations: Collection[str]) -> Listed:
        found = self._listed(self._select(_B.conversation.in_(conversations)))
        return sorted(found, key=lambda each: each[1].at)

    def diary(self, chosen: DiaryFilter, count: int | None = None, offset: int = 0) -> Listed:
        """By day, by resource and then by time. Those without a day come last."""
        order = _B.day.nulls_last(), _B.resource.nulls_first(), _B.starts.nulls_first(), _B.change
        return self._listed(self._select(*_conditions(chosen)).order_by(*order).limit(count).offset(offset))

    def total(self, chosen: DiaryFilter) -> int:
        return self._rows(select(func.count()).select_from(bookings).where(*self._shown, *_conditions(chosen)))[0][0]

    def resources(self) -> list[str]:
        query = select(_B.resource).where(*self._shown, _B.resource.is_not(None)).distinct()
        return sorted(name for (name,) in self._rows(query))

    def _open(self) -> list[Intent]:
        intents = (read_intent(record) for (record,) in self._rows(select(_O.record).where(_O.outcome.is_(None))))
        return [*filter(self.has, intents)]

    def _select(self, *conditions: ColumnElement[bool]) -> Select[Any]:
        return select(_B.status, _B.record).where(*self._shown, *conditions)

    def _listed(self, query: Select[Any]) -> Listed:
        return [(status, read_intent(record)) for status, record in self._rows(query)]


def _conditions(chosen: DiaryFilter) -> list[ColumnElement[bool]]:
    conditions = [_B.status == "booked"] if chosen.only_standing else []
    if chosen.since:
        conditions.append(_B.last_day.is_(None) | (_B.last_day >= chosen.since.toordinal()))
    if chosen.until:
        conditions.append(_B.day <= chosen.until.toordinal())
    if chosen.resource:
        conditions.append(_B.resource == chosen.resource)
    if chosen.agent:
        conditions.append(_B.owner.in_(select(summaries.c.owner).where(summaries.c.agent == chosen.agent)))
    if words := chosen.words.strip():
        conditions.append(has_terms(_B.words, words) | (_B.reference == reference_key(words)))
    return conditions
