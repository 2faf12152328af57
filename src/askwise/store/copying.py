"""Copies a whole store into an empty one."""

from sqlalchemy import func, insert, select

from askwise.store.database import Store
from askwise.store.tables import METADATA, conversations, requests
from askwise.util.errors import AskwiseError

ROWS = 500  # at a time


def copy_store(source: Store, target: Store) -> dict[str, int]:
    """Copies all or nothing, as it was at one moment. Returns the number of rows in each table."""
    counts, tables = {}, [each for each in METADATA.sorted_tables if each is not requests]
    if source.connections.name == target.connections.name:
        raise AskwiseError(f"{source.connections.name} is both the store and its copy. Name another.")
    with source.connections.snapshot() as reading, target.connections.transaction("versions") as writing:
        if any(writing.execute(select(each).limit(1)).first() for each in tables):
            raise AskwiseError(f"{target.connections.name} has been used already. Copy into a new database.")
        for table in tables:
            # Conversations are numbered anew, in the same order, so that the database's own count goes on from there.
            columns = [each for each in table.c if each is not conversations.c.number]
            query = select(*columns).order_by(*table.primary_key).execution_options(yield_per=ROWS)
            for rows in reading.execute(query).mappings().partitions():
                writing.execute(insert(table), [*map(dict, rows)])
            counts[table.name] = writing.execute(select(func.count()).select_from(table)).scalar_one()
    return counts
