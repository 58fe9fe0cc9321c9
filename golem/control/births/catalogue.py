"""What an owner can choose from without a file: templates, their parameters, and markets."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Final

from golem.assembly.plans.live_plan import SYNTHETIC_LIVE
from golem.assembly.prompt.draft import EXAMPLES
from golem.control.births.founding import SYNTHETIC_PACE
from golem.control.inspection import locate
from golem.core.trading.declarations import Parameter, Value
from golem.markets import planted
from golem.markets.exchanges.listing import EXCHANGES
from golem.store import lineages
from golem.store.database import Database
from golem.strategies.templates import DEFAULT_TEMPLATE, TEMPLATES
from golem.strategies.templates.template import Template

_TYPES: Final = {bool: "bool", int: "int", float: "float", str: "text"}


@dataclass(frozen=True, slots=True)
class Knob:
    name: str
    type: str
    default: Value
    low: float | None
    high: float | None


@dataclass(frozen=True, slots=True)
class SetKnob(Knob):
    value: Value
    adjusted: float | None  # what a proven rule has put in place of the owner's value


@dataclass(frozen=True, slots=True)
class Offered:
    id: str
    summary: str
    is_default: bool
    capital_usd: float  # at the default parameters
    parameters: list[Knob]
    needs_replay: bool = False  # on paper, only a replay has the rates or the pool that it earns from


@dataclass(frozen=True, slots=True)
class Market:
    id: str
    title: str
    live: bool
    made_up: bool
    pace: float | None  # the usual one, of a replay


@dataclass(frozen=True, slots=True)
class Catalogue:
    templates: list[Offered]
    markets: list[Market]
    example_prompts: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Tuning:
    name: str
    is_template: bool
    sha256: str | None
    revision: int
    parameters: list[SetKnob]


def catalogue() -> Catalogue:
    replays = {"synthetic": "Made-up prices"}
    replays |= {f"synthetic:{name}": f"Made-up prices: {edge.words}" for name, edge in planted.EDGES.items()}
    markets = [Market(key, title, False, True, SYNTHETIC_PACE) for key, title in replays.items()]
    markets.append(Market(SYNTHETIC_LIVE, "Made-up prices, in real time", True, True, None))
    markets += [
        Market(f"{each.name}:{each.usual_pair}", f"{each.usual_pair} on {each.title}", True, False, None)
        for each in EXCHANGES.values()
    ]
    return Catalogue([_offered(name, template) for name, template in TEMPLATES.items()], markets, EXAMPLES)


def tuning(database: Database, name: str) -> Tuning:
    """A Golem's strategy, without its code."""
    with database.read() as connection:
        lineage, golem_id = locate(connection, name)
        held = lineages.golem(connection, golem_id).state.estate.strategy
    choice = lineage.charter.strategy
    knobs = [
        SetKnob(each.name, each.type, each.default, each.low, each.high, value, held.adjusted.get(each.name))
        for each in _knobs(choice.parameters)
        if (value := held.values.get(each.name)) is not None  # a forebear ran the code from before a reload
    ]
    return Tuning(choice.name, not choice.sources, choice.sha256, held.revision, knobs)


def _offered(name: str, template: Template) -> Offered:
    declared = template.kind.parameters
    capital = template.capital_usd({key: each.default for key, each in declared.items()})
    summary = sys.modules[template.kind.__module__].__doc__ or ""
    return Offered(name, summary, name == DEFAULT_TEMPLATE, capital, _knobs(declared), bool(template.kind.uses))


def _knobs(declared: Mapping[str, Parameter]) -> list[Knob]:
    return [
        Knob(name, _TYPES[type(each.default)], each.default, each.low, each.high) for name, each in declared.items()
    ]
