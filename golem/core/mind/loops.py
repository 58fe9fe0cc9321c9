"""The slow loops. Loop 2 looks for rules every six hours; Loop 3 shares out the ladder's places every week."""

from collections.abc import Sequence
from typing import Final

from golem.core import bounds
from golem.core.calendar import HOUR_S, WEEK_S
from golem.core.life import Life
from golem.core.mind import admission, counsel, parameters, staging
from golem.core.mind.entries import Proposal, Source
from golem.core.mind.features import OUTCOMES
from golem.core.mind.rules import RAISE, VETO, Effect, Kind
from golem.core.mortality.vitality import CONDUCT, Phase
from golem.core.persona import news
from golem.core.tiers import Tier

REVIEW_EVERY_S: Final = 6 * HOUR_S
OFFERS: Final = 2
FORECAST_LAGS: Final = (0, 1, 5)
_FIRST_LOOK: Final = 30  # outcomes
_FRESH_SHARE: Final = 25  # and one in this many of those that it would read
_NEWS: Final = {"samples": 3, "stretches": 20, "candles": 500}  # that make another look worth its time


def review_if_due(life: Life) -> None:
    state = life.state
    mind, now_s, stage = state.mind, state.estate.now_s, state.vitality.fitness.stage
    alarmed, mind.senescence_seen = stage > mind.senescence_seen, stage
    if not mind.reviewed_s:
        mind.reviewed_s = mind.staging.shared_s = now_s
    # Fitness can hover about its threshold, and each review may be paid for.
    if now_s < mind.reviewed_s + (HOUR_S if alarmed else REVIEW_EVERY_S):
        return
    mind.reviewed_s = now_s
    if now_s >= mind.staging.shared_s + WEEK_S:
        mind.staging.shared_s = now_s
        mind.staging.shares = staging.shares_of(mind.staging.staged, mind.staging.validated)
    has_news = news.digest(life)
    if CONDUCT[state.vitality.phase].tier_ceiling is Tier.T0:
        return
    if _mine_news(life, alarmed):
        counsel.pay_offline(life, counsel.affordable_micros(life))
    mind.counsel.review_due = life.ports.model is not None
    mind.counsel.patches_due = has_news and mind.counsel.review_due


def entry_effects(life: Life) -> list[Effect]:
    return [VETO, RAISE] if life.state.vitality.phase > Phase.CONSERVATION else [VETO]


def parameter_effects(life: Life) -> list[Effect]:
    probed = dict.fromkeys(
        sample.parameter for sample in life.windows.grimoire.stretches.newest(20) if sample.parameter
    )
    allowed = ((name, value) for name, value in probed if not parameters.objection(life, name, value))
    return [Effect(Kind.PARAMETER, name=name, value=value) for name, value in allowed]


def forecast_effects(life: Life) -> list[Effect]:
    return [
        Effect(Kind.FORECAST, domain=domain, outcome=outcome, lag=lag)
        for domain, outcomes in OUTCOMES.items()
        if domain in life.state.estate.senses.forecasts
        for outcome in outcomes
        for lag in FORECAST_LAGS
    ]


def _mine_news(life: Life, alarmed: bool) -> bool:
    mind = life.state.mind
    known = {shelf: mind.counts.get(shelf, 0) for shelf in ("samples", "stretches")} | {
        "candles": life.windows.tape.rows
    }
    mined = False
    for kind, effects in (("samples", entry_effects), ("stretches", parameter_effects), ("candles", forecast_effects)):
        fresh = known[kind] - mind.mined.get(kind, 0)
        if known[kind] >= _FIRST_LOOK and (
            fresh >= max(_NEWS[kind], min(known[kind], bounds.SAMPLES) // _FRESH_SHARE)
            or (alarmed and kind == "candles")
        ):
            mind.mined[kind], mined = known[kind], True
            _offer(life, effects(life))
    return mined


def _offer(life: Life, effects: Sequence[Effect]) -> None:
    from golem.core.mind.miner import mine

    past, offered = admission.past_of(life), 0
    for find in mine(past, effects)[: 4 * OFFERS]:
        proposal = Proposal(find.rule, Source.MINER, episode_ids=past.cited(find.rule, 3))
        offered += admission.admit(life, proposal, past) is not None
        if offered == OFFERS:
            return
