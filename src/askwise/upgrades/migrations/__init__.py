"""Brings a store's tables up to date, with Alembic. A change to `tables.py` needs a new file in `versions/`."""

from pathlib import Path

from sqlalchemy import Connection, column, inspect, select, table

VERSION_TABLE = "askwise_version"
REVISIONS = "conversations", "ledger", "summaries", "records_3", "diary", "retries", "keyed_hashes"  # in order


def revision_of(connection: Connection) -> str | None:
    """Returns None if no revision has been applied."""
    if not inspect(connection).has_table(VERSION_TABLE):
        return None
    return connection.scalar(select(table(VERSION_TABLE, column("version_num"))))


def upgrade(connection: Connection) -> None:
    """Applies the missing revisions, within the caller's transaction."""
    from alembic import command, config  # slow to import, and seldom needed

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    command.upgrade(settings, REVISIONS[-1])
