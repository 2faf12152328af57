"""Changes no table. It marks a store whose records may be of version 3, so that a release that cannot read them stops.

SQLite also has that version as its `user_version`, but PostgreSQL has no such place.
"""

revision, down_revision = "records_3", "summaries"


def upgrade() -> None:
    """Alembic notes the revision, and that is all that is needed."""
