"""A lineage's report: one HTML page that needs no network."""

from pathlib import Path

from golem.core.errors import BadInput
from golem.lab.backtest import Backtest
from golem.lab.report.history import History, history_of
from golem.lab.report.page import page_of

__all__ = ["report_html", "write_report"]


def report_html(run: Backtest | History) -> str:
    """Unless learning was off, this lives the candles once more, to draw a twin without it."""
    return page_of(history_of(run) if isinstance(run, Backtest) else run)


def write_report(run: Backtest | History, path: Path | str) -> Path:
    page, target = report_html(run), Path(path)
    try:
        target.write_text(page, encoding="utf-8", errors="replace")  # a file's name need not be valid Unicode
    except OSError as failure:
        raise BadInput(f"Cannot write {target}: {failure.strerror}.") from None
    return target
