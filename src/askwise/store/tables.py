"""The store's tables as they are now. `upgrades/migrations/` makes them, and docs/formats.md describes them."""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)
from sqlalchemy.types import TypeDecorator


class AnyText(TypeDecorator[str]):
    """Whatever a caller sends. PostgreSQL takes no NUL, and neither database half of a surrogate pair."""

    impl, cache_ok = Text, True

    def process_bind_param(self, value: str | None, dialect: Any) -> str | None:
        return value and value.replace("\0", "\ufffd").encode(errors="replace").decode()


def _text(name: str, *constraints: Any, nullable: bool = False, **options: Any) -> Column[str]:
    return Column(name, AnyText, *constraints, nullable=nullable, **options)


def _of_conversation(**options: Any) -> Column[str]:
    return _text("conversation", ForeignKey("conversations.id", ondelete="CASCADE"), **options)


METADATA = MetaData()
versions = Table("versions", METADATA, _text("id", primary_key=True), _text("digest", unique=True))
files = Table(
    "files",
    METADATA,
    _text("version", ForeignKey("versions.id", ondelete="CASCADE"), primary_key=True),
    _text("name", primary_key=True),
    Column("content", LargeBinary, nullable=False),
)
conversations = Table(
    "conversations",
    METADATA,
    Column("number", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    _text("id", unique=True),
    _text("version", ForeignKey("versions.id")),
    _text("caller", nullable=True),
    Column("began", Double, nullable=False),
    Column("unused_until", Double),
    _text("record"),
    Index("by_caller", "caller"),
    Index("unused", "unused_until"),
)
entries = Table(
    "entries",
    METADATA,
    _of_conversation(primary_key=True),
    Column("number", Integer, primary_key=True),
    _text("turn_id", nullable=True),
    _text("record"),
)

# The ledger
operations = Table(
    "operations",
    METADATA,
    _text("key", primary_key=True),
    *map(_text, ("conversation", "owner", "record")),
    _text("outcome", nullable=True),
    Column("tries", Integer, nullable=False, default=0),
    *(
        Column(name, Double, nullable=False, default=0)
        for name in ("leased_until", "retry_at", "not_before", "running_until")
    ),
    Index("by_outcome", "outcome"),
)
bookings = Table(
    "bookings",
    METADATA,
    _text("key", primary_key=True),
    *map(_text, ("conversation", "owner", "domain", "reference", "status")),
    Column("change", Integer, nullable=False),
    Column("last_day", Integer),
    Column("past_at", Double),
    _text("record", nullable=True),
    Column("day", Integer),
    *(Column(name, Double) for name in ("starts", "ends")),
    *(_text(name, nullable=True) for name in ("resource", "resource_key", "words")),
    Index("by_last_day", "last_day"),
    Index("by_maker", "conversation"),
    Index("by_change", "change"),
    Index("by_reference", "reference"),
)
holders = Table(
    "holders",
    METADATA,
    _text("booking", ForeignKey("bookings.key", ondelete="CASCADE")),
    _text("digest"),
    Column("until", Double, nullable=False),
    Index("by_holder", "digest"),
)
guesses = Table(
    "guesses",
    METADATA,
    _of_conversation(),
    _text("digest"),
    Column("at", Double, nullable=False),
    Index("by_digest", "digest"),
    Index("by_guesser", "conversation"),
)

# What the operator searches and counts. All of it follows from the conversations and their entries.
summaries = Table(
    "summaries",
    METADATA,
    _of_conversation(primary_key=True),
    *map(_text, ("owner", "agent", "version", "channel")),
    *(Column(name, Double, nullable=False) for name in ("began", "expires")),
    Column("turns", Integer, nullable=False),
    Column("success", Boolean),
    *(
        _text(name, nullable=True)
        for name in ("ending", "caller", "label", "task", "deed", "question", "reference", "mentions")
    ),
    Column("has_result", Boolean, nullable=False),
    *(_text(name, default="") for name in ("about", "words")),
    Index("by_time", "began", "conversation"),
)
findings = Table(
    "findings",
    METADATA,
    _of_conversation(),
    *map(_text, ("owner", "agent", "kind", "role", "text")),
    Column("began", Double, nullable=False),
    Index("by_conversation", "conversation"),
)
requests = Table(
    "requests",
    METADATA,
    _text("digest"),
    _text("server"),
    Column("at", Double, nullable=False),
    Column("cost", Integer, nullable=False),
    Index("by_requester", "digest"),
)
