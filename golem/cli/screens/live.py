"""The view of a running lineage: its story scrolls by, and on a terminal a panel stays below it."""

import time
from typing import Final, Self

from rich.console import Group, RenderableType
from rich.live import Live
from rich.panel import Panel
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from golem.cli import output
from golem.cli.screens import status as status_screen
from golem.cli.screens.feed import STYLES, Feed
from golem.cli.screens.thinking import mind_rows
from golem.control import inspection
from golem.control.settings import Settings
from golem.control.stack.supervisor import workflow_url
from golem.control.views.event_reader import EventReader
from golem.core.events import living, mind
from golem.core.events.event import Envelope
from golem.store.database import Database
from golem.store.lineages import Lineage
from golem.store.memories import load_grimoire

RECAP_EVENTS: Final = 5  # shown of what happened before a resumed run


class Narrator:
    def __init__(
        self, settings: Settings, database: Database, lineage: Lineage, from_birth: bool, silent: bool
    ) -> None:
        self._settings = settings
        self._database = database
        self._lineage = lineage
        self._silent = silent
        self._events = EventReader(database, lineage.name, STYLES.keys())
        self._feed = Feed(lineage.charter.market.is_replay)
        self._newest = None if from_birth else RECAP_EVENTS
        self._console = output.console()
        self._live = Live(console=self._console, auto_refresh=False, transient=True)
        self._has_panel = self._console.is_terminal and not silent
        self._trouble: str | None = None

    def __enter__(self) -> Self:
        if self._has_panel:
            self._live.start()
        return self

    def __exit__(self, *failure: object) -> None:
        self._live.stop()
        if not self._silent:
            self._print([*self._feed.flush()])
            output.say("")

    def refresh(self) -> None:
        if not self._silent:
            news = self._events.read(self._newest)
            self._newest = None
            sums = [*self._feed.pass_time(time.monotonic())]
            self._print([*sums, *(line for found in news for line in self._lines(*found))])
        if self._has_panel:
            self._live.update(self._panel(inspection.status(self._database, self._lineage.name)), refresh=True)
        elif (trouble := inspection.trouble(self._database, self._lineage.name)) != self._trouble:
            self._trouble = trouble
            if trouble:
                output.note(trouble)

    def _print(self, lines: list[Text]) -> None:
        if lines:
            self._console.print(Text("\n").join(lines), soft_wrap=True)

    def _lines(self, golem_id: str, envelope: Envelope) -> list[Text]:
        event = envelope.event
        lines = [*self._feed.tell(golem_id.removeprefix(f"{self._lineage.name}-"), envelope)]
        if self._has_panel and isinstance(event, mind.EntryMoved | mind.DreamEnded):  # long, and with nothing to paste
            lines = [part for line in lines for part in line.wrap(self._console, self._console.width)]
        if isinstance(event, living.Created) and event.generation and (url := workflow_url(self._settings, golem_id)):
            lines.append(Text(f"{'':18}{url}", "dim"))
        return lines

    def _panel(self, status: inspection.Status) -> RenderableType:
        snapshot, total = status.snapshot, self._lineage.charter.market.candles
        rows = [*status_screen.money_rows(snapshot), *status_screen.life_rows(snapshot)]
        if (learning := self._lineage.charter.learning) != "off":
            with self._database.read() as connection:
                grimoire = load_grimoire(connection, snapshot.identity.golem_id, only=("entries",))
            rows += mind_rows(status.golem.state, grimoire.entries, learning)
        if total:
            seen = status.golem.state.estate.performance.candles
            progress = Table.grid(padding=(0, 1))
            progress.add_row(ProgressBar(total, seen, width=30), f"{seen:,} of {total:,} candles")
            rows.append(("Progress", progress))
        body = Group(
            status_screen.headline(snapshot), output.facts(rows), *status_screen.alarms(status, stack_down=False)
        )
        return Panel(body, subtitle="Ctrl-C stops; the same command resumes", border_style="dim")
