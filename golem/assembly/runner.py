"""Running a stored Golem's steps: load, read the inbox, call the core, commit. Any attempt may be a repeat."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Final

from golem.assembly.chain_access import Access, Reach
from golem.assembly.model_plan import open_model
from golem.assembly.wiring import open_market, wire
from golem.assembly.wrappers.hastening import HastenedMarket
from golem.assembly.wrappers.witnessing import WitnessedMarket
from golem.core.chain.terms import Network
from golem.core.charter import Charter
from golem.core.errors import BadInput, GolemError, LineageKilled, StaleVersion
from golem.core.heartbeat import timing
from golem.core.heartbeat.guard import PULSE_S
from golem.core.life import Life
from golem.core.mind import tidings
from golem.core.payloads import DREAM_STEPS, Outcome, Step
from golem.core.ports import Journal
from golem.core.state import GolemState
from golem.core.steps import next_step, outcome_of, rest_s, run_step
from golem.core.windows import Windows
from golem.reasoners.model_config import ModelConfig
from golem.store import lineages, memories, reputation
from golem.store.database import Database, StoreUnavailable
from golem.store.index import QdrantIndex
from golem.store.journal import SqlJournal
from golem.store.nursery import SqlNursery
from golem.store.paper_wallets import SqlWallets
from golem.store.qdrant_server import QdrantServer
from golem.store.quarantine import SqlQuarantine
from golem.strategies.host import Host
from golem.strategies.watchdog import Watch, supervise

BATCH_S: Final = 5.0  # a replay's activity lasts about this long
COMMIT_EVERY_S: Final = 0.2  # and commits, and looks in its inbox, this often
CACHED_GOLEMS: Final = 1_000
CACHED_CANDLE_SETS: Final = 8
_MARKET_STEPS: Final = (Step.TICK, Step.GUARD_PULSE)

Wiring = Callable[[Charter, GolemState, Windows, Journal, Watch], Life]


class UnknownGolem(GolemError):
    """The database has no such Golem, as after restoring a backup from before its birth."""


@dataclass(slots=True)
class Loaded:
    life: Life
    journal: SqlJournal
    host: Host
    pace: float = 0.0
    lacks_model: str | None = None  # why, if its owner expects one

    def step(self, step: Step) -> None:
        if self.lacks_model and step is Step.TICK:
            tidings.absent(self.life, self.lacks_model)
        started = time.perf_counter()
        run_step(self.life, step)
        took_s = time.perf_counter() - started
        self.journal.head.busy_s += took_s
        if step is Step.TICK:
            timing.record_tick(self.life, took_s)
        elif step in DREAM_STEPS:
            self.life.state.mind.sleep.took_ms[step] = 1000 * took_s

    def hurries(self, step: Step) -> bool:
        """Whether an unpaced replay runs this step in a batch. Anywhere else a dream's steps are an activity each."""
        return not self.pace and self.life.ports.model is None and (step is Step.TICK or step in DREAM_STEPS)

    @property
    def candle_gap_s(self) -> float:
        """Wall time between a replay's candles. Paused by its owner with no pace, it would race to the end."""
        if self.pace:
            return 1 / self.pace
        mandate = self.life.state.estate.mandate
        return PULSE_S if mandate.paused and not mandate.paused_by_limit else 0.0


class Runner:
    """With `cold`, nothing is cached and every step loads from SQL. That changes the speed and nothing else."""

    def __init__(
        self,
        database: Database,
        cold: bool = False,
        wiring: Wiring | None = None,
        monotonic: Callable[[], float] = time.monotonic,
        model: ModelConfig | None = None,
        model_flaw: str | None = None,
        qdrant: QdrantServer | None = None,
        styx: bool = True,
        reach: Reach | None = None,
        tick_s: int | None = None,
    ) -> None:
        self._tick_s = tick_s
        self._reach = reach or _no_chain
        self._model, self._model_flaw = model, model_flaw
        self._qdrant, self._styx = qdrant, styx
        self._wiring = wiring or self._wire
        self._monotonic = monotonic
        self._database = database
        self._cold = cold
        self._cache: OrderedDict[str, Loaded] = OrderedDict()
        self._cache_lock = threading.Lock()
        self._candles = lru_cache(CACHED_CANDLE_SETS)(partial(lineages.pinned_candles, database))
        self._history = lru_cache(CACHED_CANDLE_SETS)(partial(lineages.pinned_history, database))

    def run(
        self, golem_id: str, step: Step, each_poll: Callable[[], None] = lambda: None, stop: Callable[[], bool] = bool
    ) -> Outcome:
        """Run `step` if it is the one that is due. Either way, the outcome says what is due next."""
        work = partial(self.attempt, golem_id, step, stop)
        hurried = partial(self._is_killed, golem_id)
        try:
            try:
                return supervise(work, each_poll, hurried)
            except LineageKilled:  # the commit was refused, and the kill that refused it is in the inbox
                return supervise(work, each_poll, hurried)
        except StaleVersion:
            raise
        except Exception as failure:
            with suppress(StoreUnavailable), self._database.write() as connection:
                lineages.note_trouble(connection, golem_id, f"{step} failed, and is being retried: {failure!r}"[:500])
            raise

    def load(self, golem_id: str, watch: Watch) -> Loaded:
        """Take a Golem out of the cache. An attempt that fails never puts it back."""
        with self._cache_lock:
            loaded = self._cache.pop(golem_id, None)
        with self._database.read() as connection:
            if (current := lineages.version_and_pace(connection, golem_id)) is None:
                raise UnknownGolem(f"The database has no Golem {golem_id}.")
            version, pace = current
            if loaded and loaded.journal.head.version == version:
                reputation.brief(connection, loaded.life)
            else:
                loaded = None
        loaded = loaded or self._read(golem_id, watch)
        loaded.pace = pace
        loaded.host.watched_by(watch)
        loaded.life.verbose = bool(pace) or not loaded.life.charter.market.is_replay
        return loaded

    def keep(self, loaded: Loaded) -> None:
        """Put a Golem back in the cache. It must hold nothing that has not been committed."""
        if not self._cold:
            with self._cache_lock:
                self._cache[loaded.journal.head.golem_id] = loaded
                if len(self._cache) > CACHED_GOLEMS:
                    self._cache.popitem(last=False)

    def forget(self) -> None:
        with self._cache_lock:
            self._cache.clear()

    def _read(self, golem_id: str, watch: Watch) -> Loaded:
        with self._database.read() as connection:
            stored = lineages.golem(connection, golem_id)
            lineage = lineages.find(connection, stored.head.lineage)
            assert lineage is not None
            windows = lineages.windows_of(connection, lineage, golem_id)
            windows.grimoire = memories.load_grimoire(connection, golem_id)
        journal = SqlJournal(self._database, stored.head)
        life = self._wiring(lineage.charter, stored.state, windows, journal, watch)
        scope = f"{lineage.name}@{lineage.founded_at}"
        if self._qdrant and life.ports.index:
            life.ports = replace(life.ports, index=QdrantIndex(scope, self._qdrant))
        if self._model and lineage.charter.llm:
            model = open_model(self._model, self._database, lineage.charter.daily_cap_micros, scope)
            life.ports = replace(life.ports, model=model)
        if self._styx and lineage.charter.joins_clade:
            life.ports = replace(life.ports, clade=SqlQuarantine(self._database, lineage.name))
        if not lineage.charter.market.is_replay:
            market = WitnessedMarket(life.ports.market, journal.note_candles, lineage.charter.market.candle_s)
            life.ports = replace(life.ports, market=market, nursery=SqlNursery(self._database, golem_id))
            if self._tick_s:
                life.ports = replace(life.ports, market=HastenedMarket(market, self._tick_s))
        with self._database.read() as connection:
            reputation.brief(connection, life)
        assert isinstance(life.ports.strategy, Host)
        return Loaded(life, journal, life.ports.strategy, lacks_model=self._lack_of_model(life))

    def _lack_of_model(self, life: Life) -> str | None:
        """A live lineage may use a model by default. One that never had any is not missing it."""
        if life.ports.model or not life.charter.llm:
            return None
        if not (self._model_flaw or life.charter.llm_asked or life.state.mind.counsel.calls):
            return None
        flaw = self._model_flaw or "GOLEM_LLM_URL was not set when it started."
        return f"its worker has no model. {flaw} Once that is put right, run golem down and start again"

    def _wire(self, charter: Charter, state: GolemState, windows: Windows, journal: Journal, watch: Watch) -> Life:
        sha256 = charter.market.candles_sha256
        market = open_market(charter, self._candles(sha256) if sha256 else (), self._history(charter.market.history))
        life = wire(charter, state, windows, market, SqlWallets(self._database), journal, watch)
        if charter.chain:
            from golem.assembly.chain_wiring import chain_ports  # web3 is slow to import

            life.ports = chain_ports(life, market, self._database, self._reach)
        return life

    def attempt(self, golem_id: str, step: Step, stop: Callable[[], bool], watch: Watch) -> Outcome:
        """One try, on this thread, with nobody watching for a hang."""
        loaded = self.load(golem_id, watch)
        loaded.step(Step.READ_INBOX)
        replaying = loaded.life.charter.market.is_replay
        if next_step(loaded.life) is step:
            if replaying and (step in _MARKET_STEPS or loaded.hurries(step)) and loaded.candle_gap_s <= 1:
                loaded = self._batch(loaded, step, stop, watch)
            else:
                loaded.step(step)
                loaded.life.commit()
        due = next_step(loaded.life)
        rest = rest_s(loaded.life)
        if replaying and due in _MARKET_STEPS:
            rest = loaded.candle_gap_s if loaded.candle_gap_s > 1 else 0.0
        outcome = outcome_of(loaded.life, rest)
        if due:
            self.keep(loaded)
        return outcome

    def _batch(self, loaded: Loaded, step: Step, stop: Callable[[], bool], watch: Watch) -> Loaded:
        """Many of a replay's steps in one go. Temporal's timers are too coarse to pace them."""
        gap_s, unsaved = loaded.candle_gap_s, False
        started = due = looked = self._monotonic()
        while True:
            now = self._monotonic()
            if now < due:
                time.sleep(min(due - now, COMMIT_EVERY_S))
            elif now - started >= BATCH_S:
                break
            else:
                loaded.step(step)
                due, unsaved = max(due + gap_s, now - COMMIT_EVERY_S), True
            if self._cold or self._monotonic() - looked >= COMMIT_EVERY_S:
                if unsaved:
                    loaded.life.commit()
                if self._cold:
                    loaded = self.load(loaded.journal.head.golem_id, watch)
                loaded.step(Step.READ_INBOX)
                looked, unsaved = self._monotonic(), False
                if stop():
                    break
            if (following := next_step(loaded.life)) is not step:
                if not (following and loaded.hurries(step) and loaded.hurries(following)):
                    break
                step = following
        if unsaved:
            loaded.life.commit()
        return loaded

    def _is_killed(self, golem_id: str) -> bool:
        with suppress(StoreUnavailable), self._database.read() as connection:
            lineage = lineages.find(connection, lineages.name_of(connection, golem_id) or "")
            return lineage is not None and lineage.killed
        return False


def _no_chain(network: Network) -> Access:
    raise BadInput(f"This process has not been told how to reach {network.name}.")
