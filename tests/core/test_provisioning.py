from math import inf

import pytest

from golem.core.errors import PortFailure
from golem.core.payloads import Stage
from golem.core.steps import next_step, rest_s
from golem.store.database import StoreUnavailable
from tests.core.rigs import (
    SHORT_LIFE,
    USD,
    Faulty,
    assert_every_dollar_is_accounted_for,
    coins,
    dying,
    holding,
    replay,
    stepped,
    wallet,
)

STEPS = [
    "validate_manifest",
    "create_wallet",
    "approve_permit2",
    "fund_wallet",
    "register_identity",
    "provision_vm",
    "deploy_golem",
    "start_heartbeat",
]
UNDOABLE = ["create_wallet", "approve_permit2", "fund_wallet", "register_identity", "deploy_golem"]
# A step, its tries, the call that it depends on, and how many steps are then undone. A venue call that failed
# may have taken effect, so it is undone too. Funding only writes the books, and calls nothing that can fail.
FAILURES = [
    ("validate_manifest", 1, "strategy", "exits", 0),
    ("create_wallet", 3, "venue", "open_wallet", 0),
    ("approve_permit2", 3, "venue", "set_approval", 2),
    ("register_identity", 2, "venue", "register", 4),
    ("provision_vm", 3, "market", "clock_s", 4),
    ("deploy_golem", 2, "strategy", "save", 4),
    ("start_heartbeat", 3, "market", "step_s", 5),
]
FOUNDER_ONLY = ("approve_permit2", "deploy_golem")


def troubles(world, result):
    return [trouble.step for trouble in world.events("lifecycle.provisioning") if trouble.result == result]


def fail(world, port, step, method, times):
    world.run_until(lambda world: next_step(world.life) == step)
    port.failing[method] = times


def test_eight_steps_fund_a_golem_and_start_its_heart():
    world = replay(credit=50)
    assert stepped(world, 9) == [*STEPS, "tick"]
    assert (wallet(world).balances["USDC"] > 0, wallet(world).approved, wallet(world).registry) == (
        True,
        True,
        {"alice-g0": True},
    )
    assert (world.state.credit.funded, world.state.credit.reserve) == (50 * USD, USD)


@pytest.mark.parametrize(("step", "tries", "name", "method", "undone"), FAILURES[1:])
def test_a_step_that_fails_short_of_its_tries_is_retried_after_a_rest(step, tries, name, method, undone):
    world = replay(ports={name: (port := Faulty(PortFailure))})
    fail(world, port, step, method, tries - 1)
    world.step()
    assert rest_s(world.life) > 0
    assert world.start().state.estate.book.cash_micros == 10_000 * USD
    assert troubles(world, "failed") == [step] * (tries - 1)


@pytest.mark.parametrize(("step", "tries", "name", "method", "undone"), FAILURES)
def test_a_founder_that_cannot_be_born_is_undone_in_reverse_and_refunded(step, tries, name, method, undone):
    world = replay(ports={name: (port := Faulty(PortFailure))})
    fail(world, port, step, method, tries)
    death = world.run_to_end().state.death
    assert (world.state.stage, death.cause, len(world.lives)) == (Stage.DEAD, "provisioning_failed", 1)
    assert death.detail == f"{step} failed: out of order"
    assert troubles(world, "undone") == UNDOABLE[:undone][::-1]
    assert (
        world.state.estate.book.net_deposits_micros
        == world.state.estate.book.cash_micros
        == world.state.meter.total
        == 0
    )
    assert not wallet(world).approved
    assert not any(wallet(world).registry.values())
    assert_every_dollar_is_accounted_for(world)


@pytest.mark.parametrize(
    ("step", "tries", "name", "method", "undone"), [row for row in FAILURES if row[0] not in FOUNDER_ONLY]
)
def test_a_successor_that_cannot_be_born_closes_what_it_inherited(step, tries, name, method, undone):
    world = dying(holding(credit=SHORT_LIFE, ports={name: (port := Faulty(PortFailure))}))
    fail(world, port, step, method, tries)
    assert coins(world)
    assert (world.run_to_end().state.death.cause, len(world.lives)) == ("provisioning_failed", 2)
    assert [trade.reason for trade in world.trades] == ["settlement: provisioning failed"]
    assert wallet(world).balances == {"USDC": 10_000 * USD + world.trades[0].pnl_micros, "SYN": 0}
    assert_every_dollar_is_accounted_for(world)


def test_an_undo_that_keeps_failing_does_not_hold_up_the_refund():
    world = replay(ports={"venue": Faulty(register=inf, deregister=inf)}).run_to_end()
    assert troubles(world, "not undone") == ["register_identity"] * 3
    assert world.state.estate.book.net_deposits_micros == 0
    assert_every_dollar_is_accounted_for(world)


def test_a_successor_sits_out_a_venue_outage_and_keeps_its_position():
    world = dying(holding(credit=SHORT_LIFE, ports={"venue": (port := Faulty())}))
    fail(world, port, "register_identity", "register", 20)
    assert coins(world.start())
    assert (len(world.lives), world.trades) == (2, [])


def test_a_locked_database_uses_up_no_try():
    world = replay(ports={"venue": Faulty(StoreUnavailable, open_wallet=5)})
    world.step()
    for _ in range(5):
        with pytest.raises(StoreUnavailable):
            world.step()
    assert troubles(world.start(), "failed") == []
