"""What the operator searches and counts, and the requests that servers count together."""

from alembic import op
from sqlalchemy import Boolean, Column, Double, ForeignKey, Integer, Text

revision, down_revision = "summaries", "ledger"


def upgrade() -> None:
    op.create_table(
        "summaries",
        Column("conversation", Text, ForeignKey("conversations.id", ondelete="CASCADE"), primary_key=True),
        *(Column(name, Text, nullable=False) for name in ("owner", "agent", "version", "channel")),
        *(Column(name, Double, nullable=False) for name in ("began", "expires")),
        Column("turns", Integer, nullable=False),
        Column("success", Boolean),
        *(
            Column(name, Text)
            for name in ("ending", "caller", "label", "task", "deed", "question", "reference", "mentions")
        ),
        Column("has_result", Boolean, nullable=False),
        *(Column(name, Text, nullable=False) for name in ("about", "words")),
    )
    op.create_index("by_time", "summaries", ["began", "conversation"])
    op.create_table(
        "findings",
        Column("conversation", Text, ForeignKey("conversations.id", ondelete="CASCADE"), nullable=False),
        *(Column(name, Text, nullable=False) for name in ("owner", "agent", "kind", "role", "text")),
        Column("began", Double, nullable=False),
    )
    op.create_index("by_conversation", "findings", ["conversation"])
    op.create_table(
        "requests",
        *(Column(name, Text, nullable=False) for name in ("digest", "server")),
        Column("at", Double, nullable=False),
        Column("cost", Integer, nullable=False),
    )
    op.create_index("by_requester", "requests", ["digest"])
