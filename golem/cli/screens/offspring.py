"""Replicants and phages: their screen, and their lines in a status and a result."""

from typing import TYPE_CHECKING

from rich.console import RenderableType
from rich.text import Text

from golem.cli.output import printable, table
from golem.core.money import dollars
from golem.core.offspring.tally import Tally

if TYPE_CHECKING:
    from golem.control.views.offspring import Offspring, PhageView, ReplicantView


def offspring_rows(replicants: Tally | None, phages: Tally | None) -> list[tuple[str, RenderableType]]:
    rows: list[tuple[str, RenderableType]] = []
    for label, tally in (("Replicants", replicants), ("Phages", phages)):
        counts = {"running": tally.running, **tally.outcomes} if tally else {}
        if tally and any(counts.values()):
            told = ", ".join(f"{count:,} {what.replace('_', ' ')}" for what, count in counts.items() if count)
            rows.append((label, f"{told}; {dollars(tally.cost_usdc)} of credit"))
    return rows


def offspring_screen(found: "Offspring") -> list[RenderableType]:
    parts: list[RenderableType] = []
    if found.replicants:
        headings = "Replicant", "Tries", ">Ticks", ">Sharpe", ">Parent", ">Hold", "Advice", ">Cost"
        parts.append(table(headings, map(_replicant_row, found.replicants)))
        parts += [Text(printable(note), "dim") for each in found.replicants if (note := _note(each))]
    elif found.allowance.replication_micros:
        parts.append("No replicants. One is spawned while its parent is thriving or stable, and has credit to spare.")
    else:
        parts.append("No replicants: they need allow_replication and a replication_budget_usd in the manifest.")
    parts.append("")
    if found.phages:
        parts.append(
            table(("Phage", "Tests", ">Right", "Finding", "Confidence", ">Cost"), map(_phage_row, found.phages))
        )
    elif found.allowance.phages_a_day:
        parts.append("No phages. One is spawned for a forecast on trial that makes calls often enough for a verdict.")
    else:
        parts.append("No phages: phages_per_day is 0.")
    return parts


def _short_id(each: "ReplicantView | PhageView") -> str:
    return f"g{each.parent.rpartition('-g')[2]}/{each.number}"


def _replicant_row(each: "ReplicantView") -> list[str]:
    from golem.core.offspring.reports import advice_text, sharpe_text  # it loads the mind, which a status does not need

    report = each.report
    sharpes = map(sharpe_text, (report.sharpe, report.parent_sharpe, report.buy_and_hold_sharpe))
    advice = advice_text(report) if each.ending else "(running)"
    return [_short_id(each), each.variant, f"{each.ticks:,}", *sharpes, advice, dollars(each.cost_usd)]


def _note(each: "ReplicantView") -> str | None:
    from golem.core.offspring.reports import IN_WORDS

    if each.insights:
        return f"{_short_id(each)} led to {', '.join(each.insights)}."
    if each.ending and each.ending != "hayflick_limit":
        return f"{_short_id(each)} ended early: {IN_WORDS[each.ending]}." + (f"\n{each.fault}" if each.fault else "")
    return None


def _phage_row(each: "PhageView") -> list[str]:
    moved = "{:.2f} to {:.2f}".format(*each.confidence) if each.confidence else ""
    right = f"{each.wins} of {each.wins + each.losses}"
    return [_short_id(each), each.hypothesis, right, each.finding or "(running)", moved, dollars(each.cost_usd)]
