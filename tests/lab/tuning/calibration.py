"""Markets whose truth is known. Run it with: walks|trends CANDLES TRIALS [FIRST LAST], as docs/tuning.md does."""

import math
import random
import sys
import tempfile
import time
from pathlib import Path

from golem.lab.tuning.search import Effort, Search
from tests.world import candles_from, write_candles

VOLATILITY = 0.006
RANGES = ["fast=5..50", "slow=20..200"]
FREE = {"fee_bps": 0, "slippage_bps": 0}


def log_returns(seed, count, *, clustered=False, drift=0.0, trend=0.0, regime=200):
    """`drift` and `trend` are in standard deviations a candle. A trend turns once in `regime` candles, at random."""
    chance, variance, returns = random.Random(seed), 1.0, []
    direction = chance.choice((-1, 1))
    for _ in range(count):
        shock = chance.gauss(0, 1)
        if clustered:  # GARCH(1, 1), with Student's t of five degrees
            shock *= math.sqrt(variance * 3 / chance.gammavariate(2.5, 2))
            variance = 0.02 + 0.1 * shock**2 + 0.88 * variance
        if chance.random() < 1 / regime:
            direction = -direction
        returns.append(VOLATILITY * (shock + drift + trend * direction))
    return returns


def write_market(path, returns):
    rows, price = [], 1000.0
    for change in returns:
        close = price * math.exp(change)
        rows.append((price, max(price, close) * 1.001, min(price, close) * 0.999, close))
        price = close
    return write_candles(path, candles_from(rows))


def measure(which, candles, trials, first=0, last=49):
    if which == "walks":
        cases = [(seed, {"clustered": seed % 50 >= 25}, FREE) for seed in range(last + 1)]
    else:
        cases = [(100 + n, {"trend": (0.1, 0.2, 0.3)[n // 5]}, {}) for n in range(15)]
    with tempfile.TemporaryDirectory() as folder:
        for seed, market, costs in cases[first : last + 1]:
            data = write_market(Path(folder) / "market.csv", log_returns(seed, candles, **market))
            found = Search({"data": data, **costs}, (), RANGES, Effort(trials)).run()
            print(seed, market, found.verdict, f"p={found.p_value:.4f} {found.unseen.return_pct:+.1f}%", flush=True)
    print(f"{time.process_time():.0f} s of CPU")


if __name__ == "__main__":
    measure(sys.argv[1], *map(int, sys.argv[2:]))
