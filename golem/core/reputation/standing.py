"""Score, tier and trust: what a record comes to under the owner's privacy settings."""

from dataclasses import dataclass, replace
from typing import Final

from golem.core.privacy import Privacy
from golem.core.reputation.milestones import ADOPTIONS, MILESTONES, Category, Milestone
from golem.core.reputation.record import UNWITNESSED, Belief, Record, Witnessed
from golem.core.state import Estate
from golem.core.visibility import Owner, Public, PublicTrackRecord

TIERS: Final = {"sandbox": 0, "basic": 10, "verified": 50, "trusted": 100, "sovereign": 500}
VERIFIED_PROFIT_USD: Final = 500
_SHARED_WEIGHT: Final = 0.5


@dataclass(frozen=True, slots=True)
class Progress:
    id: str
    category: Category
    title: str
    points: int
    earned: bool
    counts: bool  # False if it is not earned, or a privacy setting leaves it out


@dataclass(frozen=True, slots=True)
class Reputation:
    score: Public[int]
    tier: Public[str]
    trust: PublicTrackRecord[float | None]  # None where it would give away what the owner keeps private
    milestones: Owner[tuple[Progress, ...]]


def reputation_of(estate: Estate, privacy: Privacy, witnessed: Witnessed = UNWITNESSED) -> Reputation:
    record = estate.record
    earned = _earned(record, witnessed)
    progress = tuple(
        Progress(each.id, each.category, each.title, each.points, has, has and is_counted(each, privacy))
        for each in MILESTONES
        for has in (each.id in earned,)
    )
    # Trust is worked out from wins and losses, and enough readings of it would give both counts away.
    is_open = privacy.publish_performance and privacy.publish_win_rate and privacy.publish_trade_count
    trust = trust_of(record, witnessed) if is_open else None
    return Reputation(*score_and_tier(record, privacy, witnessed), trust, progress)


def is_counted(milestone: Milestone, privacy: Privacy) -> bool:
    if not privacy.publish_performance:
        return milestone.category is Category.CAPITAL
    if milestone.category is Category.ECOSYSTEM:
        return privacy.clade_sharing_enabled
    return not (milestone.id == "top_sharpe" and privacy.leaderboard_opt_out)


def score_and_tier(record: Record, privacy: Privacy, witnessed: Witnessed = UNWITNESSED) -> tuple[int, str]:
    earned = _earned(record, witnessed)
    counted = [each for each in MILESTONES if each.id in earned and is_counted(each, privacy)]
    score, tier = sum(each.points for each in counted), "sandbox"
    exits = record.profitable_exits if privacy.publish_performance else 0  # or the tier would tell of them
    needs = {
        "basic": exits >= 1 or "active_30_days" in earned,
        "verified": exits >= 2 and record.profit_usd >= VERIFIED_PROFIT_USD,
        "trusted": "active_90_days" in earned,
        "sovereign": any(each.category is Category.ECOSYSTEM for each in counted),
    }
    for name, is_met in needs.items():
        if score < TIERS[name] or not is_met:
            break
        tier = name
    return score, tier


def trust_of(record: Record, witnessed: Witnessed = UNWITNESSED) -> float:
    trading, sharing = record.trading, sharing_belief(record, witnessed)
    blend = 0.7 * (0.8 * trading.mean + 0.2 * record.conduct.mean) + 0.3 * sharing.mean
    return blend * (1 - 2 / (trading.alpha + trading.beta + 2))


def sharing_belief(record: Record, witnessed: Witnessed) -> Belief:
    """With what siblings have said since the record last took it in."""
    belief, (confirmed, contradicted) = replace(record.sharing), record.heard
    news = max(0, witnessed.confirmed - confirmed), max(0, witnessed.contradicted - contradicted)
    belief.add(_SHARED_WEIGHT * news[0], _SHARED_WEIGHT * news[1])
    return belief


def _earned(record: Record, witnessed: Witnessed) -> set[str]:
    seen = {
        "top_sharpe": witnessed.top_tenth,
        "lethe_entry": witnessed.reached_lethe,
        "ten_adopted": witnessed.adopted >= ADOPTIONS,
    }
    return {*record.earned, *(name for name, is_so in seen.items() if is_so)}
