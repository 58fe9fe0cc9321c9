"""Playing out the ways from a fork in the road, side by side. Ways share one book for as long as they agree."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import NamedTuple, TypeAlias

from golem.core.candles import Candle
from golem.core.mind.records import Opening
from golem.core.mind.rules import Rule, combined, multiplier_of
from golem.core.mind.shadow import Shadow, Terms, copy_of
from golem.core.mind.tape import CLOSE, Tape
from golem.core.ports import Fork
from golem.core.trading.declarations import Value
from golem.core.trading.intents import Buy, TargetExposure


class Way(NamedTuple):
    rules: frozenset[str] = frozenset()  # the ids of those that size its entries
    values: tuple[tuple[str, Value], ...] | None = None  # None keeps the parameters that were in force
    abstains: bool = False


Pair: TypeAlias = tuple[Way, Way]


class Ending(NamedTuple):
    gain_usd: float  # the first way's liquidation value, less the second's
    row: int
    cut_at: float | None = None  # what that gain was when it first fell past the pair's floor


@dataclass(slots=True)
class _Branch:
    ways: list[Way]
    shadow: Shadow
    fork: Fork


class Playout:
    def __init__(self, opening: Opening, tape: Tape, terms: Terms, rules: Mapping[str, Rule]) -> None:
        self._opening = opening
        self._tape = tape
        self._terms = terms
        self._rules = rules

    def opening_factor(self, way: Way) -> float:
        return _factor(way, self._at_opening)

    @cached_property
    def _at_opening(self) -> dict[str, float]:
        opening = self._opening
        return self._multipliers(self._rules, opening.row, opening.declared, opening.verdict)

    def run(
        self, fork: Fork, pairs: Sequence[Pair], floors: Mapping[Pair, float], out_of_time: Callable[[], bool]
    ) -> dict[Pair, Ending]:
        """After an entry, a pair ends once its holdings agree again. Any pair ends with its candles, or the time."""
        opening, tape = self._opening, self._tape
        undecided, endings = list(dict.fromkeys(pairs)), {}
        branches = self._start(fork, list(dict.fromkeys(way for pair in undecided for way in pair)))
        last, cuts, nearest = opening.row + opening.hold, dict[Pair, float](), max(floors.values(), default=-inf)
        for row in range(opening.row + 1, last + 1):
            last = row if out_of_time() else last
            candle, moved = tape.candle(row), row in (opening.row + 1, last)
            for branch in branches:
                moved |= branch.shadow.live_through(candle)
            if floors and len(branches) > 1:
                values = [branch.shadow.value(candle.close) for branch in branches]
                if min(values) - max(values) <= nearest:
                    cuts = _past_floors(branches, values, undecided, floors) | cuts
            if moved and (opening.wanted_micros or row == last):
                shadows = {way: branch.shadow for branch in branches for way in branch.ways}
                for pair in undecided:
                    one, other = shadows[pair[0]], shadows[pair[1]]
                    if row == last or one.units == other.units:
                        endings[pair] = Ending(one.value(candle.close) - other.value(candle.close), row, cuts.get(pair))
                if not (undecided := [pair for pair in undecided if pair not in endings]):
                    break
                branches = _still_needed(branches, {way for pair in undecided for way in pair})
            for branch in list(branches):
                if branch.shadow.book.positions or len(branch.ways) > 1 or not branch.ways[0].abstains:
                    branches += self._decide(branch, row, candle)
        return endings

    def _start(self, fork: Fork, ways: list[Way]) -> list[_Branch]:
        opening = self._opening
        groups: dict[tuple[object, float], list[Way]] = {}
        for way in ways:
            groups.setdefault((way.values, self.opening_factor(way) if opening.wanted_micros else 0), []).append(way)
        branches = []
        for (_, factor), alike in groups.items():
            shadow, values = Shadow(copy_of(opening.book), self._terms, opening.exits), alike[0].values
            if factor:
                shadow.buy(opening.wanted_micros, self._tape.value(opening.row, CLOSE), factor)
            branches.append(_Branch(alike, shadow, fork.twin(None if values is None else dict(values))))
        return branches

    def _decide(self, branch: _Branch, row: int, candle: Candle) -> list[_Branch]:
        """Returns the branches that split off, where the ways on this one differ over an entry."""
        shadow, fork = branch.shadow, branch.fork
        intents = fork.decide(candle, candle.close, shadow.book, None)
        shadow.exits = fork.moved_exits() or shadow.exits
        if not intents:
            return []
        groups: dict[float, list[Way]] = {1.0: branch.ways}
        if any(isinstance(intent, Buy | TargetExposure) for intent in intents):
            heeded = {each for way in branch.ways for each in way.rules}
            groups, multipliers = {}, self._multipliers(heeded, row, fork.features(), 1.0)
            for way in branch.ways:
                groups.setdefault(_factor(way, multipliers), []).append(way)
        (factor, branch.ways), *others = groups.items()
        split = [_Branch(ways, shadow.twin(), fork.twin(None)) for _, ways in others]
        for each, its_factor in zip((branch, *split), (factor, *(other for other, _ in others)), strict=True):
            each.shadow.wish(intents, candle.close, its_factor)
        return split

    def _multipliers(
        self, ids: Iterable[str], row: int, declared: Mapping[str, float], verdict: float
    ) -> dict[str, float]:
        features = self._tape.features(row)
        return {each: multiplier_of(self._rules[each], features, declared, verdict) for each in ids}


def _factor(way: Way, multipliers: Mapping[str, float]) -> float:
    return 0.0 if way.abstains else combined([multipliers[each] for each in sorted(way.rules)])


def _past_floors(
    branches: list[_Branch], values: list[float], pairs: list[Pair], floors: Mapping[Pair, float]
) -> dict[Pair, float]:
    worth = {way: value for branch, value in zip(branches, values, strict=True) for way in branch.ways}
    return {pair: gain for pair in pairs if (gain := worth[pair[0]] - worth[pair[1]]) <= floors.get(pair, -inf)}


def _still_needed(branches: list[_Branch], needed: set[Way]) -> list[_Branch]:
    for branch in branches:
        branch.ways = [way for way in branch.ways if way in needed]
    return [branch for branch in branches if branch.ways]
