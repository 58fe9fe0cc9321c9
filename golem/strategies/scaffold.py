"""The file that golem new-strategy writes."""

import keyword
import re
from pathlib import Path
from string import Template
from typing import Final

from golem import strategies
from golem.core.errors import BadInput

_SOURCE: Final = Template('''\
"""Buy when the fast average rises above the slow one, and sell when it falls back. Now make it yours."""

from golem.strategies import EMA, Buy, Cross, Exits, Sell, Strategy, View, indicator, param, state


class $name(Strategy):
    # Settings. Change one with --set fast=12, or search the tunable ones with golem tune.
    fast = param(20, low=2, high=100, tunable=True)
    slow = param(100, low=10, high=400, tunable=True)
    stop_loss = param(0.05, low=0.005, high=0.5)  # a fraction: 0.05 is 5%
    trailing_stop = param(0.08, low=0.005, high=0.5)
    take_profit = param(0.25, low=0.01, high=10)

    # Indicators are fed every closed candle. on_candle waits until they have warmed up.
    fast_average = indicator(lambda self: EMA(self.fast))
    slow_average = indicator(lambda self: EMA(self.slow))

    # Declare whatever it remembers, so that it survives a restart.
    cross = state(Cross())

    def on_candle(self, view: View) -> Buy | Sell | None:
        """Called once for each closed candle. view also has .candle, .candles, .price, .cash and .entry_price."""
        crossed = self.cross.update(self.fast_average.value, self.slow_average.value)
        if crossed > 0 and not view.holding:
            return Buy(fraction=0.5, reason="cross up")  # half of the free cash
        if crossed < 0 and view.holding:
            return Sell(reason="cross down")
        return None

    @property
    def exits(self) -> Exits:
        """Golem watches these for you, even while the strategy is paused or broken."""
        return Exits(stop_loss=self.stop_loss, trailing_stop=self.trailing_stop, take_profit=self.take_profit)

    def objection(self) -> str | None:
        """Refuse values that do not go together."""
        return "fast must be below slow" if self.fast >= self.slow else None
''')


def write_scaffold(name: str) -> Path:
    given = Path(name)
    if not name.isprintable() or name.endswith("/") or not re.search(r"\w", given.name.removesuffix(".py")):
        raise BadInput(f"{name[:60]!r} is no name for a strategy. Give one like breakout or ideas/breakout.py.")
    if given.suffix not in ("", ".py"):
        raise BadInput(f"A strategy is a Python file, so {given.name} must end in .py.")
    path = given.with_suffix(".py")
    if path.stem == "golem":
        raise BadInput("A file named golem.py would hide Golem from Python in that folder. Choose another name.")
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(_SOURCE.substitute(name=_class_name(path.stem)))
    except FileExistsError:
        raise BadInput(f"{path} exists, and was left as it is. Give another name: golem new-strategy NAME") from None
    except OSError as failure:
        raise BadInput(f"Cannot write {path}: {failure.strerror}. Choose a folder that you may write to.") from None
    return path


def _class_name(stem: str) -> str:
    name = "".join(word[0].upper() + word[1:] for word in re.findall(r"[A-Za-z0-9]+", stem)) or "Strategy"
    return (
        name if name.isidentifier() and not keyword.iskeyword(name) and name not in strategies.__all__ else f"My{name}"
    )
