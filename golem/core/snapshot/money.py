"""The performance component of a snapshot."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from golem.core import bounds
from golem.core.calendar import DAY_S, iso
from golem.core.charter import Charter
from golem.core.money import CASH, MICROS, UNITS, to_usd
from golem.core.snapshot import components, details
from golem.core.snapshot.positions import positions_of
from golem.core.state import Estate, GolemState, nav_micros, profit_micros
from golem.core.trading.performance import Moments
from golem.core.trading.positions import Trade
from golem.core.trading.stakes import LENT
from golem.core.windows import Windows

NEWEST = bounds.SNAPSHOT_LIST_ITEMS


def performance_of(
    charter: Charter, state: GolemState, windows: Windows, recent: Sequence[Trade]
) -> components.Performance:
    estate = state.estate
    book, record, strategy = estate.book, estate.performance, estate.strategy
    profits, growths = list(windows.hourly_profit.points), [*windows.hourly_growth.points, record.growth]
    handed_over = state.death is not None and state.death.successor_id is not None
    schedule = strategy.schedule

    def pnl(hours: int) -> float:
        return round(to_usd(profit_micros(estate)) - profits[-hours - 1 :][0], 6) if profits else 0.0

    daily = Moments()
    for later, earlier in pairwise(growths[-2::-24]):
        daily.add(later / earlier - 1)
    return components.Performance(
        nav_usdc=to_usd(nav_micros(estate)),
        pnl_24h=pnl(24),
        pnl_7d=pnl(7 * 24),
        pnl_30d=pnl(30 * 24),
        sharpe_30d=daily.sharpe,
        max_drawdown_30d=max(1 - growth / peak for growth, peak in zip(growths, accumulate(growths, max), strict=True)),
        trade_count_24h=sum(trade.exit_s > estate.now_s - DAY_S for trade in recent),
        win_rate_30d=sum(trade.pnl_micros > 0 for trade in recent) / len(recent) if recent else None,
        return_pct=100 * (record.growth - 1),
        buy_and_hold_pct=record.buy_and_hold_pct(estate.price),
        positions=[] if handed_over else positions_of(charter, estate)[-NEWEST:],
        price=estate.price,
        cash_usdc=to_usd(book.cash_micros),
        net_deposits_usdc=to_usd(book.net_deposits_micros),
        fees_usdc=to_usd(record.fee_micros),
        dust={held.asset: held.dust_units / UNITS for held in book.positions.values() if held.dust_units},
        open_orders=[] if handed_over else [open_.order.id for open_ in book.orders][-NEWEST:],
        skipped_signals=dict(list(record.skipped.items())[-NEWEST:]),
        clipped_signals=dict(list(record.clipped.items())[-NEWEST:]),
        strategy=details.Strategy(
            parameters=strategy.values,
            sha256=charter.strategy.sha256,
            hold_ticks=charter.strategy.hold_ticks,
            risk_scale=estate.mandate.risk_scale,
            buying=estate.mandate.buying,
            learning=charter.learning,
            funded_until=iso(schedule.first_unfunded_s(to_usd(book.free_micros))) if schedule else None,
            fault=strategy.fault,
            adjusted=dict(strategy.adjusted),
        ),
        limits=estate.cage.limits,
        warnings=[] if state.death else _warnings(estate),
        aside={} if state.death else _aside(charter, estate),
    )


def _aside(charter: Charter, estate: Estate) -> dict[str, float]:
    scales, held = {CASH: MICROS, charter.market.asset: UNITS}, estate.chain.aside if estate.chain else {}
    return {asset: held[asset] / scale for asset, scale in scales.items() if asset in held}


def _warnings(estate: Estate) -> list[str]:
    book, cage = estate.book, estate.cage
    lines = [f"{due.name} loosens at {iso(due.due_s)}." for due in cage.loosenings]
    if cage.is_tripped(estate.now_s):
        until_s = max(cage.drawdown_until_s, cage.daily_loss_until_s)
        lines.append(f"A loss limit has tripped: only scheduled buys until {iso(until_s)}.")
    if book.venue_down:
        lines.append("The venue does not answer.")
    if book.mismatch:
        lines.append(book.mismatch)
    if book.exit and book.exit.refusals:
        lines.append(f"A sale was refused, and is being tried again: {book.exit.last_refusal}.")
    for key, wish in book.releases.items():
        if wish.refusals:
            what = "A withdrawal from lending" if key == LENT else "Closing the range"
            lines.append(f"{what} was refused, and is being tried again: {wish.last_refusal}.")
    if estate.chain and (barred := estate.chain.standing.barred):
        lines.append(f"It opens nothing for now: {barred}.")
    if estate.chain and (warning := estate.chain.standing.warning):
        lines.append(f"Soon it cannot trade: {warning}.")
    return lines
