"""The order of a search's results."""

from math import exp
from typing import Final

from golem.core.calendar import HOUR_S
from golem.styx.wire import Item, Layer

TRUST: Final = {Layer.VAULT: 1.0, Layer.CLADE: 0.8, Layer.LETHE: 0.5}
OWN_WEIGHTS: Final = (0.40, 0.25, 0.15, 0.15, 0.05)
LETHE_WEIGHTS: Final = (0.35, 0.20, 0.25, 0.10, 0.10)
RECENCY_S: Final = 168 * HOUR_S
LETHE_BLOODSTAIN: Final = 1.2


def score(item: Item, similarity: float, author_score: int, now_s: int) -> float:
    in_lethe, recency = item.layer is Layer.LETHE, exp(-max(0, now_s - item.created_s) / RECENCY_S)
    factors = (similarity, recency, item.confidence, author_score / 1_000, float(item.is_bloodstain))
    weights = LETHE_WEIGHTS if in_lethe else OWN_WEIGHTS
    weighed = sum(weight * factor for weight, factor in zip(weights, factors, strict=True))
    return weighed * TRUST[item.layer] * (LETHE_BLOODSTAIN if in_lethe and item.is_bloodstain else 1)
