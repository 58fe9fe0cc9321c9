"""The findings as one HTML page that needs no network. Its plots are HTML and SVG, so they fit any width."""

import hashlib
from base64 import b64encode
from collections.abc import Mapping, Sequence
from importlib.resources import files
from math import ceil, floor, log10
from string import Template

from golem.lab.experiment import wording
from golem.lab.experiment.findings import Contrast, Findings, MarketFindings, Span
from golem.lab.report.markup import Html, facts, joined, note, table, tag

_DECIDING = 2  # the first contrasts


def page_of(found: Findings, command: str) -> str:
    own = files("golem.lab.experiment").joinpath("assets")
    shared_style = files("golem.lab.report").joinpath("assets/page.css").read_text(encoding="utf-8")
    script = own.joinpath("theme.js").read_text(encoding="utf-8")
    tiles = (
        tag("div", tag("h2", f"{market.name}{'' if place else ' (primary)'}"), _verdict(market))
        for place, market in enumerate(found.markets)
    )
    hashes = facts([("Plan", tag("code", found.plan_sha256)), ("Digest of all runs", tag("code", found.digest))])
    return Template(own.joinpath("page.html").read_text(encoding="utf-8")).substitute(
        setting=joined([note(wording.setting(found)), *map(note, wording.cautions(found))]),
        tiles=joined(tiles),
        markets=joined(map(_market, found.markets)),
        recipe=joined([hashes, tag("pre", command, id="manifest")]),
        style=shared_style + own.joinpath("page.css").read_text(encoding="utf-8"),
        script=script,
        script_sha256=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _verdict(market: MarketFindings) -> Html:
    hue = "" if market.uninformative else {"supported": "gain", "refuted": "loss"}.get(market.verdict, "")
    mark = [tag("span", "uninformative", css="badge warn")] if market.uninformative else []
    return joined([tag("b", market.verdict.replace("_", " "), css=hue), " ", *mark, tag("p", wording.meaning(market))])


def _market(market: MarketFindings) -> Html:
    return tag(
        "section",
        tag("h2", f"{market.name} ", tag("small", wording.label(market))),
        note(wording.extent(market)),
        tag("h3", "Differences in net PnL, in dollars ", tag("small", "the two in bold decide the verdict")),
        _forest(market.contrasts),
        tag("h3", "Net equity, in dollars ", tag("small", "the mean over seeds; arms that agree overlap")),
        tag("div", *(tag("span", tag("i", "━", css=arm), arm) for arm in market.arms), css="legend"),
        tag("div", *map(_curves, market.windows, market.net_equity), css="plots"),
        tag("h3", "The arms"),
        table(*wording.arms(market)),
        tag("details", tag("summary", "Differences in Sharpe ratio and drawdown"), table(*wording.contrasts(market))),
        tag("details", tag("summary", "Net PnL of each lineage"), table(*wording.seeds(market))),
    )


def _forest(contrasts: Sequence[Contrast]) -> Html:
    """Each group has a scale of its own, or buy and hold would flatten the contrasts that matter."""
    groups = [
        [each for each in contrasts if each.less != "static"],
        [each for each in contrasts[:-1] if each.less == "static"],
        contrasts[-1:],
    ]
    return joined(_trees(group, contrasts[:_DECIDING]) for group in groups)


def _trees(contrasts: Sequence[Contrast], deciding: Sequence[Contrast]) -> Html:
    ticks = _ticks(
        [0, *(end for each in contrasts for end in (each.net_pnl.low, each.net_pnl.mean, each.net_pnl.high))]
    )
    rows = []
    for each in contrasts:
        found = each.net_pnl
        zero, low, mean, high = (_percent(value, ticks) for value in (0, found.low, found.mean, found.high))
        whisker = tag(
            "div",
            tag("i", css="zero", style=f"left:{zero:.2f}%"),
            tag("i", css="range", style=f"left:{low:.2f}%;width:{high - low:.2f}%"),
            tag("i", css="dot", style=f"left:{mean:.2f}%"),
            css=f"whisker {'gain' if found.low > 0 else 'loss' if found.high < 0 else ''}",
        )
        name = tag("b" if each in deciding else "span", wording.named(each))
        rows.append(tag("div", name, whisker, tag("span", wording.ranged(found), css="number")))
    marks = (tag("span", f"{tick:,.0f}", style=f"left:{_percent(tick, ticks):.2f}%") for tick in ticks)
    return tag("div", *rows, tag("div", tag("div", *marks, css="whisker axis")), css="forest")


def _curves(span: Span, curves: Mapping[str, Sequence[float]]) -> Html:
    ticks = _ticks([value for curve in curves.values() for value in curve])
    lines = []
    for arm, curve in curves.items():
        points = (f"{100 * day / span.days:.2f},{100 - _percent(value, ticks):.2f}" for day, value in enumerate(curve))
        lines.append(tag("polyline", tag("title", arm), css=arm, points=" ".join(points)))
    levels = (tag("span", f"{tick:,.0f}", style=f"bottom:{_percent(tick, ticks):.2f}%") for tick in ticks)
    words = f"Net equity of each arm over {span.days} days"
    drawing = tag("svg", *lines, viewBox="0 0 100 100", preserveAspectRatio="none", role="img", aria_label=words)
    caption = tag("figcaption", tag("span", span.start[:10]), tag("span", f"day {span.days}"))
    return tag("figure", tag("div", *levels, drawing, css="plot"), caption)


def _ticks(values: Sequence[float]) -> list[float]:
    """Round numbers from below the least to above the greatest."""
    least, most = min(values), max(*values, min(values) + 4)
    rough = (most - least) / 4
    step = next(each for times in (1, 2, 5, 10) if (each := times * 10.0 ** floor(log10(max(1, rough)))) >= rough)
    return [place * step for place in range(floor(least / step), ceil(most / step) + 1)]


def _percent(value: float, ticks: Sequence[float]) -> float:
    return 100 * (value - ticks[0]) / (ticks[-1] - ticks[0])
