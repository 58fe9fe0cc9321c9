"""The three metrics of a net equity curve, and bootstrap intervals for their paired differences."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Places: TypeAlias = NDArray[np.int64]

RESAMPLES: Final = 10_000
BLOCK_DAYS: Final = 7
_LEAST_BASE: Final = 0.01  # of the capital: a return on what is left of a ruined lineage would mean nothing


@dataclass(frozen=True, slots=True)
class Interval:
    mean: float
    low: float
    high: float


def metrics_of(net_equity: Sequence[float], days: Places | None = None, idle_days: Sequence[int] = ()) -> Floats:
    """Net PnL, Sharpe ratio and drawdown in percent. With `days`, a column of them for each row of days.

    Over nothing but `idle_days` the Sharpe ratio is 0: upkeep is so even that it would come out in the thousands.
    """
    curve = np.asarray(net_equity, dtype=np.float64)
    gains = np.diff(curve)
    returns = np.maximum(gains / np.maximum(curve[:-1], _LEAST_BASE * curve[0]), -1)
    idle = np.isin(np.arange(len(gains)), idle_days)
    if days is not None:
        gains, returns, idle = gains[days], returns[days], idle[days]
    spread = returns.std(axis=-1, ddof=1)
    sharpe = np.sqrt(365) * returns.mean(axis=-1) / np.where((spread > 1e-12) & ~idle.all(axis=-1), spread, np.inf)
    growth = np.cumprod(1 + returns, axis=-1)
    peaks = np.maximum(np.maximum.accumulate(growth, axis=-1), 1)
    return np.stack([gains.sum(axis=-1), sharpe, 100 * (1 - (growth / peaks).min(axis=-1))])


def resampled_seeds(values: Floats, resamples: int = RESAMPLES) -> Floats:
    """Means along the last axis. Every call draws the same seeds, which keeps the arms paired."""
    seeds = values.shape[-1]
    means: Floats = values[..., np.random.default_rng(0).integers(seeds, size=(resamples, seeds))].mean(axis=-1)
    return means


def resampled_days(days: int, window: int, resamples: int = RESAMPLES) -> Places:
    """Rows of days, in blocks that wrap round the end, so that each day is drawn as often as any other."""
    starts = np.random.default_rng(window).integers(days, size=(resamples, -(-days // BLOCK_DAYS), 1))
    places: Places = ((starts + np.arange(BLOCK_DAYS)) % days).reshape(resamples, -1)[:, :days]
    return places


def interval_of(mean: float, resampled: Floats) -> Interval:
    low, high = np.percentile(resampled, (2.5, 97.5))
    return Interval(float(mean), float(low), float(high))
