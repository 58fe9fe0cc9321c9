"""Settling which of a chain's history goes with a replay's candles, and whether it is what the strategy needs."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Final, TypeVar

from golem.assembly.manifest import Manifest
from golem.core.calendar import iso
from golem.core.candles import Candle
from golem.core.charter import HistoryChoice, MarketChoice, StrategyChoice
from golem.core.errors import BadInput
from golem.core.trading.stakes import price_at
from golem.markets.candle_file import log
from golem.markets.chain_files import read_gas, read_pool, read_rates
from golem.markets.chain_history import ChainHistory, GasRow, PoolRow, RateRow, Series
from golem.markets.files.table import FileOptions

MADE_UP: Final = "made up"
PRICE_MISMATCH: Final = 0.05  # usually further than this from the candles, a pool trades another coin
_WANTED: Final = {
    "lending": ("lends", "lending rates", "--rates"),
    "liquidity": ("provides liquidity", "a pool's history", "--pool"),
}
_Row = TypeVar("_Row", PoolRow, RateRow, GasRow)


def plan_history(
    manifest: Manifest, market: MarketChoice, candles: Sequence[Candle], own_pool: Series[PoolRow] | None
) -> tuple[MarketChoice, ChainHistory | None]:
    """For candles from a file. `own_pool` is what that file held, if it is a pool's."""
    options = FileOptions((), manifest.date_order, manifest.decimal, manifest.skip_bad_rows)
    pool_path = manifest.pool or (manifest.data if own_pool else None)
    if not (pool_path or manifest.rates or manifest.gas):
        return market, None
    chain, candle_s = ChainHistory(), market.candle_s
    if pool_path:
        pool = own_pool if own_pool and pool_path == manifest.data else read_pool(pool_path, options)
        chain = replace(chain, pool=_beside(pool_path, pool, candles, candle_s))
        _check_prices(pool_path, chain.pool, market, candles)
    if manifest.rates:
        rates = read_rates(manifest.rates, options, manifest.aave_reserve_factor)
        chain = replace(chain, rates=_beside(manifest.rates, rates, candles, candle_s))
    if manifest.gas:
        chain = replace(chain, gas=_beside(manifest.gas, read_gas(manifest.gas, options), candles, candle_s))
    pool_name, rates_name, gas_name = (
        path.name if path else None for path in (pool_path, manifest.rates, manifest.gas)
    )
    choice = HistoryChoice(
        chain.pin(), pool_name, rates_name, gas_name, _fee_ppm(manifest), manifest.aave_reserve_factor
    )
    return replace(market, history=choice), chain


def with_made_up_history(manifest: Manifest, market: MarketChoice, uses: Sequence[str]) -> MarketChoice:
    """A synthetic replay makes up what the strategy needs, and no more."""
    if not uses or market.history or market.kind == "file" or not market.is_replay:
        return market
    pool, rates = (MADE_UP if use in uses else None for use in ("liquidity", "lending"))
    what = " and ".join(words for words, made in (("lending rates", rates), ("pool volume", pool)) if made)
    choice = HistoryChoice(None, pool, rates, None, _fee_ppm(manifest))
    return replace(market, label=f"{market.label}, with made-up {what}", history=choice)


def require_paper_data(strategy: StrategyChoice, market: MarketChoice) -> None:
    """On paper a stake earns what a history says. A chain needs none: it has rates and pools of its own."""
    for use in strategy.uses:
        if market.history and market.history.serves(use):
            continue
        does, needs, flag = _WANTED[use]
        if not market.is_replay:
            raise BadInput(
                f"{strategy.name} {does}, and on paper a live market comes without {needs}. "
                f"Replay the past with --data and {flag}, or use --venue chain."
            )
        raise BadInput(f"{strategy.name} {does}, so it needs {needs} for the days of {market.label}. Pass {flag} FILE.")


def _fee_ppm(manifest: Manifest) -> int:
    return round(manifest.pool_fee_bps * 100)


def _beside(path: Path, series: Series[_Row], candles: Sequence[Candle], candle_s: int) -> Series[_Row]:
    """The part that the candles can see. It may begin or end within their first or last."""
    start_s, end_s = candles[0].time_s, candles[-1].time_s + candle_s
    first_s, last_s = series.rows[0].time_s, series.rows[-1].time_s + series.row_s
    part: Series[_Row] = series.during(start_s, end_s)
    if first_s > start_s + candle_s or last_s < end_s - candle_s or not part.rows:
        from_s, to_s = max(first_s, start_s), min(last_s, end_s)
        shared = to_s - from_s >= max(candle_s, series.row_s)
        way_out = f"Add --from {iso(from_s)} --to {iso(to_s)}" if shared else "Use files of the same days"
        raise BadInput(
            f"{path.name} covers {iso(first_s)} to {iso(last_s)}, but the candles run from {iso(start_s)} "
            f"to {iso(end_s)}. {way_out}."
        )
    times = [row.time_s for row in part.rows] + [end_s - series.row_s] * (last_s > end_s)  # the end may lie in a gap
    if gaps := [time_s + series.row_s for time_s, next_s in pairwise(times) if next_s - time_s > series.row_s]:
        counted = "a gap" if len(gaps) == 1 else f"{len(gaps):,} gaps, the first"
        log.warning("%s has %s at %s. Nothing is made up for missing rows.", path.name, counted, iso(gaps[0]))
    return part


def _check_prices(path: Path, pool: Series[PoolRow], market: MarketChoice, candles: Sequence[Candle]) -> None:
    sample = ((pool.newest(each.time_s + market.candle_s), each) for each in candles[:: 1 + len(candles) // 1_000])
    ratios = [price_at(row.low_tick) / candle.close for row, candle in sample if row]
    if ratios and abs(median(ratios) - 1) > PRICE_MISMATCH:
        raise BadInput(
            f"The prices in {path.name} are usually {median(ratios):.3g} times those in {market.label}. "
            "Use a pool of the same coin."
        )
