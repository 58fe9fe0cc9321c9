"""golem fetch."""

import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Final

import typer

from golem.cli.exit_codes import INTERRUPTED
from golem.cli.flags import AsJson
from golem.core.calendar import iso, parse_time, parse_timeframe, timeframe_text
from golem.core.errors import BadInput

if TYPE_CHECKING:
    from golem.control.fetching import Fetched, Wanted

app = typer.Typer()
GAPS_SHOWN: Final = 5
GAPS_LISTED: Final = 1_000


@app.command()
def fetch(
    market: Annotated[str, typer.Argument(help="Such as coinbase:ETH-USD, kraken:ETH-USD or binance:ETH-USDC.")],
    since: Annotated[
        str | None, typer.Option(metavar="DATE", help="Where to start, in UTC. A file that exists needs none.")
    ] = None,
    until: Annotated[str | None, typer.Option(metavar="DATE", help="Stop before this. Default: now.")] = None,
    timeframe: Annotated[str, typer.Option(help="Such as 5m, 1h, 4h or 1d.")] = "1h",
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Default: a name like eth-usd-1h.csv.")] = None,
    as_json: AsJson = False,
) -> None:
    """Save an exchange's candles as a CSV file. Run it again to resume or update."""
    from golem.cli import output
    from golem.control.fetching import Fetch, Wanted, default_path
    from golem.markets.exchanges.feed import link_to
    from golem.markets.exchanges.listing import parse_listing

    listing, candle_s = parse_listing(market), parse_timeframe(timeframe)
    path = out or default_path(listing, candle_s)
    wanted = Wanted(listing, candle_s, _time("--since", since), _time("--until", until), path)
    try:
        with _progress(f"{listing} {timeframe_text(candle_s)}") as progress:
            fetched = Fetch(wanted, link_to(listing.exchange).client, progress, output.note).run()
    except KeyboardInterrupt:
        output.note("Stopped. The same command resumes.")
        raise typer.Exit(INTERRUPTED) from None
    for warning in fetched.warnings:
        output.note(warning)
    output.show_json(_facts(wanted, fetched)) if as_json else output.say(_summary(wanted, fetched))


def _time(flag: str, text: str | None) -> int | None:
    try:
        return None if text is None else parse_time(text)
    except (ValueError, OverflowError):
        raise BadInput(f"{flag} is {text!r:.40}. Write it like 2023-01-01 or 2023-01-01T12:00.") from None


@contextmanager
def _progress(title: str) -> Iterator[Callable[[float, int], None]]:
    """A bar on a terminal. Elsewhere, a line for each tenth."""
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    from golem.cli import output

    if sys.stderr.isatty():
        columns = TextColumn("{task.description}"), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
        with Progress(*columns, console=output.console(stderr=True), transient=True) as bar:
            task = bar.add_task(title, total=1.0)
            yield lambda share, time_s: bar.update(task, completed=share, description=f"{title} {iso(time_s)[:10]}")
        return
    told = None

    def tell(share: float, time_s: int) -> None:
        nonlocal told
        if told != (told := int(share * 10)):
            output.note(f"{title}: {share:.0%}, at {iso(time_s)[:10]}")

    yield tell


def _facts(wanted: "Wanted", fetched: "Fetched") -> dict[str, object]:
    return {
        "path": str(wanted.path),
        "market": str(wanted.listing),
        "timeframe": timeframe_text(wanted.candle_s),
        "candles": fetched.candles,
        "added": fetched.added,
        "first": iso(fetched.first_s),
        "last": iso(fetched.last_s),
        "missing_candles": sum(gap.candles for gap in fetched.gaps),
        "gaps": [{"from": iso(gap.start_s), "candles": gap.candles} for gap in fetched.gaps[:GAPS_LISTED]],
        "warnings": fetched.warnings,
    }


def _summary(wanted: "Wanted", fetched: "Fetched") -> str:
    span = f"{iso(fetched.first_s)} to {iso(fetched.last_s)}"
    size = timeframe_text(wanted.candle_s)
    lines = [f"{wanted.path} holds {fetched.candles:,} candles of {size} ({fetched.added:,} new), {span}."]
    if gaps := fetched.gaps:
        missing = sum(gap.candles for gap in gaps)
        lines.append(f"Gaps: {len(gaps):,}, of {missing:,} candles in all. They are not filled in. The longest:")
        longest = sorted(gaps, key=lambda gap: -gap.candles)[:GAPS_SHOWN]
        lines += [f"  {gap.candles:,} from {iso(gap.start_s)}" for gap in longest]
    return "\n".join([*lines, f"Next: golem backtest --data {shlex.quote(str(wanted.path))}"])
