"""Refusing a strategy whose rows change when later candles are added.

A running strategy is never given a later candle, so a peek cannot flatter its results. But its newest row would hold
something other than its author saw in a notebook, and it is kinder to say so than to trade on that.
"""

from collections.abc import Callable, Iterator, Sequence
from math import inf
from typing import Any, Final

import numpy as np
import pandas as pd  # type: ignore[import-untyped,unused-ignore]

from golem.core.calendar import iso, parse_timeframe
from golem.core.candles import Candle, resample
from golem.strategies.frames.declaring import FrameStrategy
from golem.strategies.frames.populating import Frame, Populator, table_of
from golem.strategies.running import Running

SAMPLE_CANDLES: Final = 10_000  # or more, if the strategy's own frames reach further back
_EARLY_CUTS: Final = (1, 2, 5, 12)  # a backfill shows only before an indicator's first value
_EVEN_CUTS: Final = 5
_CUTS_PER_SIGNAL: Final = 4
_SIGNAL_CUTS: Final = 24
_SIGNAL_VALUES: Final = 8  # a column with no more than this is taken for a signal
_SHOCK_CANDLES: Final = 48
_SHOCKS: Final = (1.3, 0.7)
_TOLERANCE: Final = 1e-9
_NAMED: Final = 4
_LATE_CANDLES: Final = 48  # an average that starts with the frame may cross a little later
_RENAMED: Final = {"buy": "enter_long", "sell": "exit_long"}


def check_frames(
    running: Running, real: Sequence[Candle], made_up: Sequence[Candle], alive: Callable[[], None]
) -> None:
    """Raises ValueError, with the column named. `alive` is called before each call into the owner's code."""
    columns: set[str] = set()
    for candles, label in ((real, ""), (made_up, " on made-up candles")):
        if not candles:
            continue
        trial = _Trial(running, candles[-max(SAMPLE_CANDLES, 2 * running.reach) :], label, alive)
        if trial.whole is not None:
            trial.check_for_peeks()
            trial.check_reach()
            trial.check_signals_fire()
            columns.update(trial.whole.columns)
    if type(running.strategy).on_candle is not FrameStrategy.on_candle:
        return
    for old, new in _RENAMED.items():
        if old in columns and new not in columns:
            raise ValueError(f"column {old!r} would do nothing in Golem. Name it {new}. See docs/porting.md")
    if "enter_long" not in columns:
        raise ValueError("it would never buy. Set the column enter_long in populate_entry_trend, or write on_candle")


class _Trial:
    def __init__(self, running: Running, candles: Sequence[Candle], label: str, alive: Callable[[], None]) -> None:
        assert isinstance(running.strategy, FrameStrategy)
        self._running, self._candles, self._label, self._alive = running, candles, label, alive
        self._populator, self._candle_s = Populator(running.strategy), running.strategy.candle_s
        self._table = table_of(candles)
        self._sizes_s = {name: parse_timeframe(name) for name in running.longer}
        self._longer = {name: table_of(resample(candles, self._candle_s, size)) for name, size in self._sizes_s.items()}
        self.whole = self._through(len(candles))

    def check_for_peeks(self) -> None:
        count = len(self._candles)
        if changed := _changed(self.whole, self._through(count), count):
            raise ValueError(
                f"column {changed[0][0]!r} differs between two runs on the same candles. Seed what is random"
            )
        ratios = {1, *(track.ratio for track in self._running.longer.values())}
        even = {count * part // _EVEN_CUTS - part for part in range(1, _EVEN_CUTS + 1)}
        signals = list(dict.fromkeys(_signal_cuts(self.whole)))[:_SIGNAL_CUTS]
        for cut in sorted({*even, *signals, *(early * ratio for early in _EARLY_CUTS for ratio in ratios)}):
            if 0 < cut < count:
                self._compare(cut, self._through(cut))
        # A signal that only a bad future would cancel looks the same with no future at all, so each gets another.
        for cut in [*signals, count]:
            for factor in _SHOCKS:
                self._compare(cut, self._through(cut, self._shock(cut, factor)))

    def check_reach(self) -> None:
        """A column that needs more candles than a frame holds would be empty for ever, and say nothing."""
        running = self._running
        if len(self._candles) < running.reach or (short := self._through(len(self._candles), windowed=True)) is None:
            return
        shared = short.columns.intersection(self.whole.columns)
        if not (empty := [name for name in shared if short[name].isna().all() and self.whole[name].notna().any()]):
            return
        # A long period waits as long from any start. A column that waits for a rare event does not.
        ratio = max([1, *(track.ratio for track in running.longer.values())])
        later = _Trial(running, self._candles[3 * ratio :], self._label, self._alive).whole
        for name in empty:
            wait, again = _wait(self.whole[name]), _wait(later[name]) if later is not None and name in later else inf
            if wait > 3 * ratio and abs(again - wait) <= ratio:
                raise ValueError(
                    f"column {name!r} needs more candles than its frame holds, and would always be empty. "
                    "Set warmup, or on_timeframe's, to its longest period"
                )

    def check_signals_fire(self) -> None:
        """A comparison with an empty column is false rather than empty, so `check_reach` cannot see it."""
        count = len(self._candles)
        fired: set[str] = set()
        tried: set[int] = set()
        for name, column in self.whole.items():
            if not len(rows := _firing_rows(column)):
                continue
            cuts = _cuts_after(rows)
            for cut in [*cuts, *(min(cut + _LATE_CANDLES, count) for cut in cuts)]:
                if name in fired or cut in tried:
                    continue
                tried.add(cut)
                if (short := self._through(cut, windowed=True)) is not None:
                    fired.update(each for each, cells in short.items() if len(_firing_rows(cells)))
            if name not in fired and self._through(max(cuts), windowed=True) is not None:
                raise ValueError(
                    f"column {name!r} needs more candles than its frame holds, and would never fire. "
                    "Set warmup, or on_timeframe's, to its longest period"
                )

    def _compare(self, cut: int, other: Frame) -> None:
        if other is None or not (changed := _changed(self.whole, other, cut)):
            return
        (name, row), rest = changed[0], ", ".join(repr(name) for name, _ in changed[1:_NAMED])
        raise ValueError(
            f"column {name!r} looks ahead:{self._label} its value for {iso(self._candles[row].time_s)} "
            f"changes with the candles that come later{f', as with {rest}' if rest else ''}. "
            "Compute each row from that row and earlier ones: "
            "no negative shift, centred window or backfill, and rolling() or expanding() for a maximum or a mean"
        )

    def _shock(self, cut: int, factor: float) -> list[Candle]:
        last, candles = self._candles[cut - 1], []
        for step in range(1, _SHOCK_CANDLES + 1):
            close = last.close * (factor if step == 1 else factor**0.1)
            high, low = max(last.close, close) * 1.001, min(last.close, close) * 0.999
            volume = (self._candles[cut - 1].volume + 1) * factor**10
            candles.append(last := Candle(last.time_s + self._candle_s, last.close, high, low, close, volume))
        return candles

    def _through(self, cut: int, future: Sequence[Candle] = (), windowed: bool = False) -> Frame:
        """The frame of the first `cut` candles, and then `future`. None if that is too few for its methods."""
        running, now_s = self._running, self._candles[cut - 1].time_s + self._candle_s
        own, longer, warm = np.concatenate([self._table[:cut], table_of(future)]), {}, cut >= running.own.needed
        for name, size_s in self._sizes_s.items():
            track, table = running.longer[name], self._longer[name]
            past = table[table[:, 0] + size_s <= now_s]
            tail = resample([*self._candles[max(0, cut - track.ratio) : cut], *future], self._candle_s, size_s)
            table = np.concatenate([past, table_of(each for each in tail if each.time_s + size_s > now_s)])
            longer[name] = table[-track.window :] if windowed else table
            warm = warm and len(past) >= track.needed
        self._alive()
        try:
            merged = [self._populator.longer(name, table) for name, table in longer.items()]
            return _readable(self._populator.populate(own[-running.own.window :] if windowed else own, merged))
        except Exception as failure:
            if not warm:
                return None  # it will never be run on so few
            if cut < min(running.own.window, len(self._candles)):
                failure.add_note(f"It was given {cut} candles. If it needs more, set warmup.")
            raise


def _readable(frame: Frame) -> Frame:
    """Setting two new columns at once, on no rows, leaves them of a type that pandas itself cannot compare."""
    for name, kind in frame.dtypes.items():
        if kind.kind == "V":
            frame[name] = np.nan
    return frame


def _wait(column: Any) -> float:
    """How many rows pass before its first value."""
    present = column.notna().to_numpy()
    return float(present.argmax()) if present.any() else inf


def _signal_cuts(frame: Frame) -> Iterator[int]:
    """Cuts just after the rows where a signal is at its rarest. The last columns come first: they are the verdicts."""
    for name in reversed(frame.columns):
        column = frame[name]
        try:
            codes, values = pd.factorize(column, use_na_sentinel=False)
        except TypeError:  # cells such as lists, which are no signal
            continue
        if len(values) <= _SIGNAL_VALUES:
            rows = np.flatnonzero(codes != np.bincount(codes).argmax())
        elif column.isna().mean() > 0.5:
            rows = np.flatnonzero(column.notna())
        else:
            continue
        if len(rows):
            yield from _cuts_after(rows)


def _cuts_after(rows: Any) -> list[int]:
    ends = rows[np.diff(rows, append=rows[-1] + 2) > 1]  # a signal that is held is tried where it ends too
    starts = rows[np.diff(rows, prepend=-2) > 1]
    picks = np.linspace(0, len(starts) - 1, _CUTS_PER_SIGNAL).astype(int)
    return [int(row) + 1 for row in [*starts[picks], ends[0]]]


def _firing_rows(column: Any) -> Any:
    """Where a column of nothing but true, false and blanks is true. Any other column has no such rows."""
    cells = column.to_numpy(float, na_value=np.nan) if column.dtype.kind in "fiub" else np.empty(0)
    is_signal = np.isin(cells[~np.isnan(cells)], (0, 1)).all()
    return np.flatnonzero((cells == 1) & is_signal)


def _changed(one: Frame, other: Frame, rows: int) -> list[tuple[str, int]]:
    """The columns that differ within the first `rows`, each with the last row where it does."""
    changed = []
    for name in one.columns:
        if name in other.columns and len(places := np.flatnonzero(_differs(one[name], other[name], rows))):
            changed.append((name, int(places[-1])))
    return changed


def _differs(one: Any, other: Any, rows: int) -> Any:
    if one.dtype.kind == other.dtype.kind == "M":
        left, right = (each.to_numpy("datetime64[ns]")[:rows].view(np.int64) for each in (one, other))
        return left != right
    if one.dtype.kind in "fiub" and other.dtype.kind in "fiub":
        left, right = (each.to_numpy(float, na_value=np.nan)[:rows] for each in (one, other))
        scale = np.abs(left[np.isfinite(left)]).mean() if np.isfinite(left).any() else 0.0
        return ~np.isclose(left, right, _TOLERANCE, _TOLERANCE * scale, equal_nan=True)
    left, right = (each.to_numpy(object, na_value=None)[:rows] for each in (one, other))
    return left != right
