"""One Golem in memory: its state, its ports, and what it has done since the last commit."""

from dataclasses import dataclass, field

from golem.core import bounds
from golem.core.charter import Charter
from golem.core.errors import PortFailure, StillPending, StrategyFault
from golem.core.events.event import Envelope, Event
from golem.core.events.trading import OwnerAlert
from golem.core.ports import Changes, Ports
from golem.core.privacy import Privacy
from golem.core.reputation.record import UNWITNESSED, Witnessed
from golem.core.state import GolemState
from golem.core.trading.ledger import Entry, Line, is_balanced
from golem.core.trading.orders import Fill
from golem.core.windows import Windows


@dataclass(slots=True)
class Life:
    charter: Charter
    state: GolemState
    windows: Windows
    ports: Ports
    verbose: bool = False  # whether routine events are kept
    changes: Changes = field(default_factory=Changes)
    mindful: bool = True  # False ticks without thinking or ageing, but keeps the stops and limits
    chosen_privacy: Privacy | None = None  # these two are kept outside the state, and read afresh
    witnessed: Witnessed = UNWITNESSED
    next_rungs: list[float] = field(default_factory=list)  # a cache of the lowest milestones still to earn
    resumable: bool = True  # False where nothing is ever loaded from its commits

    @property
    def learns(self) -> bool:
        return self.mindful and self.charter.learning != "off" and not self.charter.plain

    @property
    def privacy(self) -> Privacy:
        """Until its owner chooses any, the two settings about its clade are the charter's."""
        terms = self.charter.clade
        return self.chosen_privacy or Privacy(
            clade_sharing_enabled=terms.shares, clade_sharing_threshold=terms.threshold
        )

    def emit(self, event: Event) -> None:
        state = self.state
        state.seq += 1
        self.changes.events.append(Envelope(state.seq, state.heartbeat.tick, state.estate.now_s, event))

    def alert(self, rule: str, message: str, severity: str = "warning") -> None:
        self.emit(OwnerAlert(rule, severity, message))

    def post(self, kind: str, lines: tuple[Line, ...], order_id: str | None = None, fill: Fill | None = None) -> None:
        assert is_balanced(lines), lines
        if lines:
            estate = self.state.estate
            estate.book.entries += 1
            time_s = fill.time_s if fill else estate.now_s
            self.changes.entries.append(Entry(estate.book.entries, time_s, kind, lines, order_id, fill))

    def keeps_waiting(self, failure: PortFailure) -> bool:
        """Whether this is only a transaction on its way, for which the step at hand still has the patience."""
        state = self.state
        waits = isinstance(failure, StillPending) and state.pending_s < bounds.PENDING_PATIENCE_S
        state.pending_s = state.pending_s + bounds.PENDING_REST_S if waits else 0
        return waits

    def halt_strategy(self, fault: StrategyFault) -> None:
        self.state.estate.strategy.fault = str(fault)
        self.alert("strategy_fault", f"The strategy has stopped; stops are still watched.\n{fault}", "urgent")

    def save_strategy(self, with_memory: bool = True) -> None:
        strategy = self.state.estate.strategy
        if strategy.memory is not None and strategy.fault is None:
            try:
                if with_memory:
                    strategy.memory = self.ports.strategy.save()
                strategy.schedule = self.ports.strategy.schedule()
            except StrategyFault as fault:
                self.halt_strategy(fault)

    def commit(self) -> None:
        """If this raises, the life is ahead of its journal, and must be thrown away and loaded again."""
        self.save_strategy(with_memory=self.resumable)
        self.ports.journal.commit(self.state, self.windows, self.changes)
        self.changes = Changes()
