"""Settling which market a manifest means, and loading its candles."""

import re
from collections.abc import Sequence

from golem.assembly.live_plan import plan_live_market
from golem.assembly.manifest import Manifest
from golem.core import bounds
from golem.core.calendar import HOUR_S, iso, timeframe_text
from golem.core.candles import Candle, resample
from golem.core.charter import MarketChoice
from golem.core.errors import BadInput
from golem.core.money import CASH
from golem.markets import synthetic
from golem.markets.candle_file import read_candles
from golem.markets.files.table import FileOptions
from golem.markets.pinning import pin


def plan_market(manifest: Manifest, timeframe_s: int | None) -> tuple[MarketChoice, Sequence[Candle]]:
    seed = manifest.seed or 0
    asset = (manifest.asset or (_asset_in(manifest.data.name) if manifest.data else "SYN")).upper()
    if asset == CASH:
        raise BadInput(f"asset cannot be {CASH}, which is the cash that it is bought with.")
    if manifest.start is not None and manifest.end is not None and manifest.start >= manifest.end:
        raise BadInput("from must be earlier than to.")
    if not manifest.data and (manifest.columns or manifest.date_order or manifest.decimal or manifest.skip_bad_rows):
        raise BadInput("columns, date_order, decimal and skip_bad_rows describe a candle file. Name one with --data.")
    if manifest.market not in (None, "synthetic"):
        return plan_live_market(manifest, timeframe_s), ()
    if manifest.data:
        kind, label = "file", manifest.data.name
        candles, candle_s = _from_file(manifest, timeframe_s)
    else:
        kind, label = "synthetic", f"synthetic market (made-up prices, seed {seed})"
        candle_s = timeframe_s or HOUR_S
        candles = _made_up(manifest, seed, candle_s)
    return MarketChoice(kind, label, asset, candle_s, candles[0].time_s, pin(candles), len(candles)), candles


def _asset_in(filename: str) -> str:
    found = re.search(r"(?:^|[^a-z])([a-z]{2,6}?)[-_]?(?:usd|eur)", filename.lower())
    return found[1] if found and found[1].upper() != CASH else "COIN"


def _from_file(manifest: Manifest, timeframe_s: int | None) -> tuple[list[Candle], int]:
    assert manifest.data is not None
    name = manifest.data.name
    options = FileOptions(manifest.columns, manifest.date_order, manifest.decimal, manifest.skip_bad_rows)
    candles, candle_s = read_candles(manifest.data, options)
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
    return chosen, candle_s


def _made_up(manifest: Manifest, seed: int, candle_s: int) -> list[Candle]:
    start_s = synthetic.START_S if manifest.start is None else manifest.start
    count = ((start_s + synthetic.SPAN_S if manifest.end is None else manifest.end) - start_s) // candle_s
    if not 1 <= count <= bounds.CANDLES:
        raise BadInput(f"From {iso(start_s)} that period is {count:,} candles. It must be 1 to {bounds.CANDLES:,}.")
    return synthetic.synthetic_candles(seed, start_s, count, candle_s)
