"""The backtest that an owner asks for: the only one that may call a language model."""

from collections.abc import Callable

from golem.assembly.planning import Plan
from golem.core.events.trading import OwnerAlert
from golem.lab.backtest import Backtest, backtest

MOST_WARNINGS = 10


def backtest_as_asked(plan: Plan, warn: Callable[[str], None]) -> Backtest:
    """A backtest has no log to read afterwards, so `warn` is told where the model fell short."""
    if not (plan.charter.llm and plan.charter.market.is_replay):
        return backtest(plan)
    from golem.control.births.model_access import model_for_a_backtest

    with model_for_a_backtest(plan.charter.daily_cap_micros) as model:
        tested = backtest(plan, model=model)
    alerts = (
        each.event for journal in tested.journals for each in journal.events if isinstance(each.event, OwnerAlert)
    )
    troubles = (
        each.message
        for each in alerts
        if each.rule == "model_budget" or (each.rule, each.severity) == ("model", "warning")
    )
    for message in list(dict.fromkeys(troubles))[:MOST_WARNINGS]:
        warn(message)
    if failures := sum(state.mind.counsel.failures for state in tested.states):
        calls = sum(state.mind.counsel.calls for state in tested.states)
        warn(f"Calls to the language model: {calls:,}. Questions left to the offline reasoner: {failures:,}.")
    return tested
