"""What an owner's commands do to a living Golem. Each returns its answer, or raises BadInput and does nothing."""

from typing import assert_never

from golem.core.chain.terms import Custody
from golem.core.errors import BadInput, StrategyFault, VenueUnavailable
from golem.core.life import Life
from golem.core.mind.stated import take_note
from golem.core.money import CASH, dollars, to_usd
from golem.core.mortality import billing, clocks
from golem.core.ports import Chain
from golem.core.reloading import check_stop, count_revision
from golem.core.reputation import earning
from golem.core.steering import (
    AllowBuying,
    Remember,
    ScaleRisk,
    SellEverything,
    SetParameters,
    parse_parameters,
    parse_steer,
)
from golem.core.trading import staking
from golem.core.trading.book import Exit
from golem.core.trading.booking import book_transfer
from golem.core.trading.cage.breakers import change_limit
from golem.core.trading.cage.limits import parse_limit
from golem.core.trading.declarations import Value
from golem.core.trading.exits import pursue_exit, want_exit


def steer(life: Life, text: str, urgent: bool = False) -> str:
    """An urgent one only brings the next tick forward. That tick answers to the cage like any other."""
    estate = life.state.estate
    match instruction := parse_steer(text, life.charter.strategy.parameters):
        case SetParameters(values):
            answer = _set_values(life, values)
        case ScaleRisk(scale):
            estate.mandate.risk_scale = scale
            answer = f"New buys are {scale:.0%} of what the strategy asks, inside the limits."
        case AllowBuying(allowed):
            estate.mandate.buying = allowed
            if not allowed:
                estate.book.call_off_entries()
            answer = "Buying is allowed again." if allowed else "No more buys. Sales and stops go on."
        case SellEverything():
            want_exit(life, Exit("owner's steer"))
            staking.release_all(life, "owner's steer")
            pursue_exit(life)
            answer = 'Selling whatever is held. The strategy may buy again unless you say "stop buying".'
        case Remember(note, lasting):
            return take_note(life, note, lasting)  # the next tick has nothing new to think about
        case _:
            assert_never(instruction)
    life.state.heartbeat.steered = True
    if urgent and estate.mandate.paused:
        return f"{answer} It is paused, so no tick starts."
    if urgent:
        life.state.heartbeat.next_tick_s = 0
    return answer


def set_parameters(life: Life, text: str) -> str:
    return _set_values(life, parse_parameters(text, life.charter.strategy.parameters))


def _set_values(life: Life, values: dict[str, Value]) -> str:
    retune(life, values)
    count_revision(life)
    return f"Now {', '.join(f'{name}={value}' for name, value in values.items())}.{_cage_caveat(life)}"


def _cage_caveat(life: Life) -> str:
    life.save_strategy()
    schedule, limits = life.state.estate.strategy.schedule, life.state.estate.cage.limits
    for name, most in (("max_trade_usd", limits.max_trade_usd), ("max_daily_usd", limits.max_daily_usd)):
        if schedule and most is not None and schedule.usd > most:
            return f" Each buy will be cut to {dollars(most)} until you raise {name} with golem limit."
    return ""


def retune(life: Life, changed: dict[str, Value]) -> None:
    """Give the strategy new values. It is also how a halted strategy gets another try."""
    estate, host = life.state.estate, life.ports.strategy
    strategy, values = estate.strategy, estate.strategy.values | changed
    try:
        check_stop(estate, host.exits(values))
        host.retune(values, estate.last_candle_s)
        strategy.values, strategy.exits, strategy.fault = values, host.exits(values), None
        strategy.adjusted = {}
    except StrategyFault as fault:
        raise BadInput(f"The strategy does not take that: {str(fault).strip().splitlines()[-1]}") from None


def set_limit(life: Life, text: str) -> str:
    name, _, value = (part.strip() for part in text.partition("="))
    limit = parse_limit(name, value)
    if life.charter.plain:
        raise BadInput("A plain Golem has no cage.")
    return change_limit(life, name, limit)


def top_up(life: Life, micros: int) -> str:
    if not life.charter.mortality.metered:
        raise BadInput("This Golem runs without credit, so there is nothing to top up.")
    billing.grant_credit(life, micros)
    clocks.review_vitality(life)
    return f"Credit is now {dollars(to_usd(life.state.credit.balance))}."


def deposit(life: Life, micros: int) -> str:
    if micros > 0 and life.ports.chain:
        _check_spare_cash(life, life.ports.chain, micros)
    book_transfer(life, micros)
    earning.review(life)
    return f"Cash is now {dollars(to_usd(life.state.estate.book.cash_micros))}."


def _check_spare_cash(life: Life, chain: Chain, micros: int) -> None:
    """On a chain a deposit moves nothing: it lets the Golem use more of what its account holds."""
    estate, terms = life.state.estate, life.charter.chain
    if terms and terms.custody is Custody.EMBEDDED:
        raise BadInput(f"Send the USDC to {estate.wallet} on {terms.network.name}. It is booked when it arrives.")
    try:
        seen = None if estate.book.pending_ids else chain.holdings(estate.book.token_id, at_once=True)
    except VenueUnavailable as outage:
        raise BadInput(f"The account's balance cannot be read ({outage}). Try again.") from None
    if seen is None:
        raise BadInput("A transaction is on its way, so the account's balance is not known. Try again in a minute.")
    if (spare := seen.held.get(CASH, 0) - estate.book.cash_micros) < micros:
        cents = dollars(max(0, spare) // 10_000 / 100)
        raise BadInput(f"{estate.wallet} holds only {cents} that the Golem does not have already. Send it more first.")


def withdraw(life: Life, micros: int) -> str:
    free = life.state.estate.book.free_micros
    if micros > free:
        cents = dollars(free // 10_000 / 100)
        raise BadInput(f'Only {cents} is free cash. To withdraw more, steer it to "sell everything" first.')
    answer, terms = deposit(life, -micros), life.charter.chain
    if terms is None:
        return answer
    fate = f"is on its way to {terms.owner}" if terms.custody is Custody.EMBEDDED else "stays in your account, as yours"
    return f"{answer} The {dollars(to_usd(micros))} {fate}."
