"""The top of the page: what ran, what went wrong, and the result beside buy-and-hold."""

from golem.control.births.plan_words import money_words
from golem.core.calendar import iso, to_the_minute
from golem.core.death.record import IN_WORDS, Cause
from golem.core.money import dollars
from golem.core.snapshot.positions import positions_of
from golem.lab.report.curves import Curves, drawdowns
from golem.lab.report.history import History
from golem.lab.report.markup import Html, joined, percent, tag


def when(time_s: int) -> str:
    return to_the_minute(iso(time_s))


def heading(history: History) -> Html:
    result, market = history.result, history.charter.market
    values = ", ".join(f"{name}={value}" for name, value in result.parameters.items())
    badges = [tag("span", "Synthetic market: made-up prices", css="badge warn")] * market.kind.startswith("synthetic")
    chain, timing = history.charter.chain, "Replay" if market.is_replay else "Live"
    style = "badge warn" if chain and chain.network.real_money else "badge"
    badges.append(tag("span", f"{timing}, {money_words(history.charter)}", css=style))
    badges += [tag("span", "Plain: no mortality, stops or limits", css="badge")] * result.plain
    period = f"{when(market.start_s)} to {when(history.end_s)} UTC"
    return joined(
        [
            tag("h1", result.strategy, " ", tag("small", values)),
            tag("p", f"{result.market} · {period} · {result.candles:,} candles of {result.timeframe}", css="note"),
            tag("p", *badges, css="badges"),
        ]
    )


def alarms(history: History) -> Html:
    result, last = history.result, history.states[-1]
    found = [_alarm("About its genome.", f" {warning}", grave=False) for warning in result.warnings]
    if result.strategy_fault:
        title = "The strategy stopped before the end, and bought nothing after that."
        found.append(_alarm(title, tag("pre", result.strategy_fault)))
    if result.provisioning_error:
        found.append(_alarm("A Golem could not be set up.", tag("pre", result.provisioning_error)))
    for left in result.still_held:
        title = f"{'Not closed' if left.requires_manual_close else 'Still held'}: {left.size} {left.asset}"
        detail = f", worth {dollars(left.value_usd)} at the last price: {left.why}."
        found.append(_alarm(title, detail, grave=left.requires_manual_close))
    if not history.has_ended:
        found.append(_alarm("This lineage has not ended.", f" These are its results at {when(history.end_s)}.", False))
        for position in positions_of(history.charter, last.estate):
            title = f"Still open: {position.words}."
            found.append(_alarm(title, " It counts at the last price, before the cost of selling it.", grave=False))
    elif last.death and last.death.cause not in (Cause.DATA_ENDED, Cause.PROVISIONING_FAILED):
        detail = f" {IN_WORDS[last.death.cause].capitalize()}. Every figure here stops at that time."
        found.append(_alarm(f"The lineage ended at {when(history.end_s)}.", detail, grave=False))
    return joined(found)


def tiles(history: History, curves: Curves) -> Html:
    result = history.result
    held_fall = -100 * min(drawdowns(curves.held), default=0.0)
    lead = result.net_return_pct - result.buy_and_hold_pct
    gap = f"{abs(lead):,.2f} points {'ahead' if lead > 0 else 'behind'}" if abs(lead) >= 0.005 else "level"
    became = f"{dollars(result.capital)} became {dollars(result.final_equity)}"
    costs = f"at {result.fee_bps:g} bps fee and {result.slippage_bps:g} bps slippage a side"
    costs = "at the pool's own fees and prices" if history.charter.chain else costs
    won = f"{result.wins:,} with a gain ({result.wins / result.trades:.0%})" if result.trades else "none closed"
    rows = (
        ("Return, net of all costs", percent(result.net_return_pct), f"{became}, {costs}"),
        ("Buy and hold", percent(result.buy_and_hold_pct), f"With no costs. Golem is {gap}"),
        ("Largest drawdown", f"{result.max_drawdown_pct:.2f}%", f"Buy and hold {held_fall:z.2f}%"),
        ("Sharpe ratio", "n/a" if result.sharpe is None else f"{result.sharpe:z.2f}", "Annualised, from daily returns"),
        ("Round trips", f"{result.trades:,}", won),
    )
    return joined(tag("div", tag("h2", label), tag("b", value), tag("p", detail)) for label, value, detail in rows)


def _alarm(title: str, detail: str, grave: bool = True) -> Html:
    style, role = ("alarm grave", "alert") if grave else ("alarm", "note")
    return tag("div", tag("strong", title), detail, css=style, role=role)
