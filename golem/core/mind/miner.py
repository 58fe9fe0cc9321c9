"""The offline miner: conditions under which an effect would have paid."""

from collections.abc import Iterator, Sequence
from typing import Final, NamedTuple

import numpy as np

from golem.core.mind.features import feature_of
from golem.core.mind.replay import CLAUSE_PENALTY, Column, Past, Table
from golem.core.mind.rules import Clause, Effect, Kind, Rule, rule_of
from golem.core.mind.tallies import Sums, Tally

LEAST_TRIALS: Final = 30
LEAST_T: Final = 2.0
# Thousands of forecasts are searched on thousands of candles, where a t of 3 is only what noise gives.
LEAST_FORECAST_T: Final = 4.0
_QUANTILES: Final = (0.2, 0.35, 0.5, 0.65, 0.8)
_STEMS: Final = 6  # the best single clauses, which are each paired with every other
_FINDS: Final = 6  # for each effect


class Find(NamedTuple):
    merit: float
    rule: Rule


def qualifies(past: Past, rule: Rule) -> bool:
    return past.score(rule).n >= LEAST_TRIALS and past.merit(rule) >= _least_t(rule.effect)


def mine(past: Past, effects: Sequence[Effect], true_of: Sequence[Sequence[float]] = ()) -> list[Find]:
    """Best first. With `true_of`, only clauses that hold for half of those feature rows are used."""
    finds: list[Find] = []
    prepared: dict[int, tuple[list[Clause], Tally]] = {}
    for effect in effects:
        table = past.table(effect)
        if table.size < LEAST_TRIALS or np.count_nonzero(gains := past.gains(effect)) < LEAST_TRIALS:
            continue
        if id(table) not in prepared:
            usable = [each for each in clauses_of(table) if not true_of or _is_common(each, true_of)]
            prepared[id(table)] = usable, Tally([table.holds(clause) for clause in usable])
        clauses, tally = prepared[id(table)]
        if clauses:
            sums = tally.of_calls(gains) if effect.kind is Kind.FORECAST else tally.of_gains(gains)
            finds += _search(clauses, sums, effect)
    return sorted(finds, key=lambda find: (-find.merit, find.rule.canonical))


def clauses_of(table: Table) -> Iterator[Clause]:
    for name, column in table.features.items():
        known, feature = np.sort(column[~np.isnan(column)]), feature_of(name)
        if not len(known) or known[0] == known[-1]:
            continue
        if feature.labels:
            yield from (Clause(name, "==", label) for label in feature.labels)
        elif feature.whole:
            step = 2 if feature.high > 12 else 1
            for whole in range(int(feature.low) + step, int(feature.high) + 1, step):
                yield from (Clause(name, "<", whole), Clause(name, ">", whole - 1))
        else:
            for edge in dict.fromkeys(float(f"{known[int(share * len(known))]:.3g}") for share in _QUANTILES):
                if feature.low < edge < feature.high:
                    yield from (Clause(name, "<", edge), Clause(name, ">", edge))


def _is_common(clause: Clause, rows: Sequence[Sequence[float]]) -> bool:
    return 2 * sum(map(clause.holds, rows)) >= len(rows)


def _search(clauses: list[Clause], sums: Sums, effect: Effect) -> list[Find]:
    def scores(stems: Sequence[int] | None) -> Column:
        total, squares, n = sums(stems)
        found: Column = np.where(n >= LEAST_TRIALS, total / np.sqrt(np.maximum(squares, 1)), -np.inf)
        return found

    least = _least_t(effect)
    singles = scores(None)[0]
    ranked = np.argsort(-singles, kind="stable")[:_STEMS]
    finds = [Find(float(singles[each]), Rule((clauses[each],), effect)) for each in ranked if singles[each] >= least]
    if not len(stems := ranked[singles[ranked] >= least / 2]):
        return finds
    pairs = scores(stems.tolist())
    worthy = pairs >= np.maximum(least, np.maximum(singles[stems, None], singles[None, :])) + CLAUSE_PENALTY
    best = sorted(zip(-pairs[worthy], *np.nonzero(worthy), strict=True))[: 2 * _FINDS]
    paired = {
        rule_of((clauses[stems[stem]], clauses[other]), effect): -float(t) - CLAUSE_PENALTY for t, stem, other in best
    }
    return [*finds[:_FINDS], *(Find(t, rule) for rule, t in paired.items())]


def _least_t(effect: Effect) -> float:
    return LEAST_FORECAST_T if effect.kind is Kind.FORECAST else LEAST_T
