"""Settling which strategy a manifest means, and trying it before anything depends on it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from golem.assembly.manifest import Manifest
from golem.core.calendar import parse_timeframe
from golem.core.charter import StrategyChoice
from golem.core.errors import BadInput, suggestion
from golem.core.trading.declarations import Exits, Value
from golem.strategies.base import Strategy
from golem.strategies.host import exits_of
from golem.strategies.loading import collect_sources, load_strategy, sha256_of
from golem.strategies.running import Running
from golem.strategies.templates import DEFAULT_TEMPLATE, TEMPLATES
from golem.strategies.templates.template import Template
from golem.strategies.tracebacks import place_of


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
        return StrategyChoice(
            self.name, dict(parameters), values, self.sources, sha256, hold_ticks, timeout_s, path=self.path
        )

    def rehearse(self, values: Mapping[str, Value], candle_s: int) -> tuple[Exits, int]:
        """Build and save it once. Returns its exits, and how many past candles it can use."""
        with _blaming(self.name):
            running = Running(self.kind, values, candle_s, None)
            running.save()
            return exits_of(running.strategy), running.reach


def find_strategy(manifest: Manifest) -> Candidate:
    if manifest.strategy:
        sources = collect_sources(manifest.strategy)
        path = str(manifest.strategy.parent.resolve() / manifest.strategy.name)
        with _blaming(manifest.strategy.name):
            kind = load_strategy(sources)
        return Candidate(manifest.strategy.name, kind, None, sources, path if path.isprintable() else None)
    name = manifest.template_id or DEFAULT_TEMPLATE
    if name not in TEMPLATES:
        raise BadInput(
            f"There is no template {name!r}.{suggestion(name, TEMPLATES)} There are: {', '.join(TEMPLATES)}."
        )
    return Candidate(name, TEMPLATES[name].kind, TEMPLATES[name], {})


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as failure:
        raise BadInput(
            f"{place_of(failure) or name}: {str(failure).rstrip('.') or type(failure).__name__}."
        ) from failure
