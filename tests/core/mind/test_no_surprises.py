"""Side doors by which learning might reach an exit or an entry."""

from dataclasses import replace

import pytest

from golem.core.death.record import Cause
from golem.core.mind import admission, parameters
from golem.core.mind.entries import Proposal, Source
from golem.core.mind.model import Reply
from golem.core.mind.rules import Clause
from golem.core.payloads import Command, CommandKind, Stage, Step
from golem.core.transitions import begin_dying
from tests.core.mind.rigs import NEVER, coded, following, staged, through, tried, veto, walk
from tests.core.rigs import succeeded
from tests.trading_fakes import Live

STOP_SET_AT_ENTRY = """
    def width_of(strategy):
        return strategy.{read}

    class Wide(Strategy):
        width = param(0.04, low=0.01, high=0.2, tunable=True)
        fixed = param(0.1)
        stop = state(0.1)

        @property
        def exits(self):
            return Exits(stop_loss=self.chosen())

        def chosen(self):
            return width_of(self)

        def on_candle(self, view):
            self.stop = self.width
"""
SCRIPTED = """
    class Scripted(Strategy):
        timeframe = "5m"
        hold_ticks = 30
        seen = state(0)

        def on_candle(self, view):
            self.seen += 1
            return {25: Buy(usd=1_000), 55: Sell()}.get(self.seen)
"""


@pytest.mark.parametrize(("read", "refused"), [("stop", True), ("fixed", False)])
def test_no_parameter_may_move_where_it_could_reach_a_stop_through_state(tmp_path, read, refused):
    world = through(coded(tmp_path, STOP_SET_AT_ENTRY.format(read=read), walk(20)), 10)
    assert bool(parameters.objection(world.life, "width", 0.05)) is refused


def test_a_refuted_guard_is_no_guard_for_a_successor(tmp_path):
    world = through(following(tmp_path, {}, immortal=False), 25)
    guard = Proposal(veto(Clause("price_delta", ">", 0.02)), Source.DREAM, "dream", is_guard=True)
    tried(world, admission.admit(world.life, guard, admission.past_of(world.life)), *[-1] * 8)
    begin_dying(world.life, Cause.STOCHASTIC)
    succeeded(world)
    assert admission.admit(world.life, guard, admission.past_of(world.life)) is None
    assert world.state.mind.acting == []


@pytest.mark.parametrize(("source", "stirs"), [(Source.MINER, True), (Source.MODEL, False)])
def test_a_models_unproved_rule_stirs_no_mood(tmp_path, source, stirs):
    world = through(following(tmp_path, {}), 25)
    tried(world, staged(world, veto(NEVER), source=source), *[-1] * 8)
    assert ("rule failed" in world.state.mind.daimon.recent) is stirs


def live_through(live, candles):
    for place in range(candles):
        live.feed.price = 2_000.0 + place % 3
        live.publish(place, live.feed.price)
        live.run(300)


class SlowForks:
    """A strategy host whose copies take a second over each candle."""

    def __init__(self, host, feed):
        self._host, self._feed = host, feed

    def __getattr__(self, name):
        return getattr(self._host, name)

    def fork(self, *where):
        return SlowFork(self._host.fork(*where), self._feed)


class SlowFork(SlowForks):
    def twin(self, values):
        return SlowFork(self._host.twin(values), self._feed)

    def decide(self, *seen):
        self._feed.now_s += 1
        return self._host.decide(*seen)


def test_a_live_sale_does_not_wait_for_a_trial_and_no_trial_outlasts_a_guard_pulse(tmp_path):
    live = Live(tmp_path, SCRIPTED, 300)
    life, spans = live.world.life, []
    life.ports = replace(life.ports, strategy=SlowForks(life.ports.strategy, live.feed))
    step = live.world.step

    def timed():
        before_s, orders = live.feed.now_s, life.state.orders_placed
        taken = step()
        spans.append((live.feed.now_s - before_s, life.state.orders_placed - orders))
        return taken

    live.world.step = timed
    live_through(live, 57)
    assert (len(live.world.trades), len(life.windows.grimoire.samples)) == (1, 1)
    assert [span for span in spans if any(span)] == [(0, 1), (0, 1), (5, 0)]


class Rambler:
    """Takes all but a second of its time, and then talks nonsense."""

    def __init__(self, live, meanwhile):
        self._live, self._meanwhile = live, meanwhile

    def ask(self, question, patience_s, keep_waiting):
        for _ in range(int(patience_s) - 1):
            self._live.feed.now_s += 1
            self._live.world._waiting[:] = self._meanwhile
            if not keep_waiting():
                return Reply(failure="given up")
        return Reply(text="nonsense")


@pytest.mark.parametrize(("mail", "took_s"), [([], 59), ([Command("out", CommandKind.STEER, "sell everything")], 1)])
def test_loop_2_waits_a_minute_in_all_and_gives_way_to_any_command(tmp_path, mail, took_s):
    live = Live(tmp_path, SCRIPTED, 300)
    live_through(live, 2)
    life, before_s = live.world.life, live.feed.now_s
    life.ports, life.state.mind.counsel.review_due = replace(life.ports, model=Rambler(live, mail)), True
    assert (live.world.step(), life.state.stage) == (Step.CONSULT_MODEL, Stage.ACTIVE)
    assert live.feed.now_s - before_s == took_s
