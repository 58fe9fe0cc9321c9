"""A model that hangs on a live market holds up no stop, no bill and no kill."""

import pytest

from golem.core.changes import Changes
from golem.core.payloads import Command, CommandKind, Stage
from golem.store.model_calls import SqlCallBook
from tests.core.rigs import Live, alerts, assert_every_dollar_is_accounted_for, coins
from tests.counselled import CHEAP, asked, asleep, but, ports, sensible
from tests.models import Act, ModelServer


class Crash(Exception):
    pass


@pytest.fixture
def server():
    with ModelServer(sensible, CHEAP) as started:
        yield started


def waiting_on(kind, server, sqlite, meanwhile):
    """A Golem that holds a coin, and is about to ask a question that is never answered."""
    live = Live(ports=ports(server, sqlite))
    world = live.world
    while not world.state.estate.book.open_positions:
        live.run(600)
    live.now_s += 120

    def hang(request):
        meanwhile(live)
        return Act(delay_s=600)

    server.answer = but(kind, hang)
    if kind == "loop 2":
        world.state.mind.counsel.review_due = True
    elif kind == "verdict":
        world.state.heartbeat.steered = True
    else:
        asleep(world)
    return world


def fall(live):
    live.price, live.now_s = 85.0, live.now_s + 20


def kill(live):
    live.world.life.ports.journal.waiting.append(Command("kill", CommandKind.KILL, ""))


def crash_after_the_next_sale_is_saved(world):
    journal, commit = world.life.ports.journal, world.life.ports.journal.commit

    def commit_and_crash(state, windows, changes):
        commit(state, windows, changes)
        if changes.orders:
            del journal.commit
            world.life.changes = Changes()
            raise Crash

    journal.commit = commit_and_crash


@pytest.mark.parametrize("kind", ["loop 2", "onset", "nrem", "threats", "integration", "liminal"])
def test_a_stop_loss_fires_and_upkeep_is_billed_while_the_model_hangs(server, sqlite, kind):
    times = []
    world = waiting_on(kind, server, sqlite, lambda live: (fall(live), times.append(live.now_s)))
    world.run_until(lambda world: times)
    assert coins(world) == 0 and [trade.reason for trade in world.trades] == ["stop-loss"]
    assert world.state.vitality.billed_through_s == times[0]
    assert world.state.stage is Stage.ACTIVE and alerts(world, "model") == []
    assert [each.interrupted for each in world.life.windows.grimoire.dreams] == ["a stop was hit"] * (kind != "loop 2")


@pytest.mark.parametrize("kind", ["threats", "liminal"])
def test_a_crash_after_a_stop_has_committed_in_mid_step_neither_loses_nor_doubles_a_bill(server, sqlite, kind):
    """Each of these is its step's second question, so the first has been billed by the time of the commit."""
    world = waiting_on(kind, server, sqlite, fall)
    crash_after_the_next_sale_is_saved(world)
    with pytest.raises(Crash):
        world.run_to_end()
    calls = len(server.requests)
    world.step()
    assert world.state.stage is Stage.ACTIVE and len(server.requests) == calls == world.state.mind.counsel.calls
    assert world.state.meter.real == SqlCallBook(sqlite).spent_micros("")


def test_a_call_whose_step_never_runs_again_is_billed_at_death(server, sqlite):
    world = waiting_on("nrem", server, sqlite, fall)
    crash_after_the_next_sale_is_saved(world)
    with pytest.raises(Crash):
        world.run_to_end()
    assert world.state.meter.real < SqlCallBook(sqlite).spent_micros("")
    world.command("kill")
    world.run_to_end()
    assert world.state.meter.real == SqlCallBook(sqlite).spent_micros("") >= server.bill_micros
    assert_every_dollar_is_accounted_for(world)


@pytest.mark.parametrize("kind", ["verdict", "loop 2", "rem"])
def test_a_kill_gives_up_the_call_and_asks_nothing_more(server, sqlite, kind):
    world = waiting_on(kind, server, sqlite, kill).run_to_end()
    assert (world.state.death.cause, coins(world), asked(server)[-1]) == ("owner_kill", 0, kind)
    with sqlite.read() as connection:
        replies = connection.exec_driver_sql("SELECT reply FROM model_calls ORDER BY reserved_at").scalars().all()
    assert "given up before the model answered" in str(replies[-1])
