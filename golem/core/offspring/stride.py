"""A replicant's life, a stride at a time. It reads its parent's tape, so it never sees a candle before its parent."""

from copy import deepcopy
from dataclasses import replace
from math import isnan
from typing import Final

from golem.core import bounds
from golem.core.charter import Charter
from golem.core.errors import StrategyFault
from golem.core.mind.features import PLACES, REGISTRY
from golem.core.mind.shadow import Terms
from golem.core.mind.tape import CLOSE, FEATURES, Tape
from golem.core.offspring.paper import PaperTrader
from golem.core.offspring.state import Arm, Ending, Run
from golem.core.ports import StrategyHost
from golem.core.state import GolemState
from golem.core.trading.performance import Moments

STRIDE: Final = 24  # candles. Loading and saving a strategy costs more than several of them
TREND: Final = "trend_direction"


def stride(run: Run, charter: Charter, parent: GolemState, tape: Tape, host: StrategyHost) -> Run:
    """Returns the run as it stands after the next candles. A stride that raises or hangs counts for nothing."""
    if run.row < tape.first:
        return replace(run, progress=replace(run.progress, ending=Ending.FELL_BEHIND))
    ahead = deepcopy(run)
    try:
        _advance(ahead, charter, parent, tape, host)
    except StrategyFault as fault:
        told = str(fault)[-bounds.CONTENT_CHARS :]
        return replace(run, progress=replace(run.progress, ending=Ending.FAULT, fault=told))
    return ahead


def _advance(run: Run, charter: Charter, parent: GolemState, tape: Tape, host: StrategyHost) -> None:
    estate, progress, market = parent.estate, run.progress, charter.market
    # The parent's terms as they stand, so that whatever its owner takes from it is taken from its replicants too.
    terms = Terms(market.asset, charter.terms, estate.cage.limits, estate.mandate.risk_scale * estate.mandate.buying)
    label = f"{parent.identity.golem_id} replicant {run.number} from {run.row}"
    swap = run.mutation.name if run.mutation.value is None else None

    def strategy_of(arm: Arm, template: str | None) -> StrategyHost:
        return host.offshoot(label, template, arm.memory, arm.values, run.last_candle_s)

    if run.variant is None:
        variant = run.variant = deepcopy(run.control)
        if run.mutation.value is None:
            variant.values, variant.memory = dict(charter.offspring.models[run.mutation.name]), None
        mutant = strategy_of(variant, swap)
        if run.mutation.value is not None:
            variant.values = variant.values | {run.mutation.name: run.mutation.value}
        mutant.retune(variant.values, run.last_candle_s)
        variant.exits = mutant.exits(variant.values, run.last_candle_s)
    else:
        mutant = strategy_of(run.variant, swap)
    own = PaperTrader(run.variant, mutant, terms, market.candle_s)
    control = PaperTrader(run.control, strategy_of(run.control, None), terms, market.candle_s)

    for _ in range(min(STRIDE, tape.rows - 1 - run.row, bounds.REPLICANT_TICKS - progress.ticks)):
        candle, last_close = tape.candle(run.row + 1), tape.value(run.row, CLOSE)
        gained, parents = own.live_through(candle, last_close), control.live_through(candle, last_close)
        progress.own.add(gained)
        progress.parent.add(parents)
        progress.hold.add(candle.close / last_close - 1)
        # Two books that hold the same share differ only by rounding, and that is no sample.
        if abs(gained - parents) > 1e-9 and not isnan(trend := tape.value(run.row, FEATURES + PLACES[TREND])):
            progress.leads.setdefault(REGISTRY[TREND].labels[int(trend)], Moments()).add(gained - parents)
        run.row, run.last_candle_s, progress.ticks = run.row + 1, candle.time_s, progress.ticks + 1
    own.close()
    control.close()
    if progress.ticks >= bounds.REPLICANT_TICKS:
        progress.ending = Ending.HAYFLICK_LIMIT
