"""What is wrong with a Golem, in words."""

from golem.control.stack.vigil import silence_s
from golem.control.status import Status
from golem.core.calendar import duration_text


def alarms_of(status: Status, stack_down: bool) -> list[str]:
    snapshot = status.snapshot
    money, progress = snapshot.performance, snapshot.death.settlement_progress
    lines = list(money.warnings)
    if progress:
        lines += [f"NOT CLOSED: {left.size} {left.asset}: {left.why}." for left in progress.failed_settlements]
    if money.strategy.fault:
        lines.append(f"The strategy has stopped, and buys nothing.\n{money.strategy.fault}")
    return lines if snapshot.lifecycle == "dead" else lines + _of_the_living(status, stack_down)


def _of_the_living(status: Status, stack_down: bool) -> list[str]:
    heart, model, lines = status.snapshot.heartbeat, status.snapshot.cognition.model, []
    if heart.data_stale:
        age_s = heart.data_age_seconds
        age = "No candle has come." if age_s is None else f"The newest candle closed {duration_text(age_s)} ago."
        lines.append(f"Market data is stale, so nothing is bought. {age}")
    if heart.data_trouble:
        lines.append(f"Trouble with the feed: {heart.data_trouble}.")
    if model and model.trouble:
        lines.append(f"The offline reasoner has taken over from the language model: {model.trouble.rstrip('.')}.")
    if status.lineage.killed:
        lines.append("A kill is recorded: it can buy nothing more.")
    if status.golem.trouble:
        lines.append(status.golem.trouble)
    if stack_down:
        lines.append("The stack is down, so nothing is trading or watching its stops. golem up starts it.")
    elif quiet_s := silence_s(status):
        lines.append(f"It has taken no step for {duration_text(quiet_s)}. Is a worker running?")
    return lines
