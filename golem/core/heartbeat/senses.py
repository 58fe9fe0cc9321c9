"""What a Golem measures of the market, once per closed candle: readings, regime and forecasts."""

from collections.abc import Collection
from dataclasses import dataclass, field
from math import dist, fsum, sqrt
from typing import Final

from golem.core.candles import Candle
from golem.core.conditions import Conditions
from golem.core.heartbeat.probes.probe import Readings
from golem.core.heartbeat.regime import Regime, gas_level, liquidity_level, trend_of
from golem.core.indicators import EMA, RSI, Cross
from golem.core.windows import Windows

LOOKBACK: Final = 20


def mean_and_deviation(points: Collection[float]) -> tuple[float, float]:
    count, held = len(points), tuple(points)
    mean = fsum(held) / count
    return mean, dist(held, (mean,) * count) / sqrt(count)


@dataclass(slots=True)
class Senses:
    closes: list[float] = field(default_factory=list)
    returns: list[float] = field(default_factory=list)
    rsi: RSI = field(default_factory=lambda: RSI(14))
    macd_fast: EMA = field(default_factory=lambda: EMA(12))
    macd_slow: EMA = field(default_factory=lambda: EMA(26))
    macd_signal: EMA = field(default_factory=lambda: EMA(9))
    macd_cross: Cross = field(default_factory=Cross)
    conditions: Conditions | None = None
    regime: Regime = field(default_factory=Regime)
    forecasts: dict[str, bool] = field(default_factory=dict)  # by domain; True is up, above or healthy

    def take_in(
        self, candle: Candle, conditions: Conditions | None, windows: Windows, readings: Readings
    ) -> dict[str, bool]:
        """Fill in the readings, move the regime, and return what happened in each domain. A tie is left out."""
        outcomes: dict[str, bool] = {}
        self._read_price(candle.close, windows, readings, outcomes)
        self._read_momentum(candle, windows, readings)
        if conditions:
            self._read_chain(conditions, windows, readings, outcomes)
        return outcomes

    def judge(self, outcomes: dict[str, bool]) -> dict[str, bool]:
        """Which standing forecasts came true. The next forecast is that each outcome repeats."""
        forecasts = self.forecasts
        verdicts = {}
        for domain, fact in outcomes.items():
            if domain in forecasts:
                verdicts[domain] = forecasts[domain] == fact
            forecasts[domain] = fact
        return verdicts

    def _read_price(self, close: float, windows: Windows, readings: Readings, outcomes: dict[str, bool]) -> None:
        closes, returns = self.closes, self.returns
        if closes:
            change = readings.price_change = close / closes[-1] - 1
            if change:
                outcomes["price_direction"] = change > 0
            usual = windows.moves.median()
            if usual is not None and abs(change) != usual:
                outcomes["volatility_regime"] = abs(change) > usual
            windows.moves.add(abs(change))
            returns.append(change)
            del returns[:-LOOKBACK]
        closes.append(close)
        del closes[:-LOOKBACK]
        if len(returns) == LOOKBACK:
            self.regime.trend_direction = trend_of(close, *mean_and_deviation(closes))
            _, volatility = mean_and_deviation(returns)
            windows.volatility.add(volatility)
            if windows.volatility.count >= LOOKBACK:
                self.regime.volatility_quintile = 1 + int(5 * windows.volatility.rank(volatility))

    def _read_momentum(self, candle: Candle, windows: Windows, readings: Readings) -> None:
        self.rsi.update(candle)
        if self.rsi.seen == self.rsi.period:
            readings.rsi = self.rsi.value
        line = self.macd_fast.add(candle.close) - self.macd_slow.add(candle.close)
        if self.macd_slow.seen < self.macd_slow.period:
            return
        signal = self.macd_signal.add(line)
        if self.macd_signal.seen < self.macd_signal.period:
            return
        readings.macd_crossed = self.macd_cross.update(line, signal) != 0
        if windows.macd.count >= windows.macd.capacity:
            _, deviation = mean_and_deviation(windows.macd.points)
            readings.macd_sigmas = abs(line - signal) / deviation if deviation else None
        windows.macd.add(line - signal)

    def _read_chain(self, now: Conditions, windows: Windows, readings: Readings, outcomes: dict[str, bool]) -> None:
        before, self.conditions = self.conditions or Conditions(), now
        if now.gas_gwei is not None:
            if usual := fsum(windows.gas.points):
                ratio = readings.gas_over_mean = now.gas_gwei * len(windows.gas.points) / usual
                self.regime.gas_price_level = gas_level(ratio)
                if ratio != 1:
                    outcomes["gas_pattern"] = ratio > 1
            windows.gas.add(now.gas_gwei)
        if now.liquidity is not None:
            if depth := windows.liquidity.median():
                self.regime.liquidity_condition = liquidity_level(now.liquidity / depth)
            windows.liquidity.add(now.liquidity)
        if now.tvl is not None and before.tvl:
            readings.tvl_change = now.tvl / before.tvl - 1
        if now.supply_apy is not None and before.supply_apy is not None and now.supply_apy != before.supply_apy:
            outcomes["yield_trend"] = now.supply_apy > before.supply_apy
        if now.protocol_healthy is not None:
            outcomes["protocol_behavior"] = now.protocol_healthy
