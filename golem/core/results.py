"""A lineage's result, from its records. Every driver reports through this."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from golem.core.calendar import iso, timeframe_text
from golem.core.charter import Charter
from golem.core.death.record import Leftover
from golem.core.money import to_usd
from golem.core.offspring.tally import Tally, phage_tally, replicant_tally
from golem.core.state import GolemState, nav_micros, profit_micros
from golem.core.trading.declarations import Value
from golem.core.trading.ledger import Entry, digest
from golem.core.trading.positions import Trade


@dataclass(frozen=True, slots=True)
class Generation:
    id: str
    lifecycle: str
    born: str
    died: str | None
    cause: str | None
    ticks: int
    pnl: float
    peak_fitness: float
    credit_spent: float
    positions_closed: int
    positions_handed_over: int
    dreams: int = 0
    inherited: int = 0
    promoted: int = 0
    genome_entries: int = 0
    promoted_forecasts: int = 0  # how many of the promoted rules change no trade
    ticks_by_tier: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class Result:
    name: str
    market: str
    timeframe: str
    strategy: str
    parameters: dict[str, Value]
    plain: bool
    fee_bps: float
    slippage_bps: float
    start: str
    end: str
    candles: int
    trades: int
    wins: int
    buys: int
    sells: int
    capital: float
    final_equity: float
    return_pct: float
    fees: float
    credit_spent: float
    real_cost: float
    net_return_pct: float
    buy_and_hold_pct: float
    max_drawdown_pct: float
    sharpe: float | None
    skipped_signals: dict[str, int]
    clipped_signals: dict[str, int]
    still_held: list[Leftover]
    strategy_fault: str | None
    provisioning_error: str | None
    generations: list[Generation]
    digest: str
    ticks_per_second: float
    replicants: Tally | None = field(default=None, kw_only=True)
    phages: Tally | None = field(default=None, kw_only=True)
    warnings: list[str] = field(default_factory=list, kw_only=True)  # about the genome that it started from


def generation_of(state: GolemState) -> Generation:
    death = state.death
    return Generation(
        id=state.identity.golem_id,
        lifecycle=state.stage,
        born=iso(state.identity.born_s),
        died=iso(death.time_s) if death else None,
        cause=death.cause if death else None,
        ticks=state.heartbeat.tick,
        pnl=to_usd(profit_micros(state.estate) - state.opening_profit_micros),
        peak_fitness=state.vitality.fitness.peak,
        credit_spent=to_usd(state.meter.total),
        positions_closed=death.settlement.positions_closed if death else 0,
        positions_handed_over=death.settlement.positions_handed_over if death else 0,
        dreams=state.mind.counts.get("dreams", 0),
        inherited=state.mind.inherited,
        promoted=state.mind.promotions,
        genome_entries=state.mind.genome_entries,
        promoted_forecasts=state.mind.promoted_forecasts,
        ticks_by_tier=tuple(state.heartbeat.ticks_by_tier),
    )


def summarise(
    charter: Charter,
    states: Sequence[GolemState],
    entries: Sequence[Entry],
    trades: Sequence[Trade],
    loop_s: float,
) -> Result:
    last = states[-1]
    estate, record = last.estate, last.estate.performance
    real_micros = sum(state.meter.real for state in states)
    return_pct = 100 * (record.growth - 1)
    return Result(
        name=charter.name,
        market=charter.market.label,
        timeframe=timeframe_text(charter.market.candle_s),
        strategy=charter.strategy.name,
        parameters=estate.strategy.values,
        plain=charter.plain,
        fee_bps=charter.terms.fee_ppm / 100,
        slippage_bps=charter.terms.slippage_ppm / 100,
        start=iso(charter.market.start_s),
        end=iso(estate.now_s),
        candles=record.candles,
        trades=len(trades),
        wins=sum(trade.pnl_micros > 0 for trade in trades),
        buys=record.buys,
        sells=record.sells,
        capital=to_usd(estate.book.net_deposits_micros),
        final_equity=to_usd(nav_micros(estate)),
        return_pct=return_pct,
        fees=to_usd(record.fee_micros),
        credit_spent=to_usd(sum(state.meter.total for state in states)),
        real_cost=to_usd(real_micros),
        net_return_pct=return_pct - 100 * real_micros / charter.capital_micros,
        buy_and_hold_pct=record.buy_and_hold_pct(estate.price),
        max_drawdown_pct=100 * record.max_drawdown,
        sharpe=record.sharpe_to_date(estate.now_s),
        skipped_signals=record.skipped,
        clipped_signals=record.clipped,
        still_held=last.death.settlement.leftovers if last.death else [],
        strategy_fault=estate.strategy.fault,
        provisioning_error=last.provision.error,
        generations=[generation_of(state) for state in states],
        digest=digest(entries),
        replicants=replicant_tally(states),
        phages=phage_tally(states),
        ticks_per_second=sum(state.heartbeat.tick for state in states) / loop_s if loop_s else 0.0,
        warnings=list(charter.genome.warnings) if charter.genome else [],
    )
