"""A SQLModel class for each table, for programs that read a home through a session. Golem itself uses none."""

from types import new_class
from typing import Any

from sqlalchemy import Column, Table
from sqlmodel import Field, SQLModel

from golem.store import tables


class Row(SQLModel):
    metadata = tables.METADATA


def _model(name: str, table: Table) -> Any:
    body: dict[str, Any] = {"__module__": __name__, "__tablename__": table.name, "__table__": table}
    body["__annotations__"] = {column.name: _annotation(column) for column in table.c}
    body |= {column.name: Field(_default(column), sa_column=column) for column in table.c}
    return new_class(name, (Row,), {"table": True}, lambda namespace: namespace.update(body))


def _may_be_none(column: Column[Any]) -> bool:
    return bool(column.nullable) or column is column.table.autoincrement_column


def _annotation(column: Column[Any]) -> object:
    return column.type.python_type | None if _may_be_none(column) else column.type.python_type


def _default(column: Column[Any]) -> object:
    return None if _may_be_none(column) else getattr(column.default, "arg", ...)


LineageRow = _model("LineageRow", tables.lineages)
GolemRow = _model("GolemRow", tables.golems)
WindowRow = _model("WindowRow", tables.windows)
CandleSetRow = _model("CandleSetRow", tables.candle_sets)
LedgerRow = _model("LedgerRow", tables.ledger)
FillRow = _model("FillRow", tables.fills)
OrderRow = _model("OrderRow", tables.orders)
TradeRow = _model("TradeRow", tables.trades)
EventRow = _model("EventRow", tables.events)
AuditRow = _model("AuditRow", tables.audit)
DocumentRow = _model("DocumentRow", tables.documents)
CommandRow = _model("CommandRow", tables.commands)
PaperWalletRow = _model("PaperWalletRow", tables.paper_wallets)
PaperRequestRow = _model("PaperRequestRow", tables.paper_requests)
PaperIdentityRow = _model("PaperIdentityRow", tables.paper_identities)
MemoryRow = _model("MemoryRow", tables.memories)
ModelCallRow = _model("ModelCallRow", tables.model_calls)
EmbeddingRow = _model("EmbeddingRow", tables.embeddings)
LetterRow = _model("LetterRow", tables.outbox)
ArrivalRow = _model("ArrivalRow", tables.quarantine)
StyxLinkRow = _model("StyxLinkRow", tables.styx_links)
ReplicantRow = _model("ReplicantRow", tables.replicants)
LiveCandleRow = _model("LiveCandleRow", tables.live_candles)
TokenRow = _model("TokenRow", tables.tokens)
PrivacyRow = _model("PrivacyRow", tables.privacy)
BindingRow = _model("BindingRow", tables.bindings)
BindingCodeRow = _model("BindingCodeRow", tables.binding_codes)
DeliveryRow = _model("DeliveryRow", tables.deliveries)
BookmarkRow = _model("BookmarkRow", tables.bookmarks)
ChainAccountRow = _model("ChainAccountRow", tables.chain_accounts)
ChainKeyRow = _model("ChainKeyRow", tables.chain_keys)
ChainTransactionRow = _model("ChainTransactionRow", tables.chain_transactions)
ChainNewsRow = _model("ChainNewsRow", tables.chain_news)
