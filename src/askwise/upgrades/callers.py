"""Up to format 2, the hash of a caller's name was made without a secret."""

from collections.abc import Callable

from sqlalchemy import Connection, Text, bindparam, column, func, select, table, update

_conversations = table("conversations", column("id"), column("caller"), column("record"))
_summaries = table("summaries", column("conversation"), column("caller"))
UNKEYED = select(_conversations.c.id, _conversations.c.caller).where(~_conversations.c.caller.contains(":"))


def key_callers(db: Connection, marked: Callable[[bytes], str]) -> None:
    changes = [{"which": id, "old": old, "new": marked(bytes.fromhex(old))} for id, old in db.execute(UNKEYED)]
    if changes:
        which, old, new = (bindparam(name, type_=Text) for name in ("which", "old", "new"))
        record = func.replace(_conversations.c.record, old, new)
        db.execute(
            update(_conversations).where(_conversations.c.id == which).values(caller=new, record=record), changes
        )
        db.execute(update(_summaries).where(_summaries.c.conversation == which).values(caller=new), changes)
