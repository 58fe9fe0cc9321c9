"""The crash test itself: lineage after lineage is hit until the kills are used up, and each is then checked."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import count, cycle
from random import Random
from typing import Final

from golem.assembly.planning import Plan, make_plan
from golem.control import inspection
from golem.control.births import founding
from golem.core.calendar import DAY_S, iso
from golem.core.payloads import DREAM_STEPS, Stage, Step
from golem.lab.backtest import backtest
from golem.lab.crashtest.rig import Rig, wait_for
from golem.markets.synthetic import START_S
from golem.store import lineages

IN_FLIGHT: Final = "order in flight"
_DYING: Final = (Step.ACCEPTANCE, Step.SETTLEMENT, Step.REFLECTION, Step.LEGACY)
MOMENTS: Final = ("provisioning", "ticking", IN_FLIGHT, *DREAM_STEPS, *_DYING)
PACE: Final = 10_000  # with any pace, each phase of a dream is an activity and a commit of its own
STALL_S: Final = (2.5, 5.0)  # past the heartbeat timeout, so that the frozen attempt wakes after its retry


@dataclass(slots=True)
class Findings:
    stack: str
    kills: dict[str, int] = field(default_factory=dict)  # by victim
    landed: dict[str, int] = field(default_factory=dict)  # kills, by where the Golem stood
    stalls: int = 0
    lineages: int = 0
    deaths: int = 0
    fills: int = 0
    resume_s: list[float] = field(default_factory=list)  # from a worker being available to the next commit
    failures: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Standing:
    golem_id: str
    version: int
    moment: str | None  # None once the lineage has ended


class Campaign:
    def __init__(self, rig: Rig, kills: int, seed: int, say: Callable[[str], None]) -> None:
        self._rig, self._kills, self._seed, self._say = rig, kills, seed, say
        self._dice = Random(f"crash test {seed}")
        self._findings = Findings("PostgreSQL, two workers" if rig.postgres else "embedded")
        own = "database" if rig.postgres else "worker"  # SQLite lives, and dies, inside the worker
        self._victims = cycle(("worker", "stall", "temporal", own, "worker", "worker"))

    def run(self) -> Findings:
        for number in count():
            dreamer = self._target() in DREAM_STEPS
            plan = _plan(self._seed + number, dreamer)
            lineage = founding.found(self._rig.database, plan, pace=PACE if dreamer else 0)
            self._rig.start_life(lineage.newest_id, lineage.name)
            self._torment(lineage.name, dreamer)
            self._check(plan)
            if self._kills_left <= 0:
                break
        return self._findings

    @property
    def _kills_left(self) -> int:
        return self._kills - sum(self._findings.kills.values())

    def _target(self, moments: Sequence[str] = MOMENTS) -> str:
        return min(moments, key=lambda moment: (self._findings.landed.get(moment, 0), self._dice.random()))

    def _torment(self, name: str, dreamer: bool) -> None:
        moments, landed = [each for each in MOMENTS if dreamer or each not in DREAM_STEPS], self._findings.landed
        while self._kills_left > 0:
            if landed.get(target := self._target(moments), 0) > landed.get(self._target(), 0):
                break  # dreams have fallen behind, and this lineage has none
            self._wait_until_at(name, target)
            time.sleep(self._dice.uniform(0, 0.01))
            if not self._strike(name):
                return
        self._wait_until_at(name, None)

    def _wait_until_at(self, name: str, moment: str | None) -> None:
        wait_for(lambda: self._standing(name).moment in (moment, None), moment or "the lineage to end", 0.001)

    def _strike(self, name: str) -> bool:
        rig, findings = self._rig, self._findings
        with rig.frozen():
            stood = self._standing(name)
            if stood.moment is None:
                return False
            victim, busy = next(self._victims), rig.busy_slot(stood.golem_id)
            slot = self._dice.choice(list(rig.workers)) if busy is None else busy
            if victim == "worker":
                rig.kill_worker(slot)
            elif victim == "temporal":
                rig.kill_server()
            elif victim == "database" and rig.postgres:
                rig.postgres.kill()
            else:
                rig.stalled = rig.workers.pop(slot)  # and so it stays frozen when the others go on
        if victim == "stall":
            time.sleep(self._dice.uniform(*STALL_S))
            rig.wake_stalled(slot)
            findings.stalls += 1
        else:
            findings.kills[victim] = findings.kills.get(victim, 0) + 1
            findings.landed[stood.moment] = findings.landed.get(stood.moment, 0) + 1
        took_s = self._recover(name, victim, slot, stood)
        self._say(
            f"{self._kills - self._kills_left}/{self._kills} {victim} in {stood.moment}: went on after {took_s:.1f} s"
        )
        return True

    def _recover(self, name: str, victim: str, slot: int, stood: Standing) -> float:
        rig = self._rig
        if victim == "temporal":
            rig.start_server()
        elif victim == "database" and rig.postgres:
            rig.postgres.start()
        elif not rig.workers:
            rig.start_worker(slot)
        available = time.monotonic()
        wait_for(lambda: self._standing(name) != stood, "the Golem to go on", 0.002)
        took_s = time.monotonic() - available
        if victim == "worker":
            self._findings.resume_s.append(round(took_s, 2))
        if slot not in rig.workers:  # only now, so that it was the other worker that took over
            with rig.frozen():
                rig.start_worker(slot)
        return took_s

    def _standing(self, name: str) -> Standing:
        with self._rig.database.read() as connection:
            lineage = lineages.find(connection, name)
            assert lineage is not None
            golem = lineages.golem(connection, lineage.newest_id)
        state, moment = golem.state, None
        if state.stage is Stage.PROVISIONING:
            moment = "provisioning"
        elif state.stage is Stage.ACTIVE:
            moment = IN_FLIGHT if state.estate.book.orders else "ticking"
        elif state.stage is Stage.DREAMING:
            moment = state.mind.sleep.step
        elif state.death and not lineage.ended:
            moment = state.death.phase.value
        return Standing(lineage.newest_id, golem.head.version, moment)

    def _check(self, plan: Plan) -> None:
        findings, name = self._findings, plan.charter.name
        lived, undisturbed = inspection.result(self._rig.database, name), backtest(plan).result
        findings.lineages += 1
        findings.deaths += len(lived.generations)
        findings.fills += lived.buys + lived.sells
        if lived.digest != undisturbed.digest:
            findings.failures.append(f"{name} ended with digest {lived.digest}, not {undisturbed.digest}")
        findings.failures += [f"{name}: {problem}" for problem in inspection.audit(self._rig.database, name).problems]


def _plan(seed: int, dreamer: bool) -> Plan:
    """Little credit makes for many births and deaths, and short averages for many orders. Dreams need a longer life."""
    credit, days, averages = (6, 20, ["fast=1", "slow=4"]) if dreamer else (1, 12, ["fast=3", "slow=8"])
    fields = {"name": f"crash-{seed}", "seed": seed, "credit": credit, "to": iso(START_S + days * DAY_S)}
    return make_plan(fields | {"strict_mortality": seed % 2 == 0}, averages)
