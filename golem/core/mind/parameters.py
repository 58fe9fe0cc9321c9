"""Rules that move a strategy's tunable parameters, within a quarter of the owner's values."""

from collections.abc import Mapping, Sequence
from typing import Final

from golem.core.calendar import HOUR_S
from golem.core.errors import BadInput, HistoryLoading, StrategyFault
from golem.core.events.mind import ParametersAdjusted
from golem.core.life import Life
from golem.core.mind.entries import Entry
from golem.core.mind.rules import PARAMETER_LEEWAY, Kind
from golem.core.mind.shadow import is_flat

PROBE_STEP: Final = 0.2
PROBE_EVERY_S: Final = 12 * HOUR_S
PROBE_EVERY_CANDLES: Final = 144


def tunables(life: Life) -> dict[str, int | float]:
    """The owner's values of the parameters that a rule may move. A savings plan has none."""
    strategy, declared = life.state.estate.strategy, life.charter.strategy.parameters
    numbers = {name: value for name, value in strategy.values.items() if not isinstance(value, bool | str)}
    return {} if strategy.schedule else {name: value for name, value in numbers.items() if declared[name].tunable}


def objection(life: Life, name: str, value: float) -> str | None:
    """Why a rule may not give that parameter that value."""
    if (owners := tunables(life).get(name)) is None:
        return f"{name[:40]} is not a tunable parameter"
    if value == owners or abs(value - owners) > PARAMETER_LEEWAY * abs(owners) * (1 + 1e-9):
        return f"{name} must differ from {owners:g} by at most {PARAMETER_LEEWAY:.0%}"
    try:
        life.charter.strategy.parameters[name].accept(name, value)
    except BadInput as refusal:
        return str(refusal).rstrip(".")
    return _clash(life, {name: value})


def _clash(life: Life, settings: dict[str, int | float]) -> str | None:
    estate = life.state.estate
    host, values, through_s = life.ports.strategy, estate.strategy.values, estate.last_candle_s
    try:
        if host.exits_follow_state():
            return "the strategy's exits depend on its state, through which it could move a stop"
        moves = host.exits(values | settings, through_s) != host.exits(values, through_s)
        return "it would move a stop" if moves else None
    except HistoryLoading:
        return "the past candles that it would need are not in hand"
    except StrategyFault:
        return "the strategy does not take that value"


def firing(life: Life, features: Sequence[float], borrowed: bool = False) -> list[Entry]:
    """An owner's steer can leave a rule out of bounds. It then sleeps."""
    return [
        entry
        for entry in (life.windows.grimoire.borrowed if borrowed else life.windows.grimoire.entries)
        if (rule := entry.rule) and rule.effect.kind is Kind.PARAMETER and entry.status.is_on_ladder
        if rule.fires(features) and not objection(life, rule.effect.name or "", rule.effect.value or 0)
    ]


def settings_of(entries: Sequence[Entry]) -> dict[str, int | float]:
    """Where two name one parameter, the better proved wins."""
    effects = [entry.rule.effect for entry in sorted(entries, key=lambda entry: entry.evidence.log_e) if entry.rule]
    return {effect.name or "": effect.value or 0 for effect in effects}


def release(life: Life) -> None:
    """Give up a value as soon as its rule has lost the right to act, before the strategy can open a trade on it."""
    state = life.state
    adjusted, book = state.estate.strategy.adjusted, state.estate.book
    if not is_flat(book) or state.estate.strategy.fault:
        return
    backing = [
        entry for entry in life.windows.grimoire.entries if entry.id in state.mind.acting and sets(entry, adjusted)
    ]
    if len(settings_of(backing)) < len(adjusted):
        follow(life, backing)


def sets(entry: Entry, adjusted: Mapping[str, int | float]) -> bool:
    """Whether one of those values is this rule's."""
    return entry.rule is not None and (entry.rule.effect.name, entry.rule.effect.value) in adjusted.items()


def follow(life: Life, entries: Sequence[Entry]) -> None:
    estate, settings = life.state.estate, settings_of(entries)
    strategy = estate.strategy
    if settings and _clash(life, settings):
        settings = {}
    if settings == strategy.adjusted:
        return
    try:
        life.ports.strategy.retune(strategy.values | settings, estate.last_candle_s)
    except (StrategyFault, HistoryLoading):  # nothing has changed, and the next stretch tries again
        return
    strategy.adjusted = settings
    life.emit(ParametersAdjusted(dict(settings)))


def probes_due(life: Life) -> list[tuple[str, int | float]]:
    """One tunable in turn, a fifth lower and higher. Each probe runs the strategy again, so they are rationed."""
    mind, now_s = life.state.mind, life.state.estate.now_s
    due_s = mind.probed_s + max(PROBE_EVERY_S, PROBE_EVERY_CANDLES * life.charter.market.candle_s)
    if now_s < due_s or not mind.habits.entry_share or not life.ports.strategy.forks_cheaply():
        return []
    mind.probed_s = now_s
    if not (owners := list(tunables(life).items())):
        return []
    name, value = owners[mind.number("probes") % len(owners)]
    moved = (value * (1 + step) for step in (-PROBE_STEP, PROBE_STEP))
    tried = (round(each) if isinstance(value, int) else float(f"{each:.4g}") for each in moved)
    return [(name, each) for each in tried if not objection(life, name, each)]
