"""What the page's script draws: long lines thinned, and numbers rounded, so that the file stays small."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from statistics import fmean
from typing import Final

from golem.core.calendar import HOUR_S
from golem.core.death.record import IN_WORDS
from golem.core.events.living import ClocksRead
from golem.core.events.mind import DreamEnded, MoodChanged
from golem.core.money import UNITS, to_usd
from golem.core.snapshot.positions import stake_type
from golem.core.trading.orders import Side
from golem.core.trading.positions import Trade
from golem.lab.report.curves import Curves, drawdowns
from golem.lab.report.history import History

POINTS: Final = 12_000  # on a chart; a year of hourly candles is drawn whole
TRADES: Final = 5_000  # the newest, in the table and on the price
DEATHS: Final = 1_000
MOOD_POINTS: Final = 400
MOOD_STEP_S: Final = 6 * HOUR_S
PROOFS: Final = 200
DREAMS: Final = 1_000


def kept_places(lines: Sequence[Sequence[float]], most: int = POINTS) -> list[int]:
    """Both ends, and in each stretch the places where each line is lowest and highest."""
    count = len(lines[0])
    if count <= most:
        return list(range(count))
    stretch = 3 * count // most  # the lines share most of their extremes, so this is often wide enough
    while len(kept := _extremes(lines, stretch)) > most:
        stretch += stretch // 2
    return kept


def _extremes(lines: Sequence[Sequence[float]], stretch: int) -> list[int]:
    count = len(lines[0])
    kept = {0, count - 1}
    for line in lines:
        for start in range(0, count, stretch):
            part = list(line[start : start + stretch])
            kept |= {start + part.index(min(part)), start + part.index(max(part))}
    return sorted(kept)


def chart_data(history: History, curves: Curves) -> dict[str, object]:
    trades = history.trades[-TRADES:]
    standing = (entry for entry in history.entries if entry.seq not in history.undone)
    fills = [(entry.fill, entry.kind) for entry in standing if entry.fill][-2 * TRADES :]
    deaths = [(state.identity.golem_id, state.death) for state in history.states if state.death][-DEATHS:]
    return {
        "capital": to_usd(history.charter.capital_micros),
        "candleS": history.charter.market.candle_s,
        "lines": _lines(history, curves) if curves.bars else None,
        "fills": [[fill.time_s, _short(fill.price / UNITS), int(side == Side.BUY)] for fill, side in fills],
        "firstTrade": len(history.trades) - len(trades) + 1,
        "trades": [_trade_row(trade) for trade in trades],
        "vitality": None if history.charter.plain else _vitality(history),
        "proofs": _proofs(history),
        "vetoes": [time_s for time_s, _ in history.vetoes[-TRADES:]],
        "dreams": [time_s for time_s, _ in history.told(DreamEnded)[-DREAMS:]],
        "mood": _mood(history),
        "deaths": [
            [death.time_s, round(death.final_vitality, 3), name, IN_WORDS[death.cause]] for name, death in deaths
        ],
    }


def gain_of(trade: Trade) -> float:
    """A round trip's profit after fees, as a fraction of what the coins cost."""
    return to_usd(trade.pnl_micros) / (trade.units / UNITS * trade.entry_price / UNITS or 1)


def _lines(history: History, curves: Curves) -> dict[str, object]:
    bars, mindless = curves.bars, None if curves.mindless_coincides else curves.mindless
    falls, held_falls = drawdowns(curves.growth), drawdowns(curves.held)
    kept = kept_places([curves.growth, curves.held, falls, held_falls, *([mindless] if mindless else [])])
    merged = [bars[:1], *(bars[earlier + 1 : later + 1] for earlier, later in pairwise(kept))]
    capital = to_usd(history.charter.capital_micros)
    return {
        "areCandles": len(kept) == len(bars) and history.charter.market.is_replay,
        "stepS": [bars[0].time_s, *(bars[later].time_s - bars[earlier].time_s for earlier, later in pairwise(kept))],
        "open": [_short(part[0].open) for part in merged],
        "high": [_short(max(bar.high for bar in part)) for part in merged],
        "low": [_short(min(bar.low for bar in part)) for part in merged],
        "close": [_short(part[-1].close) for part in merged],
        "equity": [round(capital * curves.growth[place], 2) for place in kept],
        "mindless": [round(capital * mindless[place], 2) for place in kept] if mindless else None,
        "mindlessCoincides": curves.mindless_coincides,
        "drawdown": [round(100 * falls[place], 2) for place in kept],
        "heldDrawdown": [round(100 * held_falls[place], 2) for place in kept],
    }


def _vitality(history: History) -> list[list[float]] | None:
    """Times, vitality, credit left and forecast fitness. A death and the birth after it share a time."""
    rows: list[tuple[float, float, float, float]] = []
    for state, events in zip(history.states, history.events, strict=True):
        for each in events:
            if isinstance(read := each.event, ClocksRead):
                rows.append((each.time_s, read.composite, read.econ, read.fitness))
        clocks, death = state.vitality, state.death
        time_s, last = (death.time_s, death.final_vitality) if death else (state.estate.now_s, clocks.composite)
        rows.append((time_s, last, clocks.econ, clocks.fitness.value))
    columns = list(zip(*rows, strict=True))
    kept = kept_places(columns[1:])
    return [[round(column[place], 3) for place in kept] for column in columns] if len(rows) > 1 else None


def _proofs(history: History) -> list[tuple[int, str, str]]:
    """When each rule that changes trades gained or lost its proof."""
    lives = (life for life in history.rules or () if life.changes_trades)
    moves = ((move.time_s, move.move, life.sentence) for life in lives for move in life.moves)
    return sorted(each for each in moves if each[1] in ("promoted", "demoted"))[-PROOFS:]


def _mood(history: History) -> list[list[float]] | None:
    """Times, and the means of pleasure, arousal and dominance. Each trade stirs them, so single readings are noise."""
    if len(moods := history.told(MoodChanged)) < 2:
        return None
    step_s = max(MOOD_STEP_S, (moods[-1][0] - moods[0][0]) // (MOOD_POINTS - 1) + 1)
    rows = []
    for _, group in groupby(moods, lambda each: (each[0] - moods[0][0]) // step_s):
        times, pads = zip(*((time_s, mood.pad) for time_s, mood in group), strict=True)
        rows.append([times[-1], *(round(fmean(axis), 2) or 0.0 for axis in zip(*pads, strict=True))])
    return [list(column) for column in zip(*rows, strict=True)]


def _trade_row(trade: Trade) -> list[object]:
    entry, exit_, size = (_short(amount / UNITS) for amount in (trade.entry_price, trade.exit_price, trade.units))
    fees, profit = round(to_usd(trade.fee_micros), 2), round(to_usd(trade.pnl_micros), 2)
    gain = round(100 * gain_of(trade), 2)
    return [
        trade.entry_s,
        trade.exit_s,
        entry,
        exit_,
        size,
        fees,
        profit,
        gain,
        trade.reason,
        *filter(None, [stake_type(trade)]),
    ]


def _short(number: float) -> float:
    return float(f"{number:.8g}")
