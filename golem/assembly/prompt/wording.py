"""What a drafted lineage will do, in sentences. They are made from the charter, so they hold whoever drafted it."""

from collections.abc import Iterator, Mapping
from typing import Any, Final

from golem.core.calendar import HOUR_S, duration_text, timeframe_text
from golem.core.charter import Charter
from golem.core.money import dollars, to_usd
from golem.strategies.templates.dca import period_s
from golem.strategies.templates.stablecoin_yield import UTILIZATION_MARGIN
from golem.strategies.templates.yield_optimizer import APY_MARGIN

_LIMITS: Final = {
    "lineage_loss_pct": "Once {} of the capital is lost, sell everything and pause.",
    "daily_loss_pct": "After losing {} in a day, buy nothing until 00:00 UTC.",
    "max_drawdown_pct": "After a fall of {} from the capital's 24-hour peak, buy nothing for 24 hours.",
}


def percent(share: float) -> str:
    return f"{share * 100:g}%"


def in_words(charter: Charter) -> list[str]:
    values: Mapping[str, Any] = charter.strategy.values
    match charter.strategy.name:
        case "dca":
            trading = _saving(charter, values)
        case "eth-dca":
            weekly = {"amount": values["weekly_amount"], "every": 1, "unit": "week", "weekday": "monday", "hour": 14}
            trading = _saving(charter, weekly | {"day_of_month": 1})
        case "trend-following":
            trading = _momentum(charter, values)
        case "market-observer":
            trading = _watching(charter, values)
        case "stablecoin-yield":
            trading = _lending(charter, values)
        case "lp-management":
            trading = _pooling(charter, values)
        case "yield-optimizer":
            trading = _splitting(charter, values)
        case _:
            trading = _crossing(charter, values)
    return list(trading)


def _saving(charter: Charter, values: Mapping[str, Any]) -> Iterator[str]:
    unit, capital = values["unit"], to_usd(charter.capital_micros)
    how_often = f"every {unit}" if values["every"] == 1 else f"every {values['every']} {unit}s"
    day = {"week": f" on {values['weekday'].title()}", "month": f" on day {values['day_of_month']}"}.get(unit, "")
    at = "" if unit == "hour" else f" at {values['hour']:02}:00 UTC"
    yield f"Buy {dollars(values['amount'])} of {charter.market.asset} {how_often}{day}{at}."
    exits = list(_exits(charter, values, caged=_has_exit(values)))
    yield from exits
    if exits:
        yield "After such a sale the buys go on as planned. A buy that falls due while Golem is down is skipped."
    elif charter.limits.lineage_loss_pct is None:
        yield "Never sell, until the lineage ends: there is no stop."
    yield from _loss_limits(charter, *(_LIMITS if exits else ["lineage_loss_pct"]))
    buys = int(capital // values["amount"])
    lasts = duration_text(buys * period_s(values))
    yield f"Start with {_capital(charter)}, which pays for {buys:,} of these buys, or about {lasts}."


def _has_exit(values: Mapping[str, Any]) -> bool:
    return any(values.get(name) for name in ("stop_loss_pct", "trailing_stop_pct", "take_profit_pct"))


def _crossing(charter: Charter, values: Mapping[str, Any]) -> Iterator[str]:
    kind, candle_s = "exponential" if values.get("exponential") else "simple", charter.market.candle_s
    yield (
        f"Buy {charter.market.asset} with {_stake(charter, 1)} when the {kind} average of {values['fast']:,} candles "
        f"crosses above that of {values['slow']:,}, and sell on the reverse."
    )
    fast, slow = (duration_text(values[name] * candle_s) for name in ("fast", "slow"))
    yield f"A candle is {timeframe_text(candle_s)}, so the averages span about {fast} and {slow}."
    yield from _protection(charter, values)


def _momentum(charter: Charter, values: Mapping[str, Any]) -> Iterator[str]:
    span_s = max(1, values["lookback_period_hours"] * 3_600 // charter.market.candle_s) * charter.market.candle_s
    yield (
        f"Buy {charter.market.asset} with {_stake(charter, values['max_position_pct'])} when it has risen "
        f"{percent(values['entry_momentum_threshold'])} in {duration_text(span_s)}, and sell on an equal fall."
    )
    yield from _protection(charter, values)


def _watching(charter: Charter, values: Mapping[str, Any]) -> Iterator[str]:
    told = "report" if values["alert_on_opportunity"] else "look for, but do not report,"
    yield f"Watch {charter.market.asset}, and {told} a steady rise over {values['observation_period_hours']} hours."
    if values["auto_trade"]:
        yield "Buy into such a rise with 15% of the cash, and sell when it fades."
        yield from _protection(charter, values)
    else:
        yield "Never trade."


def _lending(charter: Charter, values: Mapping[str, Any]) -> Iterator[str]:
    least, most = values["min_supply_apy"], values["max_utilization"]
    yield (
        f"Lend {percent(values['max_allocation_per_protocol'])} of the capital while lending pays {percent(least)} a "
        f"year or more, and at most {percent(most)} of the pool is lent out."
    )
    yield (
        f"Take it back when the rate is under {percent(least - values['rebalance_threshold_apy'])}, "
        f"over {percent(most + UTILIZATION_MARGIN)} is lent out, or the pool is unhealthy."
    )
    yield from _stakes_guarded(charter)


def _pooling(charter: Charter, values: Mapping[str, Any]) -> Iterator[str]:
    yield (
        f"Provide liquidity for {charter.market.asset} from {percent(values['range_width_pct'])} below its price to as "
        f"far above, and move that range when the price has moved {percent(values['rebalance_threshold_pct'])}."
    )
    yield "Reinvest its fees." if values["compound_fees"] else "Keep its fees as cash."
    yield f"Leave for a day when it is {percent(values['max_il_tolerance_pct'])} behind holding what went in."
    yield from _stakes_guarded(charter)


def _splitting(charter: Charter, values: Mapping[str, Any]) -> Iterator[str]:
    yield (
        f"Lend up to {percent(values['max_allocation_per_protocol'])} of the capital, and put as much into liquidity "
        f"for {charter.market.asset} within {percent(values['lp_range_width_pct'])} of its price."
    )
    every = duration_text(values["rebalance_check_interval_hours"] * HOUR_S)
    floor = percent(values["min_apy_threshold"] * (1 - APY_MARGIN))
    yield f"Look every {every}, and leave either once it pays under {floor} a year."
    yield from _stakes_guarded(charter)


def _stakes_guarded(charter: Charter) -> Iterator[str]:
    if "liquidity" in charter.strategy.uses:
        yield "A range has no stop: it holds more coins as the price falls, and loses with them."
        if (loss := charter.limits.max_impermanent_loss_pct) is not None:
            yield f"It is closed at an impermanent loss of {percent(loss)}."
    yield from _loss_limits(charter, *_LIMITS)
    yield f"Start with {_capital(charter)}."


def _capital(charter: Charter) -> str:
    capital = dollars(to_usd(charter.capital_micros))
    if charter.chain is None:
        return f"{capital} on paper"
    return f"{capital} of {'REAL MONEY' if charter.chain.network.real_money else 'play money'} on {charter.network}"


def _stake(charter: Charter, share: float) -> str:
    most, cash = charter.limits.max_trade_usd, "all the cash" if share == 1 else f"{percent(share)} of the cash"
    return cash if most is None else f"{cash}, up to {dollars(most)},"


def _protection(charter: Charter, values: Mapping[str, Any]) -> Iterator[str]:
    yield from _exits(charter, values, caged=True)
    yield from _loss_limits(charter, *_LIMITS)
    yield f"Start with {_capital(charter)}."


def _exits(charter: Charter, values: Mapping[str, Any], caged: bool) -> Iterator[str]:
    if charter.plain:
        return
    stops = (values.get("stop_loss_pct"), charter.limits.stop_loss_pct if caged else None)
    if (stop := min((each for each in stops if each), default=1)) < 1:
        yield f"Sell all of it when the price is {percent(stop)} below the average price paid."
    if trail := values.get("trailing_stop_pct"):
        yield f"Sell all of it when the price is {percent(trail)} below its highest since the first buy."
    if target := values.get("take_profit_pct"):
        yield f"Sell all of it when the price is {percent(target)} above the average price paid."


def _loss_limits(charter: Charter, *names: str) -> Iterator[str]:
    for name in names:
        if (share := getattr(charter.limits, name)) is not None:
            yield _LIMITS[name].format(percent(share))
