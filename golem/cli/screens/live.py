"""The view of a running lineage: its story scrolls by, and on a terminal a panel stays below it."""

from typing import Final, Self

from rich.console import Group, RenderableType
from rich.live import Live
from rich.panel import Panel
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from golem.cli import output
from golem.cli.screens import status as status_screen
from golem.cli.screens.records import event_line
from golem.control import inspection
from golem.control.settings import Settings
from golem.control.stack.supervisor import workflow_url
from golem.core.events import living, trading
from golem.core.events.event import Envelope
from golem.store.database import Database
from golem.store.lineages import Lineage

_STYLES: Final = {
    living.Created.type: "bold cyan",
    living.DeathBegan.type: "bold magenta",
    living.DeathStep.type: "magenta",
    living.Died.type: "bold magenta",
    living.ProvisioningTrouble.type: "yellow",
    living.CreditWarning.type: "yellow",
    living.Senescence.type: "yellow",
    living.Spared.type: "yellow",
    living.Downtime.type: "dim",
    trading.OwnerAlert.type: "yellow",
    trading.StopHit.type: "yellow",
    trading.SignalCut.type: "dim",
    trading.CommandAnswered.type: "cyan",
    trading.Traded.type: "",
}
RECAP_EVENTS: Final = 5  # shown of what happened before a resumed run


class Narrator:
    def __init__(
        self, settings: Settings, database: Database, lineage: Lineage, from_birth: bool, silent: bool
    ) -> None:
        self._settings = settings
        self._database = database
        self._lineage = lineage
        self._silent = silent
        self._events = inspection.EventReader(database, lineage.name, _STYLES.keys())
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
            output.say("")

    def refresh(self) -> None:
        if not self._silent:
            lines = [line for found in self._events.read(self._newest) for line in self._lines(*found)]
            self._newest = None
            if lines:
                self._console.print(Text("\n").join(lines), soft_wrap=True)
        if self._has_panel:
            self._live.update(self._panel(inspection.status(self._database, self._lineage.name)), refresh=True)
        elif (trouble := inspection.trouble(self._database, self._lineage.name)) != self._trouble:
            self._trouble = trouble
            if trouble:
                output.note(trouble)

    def _lines(self, golem_id: str, envelope: Envelope) -> list[Text]:
        event = envelope.event
        style = _STYLES[event.type]
        if isinstance(event, trading.Traded) and event.pnl is not None:
            style = "green" if event.pnl >= 0 else "red"
        short_id = golem_id.removeprefix(f"{self._lineage.name}-")
        lines = [Text(output.printable(event_line(short_id, envelope)), style)]
        if isinstance(event, living.Created) and event.generation and (url := workflow_url(self._settings, golem_id)):
            lines.append(Text(f"{'':18}{url}", "dim"))
        return lines

    def _panel(self, status: inspection.Status) -> RenderableType:
        snapshot, total = status.snapshot, self._lineage.charter.market.candles
        rows = [*status_screen.money_rows(snapshot), *status_screen.life_rows(snapshot)]
        if total:
            seen = status.golem.state.estate.performance.candles
            progress = Table.grid(padding=(0, 1))
            progress.add_row(ProgressBar(total, seen, width=30), f"{seen:,} of {total:,} candles")
            rows.append(("Progress", progress))
        body = Group(
            status_screen.headline(snapshot), output.facts(rows), *status_screen.alarms(status, stack_down=False)
        )
        return Panel(body, subtitle="Ctrl-C stops; the same command resumes", border_style="dim")
