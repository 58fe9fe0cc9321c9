"""The findings as sentences and tables of plain text, for the screen, the page and Markdown alike."""

import re
from collections.abc import Iterator
from typing import Final, NamedTuple

from golem.core.money import dollars
from golem.lab.experiment.findings import Contrast, Findings, MarketFindings
from golem.lab.experiment.intervals import Interval
from golem.lab.experiment.verdict import MEANINGS

FEW_SEEDS: Final = 30


class Table(NamedTuple):
    headings: list[str]  # one that starts with > is of a column of numbers
    rows: list[list[str]]


def setting(found: Findings) -> str:
    strategy = " ".join([found.strategy, *(f"{name}={value}" for name, value in found.parameters.items())])
    first, last = found.seeds[0], found.seeds[-1]
    seeds = f"seed {first}" if first == last else f"seeds {first} to {last}"
    costs = f"{found.fee_bps:g} bps fee and {found.slippage_bps:g} bps slippage a side"
    return f"{strategy}, {dollars(found.capital)}, {costs}, {seeds}."


def cautions(found: Findings) -> list[str]:
    said = ["The fixed edge was not run, so nothing here shows that the mind can learn with these settings."]
    if check := found.learning_check:
        said = [f"On the fixed edge, immortal less static before thinking costs is {ranged(check)} dollars."]
    if len(found.seeds) < FEW_SEEDS and any(market.resampled == "seeds" for market in found.markets):
        said.append(f"Intervals over only {len(found.seeds)} seeds are too narrow: they miss more than 5% of the time.")
    if faulted := found.faulted:
        said.append(f"The strategy failed in {len(faulted):,} runs, which count as they ended: {faulted[0].fault}")
    return said


def extent(market: MarketFindings) -> str:
    first, count = market.windows[0], len(market.windows)
    span = f"{first.days} days" if count == 1 else f"{count} windows of about {first.days} days"
    return (
        f"{market.words[0].upper()}{market.words[1:]}. {span} from {first.start[:10]}, {market.timeframe} candles. "
        f"Figures are means for one lineage, and 95% intervals resample {market.resampled}."
    )


def label(market: MarketFindings) -> str:
    return market.verdict + (", uninformative" if market.uninformative else "")


def meaning(market: MarketFindings) -> str:
    doubts = f" This is uninformative: {'; and '.join(market.uninformative)}." if market.uninformative else ""
    return MEANINGS[market.verdict] + doubts


def ranged(interval: Interval, digits: int = 0) -> str:
    mean, low, high = (f"{number:+z,.{digits}f}" for number in (interval.mean, interval.low, interval.high))
    return f"{mean} [{low}, {high}]"


def named(contrast: Contrast) -> str:
    return f"{contrast.arm} \N{MINUS SIGN} {contrast.less}"


def arms(market: MarketFindings) -> Table:
    headings = ["Net PnL $", "Sharpe", "Drawdown", "Fees $", "Upkeep $", "Thinking $", "Exposure", "Deaths", "Promoted"]
    rows = [
        [
            name,
            *(f"{mean.net_pnl:+z,.0f}", f"{mean.sharpe:z.2f}", f"{mean.max_drawdown_pct:.1f}%"),
            *(f"{mean.fees:,.0f}", f"{mean.upkeep:,.2f}", f"{mean.thinking:,.2f}"),
            *(f"{mean.exposure_pct:.1f}%", f"{mean.deaths:.1f}", f"{mean.promotions:.1f}"),
        ]
        for name, mean in market.arms.items()
    ]
    return Table(["Arm", *(f">{heading}" for heading in headings)], rows)


def contrasts(market: MarketFindings) -> Table:
    rows = [
        [named(each), ranged(each.net_pnl), ranged(each.sharpe, 2), ranged(each.max_drawdown_pct, 1)]
        for each in market.contrasts
    ]
    return Table(["Contrast", ">Net PnL $", ">Sharpe", ">Drawdown, points"], rows)


def seeds(market: MarketFindings) -> Table:
    """Each lineage's net PnL."""
    rows: dict[tuple[int, int], list[str]] = {}
    for run in market.runs:
        rows.setdefault((run.window, run.seed), []).append(f"{run.metrics.net_pnl:+z,.0f}")
    headings = ["Window", "Seed", *(f">{arm}" for arm in market.arms)]
    return Table(headings, [[str(window), str(seed), *cells] for (window, seed), cells in rows.items()])


def markdown(found: Findings) -> str:
    parts = [_literal(" ".join([setting(found), *cautions(found)]))]
    parts.append(f"Plan `{found.plan_sha256[:16]}`, digest `{found.digest[:16]}`.")
    for market in found.markets:
        parts += [f"### {_literal(market.name)}: {label(market)}", f"{extent(market)} {meaning(market)}"]
        parts += ["\n".join(_lines(table)) for table in (arms(market), contrasts(market))]
    return "\n\n".join(parts)


def _lines(table: Table) -> Iterator[str]:
    yield f"| {' | '.join(heading.removeprefix('>') for heading in table.headings)} |"
    yield f"|{'|'.join('--:' if heading[0] == '>' else '---' for heading in table.headings)}|"
    yield from (f"| {' | '.join(row)} |" for row in table.rows)


def _literal(text: str) -> str:
    """An underscore inside a word, or a bracket with no link after it, is no markup."""
    return re.sub(r"[\\`*<>|#&~!]|(?<![^\W_])_|_(?![^\W_])|(?<=\])[(\[:]", r"\\\g<0>", " ".join(text.split()))
