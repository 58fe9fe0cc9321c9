"""Reading a report as a browser's parser would."""

import json
from html.parser import HTMLParser

from golem.assembly.planning import make_plan
from golem.lab.backtest import backtest
from golem.lab.report import report_html
from tests.trading_fakes import script_source, write_strategy
from tests.world import START_S, candles_from, write_candles

HOSTILE = "</script><!--<script><img src=x onerror=alert(1)> & $title"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.by_id, self._words, self._open = [], {}, [], (None, None)
        self.feed(html)
        self.text = " ".join(" ".join(self._words).split())
        self.data = json.loads(self.by_id["data"])
        self.lines = self.data["lines"]

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        self._open = tag, dict(attributes).get("id")

    def handle_endtag(self, tag):
        self._open = None, None

    def handle_data(self, text):
        tag, name = self._open
        self.by_id[name] = self.by_id.get(name, "") + text
        if tag not in ("script", "style"):
            self._words.append(text)


def page_of(run):
    return Page(report_html(run))


def scripted_run(folder, prices, script, candle_s=3600, start_s=START_S, file_name="prices.csv", **fields):
    data = write_candles(folder / file_name, candles_from(prices, candle_s, start_s))
    return backtest(make_plan({"data": data, "strategy": write_strategy(folder, script_source(script)), **fields}))
