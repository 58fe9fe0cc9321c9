"""The tables. Exact amounts are stored as text, since 10^-18ths overflow a 64-bit column.

Queries use SQLAlchemy Core on these tables: a SQLModel session costs more than ten times as much per tick.
"""

from typing import Final

from sqlalchemy import BigInteger, Double, Index, MetaData, Table, UniqueConstraint
from sqlmodel import Field, SQLModel

METADATA: Final = MetaData()


class Row(SQLModel):
    metadata = METADATA


class LineageRow(Row, table=True):
    __tablename__ = "lineages"
    name: str = Field(primary_key=True)
    charter: str
    fingerprint: str
    pace: float = Field(sa_type=Double)  # a replay's ticks a second; 0 is as fast as it can
    founded_at: float = Field(sa_type=Double)
    newest_id: str
    killed: bool = False
    ended: bool = False


class GolemRow(Row, table=True):
    __tablename__ = "golems"
    id: str = Field(primary_key=True)
    lineage: str = Field(index=True)
    generation: int
    version: int = Field(sa_type=BigInteger)
    lifecycle: str = Field(index=True)
    state: str
    audit_seq: int = Field(sa_type=BigInteger)
    audit_hash: str
    busy_s: float = Field(sa_type=Double)  # spent in its steps
    committed_at: float = Field(sa_type=Double)
    trouble: str | None = None  # why the last attempt at a step failed; the next commit clears it


class WindowRow(Row, table=True):
    """The points that one commit added to a series."""

    __tablename__ = "windows"
    golem_id: str = Field(primary_key=True)
    series: str = Field(primary_key=True)
    total: int = Field(primary_key=True, sa_type=BigInteger)  # points ever added, these included
    points: bytes


class CandleSetRow(Row, table=True):
    __tablename__ = "candle_sets"
    sha256: str = Field(primary_key=True)
    packed: bytes


class LedgerRow(Row, table=True):
    __tablename__ = "ledger"
    lineage: str = Field(primary_key=True)
    entry: int = Field(primary_key=True, sa_type=BigInteger)
    line: int = Field(primary_key=True)
    golem_id: str
    time_s: int = Field(sa_type=BigInteger)
    kind: str
    order_id: str | None
    account: str
    asset: str
    amount: str


class FillRow(Row, table=True):
    __tablename__ = "fills"
    lineage: str = Field(primary_key=True)
    entry: int = Field(primary_key=True, sa_type=BigInteger)
    body: str


class OrderRow(Row, table=True):
    __tablename__ = "orders"
    id: str = Field(primary_key=True)
    lineage: str = Field(index=True)
    status: str
    body: str


class TradeRow(Row, table=True):
    __tablename__ = "trades"
    __table_args__ = (Index("ix_trades_lineage_exit_s", "lineage", "exit_s"),)
    id: int | None = Field(default=None, primary_key=True)
    lineage: str
    golem_id: str = Field(index=True)
    exit_s: int = Field(sa_type=BigInteger)
    body: str


class EventRow(Row, table=True):
    __tablename__ = "events"
    golem_id: str = Field(primary_key=True)
    sequence: int = Field(primary_key=True, sa_type=BigInteger)
    tick: int = Field(sa_type=BigInteger)
    time_s: int = Field(sa_type=BigInteger)
    type: str
    routine: bool
    payload: str


class AuditRow(Row, table=True):
    __tablename__ = "audit"
    golem_id: str = Field(primary_key=True)
    seq: int = Field(primary_key=True, sa_type=BigInteger)
    timestamp: int = Field(sa_type=BigInteger)
    kind: str
    payload: str
    prev_hash: str
    hash: str


class DocumentRow(Row, table=True):
    """A testament, genome, seed genome, tombstone or shutdown manifest. Each seals the audit chain as it stood."""

    __tablename__ = "documents"
    golem_id: str = Field(primary_key=True)
    kind: str = Field(primary_key=True)
    body: str
    audit_seq: int = Field(sa_type=BigInteger)
    audit_hash: str


class CommandRow(Row, table=True):
    __tablename__ = "commands"
    __table_args__ = (UniqueConstraint("lineage", "request_id"), Index("ix_commands_waiting", "lineage", "accepted"))
    id: int | None = Field(default=None, primary_key=True)
    lineage: str
    request_id: str
    kind: str
    argument: str
    posted_at: float = Field(sa_type=Double)
    accepted: bool | None = None  # None until it is answered
    answer: str | None = None


class PaperWalletRow(Row, table=True):
    __tablename__ = "paper_wallets"
    address: str = Field(primary_key=True)
    approved: bool
    balances: str


class PaperRequestRow(Row, table=True):
    __tablename__ = "paper_requests"
    address: str = Field(primary_key=True)
    request_id: str = Field(primary_key=True)
    report: str


class PaperIdentityRow(Row, table=True):
    __tablename__ = "paper_identities"
    id: int | None = Field(default=None, primary_key=True)
    golem_id: str = Field(unique=True)
    active: bool


class MemoryRow(Row, table=True):
    __tablename__ = "memories"
    golem_id: str = Field(primary_key=True)
    shelf: str = Field(primary_key=True)
    number: int = Field(primary_key=True, sa_type=BigInteger)
    body: str


class ModelCallRow(Row, table=True):
    """Written before a question is sent, and completed when its reply comes."""

    __tablename__ = "model_calls"
    key: str = Field(primary_key=True)
    day: int = Field(index=True)  # UTC days since 1970, by the wall clock
    reserved_at: float = Field(sa_type=Double)
    due_at: float = Field(sa_type=Double)  # when its caller stops waiting
    tariff: str  # a digest of the service, the model and its prices
    cost_micros: int = Field(sa_type=BigInteger)  # the worst case, until there is a reply
    excess_micros: int = Field(sa_type=BigInteger)  # its bill less the most its request allowed; 0 if unseen
    reply: str | None = None


class EmbeddingRow(Row, table=True):
    """A text as a vector. Any row can be worked out again."""

    __tablename__ = "embeddings"
    model: str = Field(primary_key=True)
    sha256: str = Field(primary_key=True)  # of the text
    vector: bytes  # little-endian 16-bit floats
    made_at: float = Field(sa_type=Double)


class LetterRow(Row, table=True):
    """What waits to go to Styx."""

    __tablename__ = "outbox"
    lineage: str = Field(primary_key=True)
    number: int = Field(primary_key=True, sa_type=BigInteger)
    golem_id: str
    kind: str
    body: str
    posted_at: float = Field(sa_type=Double)


class ArrivalRow(Row, table=True):
    """What has come from Styx, and no tick has read."""

    __tablename__ = "quarantine"
    lineage: str = Field(primary_key=True)
    number: int = Field(primary_key=True, sa_type=BigInteger)
    kind: str
    body: str


class StyxLinkRow(Row, table=True):
    __tablename__ = "styx_links"
    lineage: str = Field(primary_key=True)
    body: str
    courier: str  # who may drain its outbox,
    leased_until: float = Field(sa_type=Double)  # and for how long


class ReplicantRow(Row, table=True):
    """A live replicant, until its parent has read its report."""

    __tablename__ = "replicants"
    place: int = Field(primary_key=True, sa_column_kwargs={"autoincrement": False})  # one of the home's twenty
    golem_id: str
    number: int
    made_at: float = Field(sa_type=Double)
    version: int
    ended: bool
    progress: str  # the part of the run that its parent reads
    run: str


class LiveCandleRow(Row, table=True):
    """A candle that a live lineage saw. A replay's are pinned instead."""

    __tablename__ = "live_candles"
    lineage: str = Field(primary_key=True)
    time_s: int = Field(primary_key=True, sa_type=BigInteger)
    packed: bytes


class TokenRow(Row, table=True):
    __tablename__ = "tokens"
    id: str = Field(primary_key=True)
    sha256: str = Field(unique=True)
    role: str
    label: str
    made_at: float = Field(sa_type=Double)


class PrivacyRow(Row, table=True):
    """A lineage with no row has the defaults."""

    __tablename__ = "privacy"
    lineage: str = Field(primary_key=True)
    body: str


class BindingRow(Row, table=True):
    """A chat user who may read, and perhaps command, the home's Golems."""

    __tablename__ = "bindings"
    platform: str = Field(primary_key=True)
    user_id: str = Field(primary_key=True)
    body: str


class BindingCodeRow(Row, table=True):
    __tablename__ = "binding_codes"
    sha256: str = Field(primary_key=True)
    expires_at: float = Field(sa_type=Double)
    body: str


class DeliveryRow(Row, table=True):
    """A message that waits to go to a chat service or a webhook."""

    __tablename__ = "deliveries"
    id: int | None = Field(default=None, primary_key=True)
    channel: str = Field(index=True)
    recipient: str
    body: str
    posted_at: float = Field(sa_type=Double)
    due_at: float = Field(sa_type=Double)
    tries: int


class BookmarkRow(Row, table=True):
    """How far a reader outside the tick has got, and whatever else it must not forget."""

    __tablename__ = "bookmarks"
    reader: str = Field(primary_key=True)
    subject: str = Field(primary_key=True)
    body: str


class ChainAccountRow(Row, table=True):
    """The key that signs for a lineage, encrypted, and what its owner has delegated to it."""

    __tablename__ = "chain_accounts"
    lineage: str = Field(primary_key=True)
    address: str
    keystore: str
    grant_body: str | None = None


class ChainKeyRow(Row, table=True):
    """Lineages may share a key, and so its nonces. Every change to one of its transactions raises the version."""

    __tablename__ = "chain_keys"
    key: str = Field(primary_key=True)  # the network and the address
    version: int = Field(sa_type=BigInteger)


class ChainTransactionRow(Row, table=True):
    """The body is the whole record. The columns between it and the key are there to be searched."""

    __tablename__ = "chain_transactions"
    __table_args__ = (
        Index("ix_chain_transactions_watched", "key", "watched"),
        Index("ix_chain_transactions_next_nonce", "key", "next_nonce"),
        Index("ix_chain_transactions_block", "key", "block"),
    )
    lineage: str = Field(primary_key=True)
    id: str = Field(primary_key=True)
    key: str
    watched: bool
    next_nonce: int | None = Field(sa_type=BigInteger)
    block: int | None = Field(sa_type=BigInteger)
    born: int = Field(sa_type=BigInteger)  # the key's version when it was first saved
    body: str


class ChainNewsRow(Row, table=True):
    __tablename__ = "chain_news"
    lineage: str = Field(primary_key=True)
    number: int = Field(primary_key=True, sa_type=BigInteger)
    body: str


lineages: Final[Table] = METADATA.tables["lineages"]
golems: Final[Table] = METADATA.tables["golems"]
windows: Final[Table] = METADATA.tables["windows"]
candle_sets: Final[Table] = METADATA.tables["candle_sets"]
ledger: Final[Table] = METADATA.tables["ledger"]
fills: Final[Table] = METADATA.tables["fills"]
orders: Final[Table] = METADATA.tables["orders"]
trades: Final[Table] = METADATA.tables["trades"]
events: Final[Table] = METADATA.tables["events"]
audit: Final[Table] = METADATA.tables["audit"]
documents: Final[Table] = METADATA.tables["documents"]
commands: Final[Table] = METADATA.tables["commands"]
paper_wallets: Final[Table] = METADATA.tables["paper_wallets"]
paper_requests: Final[Table] = METADATA.tables["paper_requests"]
paper_identities: Final[Table] = METADATA.tables["paper_identities"]
memories: Final[Table] = METADATA.tables["memories"]
model_calls: Final[Table] = METADATA.tables["model_calls"]
embeddings: Final[Table] = METADATA.tables["embeddings"]
outbox: Final[Table] = METADATA.tables["outbox"]
quarantine: Final[Table] = METADATA.tables["quarantine"]
styx_links: Final[Table] = METADATA.tables["styx_links"]
replicants: Final[Table] = METADATA.tables["replicants"]
live_candles: Final[Table] = METADATA.tables["live_candles"]
tokens: Final[Table] = METADATA.tables["tokens"]
privacy: Final[Table] = METADATA.tables["privacy"]
bindings: Final[Table] = METADATA.tables["bindings"]
binding_codes: Final[Table] = METADATA.tables["binding_codes"]
deliveries: Final[Table] = METADATA.tables["deliveries"]
bookmarks: Final[Table] = METADATA.tables["bookmarks"]
chain_accounts: Final[Table] = METADATA.tables["chain_accounts"]
chain_keys: Final[Table] = METADATA.tables["chain_keys"]
chain_transactions: Final[Table] = METADATA.tables["chain_transactions"]
chain_news: Final[Table] = METADATA.tables["chain_news"]
