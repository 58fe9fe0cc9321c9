"""The tables. Exact amounts are stored as text, since 10^-18ths overflow a 64-bit column.

Queries use SQLAlchemy Core: a SQLModel session costs more than ten times as much per tick. `models` has a SQLModel
class for each table, such as `LineageRow`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from golem.store.tables.chain import chain_accounts, chain_keys, chain_news, chain_transactions
from golem.store.tables.declaring import METADATA
from golem.store.tables.lives import (
    audit,
    candle_sets,
    commands,
    documents,
    events,
    golems,
    lineages,
    live_candles,
    replicants,
    windows,
)
from golem.store.tables.mind import embeddings, memories, model_calls, outbox, quarantine, styx_links
from golem.store.tables.money import fills, ledger, orders, paper_identities, paper_requests, paper_wallets, trades
from golem.store.tables.surfaces import binding_codes, bindings, bookmarks, deliveries, privacy, tokens

__all__ = [
    "METADATA",
    "audit",
    "binding_codes",
    "bindings",
    "bookmarks",
    "candle_sets",
    "chain_accounts",
    "chain_keys",
    "chain_news",
    "chain_transactions",
    "commands",
    "deliveries",
    "documents",
    "embeddings",
    "events",
    "fills",
    "golems",
    "ledger",
    "lineages",
    "live_candles",
    "memories",
    "model_calls",
    "orders",
    "outbox",
    "paper_identities",
    "paper_requests",
    "paper_wallets",
    "privacy",
    "quarantine",
    "replicants",
    "styx_links",
    "tokens",
    "trades",
    "windows",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """The classes are built on first use, since the ORM would double the time that a command takes to start."""
        if not name.endswith("Row"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("golem.store.tables.models"), name)
