"""Replaying rules on what has already happened. It suggests and screens; it is never evidence.

NumPy is slow to import, so this module is imported where it is used.
"""

from functools import cached_property
from math import sqrt
from struct import Struct
from typing import Final, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from golem.core.life import Life
from golem.core.mind import tape as columns
from golem.core.mind.features import DECLARED, OUTCOMES, REGISTRY
from golem.core.mind.records import Sample
from golem.core.mind.rules import OPERATORS, Clause, Effect, Kind, Rule

Column: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]

CLAUSE_PENALTY: Final = 1.0
_GRAIN: Final = 64  # gains are whole multiples of one over this, so that sums are exact in any order
_LARGEST_GAIN: Final = 10_000
_PRICE_LIKE: Final = 0.9
_ROW: Final = Struct(f"{len(REGISTRY)}d")


class Score(NamedTuple):
    t: float
    n: int


class Table:
    """Past moments: a column for each feature."""

    def __init__(self, features: dict[str, Column], size: int) -> None:
        self.features, self.size = features, size
        self._fired: dict[tuple[Clause, ...], Mask] = {}

    def holds(self, clause: Clause) -> Mask:
        if (column := self.features.get(clause.feature)) is None:
            return np.zeros(self.size, bool)
        if not column.flags.c_contiguous:  # a column is read many times, and a strided one slowly
            column = self.features[clause.feature] = column.copy()
        mask: Mask = OPERATORS[clause.op](column, clause.number)
        return mask

    def fires(self, when: tuple[Clause, ...]) -> Mask:
        if (mask := self._fired.get(when)) is None:
            mask = self._fired[when] = np.ones(self.size, bool)
            for clause in when:
                mask &= self.holds(clause)
        return mask


class Past:
    """What one review reads. Each part is built when it is first needed."""

    def __init__(self, life: Life) -> None:
        self._life = life
        self._grimoire = life.windows.grimoire

    @cached_property
    def _tape(self) -> Column:
        return np.frombuffer(self._life.windows.tape.kept()).reshape(-1, columns.WIDTH)

    @cached_property
    def candles(self) -> Table:
        rows = self._tape
        return Table({name: rows[:, columns.FEATURES + place] for place, name in enumerate(REGISTRY)}, len(rows))

    @cached_property
    def entries(self) -> Table:
        return _table(list(self._grimoire.samples))

    @cached_property
    def stretches(self) -> Table:
        return _table(list(self._grimoire.stretches))

    def table(self, effect: Effect) -> Table:
        if effect.kind is Kind.FORECAST:
            return self.candles
        return self.stretches if effect.kind is Kind.PARAMETER else self.entries

    def gains(self, effect: Effect) -> Column:
        """What the effect would have gained at each moment of its table, beside the rules that act. 0 is no trial."""
        if effect.kind is Kind.FORECAST:
            return self._forecast_gains(effect)
        if effect.kind is Kind.PARAMETER:
            return _grained([_like(effect, sample, self._life) * sample.gain for sample in self._grimoire.stretches])
        if effect.cuts_risk:
            return -self._taken
        return np.where([sample.can_grow for sample in self._grimoire.samples], self._taken, 0.0)

    def score(self, rule: Rule) -> Score:
        gains = self.gains(rule.effect)[self.table(rule.effect).fires(rule.when)]
        squares = float((gains * gains).sum())
        return Score(float(gains.sum()) / sqrt(squares) if squares else 0.0, int(np.count_nonzero(gains)))

    def merit(self, rule: Rule) -> float:
        """Its t, less what each further clause would gain by luck alone."""
        return self.score(rule).t - CLAUSE_PENALTY * max(0, len(rule.when) - 1)

    def overlap(self, one: Rule, other: Rule) -> float:
        """The Jaccard index of the moments at which each fires."""
        table = self.table(one.effect)
        if table.size < 30:
            table = self.candles
        first, second = table.fires(one.when), table.fires(other.when)
        return int(np.count_nonzero(first & second)) / max(1, int(np.count_nonzero(first | second)))

    def firings(self, rule: Rule, candles: int) -> int:
        return int(np.count_nonzero(self.candles.fires(rule.when)[-candles:]))

    def cited(self, rule: Rule, count: int) -> tuple[int, ...]:
        """The newest episodes that speak for an entry rule."""
        if not rule.effect.kind.sizes_entries:
            return ()
        speaks, samples = self.entries.fires(rule.when) & (self.gains(rule.effect) > 0), list(self._grimoire.samples)
        return tuple(samples[place].episode for place in np.flatnonzero(speaks)[-count:])

    def _acting(self, kind: Kind) -> list[Rule]:
        acting = (entry for entry in self._grimoire.entries if entry.id in self._life.state.mind.acting)
        ranked = sorted(acting, key=lambda entry: entry.evidence.log_e)
        return [entry.rule for entry in ranked if entry.rule and entry.rule.effect.kind is kind]

    @cached_property
    def _taken(self) -> Column:
        gains = _grained([sample.gain for sample in self._grimoire.samples])
        for rule in self._acting(Kind.VETO):
            gains[self.entries.fires(rule.when)] = 0
        return gains

    def _forecast_gains(self, effect: Effect) -> Column:
        domain, size = effect.domain or "", self.candles.size
        coded = self._tape[:, columns.DOMAIN_COLUMNS[domain]]
        said, says = coded >= columns.DEFAULT_SAID_TRUE, effect.outcome == OUTCOMES[domain][1]
        for rule in self._acting(Kind.FORECAST):
            if rule.effect.domain == domain and (ahead := 1 + (rule.effect.lag or 0)) < size:
                said[ahead:][self.candles.fires(rule.when)[:-ahead]] = rule.effect.outcome == OUTCOMES[domain][1]
        right = (coded == says) | (coded == says + columns.DEFAULT_SAID_TRUE)
        by_outcome = np.where(np.isnan(coded) | (said == says), 0.0, np.where(right, 1.0, -1.0))
        gains, ahead = np.zeros(size), 1 + (effect.lag or 0)
        gains[: max(0, size - ahead)] = by_outcome[ahead:]
        return gains


def _like(effect: Effect, sample: Sample, life: Life) -> bool:
    """Whether a stretch moved the same parameter the same way."""
    if sample.parameter is None or sample.parameter[0] != effect.name or effect.value is None:
        return False
    owners = life.state.estate.strategy.values.get(sample.parameter[0])
    return isinstance(owners, int | float) and (sample.parameter[1] - owners) * (effect.value - owners) > 0


def _grained(gains: list[float]) -> Column:
    grained: Column = np.rint(np.clip(np.array(gains, float), -_LARGEST_GAIN, _LARGEST_GAIN) * _GRAIN)
    return grained


def _table(samples: list[Sample]) -> Table:
    flat = b"".join([_ROW.pack(*sample.features) for sample in samples])
    rows = np.frombuffer(flat).reshape(-1, len(REGISTRY))
    features = {name: rows[:, place] for place, name in enumerate(REGISTRY)}
    closes = np.array([sample.close for sample in samples])
    for name in samples[-1].declared if samples else ():
        column = np.array([sample.declared.get(name, np.nan) for sample in samples])
        if not _follows(column, closes):
            features[DECLARED + name] = column
    return Table(features, len(samples))


def _follows(column: Column, closes: Column) -> bool:
    """A feature that is the price in other words, such as an average, would only teach the dates of past moves."""
    one, other = (values.argsort(kind="stable").argsort() * 2 - (len(values) - 1) for values in (column, closes))
    return len(column) > 2 and abs(int((one * other).sum())) > _PRICE_LIKE * int((one * one).sum())
