"""One set of values through the real backtest, boiled down to what choosing and judging need."""

import hashlib
import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from operator import itemgetter

from golem.assembly.planning import Plan, seeded_secret
from golem.core.candles import Candle
from golem.core.charter import Charter
from golem.core.money import CASH, MICROS, PPM, UNITS
from golem.core.trading.ledger import CAPITAL, Entry
from golem.lab.backtest import backtest
from golem.markets.chain_history import ChainHistory

_TIME = itemgetter(0)
_RUIN = 1e-12  # a logarithm needs something left


@dataclass(frozen=True, slots=True)
class Job:
    charter: Charter
    edges: tuple[int, ...]  # the places where its spans begin and end. It is given no candle past the last
    whole_life: bool = False  # run mortality even where it can change no trade


@dataclass(frozen=True, slots=True)
class Span:
    log_return: float  # net of costs
    squares: float  # the sum of each candle's squared log return
    trades: int  # lots sold in it at different times count apart, and lots sold together as one
    closing_share: float  # of the capital, in the asset
    fills: str  # a hash of its fills


@dataclass(frozen=True, slots=True)
class Outcome:
    spans: list[Span]
    shares: list[tuple[int, float]]  # from the open of this candle on, this share of the capital was in the asset
    fault: str | None


def mortality_trades(charter: Charter) -> bool:
    """Whether a death or a weak phase could change a trade: it can when no successor is sure to take over."""
    terms = charter.mortality
    return not terms.immortal and (terms.strict or terms.respawns is not None)


def run_trial(job: Job, candles: Sequence[Candle], history: ChainHistory | None = None) -> Outcome:
    """Learning is always off: a rule that mended a poor setting would get that setting the credit."""
    charter, candles = replace(job.charter, learning="off"), candles[: job.edges[-1]]
    plan = Plan(charter, candles, seeded_secret(charter.seed), named=False, history=history)
    tested = backtest(plan, mindful=job.whole_life or mortality_trades(charter))
    entries, marks, worths = tested.entries, tested.marks(), tested.worths
    logs = [0.0, *(math.log(max(mark.growth, _RUIN)) for mark in marks)]
    sales = sorted({trade.exit_s for trade in tested.trades})
    spans = []
    for start, end in pairwise(job.edges):
        from_s, to_s = candles[start].time_s, marks[end - 1].time_s
        so_far = [entry for entry in entries if entry.fill and entry.time_s < to_s]
        worth = sum(_moved(entry)[1] for entry in so_far) * candles[end - 1].close
        fills = [(entry.kind, entry.fill) for entry in so_far if entry.time_s >= from_s]
        spans.append(
            Span(
                log_return=logs[end] - logs[start],
                squares=sum((later - earlier) ** 2 for earlier, later in pairwise(logs[start : end + 1])),
                trades=bisect_left(sales, to_s) - bisect_left(sales, from_s),
                closing_share=worths[end - 1].coin_share if worths else worth / max(marks[end - 1].equity, _RUIN),
                fills=hashlib.sha256(repr(fills).encode()).hexdigest(),
            )
        )
    fault = tested.result.strategy_fault or tested.result.provisioning_error
    if worths:  # a range's share moves with the price, so it is taken at every close
        return Outcome(spans, [(place, round(each.coin_share, 6)) for place, each in enumerate(worths, 1)], fault)
    return Outcome(spans, _shares(entries, candles, charter.terms.slippage_ppm / PPM), fault)


def _moved(entry: Entry) -> tuple[float, float]:
    """The dollars and the coins that it added to the capital."""
    own = [line for line in entry.lines if line.account == CAPITAL]
    cash = sum(line.amount for line in own if line.asset == CASH)
    return cash / MICROS, sum(line.amount for line in own if line.asset != CASH) / UNITS


def _shares(entries: Sequence[Entry], candles: Sequence[Candle], slippage: float) -> list[tuple[int, float]]:
    """A stop that fills inside a candle counts from the next: at the open, nobody knew that it would."""
    shares = []
    cash = coins = 0.0
    for entry in entries:
        dollars, bought = _moved(entry)
        cash, coins = cash + dollars, coins + bought
        if entry.fill:
            place, price = bisect_right(candles, entry.time_s, key=_TIME) - 1, entry.fill.price / UNITS
            at_open = bought > 0 or math.isclose(price, candles[place].open * (1 - slippage), rel_tol=1e-7)
            share = coins * price / max(cash + coins * price, _RUIN)
            shares.append((place if at_open else place + 1, round(share, 6)))
    return shares
