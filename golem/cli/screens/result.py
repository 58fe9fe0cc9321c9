"""A finished lineage's result, beside buy-and-hold."""

from collections.abc import Sequence

from rich.console import RenderableType
from rich.text import Text

from golem.cli.output import facts, percent, signed, table, tally_text, when
from golem.cli.screens.offspring import offspring_rows
from golem.cli.screens.plan import costs_text, strategy_text
from golem.control.births.plan_words import money_words
from golem.core.charter import Charter
from golem.core.death.record import IN_WORDS
from golem.core.money import dollars
from golem.core.results import Generation, Result
from golem.lab.lessons import RuleLife, evidence_text

GENERATIONS_SHOWN = 12
RULES_SHOWN = 3


def learned_text(rules: Sequence[RuleLife]) -> str:
    trading = [life for life in rules if life.changes_trades]
    proved = [life for life in trading if life.proofs]
    lines = []
    for life in proved[:RULES_SHOWN]:
        first, *again = life.proofs
        proofs = f"g{first.generation} in {first.trials:,} trials"
        if again:
            proofs += f", and again by {', '.join(f'g{move.generation}' for move in again[:RULES_SHOWN])}"
            proofs += " and others" * (len(again) > RULES_SHOWN)
        since = "" if life.fate == "proved" else f"; at the end, {life.fate}"
        lines.append(f"{life.sentence} Proved by {proofs}{since}.")
    if len(proved) > RULES_SHOWN:
        lines.append(f"And {len(proved) - RULES_SHOWN:,} more, which --report lists.")
    if proved:
        lines.append(f"{len(proved):,} of {len(trading):,} rules tried on trades proved out.")
    elif trading:
        best = f"the best evidence at the end was {evidence_text(trading[0].evidence)}, and proof takes 400"
        lines.append(f"No rule that changes trades proved itself: of {len(trading):,} tried, {best}.")
    else:
        lines.append("No rule that changes trades proved itself: none was put on trial.")
    if forecasts := sum(bool(life.proofs) for life in rules if not life.changes_trades):
        lines[-1] += f" Forecasts proved, which change no trade: {forecasts:,}."
    return "\n".join(lines)


def result_screen(
    result: Result, rules: Sequence[RuleLife] | None = None, charter: Charter | None = None
) -> list[RenderableType]:
    """`rules` is None where learning was off. With no `charter`, it was on paper."""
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
    paid = "was real money"
    if charter and charter.chain:
        paid = "went to gas and any model" if charter.llm else "was gas"
        rows[-1] = ("Fees", f"{dollars(result.fees)} to the pool, at {result.fee_bps:g} bps a side")
        rows.insert(3, ("Money", money_words(charter)))
    if not result.plain:
        rows.insert(1, ("Lineage", result.name))
        rows.append(("Credit", f"{dollars(result.credit_spent)} metered, of which {dollars(result.real_cost)} {paid}"))
    for label, tally in (("Skipped", result.skipped_signals), ("Cut down", result.clipped_signals)):
        if tally:
            rows.append((label, tally_text(tally)))
    if rules is not None:
        rows.append(("Learned", learned_text(rules)))
    rows += offspring_rows(result.replicants, result.phages)
    rows += [("Still held", f"{left.size} {left.asset}: {left.why}") for left in result.still_held]
    rows += [("Warning", warning) for warning in result.warnings]
    rows.append(("Digest", result.digest))
    if result.plain:
        return [facts(rows)]
    earlier = len(result.generations) - GENERATIONS_SHOWN
    heading = [f"The last {GENERATIONS_SHOWN} of {len(result.generations)} generations:"] if earlier > 0 else []
    return [facts(rows), "", *heading, generations_table(result.generations[-GENERATIONS_SHOWN:], rules is not None)]


def generations_table(generations: Sequence[Generation], learns: bool = False) -> RenderableType:
    rows: list[Sequence[RenderableType]] = [
        (
            f"g{each.id.rpartition('-g')[2]}",
            each.born[:10],
            f"{each.ticks:,}",
            signed(dollars(each.pnl), each.pnl),
            *(f"{count:,}" for count in (each.dreams, each.promoted, each.inherited) if learns),
            IN_WORDS[each.cause] if each.cause else f"({each.lifecycle})",
        )
        for each in generations
    ]
    mind = (">Dreams", ">Promoted", ">Inherited") if learns else ()
    return table(("Golem", "Born", ">Ticks", ">Profit", *mind, "Cause of death"), rows)
