"""Bookings, the operations that make and cancel them, and wrong guesses at their references."""

from alembic import op
from sqlalchemy import Column, Double, Integer, Text

revision, down_revision = "ledger", "conversations"


def upgrade() -> None:
    op.create_table(
        "operations",
        Column("key", Text, primary_key=True),
        *(Column(name, Text, nullable=False) for name in ("conversation", "owner", "record")),
        Column("outcome", Text),
        Column("tries", Integer, nullable=False),
        *(Column(name, Double, nullable=False) for name in ("leased_until", "retry_at")),
        if_not_exists=True,
    )
    op.create_table(
        "bookings",
        Column("key", Text, primary_key=True),
        *(Column(name, Text, nullable=False) for name in ("conversation", "owner", "domain", "reference", "status")),
        Column("change", Integer, nullable=False),
        Column("last_day", Integer),
        Column("past_at", Double),
        Column("record", Text),
        if_not_exists=True,
    )
    op.create_table(
        "guesses", Column("digest", Text, nullable=False), Column("at", Double, nullable=False), if_not_exists=True
    )
    for table, column in (
        ("operations", "outcome"),
        ("bookings", "change"),
        ("bookings", "reference"),
        ("guesses", "digest"),
    ):
        op.create_index(f"by_{column}", table, [column], if_not_exists=True)
