"""An operation as the ledger stores it."""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from askwise.dialogue.state import Booking, Operation
from askwise.store.search import searchable
from askwise.upgrades.ledger import upgraded_intent

RECHECK = "-again"  # ends the key of an intent that only asks again after a doubtful refusal


class Scope(NamedTuple):
    """Bookings that count together: those of domains with one name, and a folder's own under any name."""

    domain: str
    owner: str

    @property
    def parameters(self) -> dict[str, str]:
        return {"in_domain": self.domain, "of_owner": self.owner}


@dataclass(frozen=True)
class Period:
    """When a booking is, as its caller was told."""

    start: datetime  # with the domain's offset
    end: datetime | None
    has_time: bool  # otherwise it takes whole days
    resource: str | None = None  # as the table spells it
    resource_key: str | None = None  # if the booking holds that from its start to its end


@dataclass(frozen=True)
class Intent:
    """An operation, with all that is needed to finish it when its conversation is gone."""

    key: str
    operation: Operation
    conversation: str
    scope: Scope
    at: float
    day: int  # by the chat's clock, as an ordinal
    last_day: int | None  # on which it holds a place
    places: int
    by_backend: bool
    is_release: bool = False  # it cancels what a move has replaced, or what was booked after a doubtful refusal
    period: Period | None = None
    holders: tuple[str, ...] = ()  # digests of the person, the chat and the address that it counts against
    is_undoing: bool = False  # it is a release of the second kind
    rechecks: str = ""  # the key of an operation whose refusal is in doubt, if this only asks again under that

    @property
    def booking(self) -> Booking:
        return self.operation.booking

    @property
    def past_at(self) -> float | None:
        """By the machine's clock, if the row has a day."""
        return self.last_day and self.at + 86400 * (self.last_day - self.day + 1)

    @property
    def record(self) -> str:
        return _INTENT.dump_json(self).decode()

    @property
    def columns(self) -> dict[str, Any]:
        """Those of the table `bookings` that follow from it."""
        booking, period = self.booking, self.period
        cells = [booking.reference, *booking.option.row.values(), *booking.values.values(), *booking.notes]
        return {
            "record": self.record,
            "words": searchable(*cells),
            "day": period.start.toordinal() if period else self.last_day,
            "last_day": self.last_day,
            "past_at": self.past_at,
            "starts": period and period.start.timestamp(),
            "ends": period and period.end and period.end.timestamp(),
            "resource": period and period.resource,
            "resource_key": period and period.resource_key,
        }


_INTENT = TypeAdapter(Intent)


def read_intent(record: str) -> Intent:
    return _INTENT.validate_python(upgraded_intent(json.loads(record)))
