"""From a request's facts to a template, with no language model. A fact that the template cannot use refuses it."""

import re
from dataclasses import replace
from typing import Final

from golem.assembly.prompt.draft import EXITS, Draft, NotUnderstood, Refused
from golem.assembly.prompt.facts import facts_in
from golem.core.calendar import DAY_S, HOUR_S, WEEK_S, parse_timeframe
from golem.core.trading.cage.limits import LIMIT_NAMES
from golem.core.trading.declarations import Value, parse_number
from golem.strategies.templates import TEMPLATES
from golem.strategies.templates.dca import WEEKDAYS

Facts = dict[str, str]
_SPANS_S: Final = {"hour": HOUR_S, "day": DAY_S, "week": WEEK_S}
_KINDS: Final = {
    "a schedule": ("unit", "weekday", "day_of_month", "saving"),
    "a moving-average cross": ("cross", "golden"),
    "momentum": ("momentum",),
    "watching only": ("watch",),
}
_IN_WORDS: Final = {
    "hold": "never selling",
    "unstopped": "having no stop",
    "reverse": "selling on a cross",
    "weekday": "a day of the week",
    "day_of_month": "a day of the month",
    "clock": "a time of day",
    "buying": "buying",
    "amount": "an amount to buy",
    "stop_loss_pct": "a stop",
    "trailing_stop_pct": "a trailing stop",
    "take_profit_pct": "a take-profit",
    "daily_loss_pct": "a daily loss limit",
    "max_drawdown_pct": "a drawdown limit",
}


def parse(request: str) -> Draft:
    facts = facts_in(request)
    kinds = [kind for kind, marks in _KINDS.items() if facts.keys() & set(marks)]
    if not kinds:
        raise NotUnderstood("The prompt does not say when to buy: on a schedule, on a cross or on momentum.")
    if len(kinds) > 1:
        raise Refused(f"The prompt asks for {' and '.join(kinds)}, but a lineage follows one strategy.")
    if "stop_fraction" in facts:  # as freqtrade writes it
        facts.setdefault("stop_loss_pct", f"{float(facts['stop_fraction']) * 100:g}")
        if _share(facts["stop_loss_pct"]) == float(facts["stop_fraction"]):
            del facts["stop_fraction"]
    draft = dict(zip(_KINDS, (_schedule, _cross, _momentum, _watch), strict=True))[kinds[0]](facts)
    draft = _with_the_rest(draft, facts)
    if unused := [_IN_WORDS.get(name, f"{name.replace('_', ' ')} {said}") for name, said in facts.items()]:
        raise Refused(f"In the prompt, {' and '.join(unused)} does not go with the rest, which asks for {kinds[0]}.")
    return draft


def _share(percent: str) -> float:
    if not (share := parse_number("A percentage", f"{percent}%")):
        raise Refused("In the prompt, 0% would do nothing. Leave it out.")
    return share


def _drop(facts: Facts, *names: str) -> None:
    for name in names:
        facts.pop(name, None)


def _exits(facts: Facts, names: tuple[str, ...] = EXITS) -> dict[str, Value]:
    return {name: _share(facts.pop(name)) for name in names if name in facts}


def _schedule(facts: Facts) -> Draft:
    amount = facts.pop("amount", None) or facts.pop("means", None)
    unit = facts.pop("unit", None if facts.pop("repeats", None) is None else "week")
    if amount is None or unit is None:
        raise Refused(f"The prompt does not say {'how much' if amount is None else 'how often'} to buy.")
    every = int(facts.pop("every", 1))
    if unit not in (*_SPANS_S, "month"):  # a fortnight
        unit, every = "week", 2 * every
    values: dict[str, Value] = {"amount": float(amount), "every": every, "unit": unit}
    if unit == "week" and (day := facts.pop("weekday", None)):
        values["weekday"] = next(name for name in WEEKDAYS if name.startswith(day))
    if unit == "month" and "day_of_month" in facts:
        values["day_of_month"] = int(facts.pop("day_of_month"))
    if unit != "hour" and "clock" in facts:
        values["hour"] = _hour(facts.pop("clock"))
    exits = _exits(facts)
    if not exits and (idle := [_IN_WORDS[name] for name in ("daily_loss_pct", "max_drawdown_pct") if name in facts]):
        raise Refused(f'Scheduled buys are exempt from {idle[0]}. Say "stop at -15%" or "quit if I lose 15%".')
    _drop(
        facts, "saving", "buying", *(() if exits else ("hold",)), *(() if "stop_loss_pct" in exits else ("unstopped",))
    )
    return Draft("dca", values | exits)


def _hour(clock: str) -> int:
    if not (digits := re.match(r"\d+", clock)):
        return 12 if clock == "noon" else 0
    hour = int(digits[0])
    return hour % 12 + 12 * clock.endswith("pm") if clock.endswith("m") and hour <= 12 else hour


def _cross(facts: Facts) -> Draft:
    periods = [50, 200] if "golden" in facts else [20, 50]
    if "one" in facts:
        periods = sorted(int(facts.pop(name)) for name in ("one", "other"))
    else:
        periods = [int(facts.pop(name, usual)) for name, usual in zip(("fast", "slow"), periods, strict=True)]
    values: dict[str, Value] = {"fast": periods[0], "slow": periods[1], **_no_stop(facts), **_exits(facts)}
    if facts.pop("average", None) == "ema":
        values["exponential"] = True
    _drop(facts, "cross", "golden", "reverse", "buying")
    simple = values.keys() <= {"fast", "slow", "stop_loss_pct"}
    unit_s = _SPANS_S.get(facts.pop("bar", ""))
    return _sized(Draft("sma-cross" if simple else "ma-cross", values, average_unit_s=unit_s), facts)


def _no_stop(facts: Facts) -> dict[str, Value]:
    if "stop_loss_pct" in facts or facts.pop("unstopped", None) is None:
        return {}
    return {"stop_loss_pct": 1.0}


def _momentum(facts: Facts) -> Draft:
    values = _no_stop(facts) | _exits(facts, ("stop_loss_pct", "take_profit_pct"))
    if "rise_pct" in facts:
        values["entry_momentum_threshold"] = _share(facts.pop("rise_pct"))
    if "lookback" in facts:
        values["lookback_period_hours"] = int(facts.pop("lookback")) * _SPANS_S[facts.pop("span")] // HOUR_S
    if "max_position_share" in facts or "amount" in facts:
        values["max_position_pct"] = _share(facts.get("max_position_share", "100"))
    _drop(facts, "momentum", "buying")
    return _sized(Draft("trend-following", values), facts)


def _sized(draft: Draft, facts: Facts) -> Draft:
    """These templates buy with a share of the cash, so a fixed amount is a limit on each buy."""
    if "amount" not in facts or "max_trade_usd" in facts:
        return draft
    usd = float(facts.pop("amount"))
    is_covered = usd <= TEMPLATES[draft.template_id].capital_usd(draft.parameters)
    return replace(draft, limits={"max_trade_usd": usd}, others={} if is_covered else {"capital": 2 * usd})


def _watch(facts: Facts) -> Draft:
    _drop(facts, "watch")
    if "stop_loss_pct" in facts:
        raise Refused("The prompt asks only to watch, so a stop would have nothing to sell.")
    return Draft("market-observer")


def _with_the_rest(draft: Draft, facts: Facts) -> Draft:
    limits, others = dict(draft.limits), dict(draft.others)
    for name in LIMIT_NAMES:
        if name in facts:
            limits[name] = _share(facts.pop(name)) if name.endswith(("_pct", "_share")) else float(facts.pop(name))
    if capital := facts.pop("capital", None) or facts.pop("means", None):
        others["capital"] = float(capital)
    if "fee_pct" in facts:
        others["fee_bps"] = round(float(facts.pop("fee_pct")) * 100, 6)
    candles = facts.pop("candles", None)
    candle_s = parse_timeframe({"hourly": "1h", "daily": "1d"}.get(candles, candles)) if candles else None
    return replace(draft, limits=limits, others=others, asset=facts.pop("asset", None), candle_s=candle_s)
