"""Putting the page together: its text, its data, and the scripts and styles that it carries."""

import hashlib
import json
from base64 import b64encode
from importlib.resources import files
from string import Template

from golem.lab.report import headline, mind, sections
from golem.lab.report.chart_data import chart_data
from golem.lab.report.curves import curves_of
from golem.lab.report.history import History
from golem.lab.report.markup import joined


def page_of(history: History) -> str:
    curves = curves_of(history)
    library = f"/*\n{_asset('uplot/LICENSE')}*/\n{_asset('uplot/uPlot.iife.min.js')}"
    script = "\n".join([library, *map(_asset, ("words.js", "charts.js", "panels.js", "trades.js"))])
    return Template(_asset("page.html")).substitute(
        title=joined([f"{history.result.strategy} on {history.result.market}"]),
        heading=headline.heading(history),
        alarms=headline.alarms(history),
        tiles=headline.tiles(history, curves),
        equity_note=sections.equity_note(history, curves),
        price_note=sections.price_note(history, curves),
        drawdown_note=sections.drawdown_note(curves),
        generations=sections.generations(history),
        mind=mind.summary(history, curves),
        rules=mind.rules(history),
        months=sections.months(curves),
        costs=sections.costs(history),
        signals=sections.signals(history),
        trade_figures=sections.trade_figures(history),
        settings=sections.settings(history),
        fills="Fills are the chain's own" if history.charter.chain else "Fills are simulated",
        style=_asset("uplot/uPlot.min.css") + _asset("page.css"),
        # With no < in it, no text in the data can end its element or open a comment.
        data=json.dumps(chart_data(history, curves), separators=(",", ":")).replace("<", "\\u003c"),
        script=script,
        script_sha256=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _asset(name: str) -> str:
    return files("golem.lab.report").joinpath(f"assets/{name}").read_text(encoding="utf-8")
