"""What trading on a chain keeps: encrypted keys, signed transactions, and what became of each."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "chain_accounts",
        sa.Column("lineage", sa.String(), nullable=False),
        sa.Column("address", sa.String(), nullable=False),
        sa.Column("keystore", sa.String(), nullable=False),
        sa.Column("grant_body", sa.String(), nullable=True),
        sa.PrimaryKeyConstraint("lineage"),
    )
    op.create_table(
        "chain_keys",
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("version", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_table(
        "chain_transactions",
        sa.Column("lineage", sa.String(), nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("watched", sa.Boolean(), nullable=False),
        sa.Column("next_nonce", sa.BigInteger(), nullable=True),
        sa.Column("block", sa.BigInteger(), nullable=True),
        sa.Column("born", sa.BigInteger(), nullable=False),
        sa.Column("body", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("lineage", "id"),
    )
    op.create_index("ix_chain_transactions_watched", "chain_transactions", ["key", "watched"])
    op.create_index("ix_chain_transactions_next_nonce", "chain_transactions", ["key", "next_nonce"])
    op.create_index("ix_chain_transactions_block", "chain_transactions", ["key", "block"])
    op.create_table(
        "chain_news",
        sa.Column("lineage", sa.String(), nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.Column("body", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("lineage", "number"),
    )
