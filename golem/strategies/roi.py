"""A profit target that falls as a position ages."""

from collections.abc import Mapping
from math import isfinite

from golem.strategies.view import View


class Roi:
    """`Roi({0: 0.04, 120: 0.01})` asks for 4% at first, and for 1% once two hours have passed."""

    __slots__ = ("_steps",)

    def __init__(self, table: Mapping[int, float] | Mapping[str, float]) -> None:
        self._steps = sorted(((float(minutes), float(profit)) for minutes, profit in table.items()), reverse=True)
        if not all(minutes >= 0 and isfinite(profit) for minutes, profit in self._steps):
            raise ValueError("Roi maps minutes held, from 0 up, to a profit such as 0.04")

    def reached(self, view: View) -> bool:
        held, profit = view.held_minutes, view.profit
        if held is None or profit is None:
            return False
        return next((profit > target for minutes, target in self._steps if held >= minutes), False)
