"""Alembic's entry point. Migrations run inside the transaction that schema.py opens."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], transactional_ddl=True)
context.run_migrations()
