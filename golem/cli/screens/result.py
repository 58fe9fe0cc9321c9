"""A finished lineage's result, beside buy-and-hold."""

from collections.abc import Mapping, Sequence

from rich.console import RenderableType
from rich.text import Text

from golem.cli.output import facts, percent, signed, table, when
from golem.cli.screens.plan import costs_text, strategy_text
from golem.core.death.record import IN_WORDS
from golem.core.money import dollars
from golem.core.results import Generation, Result

GENERATIONS_SHOWN = 12


def tally_text(tally: Mapping[str, int]) -> str:
    return "; ".join(f"{count:,} ({reason})" for reason, count in tally.items())


def result_screen(result: Result) -> list[RenderableType]:
    sharpe = "" if result.sharpe is None else f", Sharpe {result.sharpe:.2f}"
    rows: list[tuple[str, RenderableType]] = [
        ("Result of", f"{strategy_text(result.strategy, result.parameters)}{', plain' if result.plain else ''}"),
        ("Market", result.market),
        ("Period", f"{when(result.start)} to {when(result.end)} UTC, {result.candles:,} candles of {result.timeframe}"),
        ("Capital", f"{dollars(result.capital)} became {dollars(result.final_equity)}"),
        ("Return", Text.assemble(percent(result.net_return_pct), " net of all costs")),
        ("Buy and hold", Text.assemble(percent(result.buy_and_hold_pct), " before any")),
        ("Risk", f"{result.max_drawdown_pct:.2f}% largest drawdown{sharpe}"),
        ("Trades", f"{result.trades:,} round trips, {result.wins:,} with a gain"),
        ("Fees", f"{dollars(result.fees)}, at {costs_text(result.fee_bps, result.slippage_bps)}"),
    ]
    if not result.plain:
        rows.append(
            ("Credit", f"{dollars(result.credit_spent)} metered, of which {dollars(result.real_cost)} was real money")
        )
    for label, tally in (("Skipped", result.skipped_signals), ("Cut down", result.clipped_signals)):
        if tally:
            rows.append((label, tally_text(tally)))
    rows += [("Still held", f"{left.size} {left.asset}: {left.why}") for left in result.still_held]
    rows.append(("Digest", result.digest))
    if result.plain:
        return [facts(rows)]
    earlier = len(result.generations) - GENERATIONS_SHOWN
    heading = [f"The last {GENERATIONS_SHOWN} of {len(result.generations)} generations:"] if earlier > 0 else []
    return [facts(rows), "", *heading, generations_table(result.generations[-GENERATIONS_SHOWN:])]


def generations_table(generations: Sequence[Generation]) -> RenderableType:
    rows = [
        (
            each.id,
            each.born[:10],
            f"{each.ticks:,}",
            signed(dollars(each.pnl), each.pnl),
            IN_WORDS[each.cause] if each.cause else f"({each.lifecycle})",
        )
        for each in generations
    ]
    return table(("Golem", "Born", ">Ticks", ">Profit", "Cause of death"), rows)
