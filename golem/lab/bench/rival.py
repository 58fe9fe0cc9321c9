"""SMA 20/50 as a user of backtesting.py would write it. As a script it prints a file's trades as JSON.

It imports nothing of Golem's, so that its process pays for its own libraries only.
"""

import importlib
import io
import json
import sys
import warnings
from contextlib import redirect_stderr
from typing import Any, Final

pandas: Any = importlib.import_module("pandas")
library: Any = importlib.import_module("backtesting.lib")

_TIE: Final = 1e-12  # of the price


class SmaCross(library.Strategy):  # type: ignore[misc]  # the library has no types
    def init(self) -> None:
        fast, slow = (pandas.Series(self.data.Close).rolling(count).mean() for count in (20, 50))
        # Both lines stand still through a tie, as Golem's Cross does. Otherwise rounding would pick the side.
        tied = (fast - slow).abs() <= _TIE * slow
        self.fast, self.slow = (self.I(line.mask(tied).ffill) for line in (fast, slow))

    def next(self) -> None:
        if library.crossover(self.fast, self.slow):
            self.buy()
        elif library.crossover(self.slow, self.fast):
            self.position.close()


def read(path: str) -> Any:
    return pandas.read_csv(path, index_col=0, parse_dates=True, date_format="ISO8601").rename(columns=str.capitalize)


def prepare(frame: Any) -> Any:
    with warnings.catch_warnings(action="ignore"):
        return library.FractionalBacktest(frame, SmaCross, cash=10_000, commission=0.001, finalize_trades=True)


def run(test: Any) -> list[tuple[int, float, int, float]]:
    """The time and price of each entry and its exit."""
    with warnings.catch_warnings(action="ignore"), redirect_stderr(io.StringIO()):  # it draws a progress bar
        trades = test.run()["_trades"]
    rows = zip(trades.EntryTime, trades.EntryPrice, trades.ExitTime, trades.ExitPrice, strict=True)
    return [(int(entered.timestamp()), paid, int(left.timestamp()), got) for entered, paid, left, got in rows]


if __name__ == "__main__":
    print(json.dumps(run(prepare(read(sys.argv[1])))))
