"""Settling which strategy a manifest means, and trying it before anything depends on it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Final, TypeVar

from golem.assembly.manifest import Manifest
from golem.core import bounds
from golem.core.calendar import FIRST_MONDAY_S, HOUR_S, parse_timeframe
from golem.core.candles import Candle
from golem.core.charter import StrategyChoice
from golem.core.errors import BadInput, suggestion
from golem.core.trading.declarations import Exits, Value
from golem.markets import synthetic
from golem.strategies.base import USES, Strategy
from golem.strategies.frames.declaring import FrameStrategy
from golem.strategies.host import exits_of
from golem.strategies.loading import collect_sources, load_strategy, sha256_of
from golem.strategies.running import Running
from golem.strategies.templates import DEFAULT_TEMPLATE, TEMPLATES
from golem.strategies.templates.template import Template
from golem.strategies.tracebacks import place_of
from golem.strategies.watchdog import Hung, in_time

_T = TypeVar("_T")
_TIMEOUT_S: Final = 10.0
_MADE_UP_CANDLES: Final = 3_000
_BESIDE_FRAMES: Final = {"pandas": (), "talib": ("ta-lib",)}  # what a missing module takes, with the frames extra


@dataclass(frozen=True, slots=True)
class Candidate:
    name: str
    kind: type[Strategy]
    template: Template | None
    sources: dict[str, str]
    path: str | None = None

    @property
    def timeframe_s(self) -> int | None:
        with _blaming(self.name):
            return parse_timeframe(self.kind.timeframe) if self.kind.timeframe else None

    def choose(self, given: Mapping[str, object], timeout_s: float) -> StrategyChoice:
        parameters = self.kind.parameters
        for name in given.keys() - parameters.keys():
            known = ", ".join(parameters) or "none"
            raise BadInput(f"{self.name} has no parameter {name!r}.{suggestion(name, parameters)} It has: {known}.")
        values = {
            name: declared.accept(name, given.get(name, declared.default)) for name, declared in parameters.items()
        }
        sha256 = sha256_of(self.sources) if self.sources else None
        with _blaming(self.name):
            hold_ticks = None if self.kind.hold_ticks is None else int(self.kind.hold_ticks)
        uses = tuple(use for use in USES if use in self.kind.uses)
        return StrategyChoice(
            self.name, dict(parameters), values, self.sources, sha256, hold_ticks, timeout_s, path=self.path, uses=uses
        )

    def rehearse(self, values: Mapping[str, Value], candle_s: int, timeout_s: float = _TIMEOUT_S) -> tuple[Exits, int]:
        """Build and save it once. Returns its exits, and how many past candles it can use."""

        def build(_: object) -> tuple[Exits, int]:
            running = Running(self.kind, values, candle_s, None)
            running.save()
            return exits_of(running.strategy), running.reach

        return _tried(self.name, build, timeout_s)

    def check_frames(
        self, values: Mapping[str, Value], candle_s: int, candles: Sequence[Candle], timeout_s: float
    ) -> None:
        """Refuse a data frame that looks ahead, on these candles, if there are any, or on made-up ones."""

        def check(alive: Callable[[], None]) -> None:
            from golem.strategies.frames.lookahead import check_frames

            running = Running(self.kind, values, candle_s, None)
            count = max(_MADE_UP_CANDLES, min(2 * running.reach, 2 * bounds.WARMUP_CANDLES))
            # Hourly moves at any candle size, so that signals fire on short candles and prices stay sane on long.
            walk = synthetic.synthetic_candles(0, 0, count, HOUR_S)
            made_up = [each._replace(time_s=FIRST_MONDAY_S + place * candle_s) for place, each in enumerate(walk)]
            check_frames(running, candles, made_up, alive)

        if issubclass(self.kind, FrameStrategy):
            _tried(self.name, check, timeout_s)


def find_strategy(manifest: Manifest) -> Candidate:
    if manifest.strategy:
        sources = collect_sources(manifest.strategy)
        path = str(manifest.strategy.parent.resolve() / manifest.strategy.name)
        kind = _tried(manifest.strategy.name, lambda _: load_strategy(sources), manifest.strategy_timeout_seconds)
        return Candidate(manifest.strategy.name, kind, None, sources, path if path.isprintable() else None)
    name = manifest.template_id or DEFAULT_TEMPLATE
    if name not in TEMPLATES:
        raise BadInput(
            f"There is no template {name!r}.{suggestion(name, TEMPLATES)} There are: {', '.join(TEMPLATES)}."
        )
    return Candidate(name, TEMPLATES[name].kind, TEMPLATES[name], {})


def _tried(name: str, work: Callable[[Callable[[], None]], _T], timeout_s: float) -> _T:
    with _blaming(name):
        return in_time(work, timeout_s)


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except Hung as hung:
        raise BadInput(f"{name} did not load.\n{hung} If it is only slow, raise strategy_timeout_seconds.") from None
    except (Exception, SystemExit) as failure:
        raise BadInput(f"{place_of(failure) or name}: {_cause(failure)}") from failure


def _cause(failure: BaseException) -> str:
    if isinstance(failure, ModuleNotFoundError) and failure.name in _BESIDE_FRAMES:
        from golem.assembly.installing import install_command

        command = install_command("frames", *_BESIDE_FRAMES[failure.name])
        return f"it needs {failure.name}, which is not installed. Run: {command}"
    said = str(failure).rstrip(".") or type(failure).__name__
    said = f"KeyError: {said}" if isinstance(failure, KeyError) else said  # which says only the key
    return " ".join([f"{said}.", *getattr(failure, "__notes__", ())])
