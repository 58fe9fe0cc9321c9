"""A transaction as it is stored, from its signature to its last block. Hashes and bytes are hex, in lower case."""

from dataclasses import dataclass
from enum import StrEnum

from golem.venues.chain.abi import Call, Log


class TxState(StrEnum):
    SIGNED = "signed"
    SENT = "sent"
    MINED = "mined"
    CONFIRMED = "confirmed"
    REVERTED = "reverted"
    CANCELLED = "cancelled"
    REFUSED = "refused"  # never signed

    @property
    def is_final(self) -> bool:
        return self not in (TxState.SIGNED, TxState.SENT, TxState.MINED)


@dataclass(frozen=True, slots=True)
class Receipt:
    tx_hash: str
    block: int
    block_hash: str
    time_s: int
    ok: bool
    gas_wei: int  # with any L1 fee
    logs: tuple[Log, ...] = ()


@dataclass(frozen=True, slots=True)
class Landing:
    receipt: Receipt
    cancelled: bool = False  # the transfer to itself won
    undone: bool = False  # a reorg took it back after it was confirmed


@dataclass(frozen=True, slots=True)
class Usurper:
    """A transaction from elsewhere that used the nonce."""

    tx_hash: str
    block: int
    block_hash: str


@dataclass(frozen=True, slots=True)
class Fees:
    """For each unit of gas."""

    max_wei: int
    tip_wei: int


@dataclass(frozen=True, slots=True)
class Request:
    """What is signed, but for the nonce and the fees."""

    to: str
    data: str
    value: int
    gas: int
    authorize: str | None = None  # the code that the key's account is to run, under EIP-7702

    @property
    def call(self) -> Call:
        return Call(self.to, bytes.fromhex(self.data[2:]), self.value)


@dataclass(frozen=True, slots=True)
class Attempt:
    raw: str
    tx_hash: str
    fees: Fees
    gas: int
    cancels: bool = False  # it is a transfer of nothing to the key itself


@dataclass(frozen=True, slots=True)
class Tx:
    id: str
    lineage: str
    note: str  # the caller's own
    state: TxState
    nonce: int | None = None  # None if it was never signed
    detail: str = ""  # why it was refused, reverted or cancelled, or why it is stuck
    landings: tuple[Landing, ...] = ()  # they only grow, and only the last may be not undone
    reversible: bool = False  # final, but a reorg may still take that back
    attempts: tuple[Attempt, ...] = ()  # all for the one nonce, so at most one is ever in the chain
    request: Request | None = None
    taken: bool = False  # a node has had one of its attempts
    cancel_reason: str = ""  # once there is one, the call is never signed again
    mined: Receipt | None = None  # while it waits for its confirmations
    usurper: Usurper | None = None
    since_s: float = 0.0  # when its newest attempt began to wait
    since_block: int = 0  # the head when it was signed
    searched: int = 0  # blocks read so far in search of a usurper

    @property
    def landing(self) -> Landing | None:
        """The one that stands."""
        return self.landings[-1] if self.landings and not self.landings[-1].undone else None

    @property
    def is_filler(self) -> bool:
        """No caller asked for it: it is a transfer of nothing that the sender made, to use up a nonce."""
        return self.request is None and bool(self.attempts)

    @property
    def is_spare(self) -> bool:
        """A filler that was given up. Its bytes are out there, so it may land all the same."""
        return self.is_filler and self.state.is_final and self.landing is None

    @property
    def next_nonce(self) -> int | None:
        """The key's first free nonce after it, once a block is known to have used its own."""
        receipt = self.landing.receipt if self.landing else self.mined
        if self.nonce is None or not (receipt or self.usurper):
            return None
        authorized = receipt and self.request and self.request.authorize and not self.attempt(receipt).cancels
        return self.nonce + (2 if authorized else 1)

    def attempt(self, receipt: Receipt) -> Attempt:
        return next(attempt for attempt in self.attempts if attempt.tx_hash == receipt.tx_hash)
