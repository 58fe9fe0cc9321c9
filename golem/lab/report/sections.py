"""The page's tables and notes."""

from calendar import month_abbr
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby
from math import prod
from statistics import fmean, median
from typing import Final

from golem.core.calendar import duration_text, to_the_minute
from golem.core.death.record import IN_WORDS
from golem.core.money import dollars, to_usd
from golem.core.payloads import CommandKind
from golem.core.trading.positions import Trade
from golem.lab.report import figures
from golem.lab.report.chart_data import POINTS, TRADES, gain_of
from golem.lab.report.curves import Curves
from golem.lab.report.headline import when
from golem.lab.report.history import History
from golem.lab.report.markup import Html, empty, facts, joined, note, percent, signed, table, tag
from golem.lab.report.recipe import manifest_text

REASONS: Final = 12  # the commonest, in a table of reasons
ROWS: Final = 200  # the newest, of generations and of the owner's commands
FULL_TINT_GAIN: Final = 0.2


def equity_note(history: History, curves: Curves) -> Html:
    words = "“Without a mind” is its twin: the same settings, with learning off, no model and no owner's commands. "
    if curves.mindless is None:
        words = f"Its twin without a mind is not drawn. {curves.why_no_mindless}"
    elif curves.mindless_coincides:
        words += "Here the two lines coincide."
    else:
        words += f"Here the two differ: without a mind, the return is {100 * (curves.mindless[-1] - 1):+z,.2f}%."
    if curves.mindless and any(each.kind == CommandKind.RELOAD and each.accepted for _, each in history.commands):
        words += " That line runs the code that was reloaded last, from the start."
    if sum(entry.kind in ("deposit", "withdrawal") for entry in history.entries) > 1:
        words += " Later deposits and withdrawals are left out: the line follows the starting capital."
    if not history.marks and (history.states[-1].estate.book.stakes or any(trade.stake for trade in history.trades)):
        words += " A stake's interest or fees are spread evenly over the time that it was held."
    return note(words)


def price_note(history: History, curves: Curves) -> Html:
    words = ["A line joins each purchase to its sale." if history.trades else "No round trip was closed."]
    if len(curves.bars) > POINTS:
        words.append("The charts are thinned, keeping each stretch's highs and lows. The figures use every candle.")
    if not history.charter.market.is_replay:
        fetched = f"{len(history.candles):,} candles fetched again, and " if history.candles else ""
        words.append(f"Drawn from {fetched}the prices that the lineage recorded.")
    return note(" ".join(words))


def drawdown_note(curves: Curves) -> Html:
    wait_s = figures.longest_drawdown_s(curves)
    return note(f"The longest time below a peak was {duration_text(wait_s)}." if wait_s else "It never fell.")


def months(curves: Curves) -> Html:
    years = []
    for year, group in groupby(figures.months_of(curves), lambda month: month.year):
        each = list(group)
        gain, held = prod(1 + month.gain for month in each) - 1, prod(1 + month.held_gain for month in each) - 1
        whole = figures.Month(year, 0, each[0].start_s, each[-1].end_s, gain, held)
        years.append(tag("div", *map(_month_cell, [whole, *each]), css="year"))
    return joined(years) if years else empty("No candle was read.")


def costs(history: History) -> Html:
    result = history.result
    if chain := history.charter.chain:
        return _costs_on_chain(history, chain.network.real_money)
    slippage = figures.slippage_usd(history.entries, history.charter.terms.slippage_ppm)
    total = result.fees + slippage + result.real_cost
    rows = [
        (f"Fees, {result.fee_bps:g} bps a side", dollars(result.fees)),
        (f"Slippage, {result.slippage_bps:g} bps a side", dollars(slippage)),
        ("Credit that was real money", dollars(result.real_cost)),
        ("Paid in all", tag("strong", dollars(total))),
        ("Credit metered", "none in a plain run" if result.plain else dollars(result.credit_spent)),
    ]
    return joined([facts(rows), note("Credit is a budget that Golem meters. Only its real part costs you money.")])


def _costs_on_chain(history: History, is_real: bool) -> Html:
    result, gas = history.result, to_usd(sum(state.meter.gas_real for state in history.states))
    rows = [
        ("The pool's fees", dollars(result.fees)),
        ("Gas", dollars(gas)),
        ("A language model", dollars(result.real_cost - gas)),
        ("Paid in all", tag("strong", dollars(result.fees + result.real_cost))),
        ("Credit metered", "none in a plain run" if result.plain else dollars(result.credit_spent)),
    ]
    money = "All but the credit is real money." if is_real else "Only what a model cost is real money."
    return joined([facts(rows), note(f"{money} Slippage is inside the prices dealt at.")])


def signals(history: History) -> Html:
    rows = []
    for fate, tally in (("Skipped", history.result.skipped_signals), ("Clipped", history.result.clipped_signals)):
        common = Counter(tally).most_common(REASONS)
        if rest := sum(tally.values()) - sum(count for _, count in common):
            common.append((f"{len(tally) - REASONS:,} other reasons", rest))
        rows += [(fate, reason, f"{count:,}") for reason, count in common]
    return table(("Signal", "Reason", ">Times"), rows) if rows else empty("No signal was skipped or clipped.")


def trade_figures(history: History) -> Html:
    if not (trades := history.trades):
        return empty("No round trip was closed.")
    gains, factor = [100 * gain_of(trade) for trade in trades], figures.profit_factor(trades)
    span_s = max(1, history.end_s - history.charter.market.start_s)
    rows = [
        ("Average, after costs", percent(fmean(gains))),
        ("Best and worst", joined([percent(max(gains)), " and ", percent(min(gains))])),
        ("Gains over losses", "no loss" if factor is None else f"{factor:.2f}"),
        ("Median time held", duration_text(median(trade.exit_s - trade.entry_s for trade in trades))),
        ("Time in closed trades", f"{figures.time_in_trades_s(trades) / span_s:.0%}"),
    ]
    cut = [note(f"The table and the price show the newest {TRADES:,}. --trades writes them all.")]
    return joined([tag("div", facts(rows), _by_reason(trades), css="pair"), *cut * (len(trades) > TRADES)])


def generations(history: History) -> Html:
    if history.charter.plain:
        return empty("A plain run has no mortality, so there is no vitality to show.")
    every = history.result.generations
    rows = [
        (
            f"g{each.id.rpartition('-g')[2]}",
            _date(each.born),
            _date(each.died or ""),
            IN_WORDS[each.cause] if each.cause else f"alive ({each.lifecycle})",
            signed(dollars(each.pnl), each.pnl),
            dollars(each.credit_spent),
            *(f"{count:,}" for count in (each.dreams, each.promoted, each.inherited)),
        )
        for each in every[-ROWS:]
    ]
    causes = Counter(IN_WORDS[each.cause] for each in every if each.cause).most_common()
    words = f"Deaths: {'; '.join(f'{count:,} ({cause})' for cause, count in causes) or 'none'}."
    if history.charter.mortality.immortal:
        words += " It is immortal: its clocks run, but cannot end it."
    title = f"Each generation ({len(every):,})" if len(every) <= ROWS else f"The last {ROWS} generations"
    listed = table(("Golem", "Born", "Died", "Cause", ">Profit", ">Credit", ">Dreams", ">Promoted", ">Inherited"), rows)
    return joined([note(words), tag("details", tag("summary", title), listed)])


def settings(history: History) -> Html:
    charter = history.charter
    hashes = (
        ("Digest", history.result.digest),
        ("Candles, SHA-256", charter.market.candles_sha256),
        ("Strategy, SHA-256", charter.strategy.sha256),
    )
    parts = [facts([("Lineage", charter.name), *((label, tag("code", value)) for label, value in hashes if value)])]
    if charter.chain:
        how = f"A run on {charter.network} cannot be repeated. This manifest has its settings, on paper."
    elif not charter.market.is_replay:
        how = "A live run cannot be repeated. golem run --manifest FILE starts another with these settings."
    elif charter.llm:
        how = "golem backtest --manifest FILE asks the model again, and other answers would give another digest."
    elif history.commands or not history.has_ended:
        how = (
            "golem backtest --manifest FILE runs these settings to the end with no commands, so its digest will differ."
        )
    else:
        how = "Save these beside the run's files as again.toml. golem backtest --manifest again.toml gives this digest."
    if charter.market.kind == "file":
        how += " Add any flag that said how to read the file, such as --columns."
    parts += [note(how), tag("details", tag("summary", "Every setting, as a manifest"), _manifest(history))]
    if commands := history.commands:
        rows = [(_date(when(time_s)), command.words()) for time_s, command in commands[-ROWS:]]
        title = tag("summary", f"The owner's commands ({len(commands):,})")
        parts.append(tag("details", title, table(("Time", "Command"), rows), open=""))
    return joined(parts)


def _manifest(history: History) -> Html:
    return tag("pre", manifest_text(history), id="manifest")


def _date(text: str) -> Html:
    return tag("time", to_the_minute(text))


def _month_cell(month: figures.Month) -> Html:
    tint = f"{min(1, abs(month.gain) / FULL_TINT_GAIN) * 40:.0f}%"
    return tag(
        "button",
        tag("span", month_abbr[month.month] or str(month.year)),
        tag("b", f"{month.gain:+z,.1%}"),
        tag("span", f"{month.held_gain:+z,.1%}"),
        css="month" if month.month else "month whole",
        style=f"--column:{month.month + 1};--tint:{tint};--hue:var(--{'gain' if month.gain >= 0 else 'loss'})",
        data_from=month.start_s,
        data_to=month.end_s,
    )


def _by_reason(trades: Sequence[Trade]) -> Html:
    profits = defaultdict(list)
    for trade in trades:
        profits[trade.reason].append(to_usd(trade.pnl_micros))
    ranked = sorted(profits.items(), key=lambda item: -len(item[1]))
    if rest := [profit for _, each in ranked[REASONS:] for profit in each]:
        ranked[REASONS:] = [(f"{len(ranked) - REASONS:,} other reasons", rest)]
    rows = [
        (reason, f"{len(each):,}", f"{fmean(one > 0 for one in each):.0%}", signed(dollars(sum(each)), sum(each)))
        for reason, each in ranked
    ]
    return table(
        ("Closed because" if any(trade.stake for trade in trades) else "Sold because", ">Trips", ">Won", ">Profit"),
        rows,
    )
