"""Whether a strategy held more before rises than before falls, by more than chance would."""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate
from statistics import NormalDist, fmean
from typing import Final

_PRIOR_CANDLES: Final = 100  # the weight of the share that was usual before the test began


def timing_p_value(shares: Sequence[float], returns: Sequence[float], usual_share: float) -> float:
    """The one-sided chance of timing this good, if returns cannot be foreseen beyond a steady drift.

    `shares[t]` must have been fixed before `returns[t]` began. The test is of their covariance, so a drift earns
    nothing. Its error comes from each candle's own term, so it holds however volatility clusters.
    """
    if min(shares) == max(shares):
        return 1.0
    drift, mean_share = fmean(returns), fmean(shares)
    surprises, bets = [each - drift for each in returns], [each - mean_share for each in shares]
    p_value = _chance(bets, surprises)
    # The mean share is only known afterwards. That understates a strategy that holds when prices are high, but
    # flatters one that holds when they are low: any path returns to its own trend line. It has to pass twice.
    heights = accumulate(surprises, initial=0.0)
    if sum(bet * height for bet, height in zip(bets, heights, strict=False)) < 0:
        return max(p_value, _chance(list(_bets_without_hindsight(shares, usual_share)), surprises))
    return p_value


def _bets_without_hindsight(shares: Sequence[float], usual_share: float) -> Iterator[float]:
    """How unusual each share was so far, less an even part of every earlier bet: known in advance, and zero in sum."""
    totals, hedge = accumulate(shares, initial=usual_share * _PRIOR_CANDLES), 0.0
    for place, (share, total) in enumerate(zip(shares[:-1], totals, strict=False)):
        bet = share - total / (_PRIOR_CANDLES + place)
        yield bet - hedge
        hedge += bet / (len(shares) - 1 - place)
    yield -hedge


def _chance(bets: Sequence[float], surprises: Sequence[float]) -> float:
    terms = [bet * surprise for bet, surprise in zip(bets, surprises, strict=True)]
    error = math.sqrt(sum(term * term for term in terms))
    return NormalDist().cdf(-sum(terms) / error) if error > 1e-12 else 1.0
