"""What a market tells a Golem."""

from collections.abc import Sequence
from dataclasses import dataclass

from golem.core.candles import Candle


@dataclass(frozen=True, slots=True)
class Conditions:
    """What a chain knows beyond prices. A market leaves out what it lacks, and nothing is assumed for it."""

    gas_gwei: float | None = None
    swap_gas_usd: float | None = None
    liquidity: float | None = None
    tvl: float | None = None
    supply_apy: float | None = None
    protocol_healthy: bool | None = None
    health_factor: float | None = None
    vpin: float | None = None
    impermanent_loss: float | None = None
    utilization: float | None = None  # the share of the lending pool that is lent out


@dataclass(slots=True)
class Observation:
    now_s: int
    candles: Sequence[Candle]  # closed, oldest first
    # The prices that stops must be checked against: a replay's whole candle, or one live quote. Its close
    # is the current price. None when the feed gave no usable price.
    span: Candle | None
    conditions: Conditions | None = None
    complaints: Sequence[str] = ()  # bad data that was set aside
    outage: str | None = None  # why the feed gave less than it was asked for
    doubt: str | None = None  # why nothing may be bought on what it gave
    gaps: Sequence[str] = ()  # candles that will never come


@dataclass(frozen=True, slots=True)
class Deal:
    """The price that an order would get, before costs. Only a simulated venue asks a market for this."""

    time_s: int
    price: float
    closing: bool = False  # the data ends here: sales only
