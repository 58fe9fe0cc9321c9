"""Settling which market a manifest means, and loading its candles."""

import re
from collections.abc import Sequence
from typing import Final

from golem.assembly.manifest import Manifest
from golem.assembly.plans.history_plan import plan_history
from golem.assembly.plans.live_plan import SYNTHETIC_LIVE, plan_live_market
from golem.core import bounds
from golem.core.calendar import DAY_S, HOUR_S, MINUTE_S, iso, timeframe_text
from golem.core.candles import Candle, resample
from golem.core.charter import MarketChoice
from golem.core.errors import BadInput, suggestion
from golem.core.money import CASH
from golem.markets import planted, synthetic
from golem.markets.candle_file import read_market_file
from golem.markets.chain_history import ChainHistory, PoolRow, Series
from golem.markets.files.table import FileOptions
from golem.markets.pinning import pin

PLANTED_CANDLE_S: Final = 5 * MINUTE_S
PLANTED_SPAN_S: Final = 60 * DAY_S
MOST_STRENGTH: Final = 10


def is_live(market: str | None) -> bool:
    """Of a manifest's `market`."""
    return market is not None and (market == SYNTHETIC_LIVE or market.partition(":")[0] != "synthetic")


def plan_market(manifest: Manifest, timeframe_s: int | None) -> tuple[MarketChoice, Sequence[Candle]]:
    return load_market(manifest, timeframe_s)[:2]


def load_market(
    manifest: Manifest, timeframe_s: int | None
) -> tuple[MarketChoice, Sequence[Candle], ChainHistory | None]:
    """As plan_market, with what files say of a chain on the same days."""
    seed = manifest.seed or 0
    asset = (manifest.asset or (_asset_in(manifest.data.name) if manifest.data else "SYN")).upper()
    if asset == CASH:
        raise BadInput(f"asset cannot be {CASH}, which is the cash that it is bought with.")
    if manifest.start is not None and manifest.end is not None and manifest.start >= manifest.end:
        raise BadInput("from must be earlier than to.")
    if not manifest.data and (manifest.columns or manifest.date_order or manifest.decimal or manifest.skip_bad_rows):
        raise BadInput("columns, date_order, decimal and skip_bad_rows describe a candle file. Name one with --data.")
    if not manifest.data and (manifest.pool or manifest.rates or manifest.gas):
        raise BadInput("pool, rates and gas go with the candles of the same days. Name a file of those with --data.")
    if is_live(manifest.market):
        return plan_live_market(manifest, timeframe_s), (), None
    pool = None
    if manifest.data:
        kind, label = "file", manifest.data.name
        candles, candle_s, pool = _from_file(manifest, timeframe_s)
    elif manifest.market and manifest.market != "synthetic":
        kind, candle_s = manifest.market, timeframe_s or PLANTED_CANDLE_S
        edge, strength = _edge_in(kind)
        strong = "" if strength == 1 else f" at {strength} times the usual strength"
        words = f"planted edge{strong}: {edge.words}" if edge.share else edge.words
        label = f"synthetic market (made-up prices, seed {seed}; {words})"
        start_s, count = _period(manifest, PLANTED_SPAN_S, candle_s)
        candles = planted.planted_candles(edge, seed, start_s, count, candle_s, lambda _: strength * planted.DRIFT)
    else:
        kind, label = "synthetic", f"synthetic market (made-up prices, seed {seed})"
        candle_s = timeframe_s or HOUR_S
        candles = synthetic.synthetic_candles(seed, *_period(manifest, synthetic.SPAN_S, candle_s), candle_s)
    if pool and not manifest.asset and re.search(r"(?<![a-z])w?eth(?![a-z])", label.lower()):
        asset = "ETH"  # a pool's file is named after both of its tokens, in either order
    market = MarketChoice(kind, label, asset, candle_s, candles[0].time_s, pin(candles), len(candles))
    market, history = plan_history(manifest, market, candles, pool)
    return market, candles, history


def _asset_in(filename: str) -> str:
    found = re.search(r"(?:^|[^a-z])([a-z]{2,6}?)[-_]?(?:usd|eur)", filename.lower())
    return found[1] if found and found[1].upper() != CASH else "COIN"


def _from_file(manifest: Manifest, timeframe_s: int | None) -> tuple[list[Candle], int, Series[PoolRow] | None]:
    assert manifest.data is not None
    name = manifest.data.name
    options = FileOptions(manifest.columns, manifest.date_order, manifest.decimal, manifest.skip_bad_rows)
    candles, candle_s, pool = read_market_file(manifest.data, options)
    span = f"{iso(candles[0].time_s)} to {iso(candles[-1].time_s)}"
    if timeframe_s and timeframe_s != candle_s:
        if timeframe_s % candle_s:
            wanted, found = timeframe_text(timeframe_s), timeframe_text(candle_s)
            raise BadInput(
                f"The strategy wants {wanted} candles, which cannot be made from the {found} ones of {name}."
            )
        merged = resample(candles, candle_s, timeframe_s)
        if merged and candles[0].time_s - merged[0].time_s >= candle_s:  # the file begins partway through it
            del merged[0]
        candles, candle_s = merged, timeframe_s
    start_s, end_s = manifest.start or 0, float("inf") if manifest.end is None else manifest.end
    if not (chosen := [candle for candle in candles if start_s <= candle.time_s < end_s]):
        raise BadInput(f"{name} has no whole candle in the period asked for. It covers {span}.")
    return chosen, candle_s, pool


def _edge_in(market: str) -> tuple[planted.Edge, int]:
    """Of synthetic:night, or synthetic:night:3 for three times the drift."""
    name, colon, strength = market.removeprefix("synthetic:").partition(":")
    if name not in planted.EDGES:
        names = ["live", *planted.EDGES]
        raise BadInput(
            f"market {market!r} is not one of the made-up markets.{suggestion(name, names)} "
            f"After synthetic: comes one of {', '.join(names)}."
        )
    if colon and strength not in map(str, range(1, MOST_STRENGTH + 1)):
        raise BadInput(f"market {market!r} should end in a strength from 1 to {MOST_STRENGTH}, like synthetic:night:3.")
    return planted.EDGES[name], int(strength or 1)


def _period(manifest: Manifest, usual_span_s: int, candle_s: int) -> tuple[int, int]:
    start_s = synthetic.START_S if manifest.start is None else manifest.start
    count = ((start_s + usual_span_s if manifest.end is None else manifest.end) - start_s) // candle_s
    if not 1 <= count <= bounds.CANDLES:
        raise BadInput(f"From {iso(start_s)} that period is {count:,} candles. It must be 1 to {bounds.CANDLES:,}.")
    return start_s, count
