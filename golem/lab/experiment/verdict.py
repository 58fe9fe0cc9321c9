"""What the intervals say of the thesis, and when they cannot say anything."""

from typing import Final

from golem.lab.experiment.intervals import Interval

LEAST_DEATHS: Final = 2
MARGIN_SHARE: Final = 0.001  # of the capital: one fee at the default rate
MEANINGS: Final = {
    "refuted": "Mortality with inheritance did worse than an immortal arm.",
    "supported": "Mortality with inheritance did better than both immortal arms.",
    "beats_immortal_only": "It beat the immortal, but not the one that forgets: decay alone may explain it.",
    "inconclusive": "Mortality with inheritance was not shown to beat immortality, or to lose to it.",
}


def verdict_of(over_immortal: Interval, over_decaying: Interval, margin_usd: float = 0) -> str:
    """Arms that trade alike still differ by some cents of thinking on every seed, which the margin leaves out."""
    if over_immortal.high < -margin_usd or over_decaying.high < -margin_usd:
        return "refuted"
    if over_immortal.low > margin_usd:
        return "supported" if over_decaying.low > margin_usd else "beats_immortal_only"
    return "inconclusive"


def doubts_of(deaths: float, learning: Interval | None) -> list[str]:
    """Why a result is uninformative. `learning` is immortal less static on the fixed edge, if that was run."""
    doubts = []
    if deaths < LEAST_DEATHS:
        doubts.append(f"its mortal lineages died {deaths:.2f} times on average, which is under {LEAST_DEATHS}")
    if learning is not None and learning.low <= 0:
        doubts.append("immortal did not beat static on the fixed edge, before thinking costs")
    return doubts
