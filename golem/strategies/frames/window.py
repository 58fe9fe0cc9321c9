"""The frame as of the newest candle. It is made of closed candles alone, so no method can find a later one in it."""

from collections import deque
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd  # type: ignore[import-untyped,unused-ignore]

from golem.core.candles import Candle
from golem.core.errors import suggestion
from golem.strategies.frames.declaring import FrameStrategy
from golem.strategies.frames.populating import Frame, Longer, Populator, table_of


class Row(Mapping[str, Any]):
    """The newest row, read a cell at a time, since a strategy seldom wants them all."""

    def __init__(self, frame: Frame) -> None:
        self._frame = frame

    def __getitem__(self, name: str) -> Any:
        if name not in self._frame.columns:
            raise KeyError(f"the frame has no column {name}.{suggestion(str(name), map(str, self))}")
        cell = self._frame[name].array[-1]
        if cell is pd.NA or isinstance(cell, np.void):  # void: pandas was told to set new columns on no rows
            return float("nan")
        return cell.item() if isinstance(cell, np.number | np.bool_) else cell

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._frame.columns:
            raise AttributeError(f"the frame has no column {name}")
        return self[name]

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self._frame.columns else default

    def __iter__(self) -> Iterator[str]:
        yield from self._frame.columns

    def __len__(self) -> int:
        return len(self._frame.columns)


class Window:
    """Populates on demand, and at most once for each candle of each timeframe."""

    def __init__(self, strategy: FrameStrategy, own: deque[Candle], longer: Mapping[str, deque[Candle]]) -> None:
        self._populator = Populator(strategy)
        self._own, self._longer = own, longer
        self._table = table_of(())
        self._frame: Frame = None
        self._merged: dict[str, tuple[Candle, Longer]] = {}

    def frame(self) -> Frame:
        own, table = self._own, self._table
        if len(table) and table[-1, 0] == own[-1].time_s:
            return self._frame
        follows = len(table) and table[-1, 0] == own[-2].time_s
        table = np.concatenate([table, [own[-1]]])[-len(own) :] if follows else table_of(own)
        self._frame = self._populator.populate(table, [self._longer_of(timeframe) for timeframe in self._longer])
        self._table = table
        return self._frame

    def row(self) -> Row:
        return Row(self.frame())

    def _longer_of(self, timeframe: str) -> Longer:
        candles, known = self._longer[timeframe], self._merged.get(timeframe)
        if known is None or known[0] is not candles[-1]:
            known = self._merged[timeframe] = candles[-1], self._populator.longer(timeframe, table_of(candles))
        return known[1]
