"""What the unseen results allow anyone to say."""

from dataclasses import dataclass
from typing import Final, Literal

LEVEL: Final = 0.025  # one-sided: 1.96 standard errors
FEWEST_CANDLES: Final = 250  # unseen
FEWEST_TRADES: Final = 3
FEW_TRADES: Final = 8  # below this, a result rests on a handful of moves, and has to meet the stricter level
STRICT_LEVEL: Final = 0.01

Kind = Literal["real", "luck", "loses", "failed_holdout", "too_few_trades", "too_little_data", "faulted"]


@dataclass(frozen=True, slots=True)
class Evidence:
    """From the walk-forward spans and the holdout together, unless a name says otherwise."""

    candles: int
    trades: int
    return_pct: float
    p_value: float
    holdout_pct: float
    holdout_passive_pct: float  # what the winner's mean share would have made there, held throughout
    holdout_error_pct: float  # the standard error of its return there
    faulted: bool = False


def judge(seen: Evidence) -> tuple[Kind, str]:
    chance = "p < 0.001" if seen.p_value < 0.001 else f"p = {seen.p_value:.3f}"
    if seen.faulted:
        return "faulted", "The winner's strategy faulted on the holdout, so it cannot be judged. Mend it first."
    if seen.candles < FEWEST_CANDLES:
        return "too_little_data", (
            f"Too little data: {seen.candles:,} unseen candles, where it takes {FEWEST_CANDLES} to judge. "
            "The winner may be luck. Give it a longer history."
        )
    if seen.trades < FEWEST_TRADES or (seen.trades < FEW_TRADES and seen.p_value > STRICT_LEVEL):
        return "too_few_trades", (
            f"Too few trades: {seen.trades} on unseen data cannot tell skill from luck. Give it a longer history."
        )
    if seen.p_value > LEVEL:
        lost = ", and it made no money there" if seen.return_pct <= 0 else ""
        return "luck", (
            f"The winner looks like luck. On unseen data, tuning timed the market no better than chance might "
            f"({chance}; it takes {LEVEL} or less){lost}. Do not expect its past return again."
        )
    if seen.return_pct <= 0:
        return "loses", (
            f"It loses. Its timing on unseen data beat chance ({chance}), "
            f"but it made {seen.return_pct:+.2f}% after costs."
        )
    if seen.holdout_pct < min(0, seen.holdout_passive_pct) - seen.holdout_error_pct:
        return "failed_holdout", (
            f"The winner may be luck. Timing on unseen data beat chance ({chance}), but on the holdout the winner "
            f"made {seen.holdout_pct:+.2f}%, which is clearly worse than holding the same share throughout."
        )
    return "real", (
        f"The edge looks real. On unseen data, tuning timed the market better than chance ({chance}), "
        "and made money after costs. Markets change, so paper-trade it first."
    )
