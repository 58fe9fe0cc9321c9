"""Where a drafted lineage will not do quite what its request said."""

from collections.abc import Iterator, Mapping
from typing import Any

from golem.assembly.manifest import Manifest
from golem.core.calendar import DAY_S, HOUR_S, timeframe_text
from golem.core.charter import Charter, MarketChoice
from golem.core.money import dollars
from golem.strategies.templates.dca import period_s


def cautions(charter: Charter, manifest: Manifest, asked: Mapping[str, Any], asset: str | None) -> list[str]:
    found = [*_other_asset(charter.market, asset), *_overridden(charter, manifest, asked)]
    values, candles = charter.strategy.values, charter.market.candles
    if charter.plain:
        found.append("This is a plain run, so no stop, take-profit or limit applies.")
    elif asked["limits"].get("daily_loss_pct") and charter.market.is_replay and charter.market.candle_s >= DAY_S:
        found.append("These candles show a day's loss only once the day is over, so the daily loss limit stops no buy.")
    if charter.market.history and not charter.market.history.sha256:
        found.append("Its lending rates and the pool's fees are made up, so its result says nothing of real ones.")
    if charter.strategy.name == "dca":
        found += _off_schedule(charter)
    if candles and int(values.get("slow", 0)) >= candles:
        found.append(f"The slow average needs {values['slow']:,} candles and there are {candles:,}: it will not trade.")
    return found


def _other_asset(market: MarketChoice, asset: str | None) -> Iterator[str]:
    if asset is None:
        return
    way_out = f"For {asset}, choose a market with its candles, such as the live coinbase:{asset}-USD."
    if market.kind.startswith("synthetic"):
        yield f"You named {asset}, but this market's prices are made up. {way_out}"
    elif market.asset == "COIN":
        yield f"You named {asset}. The name of {market.label} does not say what it holds; it is traded as it is."
    elif market.asset != asset:
        yield f"You named {asset}, but this market trades {market.asset}. {way_out}"


def _overridden(charter: Charter, manifest: Manifest, asked: Mapping[str, Any]) -> Iterator[str]:
    pairs = [(name, wish, charter.strategy.values[name]) for name, wish in asked["template_params"].items()]
    pairs += [(name, wish, getattr(charter.limits, name)) for name, wish in asked["limits"].items()]
    pairs += [(name, asked[name], getattr(manifest, name)) for name in ("capital", "fee_bps") if name in asked]
    for name, wish, actual in pairs:
        if wish != actual:
            yield f"Your other settings make {name} {'none' if actual is None else actual}, not the prompt's {wish}."


def _off_schedule(charter: Charter) -> Iterator[str]:
    values, limits, candle_s = charter.strategy.values, charter.limits, charter.market.candle_s
    size = timeframe_text(candle_s)
    if period_s(values) < candle_s:
        yield f"The market's candles are {size}, and there is at most one buy to a candle."
    elif int(values["hour"]) * HOUR_S % candle_s or candle_s > 24 * HOUR_S:
        yield f"The market's candles are {size}, so each buy waits for the next one to close."
    for name in ("max_trade_usd", "max_daily_usd"):
        if (most := getattr(limits, name)) is not None and most < values["amount"]:
            yield f"{name} cuts each buy to {dollars(most)}."
