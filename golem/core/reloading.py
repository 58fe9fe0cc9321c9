"""Giving a living lineage new code. Its money, its positions and its cage stay as they are."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace

from golem.core.charter import Charter, StrategyChoice
from golem.core.errors import BadInput, StrategyFault
from golem.core.events.trading import StrategyReloaded, StrategyUpdated
from golem.core.life import Life
from golem.core.mind.oversight import forget_strategy
from golem.core.ports import Carried
from golem.core.state import Estate
from golem.core.trading.declarations import Exits, Value


def owners_values(old: StrategyChoice, values: Mapping[str, Value]) -> dict[str, Value]:
    """Those that --set or a steer moved. The rest follow the file, so that editing a default takes effect."""
    return {name: value for name, value in values.items() if value != old.parameters[name].default}


def still_valid(values: Mapping[str, Value], new: StrategyChoice) -> dict[str, Value]:
    valid = {}
    for name, value in values.items():
        with suppress(KeyError, BadInput):
            valid[name] = new.parameters[name].accept(name, value)
    return valid


def revised(charter: Charter, new: StrategyChoice) -> Charter:
    """The charter with the new code, at the values that the founding flags would give it."""
    old = charter.strategy
    values = new.values | still_valid(owners_values(old, old.values), new)
    return replace(charter, strategy=replace(new, values=values))


def check_stop(estate: Estate, exits: Exits) -> None:
    stop, caged = exits.stop_loss, estate.cage.limits.stop_loss_pct
    if stop is not None and caged is not None and stop > caged and stop != estate.strategy.exits.stop_loss:
        raise BadInput(f"The cage holds the stop-loss at {caged:g}. Widen that first, with golem limit.")


def count_revision(life: Life) -> None:
    strategy = life.state.estate.strategy
    strategy.revision += 1
    life.emit(StrategyUpdated(strategy.revision))


def reload(life: Life, new: StrategyChoice) -> str:
    estate, host, old = life.state.estate, life.ports.strategy, life.charter.strategy
    strategy, was_halted = estate.strategy, estate.strategy.fault is not None
    chosen = owners_values(old, strategy.values)
    kept = still_valid(chosen, new)
    values = new.values | kept
    life.save_strategy()
    try:
        carried = host.reload(
            new, values, strategy.memory, estate.last_candle_s, lambda exits: check_stop(estate, exits)
        )
    except StrategyFault as fault:
        raise BadInput(f"{new.name} failed on the worker, so the old code stays.\n{fault}") from None
    life.charter = life.changes.charter = revised(life.charter, new)
    strategy.values, strategy.exits, strategy.fault = values, carried.exits, None
    strategy.target_exposure, strategy.schedule_warned, strategy.adjusted = None, False, {}
    if new.sha256 != old.sha256:
        forget_strategy(life)
    life.emit(StrategyReloaded(old.name, old.sha256, new.name, new.sha256))
    count_revision(life)
    lines = [_headline(old, new), *_account(carried, chosen, kept, values)]
    return "\n".join([*lines, "The strategy had stopped, and is running again."] if was_halted else lines)


def _headline(old: StrategyChoice, new: StrategyChoice) -> str:
    was = "unchanged" if old.sha256 == new.sha256 else f"was {old.sha256[:12] if old.sha256 else old.name}"
    return f"Now running {new.name} ({(new.sha256 or '')[:12]}, {was}). Positions and the cage stay."


def _account(
    carried: Carried, chosen: Mapping[str, Value], kept: Mapping[str, Value], values: Mapping[str, Value]
) -> list[str]:
    def pairs(names: Iterable[str], source: Mapping[str, Value]) -> list[str]:
        return [f"{name}={source[name]}" for name in names]

    lists = {
        "State kept": carried.kept,
        "State dropped": carried.dropped,
        "State at its initial value": carried.initial,
        "Your values kept": pairs(kept, kept),
        "Your values dropped": pairs((name for name in chosen if name not in kept), chosen),
        "Values from the file": pairs((name for name in values if name not in kept), values),
    }
    lines = [f"{label}: {', '.join(names)}." for label, names in lists.items() if names]
    return [*lines, f"Warmed up again on {carried.candles:,} past candles."]
