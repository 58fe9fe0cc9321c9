"""The strategy port: runs the owner's code, and turns anything it does wrong into a StrategyFault."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from math import isfinite
from typing import TypeVar

from golem.core import bounds
from golem.core.candles import Candle
from golem.core.charter import Charter, StrategyChoice
from golem.core.conditions import Conditions
from golem.core.errors import HistoryLoading, PortFailure, StrategyFault
from golem.core.ports import Carried, Market
from golem.core.state import Estate
from golem.core.text import blank_controls
from golem.core.trading.book import Book
from golem.core.trading.declarations import Exits, Schedule, Value
from golem.core.trading.intents import Intent
from golem.strategies.base import Strategy
from golem.strategies.carrying import carry_over
from golem.strategies.loading import load_strategy
from golem.strategies.reading import reads_state
from golem.strategies.running import Running
from golem.strategies.templates import TEMPLATES
from golem.strategies.tracebacks import explain
from golem.strategies.watchdog import Abandoned, Watch

_T = TypeVar("_T")
_REWARM_WARMUPS = 16  # exponential averages need a long run-up to forget where they started
_FEATURES = 32


class Host:
    """The code is loaded on first use, so a strategy that no longer loads cannot stand in the way of a kill."""

    def __init__(self, charter: Charter, estate: Estate, market: Market, watch: Watch) -> None:
        self._choice = charter.strategy
        self._candle_s = charter.market.candle_s
        self._founded_s = charter.market.start_s
        self._market = market
        self._values: Mapping[str, Value] = estate.strategy.in_force
        self._saved = estate.strategy.memory
        self._schedule = estate.strategy.schedule
        self._loaded_through_s = estate.last_candle_s
        self._running: Running | None = None
        self._vetted: Running | None = None
        self._changed = self._saved is None
        self._features: dict[str, float] = {}
        self._moved_exits: Exits | None = None
        self._is_fork = False
        self._fork_label = "fork"
        self.watched_by(watch)

    def watched_by(self, watch: Watch) -> None:
        watch.timeout_s = self._choice.timeout_s
        self._watch = watch

    def decide(self, candle: Candle, price: float, book: Book, conditions: Conditions | None) -> Sequence[Intent]:
        """Guarded as `_guarded` does it. That is written out here, since every candle of every trial comes by."""
        watch, time_s = self._watch, candle.time_s
        call = self._fork_label if self._is_fork else time_s
        if call in watch.hung:
            raise StrategyFault(watch.hung[call])
        watch.call = call
        watch.calls += 1
        try:
            running = self._running or self._load()
            self._changed = True
            closed_s = time_s + self._candle_s
            # Candles from before the founding only warm it up: its state must not remember trades that never were.
            if not running.feed(candle) or closed_s < self._founded_s:
                return ()
            wished = running.strategy.on_candle(running.view._moved_to(closed_s, price, book, conditions))
            if self._choice.sources:
                self._inspect(running)
            return () if wished is None else self._take(running, wished)
        except HistoryLoading:
            raise
        except BaseException as failure:
            raise StrategyFault(explain(failure)) from failure
        finally:
            watch.call = None
            if watch.abandoned:
                raise Abandoned

    def retune(self, values: Mapping[str, Value], through_s: int | None) -> None:
        self._guarded("retune", self._retune, values, through_s)

    def reload(
        self,
        choice: StrategyChoice,
        values: Mapping[str, Value],
        saved: str | None,
        through_s: int | None,
        check: Callable[[Exits], None],
    ) -> Carried:
        running, carried = self._guarded(("reload", choice.sha256), self._reloaded, choice, values, saved, through_s)
        check(carried.exits)
        self._choice, self._running, self._values, self._changed = choice, running, dict(values), True
        # A candle that the old code hung on is not held against the new.
        self._watch.hung = {call: stack for call, stack in self._watch.hung.items() if not isinstance(call, int)}
        return carried

    def exits(self, values: Mapping[str, Value], through_s: int | None = None) -> Exits:
        return self._guarded("exits", self._exits, values, through_s)

    def exits_follow_state(self) -> bool:
        return self._guarded("exits", lambda: reads_state(self._kind(), "exits"))

    def moved_exits(self) -> Exits | None:
        moved, self._moved_exits = self._moved_exits, None
        return moved

    def history_wanted(self) -> int:
        """How many past candles the next `decide` will ask the market for. A fault is left for it to raise."""
        if self._running:
            return 0
        try:
            return self._guarded("reach", lambda: Running(self._kind(), self._values, self._candle_s, None).reach)
        except StrategyFault:
            return 0

    def save(self) -> str:
        if self._changed:
            self._guarded("save", self._save)
        assert self._saved is not None
        return self._saved

    def schedule(self) -> Schedule | None:
        return self._schedule

    def features(self) -> dict[str, float]:
        return self._features

    def fork(self, saved: str, values: Mapping[str, Value], through_s: int) -> "Host":
        fork = copy(self)
        fork._running, fork._saved, fork._values, fork._loaded_through_s = None, saved, values, through_s
        fork._changed, fork._is_fork, fork._moved_exits = False, True, None
        return fork

    def twin(self, values: Mapping[str, Value] | None) -> "Host":
        through_s = self._running.own.candles[-1].time_s if self._running else self._loaded_through_s
        twin = self.fork(self.save(), self._values, through_s or 0)
        if values is not None and values != self._values:
            twin.retune(values, through_s)
        return twin

    def offshoot(
        self, label: str, template: str | None, saved: str | None, values: Mapping[str, Value], through_s: int
    ) -> "Host":
        fork = self.fork(saved or "", values, through_s)
        fork._fork_label = label
        if template:
            fork._choice = StrategyChoice(template, {}, dict(values))
        return fork

    def forks_cheaply(self) -> bool:
        return self._running is not None and self._running.frames is None

    def _guarded(self, call: object, work: Callable[..., _T], *arguments: object) -> _T:
        watch = self._watch
        if self._is_fork:  # a copy that hangs on a candle says nothing of the real one
            call = self._fork_label
        if call in watch.hung:
            raise StrategyFault(watch.hung[call])
        watch.call = call
        watch.calls += 1
        try:
            return work(*arguments)
        except HistoryLoading:
            raise
        except BaseException as failure:  # an async library cancels with one. Abandoned is raised again below
            raise StrategyFault(explain(failure)) from failure
        finally:
            watch.call = None
            if watch.abandoned:
                raise Abandoned

    def _kind(self) -> type[Strategy]:
        return load_strategy(self._choice.sources) if self._choice.sources else TEMPLATES[self._choice.name].kind

    def _load(self) -> Running:
        running = Running(self._kind(), self._values, self._candle_s, self._saved)
        if self._loaded_through_s is not None:
            past = self._market.history(self._loaded_through_s, running.reach)
            running.recall(past[-running.own.seen :])  # a feed may reach further back than the strategy ever saw
        self._running = running
        return running

    def _inspect(self, running: Running) -> None:
        # State that cannot be saved must fault on the same candle in every driver, however often each commits.
        running.check_state()
        if running.exits_move:
            self._moved_exits = exits_of(running.strategy)

    def _take(self, running: Running, wished: object) -> Sequence[Intent]:
        intents = _checked(wished)
        if intents:
            if not self._is_fork:
                self._vet(running)
            named = list(running.strategy.features().items())[:_FEATURES]
            self._features = {str(name): float(value) for name, value in named if isfinite(value)}
        return intents

    def _exits(self, values: Mapping[str, Value], through_s: int | None) -> Exits:
        running = Running(self._kind(), values, self._candle_s, None)
        if through_s is not None and self._choice.sources and running.exits_move:
            running.inherit(self._running or self._load(), self._past(through_s, running))
        return exits_of(running.strategy)

    def _retune(self, values: Mapping[str, Value], through_s: int | None) -> None:
        running = Running(self._kind(), values, self._candle_s, None)
        past = self._past(through_s, running)
        running.inherit(self._running or self._load(), past)
        self._running, self._values, self._changed = running, dict(values), True

    def _reloaded(
        self, choice: StrategyChoice, values: Mapping[str, Value], saved: str | None, through_s: int | None
    ) -> tuple[Running, Carried]:
        kind = load_strategy(choice.sources)
        remembered, kept, dropped, initial = carry_over(saved, kind)
        running = Running(kind, values, self._candle_s, remembered)
        past = self._past(through_s, running)
        running.inherit(running, past)
        running.save()
        return running, Carried(exits_of(running.strategy), kept, dropped, initial, len(past))

    def _past(self, through_s: int | None, running: Running) -> Sequence[Candle]:
        needed = max(track.needed * track.ratio for track in (running.own, *running.longer.values()))
        try:
            count = max(running.reach, _REWARM_WARMUPS * needed)
            return () if through_s is None else self._market.history(through_s, count)
        except PortFailure as failure:
            raise HistoryLoading(str(failure)) from failure

    def _vet(self, running: Running) -> None:
        """It trades only on a state that can be saved. A template's has stopped growing by its first signal."""
        if self._choice.sources or running is not self._vetted:
            self._save()
            self._vetted = running
        else:
            self._schedule = _schedule_of(running.strategy)

    def _save(self) -> None:
        running = self._running or self._load()
        schedule = _schedule_of(running.strategy)
        self._saved, self._schedule, self._changed = running.save(), schedule, False


def _schedule_of(strategy: Strategy) -> Schedule | None:
    if (schedule := strategy.schedule) is not None and not isinstance(schedule, Schedule):
        raise TypeError("schedule must be a Schedule or None. If it is a method, mark it @property")
    return schedule


def exits_of(strategy: Strategy) -> Exits:
    if not isinstance(exits := strategy.exits, Exits):
        raise TypeError("exits must be an Exits(...). If it is a method, mark it @property")
    return exits


def _checked(wished: object) -> list[Intent]:
    listed = list(wished) if isinstance(wished, (list, tuple)) else [wished]
    if len(listed) > bounds.INTENTS_PER_CANDLE:
        raise ValueError(f"on_candle returned {len(listed)} intents, over the limit of {bounds.INTENTS_PER_CANDLE}")
    intents = []
    for intent in listed:
        if not isinstance(intent, Intent):
            raise TypeError(
                f"on_candle returned {intent!r}. It may return Buy(), Sell(), TargetExposure() or Alert(), "
                "or Supply(), Withdraw(), OpenRange() or CloseRange()"
            )
        reason = blank_controls(str(intent.reason)[: bounds.REASON_CHARS])
        intents.append(intent if reason == intent.reason else replace(intent, reason=reason))
    return intents
