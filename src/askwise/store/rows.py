"""Changing a conversation's row only if nobody else has. Turns and the ledger both do that."""

from pydantic import BaseModel
from sqlalchemy import Connection, bindparam, select, update

from askwise.store.prepared import Prepared
from askwise.store.records import Conversation
from askwise.store.tables import conversations

_IS_IT = conversations.c.id == bindparam("which")
_LOCK = Prepared(select(conversations.c.record).where(_IS_IT).with_for_update())
_REPLACE = Prepared(update(conversations).where(_IS_IT).values(unused_until=None))


class Progress(BaseModel):
    """All that can change in a conversation changes one of these."""

    turns: int = 0
    ending: str | None = None
    success: bool | None = None
    operation: str | None = None


def progress_of(conversation: Conversation) -> Progress:
    return Progress.model_validate(conversation, from_attributes=True)


def locked_record(db: Connection, id: str) -> str | None:
    """It stays as it is until the transaction ends."""
    return next((record for (record,) in _LOCK.run(db, {"which": id}).fetchall()), None)


def stored_progress(db: Connection, id: str) -> Progress | None:
    return Progress.model_validate_json(record) if (record := locked_record(db, id)) else None


def replace_record(db: Connection, id: str, record: str) -> None:
    _REPLACE.run(db, {"which": id, "record": record})
