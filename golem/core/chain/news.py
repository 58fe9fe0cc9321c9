"""What a chain tells a Golem besides the fate of its orders."""

from dataclasses import dataclass
from enum import StrEnum


class Turn(StrEnum):
    """What has just become of a transaction."""

    SIGNED = "signed"  # and committed
    SENT = "sent"  # told once, when a node first takes it
    MINED = "mined"
    REPLACED = "replaced"  # signed again with higher fees
    CANCELLING = "cancelling"  # a transfer of nothing to itself now competes for its nonce
    CONFIRMED = "confirmed"
    REVERTED = "reverted"
    CANCELLED = "cancelled"  # that transfer won
    REORGED = "reorged"
    USURPED = "usurped"  # somebody else used its nonce, and so holds its key


@dataclass(frozen=True, slots=True)
class TxNews:
    number: int  # counts from 1 through the lineage
    tx_id: str
    turn: Turn
    tx_hash: str
    nonce: int
    block: int | None = None
    gas_wei: int = 0  # paid, with any L1 fee. Negative where a reorg has given it back
    detail: str = ""
    replaces: str | None = None  # the hash of the attempt before, where this one replaces or cancels it


@dataclass(frozen=True, slots=True)
class Balances:
    """As of one confirmed block, with none of the Golem's own transactions after it."""

    block: int
    held: dict[str, int]  # by the ledger's asset names: all that the account has, the owner's own included
    gas_wei: int  # of the key that signs
    uncollected: bool = False  # the range has been emptied, and what came out of it waits there


@dataclass(frozen=True, slots=True)
class Standing:
    """Whether the Golem may go on trading."""

    revoked: bool = False
    barred: str | None = None  # why it may open nothing
    warning: str | None = None  # what its owner has to see to soon
