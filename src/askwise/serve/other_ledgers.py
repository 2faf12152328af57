"""Keeps a new store from giving away what another store on this machine has booked."""

import hashlib
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path

import platformdirs

from askwise.booking.journal import booking_of
from askwise.domain.domain import Domain
from askwise.store.database import Store
from askwise.store.index import HOME, STORE_FILE
from askwise.store.intents import Intent
from askwise.util.errors import AskwiseError
from askwise.util.files import write_bytes

COMPARED = 500  # the latest bookings of each other store


def check_for_other_ledger(store: Store, domains: Sequence[Domain], now: datetime | None) -> None:
    """An agent that was trained into a new folder gets a new store. So may a second domain of the same table."""
    counted = [each for each in domains if each.can_run_out]
    if not counted or not store.path or store.path.parent.parent.name != HOME:
        return
    today = counted[0].local_time(now).date()
    neighbours = {*store.path.parent.parent.glob(f"*/{STORE_FILE}")}
    for path in sorted((neighbours | _known_stores()) - {store.path}) if not store.desk.everything(latest=1) else ():
        for intent in _standing(path):
            for domain in counted:
                if (path in neighbours and intent.scope.domain == domain.spec.name) or _has_row(domain, intent, today):
                    raise _clash(path, intent.scope.domain, domain.spec.name)
    with suppress(OSError):
        write_bytes(_register() / hashlib.sha256(bytes(store.path)).hexdigest(), bytes(store.path))


def _register() -> Path:
    """A folder with a file for each store that has had a ledger, which holds its path."""
    return platformdirs.user_state_path("askwise") / "ledgers"


def _known_stores() -> set[Path]:
    found = set[Path]()
    for entry in _register().glob("*"):
        with suppress(OSError, ValueError):
            if (path := Path(entry.read_text(encoding="utf-8"))).is_file():
                found.add(path)
            else:
                entry.unlink()
    return found


def _standing(path: Path) -> list[Intent]:
    with suppress(AskwiseError), Store(path) as other:
        booked = (intent for status, intent in other.desk.everything(COMPARED) if status == "booked")
        return [each for each in booked if each.past_at is None or each.past_at > time.time()]
    return []


def _has_row(domain: Domain, intent: Intent, today: date) -> bool:
    """Whether the domain has the very row of a booking, in the same columns."""
    if not (booking := booking_of(domain, intent)):
        return False
    catalogue = domain.inventories[booking.task].catalogue_of(booking.option, today)
    return any(catalogue.option(row).row == intent.booking.option.row for row in catalogue.rows_of(booking.option)[:1])


def _clash(path: Path, theirs: str, own: str | None) -> AskwiseError:
    naming = "" if theirs == own else f", and train with `name: {theirs}` in the domain file"
    return AskwiseError(
        f"Another store has bookings of the domain {theirs}, which this server would not see. To go on with them, "
        f"add --store {path}{naming}. To start afresh, name a new file."
    )
