"""The ledger, orders and trades, and the paper venue's own book."""

from typing import Final

from sqlalchemy import BigInteger, Boolean, Index, Integer, String

from golem.store.tables.declaring import key, optional, required, table

ledger: Final = table(
    "ledger",
    key("lineage", String),
    key("entry", BigInteger),
    key("line", Integer),
    required("golem_id", String),
    required("time_s", BigInteger),
    required("kind", String),
    optional("order_id", String),
    required("account", String),
    required("asset", String),
    required("amount", String),
)

fills: Final = table(
    "fills",
    key("lineage", String),
    key("entry", BigInteger),
    required("body", String),
)

orders: Final = table(
    "orders",
    key("id", String),
    required("lineage", String, index=True),
    required("status", String),
    required("body", String),
)

trades: Final = table(
    "trades",
    key("id", Integer),
    required("lineage", String),
    required("golem_id", String, index=True),
    required("exit_s", BigInteger),
    required("body", String),
    Index("ix_trades_lineage_exit_s", "lineage", "exit_s"),
)

paper_wallets: Final = table(
    "paper_wallets",
    key("address", String),
    required("approved", Boolean),
    required("balances", String),
)

paper_requests: Final = table(
    "paper_requests",
    key("address", String),
    key("request_id", String),
    required("report", String),
)

paper_identities: Final = table(
    "paper_identities",
    key("id", Integer),
    required("golem_id", String, unique=True),
    required("active", Boolean),
)
