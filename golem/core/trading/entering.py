"""An entry's way to an order: the mind, the owner's word, the phase, and last the cage."""

from golem.core.counters import count
from golem.core.events.mind import Decided
from golem.core.events.trading import SignalCut
from golem.core.life import Life
from golem.core.mind.features import named
from golem.core.mind.sizing import Judgement, judge_entry
from golem.core.money import exact, to_usd, worth_micros
from golem.core.mortality.vitality import CONDUCT
from golem.core.reputation import earning
from golem.core.state import nav_micros
from golem.core.trading import execution
from golem.core.trading.cage.rules import RULES, Proposal, permit
from golem.core.trading.cage.state import Spend
from golem.core.trading.exits import slippage_ppm
from golem.core.trading.intents import Buy
from golem.core.trading.orders import Side
from golem.core.trading.permits import risk_tier
from golem.core.transitions import is_strict


def enter(life: Life, intent: Buy, wanted: int, rebalance: bool) -> None:
    judged = judge_entry(life, intent, wanted)
    asked, cause = judged.after_mood_micros, judged.cause
    if wanted and not asked:
        allowed, limit = 0, None
    elif limit := _hindrance(life, "a sale was still under way" if life.state.estate.book.exit else None):
        allowed = 0
    else:
        asset_allowed = intent.asset in (None, life.charter.market.asset)
        proposal = _proposal(life, exposure_micros(life), rebalance, asset_allowed, intent.scheduled)
        allowed, limit = _permitted(life, proposal, asked, life.state.estate.book.free_micros)
    if (reason := limit or cause) and (not allowed or allowed < wanted):
        count_cut(life, reason, wanted, allowed)
    order_id = _place(life, intent, allowed, rebalance) if allowed else None
    if not life.charter.plain:
        _explain(life, intent, judged, wanted, allowed, limit, order_id)


def admit(
    life: Life, side: Side, wanted: int, at_hand: int, exposure: int, busy: str | None, rebalance: bool = False
) -> int:
    """How much of a stake may go ahead. It passes the cage as a buy does; the mind has no say in it."""
    allowed, limit = 0, _hindrance(life, busy if life.ports.yields else "this market has no lending and no pool")
    if not limit:
        allowed, limit = _permitted(life, _proposal(life, exposure, rebalance), wanted, at_hand)
    if limit and (not allowed or allowed < wanted):
        count_cut(life, limit, wanted, allowed, side)
    return allowed


def held_units(life: Life) -> int:
    position = life.state.estate.book.positions.get(life.charter.market.asset)
    return position.units if position else 0


def exposure_micros(life: Life) -> int:
    estate = life.state.estate
    return worth_micros(held_units(life), exact(estate.price or 0.0)) + estate.book.committed_micros


def count_cut(life: Life, reason: str, wanted: int, allowed: int, side: Side = Side.BUY) -> None:
    """Where a part is allowed, its order is the next to be placed."""
    state = life.state
    performance, counters = state.estate.performance, state.counters
    count(performance.clipped if allowed else performance.skipped, reason)
    counters.refused_signals += not allowed
    number = state.orders_placed + 1 if allowed else f"refused-{counters.refused_signals}"
    permit_id, tier = f"{state.identity.golem_id}/{number}", risk_tier(life, side, allowed or wanted)
    life.emit(SignalCut(reason, to_usd(wanted), to_usd(allowed), permit_id, side.value, tier))


def decided(life: Life, side: Side, signal: str, order_id: str | None) -> Decided:
    heart = life.state.heartbeat
    features = named(life.windows.tape.latest() if life.learns else (), life.ports.strategy.features())
    probes = [f"{firing.probe} ({firing.severity.name.lower()}): {firing.detail}" for firing in heart.firings]
    return Decided(side.value, signal, features, probes, heart.escalation.tier.name, heart.thought, order_id)


def _proposal(
    life: Life, exposure: int, rebalance: bool, asset_allowed: bool = True, scheduled: bool = False
) -> Proposal:
    estate = life.state.estate
    recent = estate.cage.spends = estate.cage.recent_spends(estate.now_s)
    return Proposal(estate.now_s, asset_allowed, scheduled, rebalance, nav_micros(estate), exposure, recent)


def _permitted(life: Life, proposal: Proposal, asked: int, at_hand: int) -> tuple[int, str | None]:
    estate = life.state.estate
    affordable = min(asked, at_hand)
    allowed, binding = permit(estate.cage, proposal, affordable)
    if binding:
        count(life.state.counters.blocks, RULES[binding].__name__)
        if not allowed:
            earning.note_violation(life)
    smallest = max(1, life.charter.terms.min_order_micros)
    if binding is None and (affordable < asked or at_hand < smallest):
        binding = "there was too little cash"
    return (allowed, binding) if allowed >= smallest else (0, binding or "it was below the venue's smallest order")


def _hindrance(life: Life, busy: str | None) -> str | None:
    """Why no entry of any size may go ahead, if none may."""
    estate, phase = life.state.estate, life.state.vitality.phase
    if not estate.mandate.buying:
        return "the owner said to stop buying"
    if estate.feed_stale:
        return "the market data was stale"
    if estate.book.mismatch:
        return "the wallet and the books disagreed"
    if busy:
        return busy
    if estate.chain and estate.chain.standing.barred:
        return estate.chain.standing.barred
    if estate.chain and is_strict(life) and life.charter.mortality.metered and not _gas_credit_micros(life):
        return "strict mortality, with no credit left for gas"
    if not CONDUCT[phase].opens and is_strict(life):
        return f"strict mortality in the {phase.label} phase"
    return None


def _gas_credit_micros(life: Life) -> int:
    return life.state.credit.partitions["gas"].remaining


def _place(life: Life, intent: Buy, micros: int, rebalance: bool) -> str:
    estate = life.state.estate
    features = life.ports.strategy.features()
    open_ = execution.place(life, Side.BUY, micros, slippage_ppm(life), intent.reason, features=features)
    open_.scheduled = intent.scheduled
    open_.regime = "" if life.charter.plain else estate.senses.regime.label
    estate.cage.spends.append(Spend(open_.order.id, estate.now_s, micros, rebalance))
    return open_.order.id


def _explain(
    life: Life, intent: Buy, judged: Judgement, wanted: int, allowed: int, limit: str | None, order_id: str | None
) -> None:
    told = decided(life, Side.BUY, intent.reason, order_id)
    told.wanted_usd, told.after_rules_usd = to_usd(wanted), to_usd(judged.after_rules_micros)
    told.allowed_usd, told.rules, told.limit = to_usd(allowed), judged.rules, limit
    told.mood, told.mood_factor, told.mood_acted = judged.mood, judged.mood_factor, judged.mood_acted
    life.emit(told)
