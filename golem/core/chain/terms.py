"""Which chain a lineage trades on, and who holds its money there. It is part of the charter, and holds no secret."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Final

from golem.core.money import to_micros

HEADROOM: Final = 2  # a caveat cannot follow the capital as it grows, nor the coins as their price falls


class Custody(StrEnum):
    DELEGATION = "delegation"  # the money stays in the owner's account, and the Golem's key holds only gas
    EMBEDDED = "embedded"  # a wallet made for the lineage, swept to the owner when it ends
    LOCAL_KEY = "local_key"  # an account whose keystore the owner supplies


@dataclass(frozen=True, slots=True)
class Contracts:
    """Addresses, checksummed. One that is None is not on this chain."""

    usdc: str
    weth: str
    factory: str
    router: str  # SwapRouter02
    quoter: str  # QuoterV2
    position_manager: str
    eth_usd_feed: str
    sequencer_feed: str | None = None
    aave_pool: str | None = None  # only where it lends this same USDC
    identity: str | None = None  # the ERC-8004 registry
    delegation_manager: str | None = None
    delegator: str | None = None  # the code that an owner's account runs under EIP-7702
    enforcers: dict[str, str] = field(default_factory=dict)  # by contract name, like AllowedTargetsEnforcer


@dataclass(frozen=True, slots=True)
class Network:
    name: str
    chain_id: int
    contracts: Contracts
    real_money: bool = True
    confirmations: int = 10  # a transaction is booked this many blocks deep, its own block included
    final_blocks: int = 900  # and is watched for a reorg until it is this deep
    l1_fees: bool = False  # an OP Stack chain, whose receipts carry an l1Fee
    swap_fee_ppm: int = 500  # the fee tier of the pool that it trades in
    genesis: str | None = None  # a devnet's first block: every start of one is a new chain under the same id

    @property
    def key(self) -> str:
        """Tells chains apart in the store."""
        return f"{self.chain_id}:{self.genesis}" if self.genesis else str(self.chain_id)


@dataclass(frozen=True, slots=True)
class ChainTerms:
    network: Network
    custody: Custody
    owner: str  # the owner's address


def delegated_cap_micros(capital_micros: int, max_trade_usd: float | None) -> int:
    """The most USDC that the chain lets one call spend."""
    return HEADROOM * capital_micros if max_trade_usd is None else to_micros(max_trade_usd)
