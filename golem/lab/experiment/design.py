"""The plan of an experiment: everything that decides its result, settled and hashed before anything runs."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import pairwise
from math import ceil
from pathlib import Path
from typing import Any, Final

from golem.assembly.manifest import Manifest, validate
from golem.assembly.planning import make_plan, settled_manifest
from golem.assembly.plans.fingerprints import fingerprint
from golem.assembly.plans.market_plan import load_market
from golem.assembly.plans.strategy_plan import Candidate, find_strategy
from golem.core import bounds
from golem.core.calendar import DAY_S, MINUTE_S, timeframe_text
from golem.core.candles import Candle
from golem.core.charter import Charter, MarketChoice
from golem.core.errors import BadInput, suggestion
from golem.lab.experiment.arms import ABLATIONS, ARMS, Arm
from golem.lab.experiment.intervals import BLOCK_DAYS, RESAMPLES
from golem.markets import planted, synthetic
from golem.markets.chain_history import ChainHistory
from golem.markets.pinning import pin

EDGES: Final = {"none": planted.EDGES["walk"], "fixed": planted.EDGES["night"], "moving": planted.MOVING}
CANDLE_S: Final = 30 * MINUTE_S
SETTINGS: Final = ("fast=2", "slow=5")  # of sma-cross, when no strategy is named: enough trades to learn from
LEAST_DAYS: Final = 2 * BLOCK_DAYS
_OF_A_FILE: Final = frozenset(
    ("columns", "date_order", "decimal", "skip_bad_rows", "start", "end", "pool", "rates", "gas")
)
_NOT_TO_SET: Final = frozenset(
    ("data", "market", "seed", "immortal", "strict_mortality", "auto_respawn", "mode", "plain", "learning", "llm")
) | {"genome", "predecessor_id", "clade", "lethe"}  # knowledge from outside would blur what inheritance gives


@dataclass(frozen=True, slots=True)
class Request:
    fields: Mapping[str, Any] = field(default_factory=dict)  # of a manifest
    settings: Sequence[str] = ()
    files: Sequence[Path] = ()
    markets: Sequence[str] = ()  # with no files either, all three
    ablations: Sequence[str] = ()
    seeds: range = range(30)
    days: int = 180
    candle_s: int | None = None
    strength: int = 3


@dataclass(frozen=True, slots=True)
class Window:
    """The candles of one lineage: a stretch of the design's, or a path that a seed makes."""

    charter: Charter
    days: int
    rows: range = range(0)
    edge: str | None = None
    strength: int = 0

    def candles(self, seed: int, of_files: Sequence[Candle]) -> Sequence[Candle]:
        if self.edge is None:
            return of_files[self.rows.start : self.rows.stop]
        return _path(self.edge, self.strength, seed, self.days, self.charter.market.candle_s)


@dataclass(frozen=True, slots=True)
class Market:
    name: str
    words: str
    windows: Sequence[Window]

    @property
    def is_file(self) -> bool:
        return self.windows[0].edge is None


@dataclass(frozen=True, slots=True)
class Design:
    markets: Sequence[Market]  # the primary one first
    arms: Sequence[Arm]
    seeds: range
    candles: Sequence[Candle]  # of all the files, end to end
    histories: Mapping[str, ChainHistory] = field(default_factory=dict)  # those that go with files, by their hash

    @property
    def sha256(self) -> str:
        """A file counts by its candles, and not by its name."""
        markets = [
            [(fingerprint(window.charter), window.edge, window.strength) for window in market.windows]
            for market in self.markets
        ]
        plan = [markets, [asdict(arm) for arm in self.arms], list(self.seeds), RESAMPLES, BLOCK_DAYS]
        return hashlib.sha256(json.dumps(plan, sort_keys=True).encode()).hexdigest()


def design_of(asked: Request) -> Design:
    names = _chosen("--market", asked.markets or (() if asked.files else ["all"]), ["moving", "fixed", "none"])
    arms = [*ARMS, *(ABLATIONS[name] for name in _chosen("--ablate", asked.ablations, list(ABLATIONS)))]
    if names and len(asked.seeds) < 2:
        raise BadInput("An interval on a synthetic market needs at least 2 seeds.")
    if not asked.fields.keys() & {"template_id", "strategy"}:
        own = {setting.partition("=")[0].strip() for setting in asked.settings} & {"fast", "slow"}
        asked = replace(asked, settings=[*(() if own else SETTINGS), *asked.settings])
    manifest = settled_manifest(asked.fields, asked.settings)
    if taken := sorted(manifest.model_fields_set & _NOT_TO_SET):
        raise BadInput(f"{taken[0]} cannot be set: the experiment decides it for each run.")
    if manifest.model_fields_set & _OF_A_FILE and not asked.files:
        raise BadInput("--from, --to and the flags that describe a file need one. Name it with --data.")
    candidate = find_strategy(validate(asked.fields))
    if (wanted_s := candidate.timeframe_s) and asked.candle_s not in (None, wanted_s):
        raise BadInput(f"{candidate.name} wants {timeframe_text(wanted_s)} candles. Drop --candle.")
    asked = replace(asked, candle_s=wanted_s or asked.candle_s)
    markets = [_synthetic(name, asked, candidate) for name in names]
    candles: list[Candle] = []
    histories: dict[str, ChainHistory] = {}
    for path in dict.fromkeys(asked.files):
        markets.append(_file(manifest.model_copy(update={"data": path}), asked, candidate, candles, histories))
    return Design(markets, arms, asked.seeds, candles, histories)


def _chosen(flag: str, given: Sequence[str], known: list[str]) -> list[str]:
    for name in given:
        if name not in (*known, "all"):
            raise BadInput(f"{flag} {name[:40]!r} is not one of {', '.join(known)} or all.{suggestion(name, known)}")
    return [name for name in known if name in given or "all" in given]


def _path(edge: str, strength: int, seed: int, days: int, candle_s: int) -> list[Candle]:
    count, drift = days * DAY_S // candle_s, strength * planted.DRIFT
    return planted.planted_candles(EDGES[edge], seed, synthetic.START_S, count, candle_s, lambda _: drift)


def _synthetic(name: str, asked: Request, candidate: Candidate) -> Market:
    candle_s = asked.candle_s or CANDLE_S
    if candle_s > DAY_S or asked.days * DAY_S // candle_s > bounds.CANDLES:
        raise BadInput(f"A synthetic market takes candles of up to a day, and at most {bounds.CANDLES:,} of them.")
    path = _path(name, asked.strength, asked.seeds[0], asked.days, candle_s)
    choice = MarketChoice("synthetic", name, "SYN", candle_s, path[0].time_s, pin(path), len(path))
    window = Window(_charter(asked, candidate, choice, path), asked.days, edge=name, strength=asked.strength)
    return Market(name, f"made-up prices: {EDGES[name].words}", [window])


def _file(
    manifest: Manifest, asked: Request, candidate: Candidate, gathered: list[Candle], histories: dict[str, ChainHistory]
) -> Market:
    """Cut into as many equal windows as are at least `days` long, so that no candle is left out."""
    choice, candles, history = load_market(manifest, asked.candle_s)
    charter = _charter(asked, candidate, choice, candles, history)
    if history:
        histories[history.pin()] = history
    span_s = candles[-1].time_s + choice.candle_s - candles[0].time_s
    count = max(1, min(span_s // (asked.days * DAY_S), len(candles) // 2))
    windows = []
    for first, end in pairwise(len(candles) * place // count for place in range(count + 1)):
        part = candles[first:end]
        days = ceil((part[-1].time_s + choice.candle_s - part[0].time_s) / DAY_S)
        if days < LEAST_DAYS:
            raise BadInput(f"{choice.label} gives a window of {days} days, and an interval needs {LEAST_DAYS}.")
        market = replace(choice, start_s=part[0].time_s, candles_sha256=pin(part), candles=len(part))
        windows.append(Window(replace(charter, market=market), days, range(len(gathered) + first, len(gathered) + end)))
    gathered += candles
    return Market(choice.label, "candles from a file", windows)


def _charter(
    asked: Request,
    candidate: Candidate,
    choice: MarketChoice,
    candles: Sequence[Candle],
    history: ChainHistory | None = None,
) -> Charter:
    charter = make_plan(asked.fields, asked.settings, candidate, (choice, candles), history=history).charter
    candidate.check_frames(charter.strategy.values, choice.candle_s, candles, charter.strategy.timeout_s)
    return charter
