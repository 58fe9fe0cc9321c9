"""Turning each closed candle into a row of the tape."""

from collections.abc import Mapping
from math import nan, sqrt
from typing import Final

from golem.core.calendar import DAY_S, FIRST_MONDAY_S, HOUR_S
from golem.core.candles import Candle
from golem.core.heartbeat.probes.probe import Readings
from golem.core.heartbeat.senses import LOOKBACK
from golem.core.life import Life
from golem.core.mind.episodes import remember
from golem.core.mind.features import OUTCOMES, REGISTRY
from golem.core.mind.feelings import feel
from golem.core.mind.tape import CLOSE, DEFAULT_SAID_TRUE

_VOLUME_MEMORY: Final = 2_000  # candles
_FULL_SURPRISE: Final = 4  # deviations
_ROOT_5: Final = sqrt(5)
_ROOT_20: Final = sqrt(20)
_TRENDS, _GAS, _LIQUIDITY = (
    {None: nan} | {label: float(place) for place, label in enumerate(REGISTRY[name].labels)}
    for name in ("trend_direction", "gas_price_level", "liquidity_condition")
)


def record(life: Life, candle: Candle, readings: Readings, outcomes: Mapping[str, bool]) -> None:
    """Call it after the senses have taken the candle in, and before they move their forecasts on."""
    mind, senses, windows = life.state.mind, life.state.estate.senses, life.windows
    tape, regime, habits, close = windows.tape, senses.regime, mind.habits, candle.close
    deviation = vol_ratio = ret_1 = ret_5 = ret_20 = nan
    if len(senses.returns) == LOOKBACK and tape.rows >= LOOKBACK and (deviation := windows.volatility.points[-1]):
        vol_ratio = deviation / (windows.volatility.median() or nan)
        ret_1 = senses.returns[-1] / deviation
        ret_5 = (close / senses.closes[-6] - 1) / (deviation * _ROOT_5)
        ret_20 = (close / tape.value(tape.rows - LOOKBACK, CLOSE) - 1) / (deviation * _ROOT_20)
        mind.surprise = min(1.0, abs(ret_1) / _FULL_SURPRISE)
    volume_ratio = candle.volume / habits.volume if habits.volume else nan
    habits.volume += (candle.volume - habits.volume) / min(_VOLUME_MEMORY, tape.rows + 1)
    closed_s, said = candle.time_s + readings.candle_s, senses.forecasts
    row = [
        *candle,
        deviation,
        regime.volatility_quintile if windows.volatility.count >= LOOKBACK else nan,
        _TRENDS[regime.trend_direction],
        _GAS[regime.gas_price_level],
        _LIQUIDITY[regime.liquidity_condition],
        nan if readings.price_change is None else abs(readings.price_change),
        nan if readings.rsi is None else readings.rsi,
        nan if readings.macd_sigmas is None else readings.macd_sigmas,
        nan if readings.tvl_change is None else abs(readings.tvl_change),
        nan if readings.gas_over_mean is None else readings.gas_over_mean,
        nan if readings.vpin is None else readings.vpin,
        ret_1,
        ret_5,
        ret_20,
        vol_ratio,
        closed_s % DAY_S // HOUR_S,
        (closed_s - FIRST_MONDAY_S) // DAY_S % 7,
        volume_ratio,
        deviation,
    ]
    for domain in OUTCOMES:
        row.append(
            outcomes[domain] + DEFAULT_SAID_TRUE * said[domain] if domain in outcomes and domain in said else nan
        )
    tape.add(row)
    if (weather := _weather(habits.weather, vol_ratio)) != habits.weather:
        remember(life, "regime_shift", f"The market went from {habits.weather} to {weather}.")
        habits.weather = weather
        feel(life, "regime shift", 0.6)


def _weather(before: str, vol_ratio: float) -> str:
    """The regime's own label changes every few candles even on pure noise. These bands are wide, and sticky."""
    if vol_ratio > 1.6:
        return "stormy"
    if vol_ratio < 0.5:
        return "calm"
    return "normal" if (vol_ratio < 1.1 if before == "stormy" else vol_ratio > 0.9) else before
