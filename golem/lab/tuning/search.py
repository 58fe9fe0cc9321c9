"""A search from end to end: draw the trials, run them short of the holdout, choose, and only then look at it."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from statistics import median
from typing import Any, Final

from golem.assembly.manifest import validate
from golem.assembly.planning import make_plan
from golem.assembly.plans.strategy_plan import find_strategy
from golem.core.calendar import YEAR_S, timeframe_text
from golem.core.charter import Charter
from golem.core.errors import BadInput, GolemError
from golem.lab.tuning.crew import Crew, hire
from golem.lab.tuning.findings import Failure, Findings, Fold, Range, Standing, Stretch
from golem.lab.tuning.space import Point, neighbours_of, parse_space, size_of, spread
from golem.lab.tuning.trial import Job, Outcome, mortality_trades
from golem.lab.tuning.verdict import Evidence, judge
from golem.lab.tuning.walk import Walk, as_percent, cut, merit

DRAWS_PER_TRIAL: Final = 50  # how long to look for combinations that the strategy accepts


@dataclass(frozen=True, slots=True)
class Effort:
    trials: int = 40
    folds: int = 4
    holdout: float = 0.2
    processes: int = 1


@dataclass(frozen=True, slots=True)
class Trial:
    values: Point
    charter: Charter
    outcome: Outcome


@dataclass(slots=True)
class _Tally:
    report: Callable[[int, int], None]
    total: int = 0
    done: int = 0
    skipped: list[Failure] = field(default_factory=list)
    faults: list[Failure] = field(default_factory=list)

    def count_one(self) -> None:
        self.done += 1
        self.report(self.done, self.total)


def as_settings(values: Point) -> list[str]:
    return [f"{name}={str(value).lower() if isinstance(value, bool) else value}" for name, value in values.items()]


class Search:
    """`fields` and `settings` are those of make_plan, and `asked` the texts of --param. Bad input raises here."""

    def __init__(
        self, fields: Mapping[str, Any], settings: Sequence[str], asked: Sequence[str], effort: Effort
    ) -> None:
        self._fields, self._settings, self._effort = fields, settings, effort
        pinned = {name.strip(): value.strip() for name, _, value in (each.partition("=") for each in settings)}
        patience = {name: value for name, value in pinned.items() if name == "strategy_timeout_seconds"}
        # The file is read once, so editing it during the search does no harm.
        self._candidate = find_strategy(validate({**fields, **patience}))
        self.plan = make_plan(fields, settings, self._candidate)
        charter = self.plan.charter
        if not charter.market.is_replay:
            raise BadInput("Tuning needs candles that end. Save some with golem fetch, and pass them with --data.")
        if charter.genome:
            raise BadInput("Tuning judges the strategy's parameters alone, and starts from no genome. Drop --genome.")
        if charter.llm:
            raise BadInput("Tuning judges the strategy's parameters alone, and calls no language model. Drop --llm.")
        self._space = parse_space(asked, charter.strategy.parameters, pinned)
        self._edges = cut(len(self.plan.candles), effort.folds, effort.holdout)
        self._before = self._edges[:-1]  # the holdout's candles are not given to a trial at all

    def run(self, progress: Callable[[int, int], None] = lambda done, total: None) -> Findings:
        """`progress` is told how many backtests have finished, and of how many."""
        tally = _Tally(progress)
        drawn = self._draw(tally)
        tally.total = len(drawn) + 2 * len(self._space) + 2
        progress(0, tally.total)
        processes = min(self._effort.processes, tally.total)
        with hire(self.plan.candles, processes, tally.count_one, self.plan.history) as crew:
            outcomes = crew([Job(charter, self._before) for _, charter in drawn])
            trials = _sound(drawn, outcomes, tally)
            if not trials:
                first = tally.faults[0]
                raise GolemError(f"Every trial faulted. With {', '.join(as_settings(first.values))}:\n{first.why}")
            return self._conclude(trials, len(drawn), crew, tally)

    def _charter_with(self, values: Point) -> Charter:
        """Planned anew, since stops, limits and capital may follow from the parameters."""
        loaded = self.plan.charter.market, self.plan.candles
        settings = [*self._settings, *as_settings(values)]
        return make_plan(self._fields, settings, self._candidate, loaded, history=self.plan.history).charter

    def _draw(self, tally: _Tally) -> list[tuple[Point, Charter]]:
        drawn = []
        for values in spread(self._space, self.plan.charter.seed, DRAWS_PER_TRIAL * self._effort.trials):
            try:
                drawn.append((values, self._charter_with(values)))
            except BadInput as objection:
                tally.skipped.append(Failure(values, str(objection)))
            if len(drawn) == self._effort.trials:
                break
        if not drawn:
            raise BadInput(
                f"The strategy refused all {len(tally.skipped):,} combinations drawn. Change the ranges. "
                f"The first: {tally.skipped[0].why}"
            )
        return drawn

    def _ranked(self, trials: Sequence[Trial], spans: int) -> list[Trial]:
        return sorted(trials, key=lambda trial: merit(trial.outcome, spans, self._edges[spans]), reverse=True)

    def _standing(self, trial: Trial) -> Standing:
        spans = trial.outcome.spans
        per_candle = merit(trial.outcome, len(spans), self._before[-1])[1]
        return Standing(
            values=trial.values,
            return_pct=as_percent(sum(span.log_return for span in spans)),
            sharpe=per_candle * math.sqrt(YEAR_S / trial.charter.market.candle_s),
            trades=sum(span.trades for span in spans),
        )

    def _around(self, winner: Trial) -> list[tuple[Point, Charter]]:
        around = []
        for values in neighbours_of(winner.values, self._space):
            with suppress(BadInput):  # values that the strategy objects to are no neighbours
                around.append((values, self._charter_with(values)))
        return around

    def _conclude(self, trials: Sequence[Trial], tried: int, crew: Crew, tally: _Tally) -> Findings:
        charter, folds = self.plan.charter, self._effort.folds
        picks = [self._ranked(trials, spans)[0] for spans in range(1, folds + 1)]
        ranking = self._ranked(trials, folds + 1)
        winner, around = ranking[0], self._around(ranking[0])
        tally.total = tried + len(around) + 2
        jobs = [Job(winner.charter, self._edges, whole_life=True), Job(charter, self._edges)]
        final, untuned, *nearby = crew([*jobs, *(Job(each, self._before) for _, each in around)])
        chosen = [picks[0].outcome, *(pick.outcome for pick in picks), final]
        walk = Walk(charter, self.plan.candles, self._edges, chosen, untuned)
        unseen, holdout, p_value = walk.stretch(1, folds + 1), walk.stretch(folds + 1, folds + 1), walk.p_value()
        verdict, explanation = judge(_evidence(unseen, holdout, p_value, final))
        for values, outcome in ((winner.values, final), (self._untuned(), untuned)):
            if outcome.fault and Failure(values, outcome.fault) not in tally.faults:
                tally.faults.append(Failure(values, outcome.fault))
        findings = Findings(
            real=verdict == "real",
            verdict=verdict,
            explanation=explanation,
            p_value=p_value,
            warnings=[],
            unseen=unseen,
            walk_forward=walk.stretch(1, folds),
            holdout=holdout,
            folds=[Fold(pick.values, walk.stretch(span, span)) for span, pick in enumerate(picks, 1)],
            winner=winner.values,
            untuned=self._untuned(),
            neighbours=[self._standing(trial) for trial in _sound(around, nearby, tally)],
            trials=tried,
            combinations=size_of(self._space),
            skipped=len(tally.skipped),
            first_skipped=tally.skipped[0] if tally.skipped else None,
            faults=tally.faults,
            space={name: Range(axis[0], axis[-1], len(axis)) for name, axis in self._space.items()},
            ranking=[self._standing(trial) for trial in ranking],
            strategy=charter.strategy.name,
            market=charter.market.label,
            timeframe=timeframe_text(charter.market.candle_s),
            fee_bps=charter.terms.fee_ppm / 100,
            slippage_bps=charter.terms.slippage_ppm / 100,
            seed=charter.seed,
            mortality_skipped=not (charter.plain or mortality_trades(charter)),
        )
        # The trial's last span ends with the sale that ends any backtest, so it is left out.
        repeated = all(final.spans[span].fills == winner.outcome.spans[span].fills for span in range(folds))
        findings.warnings.extend(_warnings(findings, repeated))
        if charter.strategy.uses:
            findings.warnings.append(
                "The verdict tests only the timing of the coin's price. Interest and pool fees count in the returns, "
                "but no test says whether tuning raised them by more than luck."
            )
        return findings

    def _untuned(self) -> Point:
        return {name: self.plan.charter.strategy.values[name] for name in self._space}


def _sound(drawn: Sequence[tuple[Point, Charter]], outcomes: Sequence[Outcome], tally: _Tally) -> list[Trial]:
    trials = []
    for (values, charter), outcome in zip(drawn, outcomes, strict=True):
        if not outcome.fault:
            trials.append(Trial(values, charter, outcome))
        elif Failure(values, outcome.fault) not in tally.faults:
            tally.faults.append(Failure(values, outcome.fault))
    return trials


def _evidence(unseen: Stretch, holdout: Stretch, p_value: float, final: Outcome) -> Evidence:
    return Evidence(
        candles=unseen.candles,
        trades=unseen.trades,
        return_pct=unseen.return_pct,
        p_value=p_value,
        holdout_pct=holdout.return_pct,
        holdout_passive_pct=holdout.buy_and_hold_pct * holdout.exposure_pct / 100,
        holdout_error_pct=100 * math.sqrt(final.spans[-1].squares),
        faulted=final.fault is not None,
    )


def _warnings(found: Findings, repeated: bool) -> list[str]:
    best, unseen, warnings = found.ranking[0], found.unseen, []
    if not repeated:
        warnings.append(
            "The winner traded differently when it was run again in full, so these figures may not repeat. "
            "Does the strategy use the clock, unseeded randomness or a module-level variable?"
        )
    if found.neighbours and 0 < best.return_pct > 2 * median(each.return_pct for each in found.neighbours):
        warnings.append("The winner is a lone peak: values close to it typically made under half as much.")
    if len(found.ranking) > 1 and len({each.return_pct for each in found.ranking}) == 1:
        warnings.append("Every trial did exactly the same: these parameters changed no trade.")
    elif unseen.untuned_pct is not None and unseen.untuned_pct > unseen.return_pct:
        warnings.append("Tuning did not help: the untuned parameters did better on unseen data.")
    if found.real and found.holdout.return_pct < 0:
        warnings.append("The winner lost money on the holdout, though no more than the market and chance explain.")
    for name, span in found.space.items():
        if span.values > 3 and not isinstance(span.first, str) and found.winner[name] in (span.first, span.last):
            warnings.append(f"The winner's {name} is at the end of its range, so a better value may lie outside.")
    return warnings
