"""What an owner lets others see. A setting covers a whole lineage, so a death does not undo it."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Privacy:
    publish_strategy_metadata: bool = True
    publish_strategy_detail: bool = False
    leaderboard_opt_out: bool = False
    leaderboard_anonymous: bool = False
    clade_sharing_enabled: bool = True
    clade_sharing_threshold: float | None = None  # None moves with the Golem's phase, from 0.6
    publish_performance: bool = True
    publish_trade_count: bool = True
    publish_win_rate: bool = True
    public_events_enabled: bool = True
