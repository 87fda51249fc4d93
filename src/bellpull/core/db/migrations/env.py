"""Alembic's entry point. It works inside the transaction that `migrate` opened."""

from alembic import context

from bellpull.core.db.migrations import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
