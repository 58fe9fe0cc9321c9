"""Which of a lineage's events the live screen tells, and in what words."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final

from rich.text import Text

from golem.cli.output import printable, when
from golem.cli.screens.records import event_line
from golem.core.calendar import iso
from golem.core.events import living, mind, trading, transactions
from golem.core.events.event import Envelope, Event
from golem.core.money import dollars

STYLES: Final = {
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
    trading.StakeMoved.type: "",
    **{kind.type: "yellow" for kind in (transactions.TxReverted, transactions.TxReplaced, transactions.TxReorged)},
    mind.DreamEnded.type: "blue",
    **{kind.type: "cyan" for kind in (mind.HeuristicMoved, mind.WarningMoved, mind.StrategyFragmentMoved)},
}
SUM_EVERY_S: Final = 4.0
TOLD_IN_FULL: Final = 4  # trades and cut signals, before a replay counts as busy
_MOVE_STYLES: Final = {"promoted": "bold green", "demoted": "yellow", "inherited": "bold cyan", "refuted": "dim"}


@dataclass(slots=True)
class _Sum:
    buys: int = 0
    sales: int = 0
    pnl: float = 0.0
    staked: int = 0
    released: int = 0
    stake_pnl: float = 0.0
    skipped: int = 0
    last_reason: str = ""
    cut: int = 0
    dreams: int = 0

    def add(self, event: Event) -> None:
        if isinstance(event, trading.Traded):
            self.buys += event.pnl is None
            self.sales += event.pnl is not None
            self.pnl += event.pnl or 0.0
        elif isinstance(event, trading.StakeMoved):
            self.staked += event.pnl is None
            self.released += event.pnl is not None
            self.stake_pnl += event.pnl or 0.0
        elif isinstance(event, trading.SignalCut) and not event.allowed_usd:
            self.last_reason = event.rule if not self.skipped or event.rule == self.last_reason else "several reasons"
            self.skipped += 1
        else:
            self.cut += isinstance(event, trading.SignalCut)
            self.dreams += isinstance(event, mind.DreamEnded)

    def words(self) -> str:
        parts = (
            (self.buys, f"{self.buys:,} bought"),
            (self.sales, f"{self.sales:,} sold ({'+' * (self.pnl > 0)}{dollars(self.pnl)})"),
            (self.staked, f"{self.staked:,} staked"),
            (self.released, f"{self.released:,} taken back ({'+' * (self.stake_pnl > 0)}{dollars(self.stake_pnl)})"),
            (self.skipped, f"{self.skipped:,} skipped ({self.last_reason})"),
            (self.cut, f"{self.cut:,} cut down"),
            (self.dreams, f"{self.dreams:,} dream{'s' * (self.dreams > 1)}"),
        )
        return f"Meanwhile: {', '.join(words for count, words in parts if count)}."


class Feed:
    """A replay can trade faster than anyone reads. Then trades and dreams are summed, so that the news stands out."""

    def __init__(self, is_replay: bool) -> None:
        self._is_replay = is_replay
        self._since_s = 0.0
        self._seen = 0  # since then
        self._busy = False
        self._dream_told = False
        self._sum = _Sum()
        self._last: tuple[str, int] | None = None  # the Golem and the time of the last event summed

    def tell(self, golem: str, envelope: Envelope) -> Iterator[Text]:
        event = envelope.event
        if isinstance(event, mind.EntryMoved) and event.move == "noted":
            return
        if self._is_summed(event):
            self._sum.add(event)
            self._last = golem, envelope.time_s
            return
        is_proof = isinstance(event, mind.EntryMoved) and event.move == "promoted"
        if is_proof or isinstance(event, living.DeathBegan | living.DeathStep):
            yield from self.flush()
        style = STYLES[event.type]
        if isinstance(event, trading.Traded | trading.StakeMoved) and event.pnl is not None:
            style = "green" if event.pnl >= 0 else "red"
        elif isinstance(event, mind.EntryMoved):
            style = _MOVE_STYLES.get(event.move, style)
        yield Text(printable(event_line(golem, envelope)), style)

    def pass_time(self, clock_s: float) -> Iterator[Text]:
        if clock_s >= self._since_s + SUM_EVERY_S:
            self._busy, self._since_s, self._seen = self._seen > TOLD_IN_FULL, clock_s, 0
            yield from self.flush()

    def flush(self) -> Iterator[Text]:
        if self._last:
            golem, time_s = self._last
            yield Text(printable(f"{when(iso(time_s))}  {golem}  {self._sum.words()}"), "dim")
        self._sum, self._last = _Sum(), None

    def _is_summed(self, event: Event) -> bool:
        if not self._is_replay:
            return False
        if isinstance(event, mind.DreamEnded):  # the first shows what a dream is
            told, self._dream_told = self._dream_told, True
            return told
        if not isinstance(event, trading.Traded | trading.StakeMoved | trading.SignalCut):
            return False
        self._seen += 1
        return self._busy or self._seen > TOLD_IN_FULL
