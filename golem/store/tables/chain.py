"""Keys, and the transactions that they sign."""

from typing import Final

from sqlalchemy import BigInteger, Boolean, Index, String

from golem.store.tables.declaring import key, optional, required, table

# The key that signs for a lineage, encrypted, and what its owner has delegated to it.
chain_accounts: Final = table(
    "chain_accounts",
    key("lineage", String),
    required("address", String),
    required("keystore", String),
    optional("grant_body", String),
)

# Lineages may share a key, and so its nonces. Every change to one of its transactions raises the version.
chain_keys: Final = table(
    "chain_keys",
    key("key", String),  # the network and the address
    required("version", BigInteger),
)

# The body is the whole record. The columns between it and the key are there to be searched.
chain_transactions: Final = table(
    "chain_transactions",
    key("lineage", String),
    key("id", String),
    required("key", String),
    required("watched", Boolean),
    optional("next_nonce", BigInteger),
    optional("block", BigInteger),
    required("born", BigInteger),  # the key's version when it was first saved
    required("body", String),
    Index("ix_chain_transactions_watched", "key", "watched"),
    Index("ix_chain_transactions_next_nonce", "key", "next_nonce"),
    Index("ix_chain_transactions_block", "key", "block"),
)

chain_news: Final = table(
    "chain_news",
    key("lineage", String),
    key("number", BigInteger),
    required("body", String),
)
