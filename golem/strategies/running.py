"""One strategy instance, with the candles and indicators that are fed to it."""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence

from golem.core import bounds
from golem.core.calendar import parse_timeframe, timeframe_text
from golem.core.candles import Candle, Resampler
from golem.core.indicators import SMA, Indicator
from golem.core.trading.book import Book
from golem.core.trading.declarations import Value
from golem.strategies import memory
from golem.strategies.base import IndicatorSlot, StateSlot, Strategy
from golem.strategies.frames.declaring import FrameStrategy
from golem.strategies.loading import package_of
from golem.strategies.view import Frames, View

_CHECKED_BYTES_PER_CANDLE = 1_024
_FRAME_HEADROOM = 4  # warm-ups in a frame: room for a shift(), and for an EMA to forget its seed
_SPARE_CANDLES = 2  # they cover a part-built first
_NO_BOOK = Book()  # until the first candle
_SEEN = "#seen"  # no attribute can have this name


class Track:
    """The candles of one timeframe, and the indicators on it."""

    __slots__ = ("candles", "indicators", "needed", "ratio", "resampler", "seen", "window")

    def __init__(
        self,
        indicators: list[Indicator],
        warmup: int,
        source_s: int,
        candle_s: int,
        visible: int = bounds.VISIBLE_CANDLES,
        headroom: int = 1,
    ) -> None:
        if candle_s % source_s:
            sizes = timeframe_text(candle_s), timeframe_text(source_s)
            raise ValueError(f"{sizes[0]} candles cannot be made from {sizes[1]} ones")
        self.indicators = indicators
        self.needed = max([warmup, *(each.warmup for each in indicators)])
        self.ratio = candle_s // source_s
        if self.needed * self.ratio > bounds.WARMUP_CANDLES:
            raise ValueError(f"it needs more than {bounds.WARMUP_CANDLES:,} candles to warm up")
        most = bounds.WARMUP_CANDLES // self.ratio - _SPARE_CANDLES
        self.window = max(self.needed, visible, min(headroom * self.needed, most))
        self.candles: deque[Candle] = deque(maxlen=self.window)
        self.resampler = Resampler(source_s, candle_s)
        self.seen = 0

    def add(self, candle: Candle) -> None:
        self.candles.append(candle)
        self.seen += 1
        for each in self.indicators:
            each.update(candle)

    def add_all(self, candles: Sequence[Candle]) -> None:
        self.candles.extend(candles)
        self.seen += len(candles)
        # An SMA's sum is exact, so nothing is left in it of what came before its last window and the one before.
        others = [each for each in self.indicators if type(each) is not SMA]
        for each in self.indicators:
            if type(each) is SMA:
                for candle in candles[-each.period - 1 :]:
                    each.update(candle)
        for candle in candles if others else ():
            for each in others:
                each.update(candle)


def _longer_warmups(strategy: Strategy, timeframes: Iterable[str]) -> dict[str, int]:
    if not isinstance(strategy, FrameStrategy):
        return dict.fromkeys(timeframes, 0)
    warmups = dict.fromkeys(timeframes, 1)  # a frame is never empty
    for _, hook in strategy.longer_hooks:
        warmups[hook.timeframe] = max(warmups.get(hook.timeframe, 1), hook.warmup)
    return warmups


class Running:
    def __init__(self, kind: type[Strategy], values: Mapping[str, Value], candle_s: int, saved: str | None) -> None:
        self.strategy = strategy = kind(values, candle_s)
        if objection := strategy.objection():
            raise ValueError(objection)
        self._package = package_of(kind)
        self._state_names = [name for name, slot in kind.slots.items() if isinstance(slot, StateSlot)]
        self._check_every = 1
        declared = next(vars(base)["exits"] for base in kind.__mro__ if "exits" in vars(base))
        self.exits_move = isinstance(declared, property) and declared is not vars(Strategy)["exits"]
        remembered = memory.load(saved, self._package) if saved else {}
        seen = remembered.pop(_SEEN, {})
        vars(strategy).update(remembered)
        on: dict[str | None, list[Indicator]] = {None: [], **{timeframe: [] for timeframe in kind.informative}}
        for name, slot in kind.slots.items():
            if isinstance(slot, IndicatorSlot):
                on.setdefault(slot.timeframe, []).append(getattr(strategy, name))
        warmups = _longer_warmups(strategy, filter(None, on))
        visible = bounds.FRAME_CANDLES if isinstance(strategy, FrameStrategy) else bounds.VISIBLE_CANDLES
        headroom = _FRAME_HEADROOM if isinstance(strategy, FrameStrategy) else 1
        self.own = Track(on[None], strategy.warmup, candle_s, candle_s, visible, headroom)
        self.longer = {
            name: Track(on.get(name, []), warmup, candle_s, parse_timeframe(name), headroom=headroom)
            for name, warmup in warmups.items()
        }
        self.longer_candles = {name: track.candles for name, track in self.longer.items()}
        self.frames: Frames | None = None
        if isinstance(strategy, FrameStrategy):
            from golem.strategies.frames.window import Window

            self.frames = Window(strategy, self.own.candles, self.longer_candles)
        self.view = View(self.own.candles, self.longer_candles, 0, 0.0, _NO_BOOK, None, self.frames)
        for name, track in self._tracks():
            track.seen = seen.get(name, 0)

    @property
    def reach(self) -> int:
        """How many past candles it takes to fill every timeframe."""
        return max((track.window + _SPARE_CANDLES) * track.ratio for _, track in self._tracks())

    def feed(self, candle: Candle) -> bool:
        """Take in a closed candle. Returns whether everything has warmed up."""
        own = self.own
        own.candles.append(candle)  # Track.add, written out: one more call shows in a plain backtest
        own.seen += 1
        for each in own.indicators:
            each.update(candle)
        ready = own.seen >= own.needed
        if not self.longer:
            return ready
        for track in self.longer.values():
            for closed in track.resampler.add(candle):
                track.add(closed)
            ready = ready and track.seen >= track.needed
        return ready

    def recall(self, past: Sequence[Candle]) -> None:
        """After a reload: the indicators were saved, so only the candles have to be put back."""
        self.own.candles.extend(past)
        for track in self.longer.values():
            track.candles.extend(closed for candle in past for closed in track.resampler.add(candle))
        for _, track in self._tracks():
            if len(track.candles) < min(track.seen, track.needed):  # the feed has forgotten them: warm up again
                track.seen = len(track.candles)

    def inherit(self, earlier: "Running", past: Iterable[Candle]) -> None:
        """After a change of parameters: keep what was remembered, and build the indicators anew."""
        for name in self._state_names:
            setattr(self.strategy, name, getattr(earlier.strategy, name))
        candles = list(past)
        self.own.add_all(candles)
        for track in self.longer.values():
            track.add_all([closed for candle in candles for closed in track.resampler.add(candle)])

    def check_state(self) -> None:
        """Every candle while the state is small, and less often as it grows, so that the cost a candle stays flat."""
        if self._state_names and self.own.seen % self._check_every == 0:
            saved = memory.dump({name: getattr(self.strategy, name) for name in self._state_names}, self._package)
            self._check_every = 1 + len(saved) // _CHECKED_BYTES_PER_CANDLE

    def save(self) -> str:
        declared: dict[str, object] = {name: getattr(self.strategy, name) for name in self.strategy.slots}
        return memory.dump({**declared, _SEEN: {name: track.seen for name, track in self._tracks()}}, self._package)

    def _tracks(self) -> list[tuple[str, Track]]:
        return [("", self.own), *self.longer.items()]
