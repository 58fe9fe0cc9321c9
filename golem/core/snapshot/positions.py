"""What a Golem holds, as a snapshot lists it: coins, cash that is lent, and a range of liquidity."""

from typing import Final

from golem.core.calendar import iso
from golem.core.charter import Charter
from golem.core.money import CASH, MICROS, UNITS, exact, figure, to_usd, worth_micros
from golem.core.snapshot import details
from golem.core.state import Estate
from golem.core.trading.positions import Position, Trade
from golem.core.trading.stakes import LENT, POOLED, Deposit, Liquidity, Stake
from golem.core.trading.stops import stop_of

LENDING: Final = "lending"
LIQUIDITY: Final = "liquidity"


def stake_type(trade: Trade) -> str | None:
    """None for a round trip in the coin itself."""
    return {LENT: LENDING, POOLED: LIQUIDITY}.get(trade.stake or "")


def positions_of(charter: Charter, estate: Estate) -> list[details.Position]:
    coins = [_coins(charter, estate, held) for held in estate.book.open_positions]
    return coins + [_stake(charter, stake, estate.price or 0.0) for stake in estate.book.stakes.values()]


def _coins(charter: Charter, estate: Estate, held: Position) -> details.Position:
    lots = [lot for lot in held.lots if not lot.dust]
    units = held.units - held.dust_units
    value, stop = worth_micros(units, exact(estate.price or 0.0)), stop_of(estate, held)
    return details.Position(
        protocol=charter.network,
        position_type=held.kind,
        asset=held.asset,
        size=units / UNITS,
        value_usdc=to_usd(value),
        pnl_usdc=to_usd(value - sum(lot.cost_micros for lot in lots)),
        entry_tick=lots[0].tick,
        opened_at=iso(lots[0].time_s),
        stop_price=stop[0] if stop and not charter.plain else None,
        words=f"{figure(units / UNITS)} {held.asset}",
    )


def _stake(charter: Charter, stake: Stake, price: float) -> details.Position:
    value, span = stake.value_micros(price), None
    if isinstance(stake, Deposit):
        protocol, kind, asset, size, words = "aave-v3", LENDING, CASH, to_usd(value), f"a deposit of {CASH}"
    else:
        span, size = _span(charter, stake, price), stake.range.amounts(stake.shares, price)[1] / UNITS
        protocol, kind, asset = "uniswap-v3", LIQUIDITY, charter.market.asset
        words = f"a range from {figure(span.low)} to {figure(span.high)}"
    return details.Position(
        protocol=protocol if charter.chain else charter.network,
        position_type=kind,
        asset=asset,
        size=size,
        value_usdc=to_usd(value),
        pnl_usdc=to_usd(value - stake.cost_micros),
        entry_tick=None,
        opened_at=iso(stake.opened_s),
        stop_price=None,
        words=words,
        range=span,
    )


def _span(charter: Charter, pool: Liquidity, price: float) -> details.Span:
    return details.Span(
        low=pool.range.low,
        high=pool.range.high,
        in_range=pool.range.low <= price < pool.range.high,
        cash_usdc=round(pool.range.amounts(pool.shares, price)[0] / MICROS, 6),
        fees_usdc=to_usd(pool.earned_micros(price)),
        impermanent_loss_pct=100 * pool.impermanent_loss(price),
        fee_tier=pool.range.fee_ppm,
        token_id=pool.token_id if charter.chain else None,
    )
