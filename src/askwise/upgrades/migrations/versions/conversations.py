"""Conversations, their turns and their agents' versions. Tables that a store has already are kept."""

from alembic import op
from sqlalchemy import BigInteger, Column, Double, ForeignKey, Integer, LargeBinary, Text

revision, down_revision = "conversations", None


def upgrade() -> None:
    op.create_table(
        "versions",
        Column("id", Text, primary_key=True),
        Column("digest", Text, nullable=False, unique=True),
        if_not_exists=True,
    )
    op.create_table(
        "files",
        Column("version", Text, ForeignKey("versions.id", ondelete="CASCADE"), primary_key=True),
        Column("name", Text, primary_key=True),
        Column("content", LargeBinary, nullable=False),
        if_not_exists=True,
    )
    op.create_table(
        "conversations",
        Column("number", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
        Column("id", Text, nullable=False, unique=True),
        Column("version", Text, ForeignKey("versions.id"), nullable=False),
        Column("caller", Text),
        Column("began", Double, nullable=False),
        Column("unused_until", Double),
        Column("record", Text, nullable=False),
        if_not_exists=True,
        sqlite_autoincrement=True,
    )
    op.create_index("by_caller", "conversations", ["caller"], if_not_exists=True)
    op.create_index("unused", "conversations", ["unused_until"], if_not_exists=True)
    op.create_table(
        "entries",
        Column("conversation", Text, ForeignKey("conversations.id", ondelete="CASCADE"), primary_key=True),
        Column("number", Integer, primary_key=True),
        Column("turn_id", Text),
        Column("record", Text, nullable=False),
        if_not_exists=True,
    )
