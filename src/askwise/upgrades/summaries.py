"""A store of format 1 had no summaries, and a server of that time that still runs writes none."""

from sqlalchemy import column, exists, select, table

_conversations = table("conversations", column("id"), column("unused_until"))
_entries = table("entries", column("conversation"), column("number"))
_summaries = table("summaries", column("conversation"), column("turns"))
_has_later_turns = exists().where(
    _entries.c.conversation == _summaries.c.conversation, _entries.c.number > _summaries.c.turns
)

# The ids of the conversations whose summary is missing or out of date.
UNSUMMARISED = (
    select(_conversations.c.id)
    .outerjoin(_summaries, _summaries.c.conversation == _conversations.c.id)
    .where(_conversations.c.unused_until.is_(None) & (_summaries.c.conversation.is_(None) | _has_later_turns))
)
