"""Alembic runs this file for an upgrade."""

from alembic import context

from askwise.upgrades.migrations import VERSION_TABLE

context.configure(context.config.attributes["connection"], version_table=VERSION_TABLE, transactional_ddl=True)
context.run_migrations()
