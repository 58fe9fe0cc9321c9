"""Turning candles into frames, merging the longer timeframes in, and calling the owner's methods on them."""

import inspect
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC
from itertools import chain
from typing import Any, Final, NoReturn, TypeAlias

import numpy as np
import pandas as pd  # type: ignore[import-untyped,unused-ignore]
from numpy.typing import NDArray

from golem.core.calendar import parse_timeframe
from golem.core.candles import Candle
from golem.strategies.frames.declaring import HOOKS, FrameStrategy

Table: TypeAlias = NDArray[np.float64]  # a row for each candle, with a Candle's fields as its columns
Frame: TypeAlias = Any
_PRICES: Final = Candle._fields[1:]

# It would be printed for every candle, about a frame that is too small for it to matter.
warnings.filterwarnings("ignore", "DataFrame is highly fragmented", module="golem_strategy_")


def table_of(candles: Iterable[Candle]) -> Table:
    return np.fromiter(chain.from_iterable(candles), np.float64).reshape(-1, len(Candle._fields))


@dataclass(frozen=True, slots=True)
class Longer:
    """A longer timeframe's columns, ready to merge. Numbers are one block, which pandas copies at one go."""

    closed_s: Table
    names: list[str]
    numbers: Table  # a row for each column; the last cell of each is NaN, for times before the first candle
    others: dict[str, Any]


class Populator:
    def __init__(self, strategy: FrameStrategy) -> None:
        twin = _without_memory(strategy)
        self._candle_s = strategy.candle_s
        self._hooks = [_Hook(twin, name, None) for name in HOOKS if hasattr(twin, name)]
        self._longer_hooks = [_Hook(twin, name, hook.timeframe) for name, hook in strategy.longer_hooks]
        self._layouts: dict[tuple[str, ...], Any] = {}

    def longer(self, timeframe: str, table: Table) -> Longer:
        frame = self._frame(table, ())
        for hook in self._longer_hooks:
            if hook.timeframe == timeframe:
                frame = hook(frame)
        columns = {f"{name}_{timeframe}": column for name, column in frame.items()}
        names = [name for name, column in columns.items() if column.dtype.kind in "fiu"]
        numbers = np.full((len(names), len(table) + 1), np.nan)
        for place, name in enumerate(names):
            numbers[place, :-1] = columns.pop(name).to_numpy(float, na_value=np.nan)
        others = {name: column.array for name, column in columns.items()}
        return Longer(table[:, 0] + parse_timeframe(timeframe), names, numbers, others)

    def populate(self, table: Table, longer: Iterable[Longer]) -> Frame:
        frame = self._frame(table, longer)
        for hook in self._hooks:
            frame = hook(frame)
        return frame

    def _frame(self, table: Table, longer: Iterable[Longer]) -> Frame:
        names, blocks, others = list(_PRICES), [table.T[1:]], {}
        for each in longer:
            # Each row gets the newest longer candle that had closed when the row itself closed.
            places = np.searchsorted(each.closed_s, table[:, 0] + self._candle_s, "right") - 1
            names += each.names
            blocks.append(each.numbers[:, places])
            for name, cells in each.others.items():
                blank = False if cells.dtype.kind == "b" else None
                others[name] = cells.take(places, allow_fill=True, fill_value=blank)
        if (columns := self._layouts.get(layout := tuple(names))) is None:
            self._layouts[layout] = columns = pd.Index(names, dtype=object)  # much the quickest kind to add to
        frame = pd.DataFrame(np.concatenate(blocks).T, columns=columns, copy=False)
        frame.insert(0, "date", pd.DatetimeIndex(table[:, 0].astype(np.int64) * 10**9, tz=UTC).array)
        for name, cells in others.items():
            frame[name] = cells
        return frame


class _Hook:
    def __init__(self, strategy: FrameStrategy, name: str, timeframe: str | None) -> None:
        self.name, self.timeframe = name, timeframe
        self._method: Callable[..., Frame] = getattr(strategy, name)
        self._takes_metadata = len(inspect.signature(self._method).parameters) > 1

    def __call__(self, frame: Frame) -> Frame:
        rows = len(frame)
        metadata: Mapping[str, str] = {"timeframe": self.timeframe} if self.timeframe else {}
        answer = self._method(frame, metadata) if self._takes_metadata else self._method(frame)
        answer = frame if answer is None else answer
        if not isinstance(answer, pd.DataFrame):
            raise TypeError(f"{self.name} returned a {type(answer).__name__}. It must return the frame")
        if len(answer) != rows:
            raise ValueError(
                f"{self.name} was given {rows} rows and returned {len(answer)}. Add columns, and drop no row"
            )
        if not answer.columns.is_unique:
            raise ValueError(f"{self.name} returned two columns named {answer.columns[answer.columns.duplicated()][0]}")
        return answer


def _without_memory(strategy: FrameStrategy) -> FrameStrategy:
    """A copy with the parameters alone. A frame is rebuilt after a restart, and must come out the same."""

    def refuse(name: str) -> NoReturn:
        raise TypeError(f"a method that populates a frame may read parameters, but not {name}. Do that in on_candle")

    kind = type(strategy)
    members: dict[str, object] = {
        name: property(lambda _, name=name: refuse(f"read self.{name}"))  # type: ignore[misc]
        for name in kind.slots
    }
    members["__setattr__"] = lambda _, name, value: refuse(f"set self.{name}")
    twin: FrameStrategy = object.__new__(type(kind.__name__, (kind,), members))
    vars(twin).update({name: value for name, value in vars(strategy).items() if name not in kind.slots})
    return twin
