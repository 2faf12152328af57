"""A wrong guess goes with its conversation, and hashes that had no secret and are no longer needed are dropped.

Summaries are dropped too, since a server writes them anew with words that a person can be found by.
"""

import json

from alembic import op
from sqlalchemy import Column, Double, ForeignKey, Text, text

revision, down_revision = "keyed_hashes", "retries"


def upgrade() -> None:
    op.drop_table("guesses")
    op.create_table(
        "guesses",
        Column("conversation", Text, ForeignKey("conversations.id", ondelete="CASCADE"), nullable=False),
        Column("digest", Text, nullable=False),
        Column("at", Double, nullable=False),
    )
    op.create_index("by_digest", "guesses", ["digest"])
    op.create_index("by_guesser", "guesses", ["conversation"])
    for table in "requests", "holders", "summaries", "findings":
        op.execute(f"DELETE FROM {table}")
    op.execute(text("DELETE FROM files WHERE name LIKE :name").bindparams(name="%/fitting.npz"))
    op.execute("UPDATE bookings SET words = NULL")
    db, with_source = op.get_bind(), text("SELECT id, record FROM conversations WHERE record LIKE :pattern")
    for id, record in db.execute(with_source, {"pattern": '%"source":"%'}).all():
        without = json.dumps(json.loads(record) | {"source": None}, ensure_ascii=False)
        db.execute(text("UPDATE conversations SET record = :record WHERE id = :id"), {"record": without, "id": id})
