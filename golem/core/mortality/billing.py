"""Charging a Golem for its time and thought, and posting that to the ledger."""

from math import expm1

from golem.core.calendar import DAY_S, HOUR_S
from golem.core.events.living import CostCap, Downtime
from golem.core.heartbeat.regime import LONGEST_INTERVAL_S
from golem.core.life import Life
from golem.core.money import CASH
from golem.core.mortality import costs
from golem.core.mortality.burn import SHORTEST_GAS_SPAN_S as SHORTEST_GAS_SPAN_S
from golem.core.mortality.burn import burn_micros_per_hour as burn_micros_per_hour
from golem.core.mortality.burn import gas_micros_per_hour as gas_micros_per_hour
from golem.core.mortality.burn import projected_life_hours as projected_life_hours
from golem.core.mortality.credit import reserve_micros
from golem.core.ports import Thought
from golem.core.trading.ledger import BUDGET, CREDIT, move

LATENESS_S = 30  # a live step may come this late without counting as downtime


def unbilled_s(life: Life) -> int:
    """The time lived since the last bill. A gap longer than any step was downtime: free, but for a replay's candle."""
    elapsed_s = life.state.estate.now_s - life.state.vitality.billed_through_s
    market = life.ports.market
    return elapsed_s if elapsed_s <= market.step_s(LONGEST_INTERVAL_S + LATENESS_S) else market.step_s(0)


def upkeep_due_micros(life: Life) -> int:
    lived_s = life.state.vitality.lived_s
    return costs.upkeep_micros(lived_s, lived_s + unbilled_s(life))[0] if life.charter.mortality.metered else 0


def bill_time(life: Life) -> int:
    """Age the Golem and charge its upkeep. Returns the seconds that it aged."""
    state = life.state
    vitality, meter, now_s = state.vitality, state.meter, state.estate.now_s
    span_s = unbilled_s(life)
    if downtime_s := now_s - vitality.billed_through_s - span_s:
        life.emit(Downtime(downtime_s))
    if life.charter.mortality.metered:
        compute, insurance = costs.upkeep_micros(vitality.lived_s, vitality.lived_s + span_s)
        meter.add("compute", state.credit.draw_evenly(compute))
        if insurance:
            meter.add("insurance", state.credit.draw_evenly(insurance))
    vitality.lived_s += span_s
    vitality.billed_through_s = now_s
    if span_s:
        inference = meter.spent.get("inference", 0)
        rate = (inference - meter.inference_smoothed) * HOUR_S / span_s
        meter.inference_per_hour -= (rate - meter.inference_per_hour) * expm1(-span_s / costs.BURN_SMOOTHING_S)
        meter.inference_smoothed = inference
    if now_s // DAY_S != meter.posted_day:
        review_cap(life)
        post_costs(life)
    return span_s


def bill_thought(life: Life, thought: Thought, partition: str = "llm") -> None:
    state, cost = life.state, thought.cost_micros
    if life.charter.mortality.metered:
        taken = state.credit.draw(partition, cost)
        assert taken == cost, "a reasoner spent more than it was allowed"
    state.meter.add("inference", cost)
    state.estate.daily.micros += cost
    review_cap(life)
    if thought.real:
        state.meter.real += cost
        post_costs(life)


def bill_gas(life: Life, micros: int) -> None:
    """Gas has been paid by the time it is known, so credit covers what it can. A reorg gives no credit back."""
    state, owed = life.state, max(0, micros)
    if life.charter.mortality.metered:
        taken = state.credit.draw("gas", owed)
        owed = taken + state.credit.draw_evenly(owed - taken)
    state.meter.add("gas", owed)
    state.meter.real += micros
    state.meter.gas_real += micros
    review_cap(life)
    state.estate.daily.micros += max(0, micros)


def review_cap(life: Life) -> None:
    daily, day = life.state.estate.daily, life.state.estate.now_s // DAY_S
    if day != daily.day:
        daily.day, daily.micros = day, 0
    if (reached := costs.cap_state(daily.micros, life.charter.daily_cap_micros)) is not daily.state:
        daily.state = reached
        life.emit(CostCap(reached))


def post_costs(life: Life) -> None:
    """Costs reach the ledger once a market day, not once a tick: its size then follows days, not speed."""
    meter, source = life.state.meter, CREDIT if life.charter.mortality.metered else BUDGET
    owed = ((cost, micros - meter.posted.get(cost, 0)) for cost, micros in sorted(meter.spent.items()))
    life.post("costs", tuple(line for cost, micros in owed for line in move(micros, CASH, source, cost)))
    meter.posted = dict(meter.spent)
    meter.posted_day = life.state.estate.now_s // DAY_S


def grant_credit(life: Life, micros: int) -> None:
    life.state.credit.add(micros)
    life.post("credit", move(micros, CASH, BUDGET, CREDIT))
    review_reserve(life)


def refund_credit(life: Life) -> int:
    post_costs(life)
    refunded = life.state.credit.refund()
    life.post("credit_refund", move(refunded, CASH, CREDIT, BUDGET))
    return refunded


def review_reserve(life: Life) -> None:
    terms, credit = life.charter.mortality, life.state.credit
    if credit.locked:
        book = life.state.estate.book
        positions = len(book.open_positions) + len(book.stakes)
        initial = life.charter.credit_micros
        credit.set_reserve(reserve_micros(initial, positions, terms.reserve_floor_micros, terms.reserve_fraction))
