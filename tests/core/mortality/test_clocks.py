import pytest

from golem.core.mortality.vitality import Phase
from golem.core.payloads import Stage
from tests.core.rigs import SHORT_LIFE, USD, coins, dying, holding, replay, stepped, ticked

# Every move reverses the last, and small moves alternate with large ones, so "it repeats" is always wrong.
PERVERSE = [price for step in range(150) for price in (100 * 0.999**step, 100 * 0.999**step * 1.001)]
RISKY = {"base_hazard": 1e-4, "credit": 50}  # about two chances in a hundred an hour


def drained(world, econ):
    credit = world.state.credit
    credit.draw_evenly(credit.spendable - round(econ * (credit.funded - credit.reserve)))
    return ticked(world, 1)


def test_credit_alone_kills_after_one_warning_at_each_level_and_a_fall_through_the_phases():
    world = dying(replay(credit=1, max_daily_cost_usd=0.001))
    assert world.state.death.cause == "credit_exhaustion"
    assert world.state.death.tick == 78  # 95% of 70 cents is gone with the thirteenth insurance premium
    assert [(warning.level, warning.threshold) for warning in world.events("mortality.warning")] == [
        ("low", 0.3),
        ("critical", 0.05),
    ]
    changes = world.events("vitality.phase_change")
    assert [change.current for change in changes] == ["stable", "conservation", "declining", "terminal"]
    assert [warning.primary_cause for warning in world.events("mortality.death_imminent")] == ["credit"]
    assert world.state.credit.balance >= world.state.credit.reserve == 300_000


def test_bad_forecasts_alone_kill():
    world = dying(replay(PERVERSE, grace_ticks=100, credit=500))
    assert world.state.death.cause == "epistemic_senescence"
    first, second = world.events("mortality.senescence")
    assert (first.stage, second.stage) == (1, 2)
    assert "price_direction" in second.failing_domains
    assert world.state.vitality.econ > 0.9


def test_chance_alone_kills_and_the_same_secret_gives_the_same_death():
    first, again, other = (dying(replay([100] * 900, seed=seed, **RISKY)).state for seed in (1, 1, 2))
    assert (first.death.cause, first.vitality.phase) == ("stochastic", Phase.THRIVING)
    assert first.death.tick == again.death.tick != other.death.tick


def test_a_tick_that_cannot_be_paid_for_is_reported_skipped():
    world = ticked(replay(), 3)
    world.state.credit.draw_evenly(world.state.credit.spendable - 6_999)
    world.step()
    assert [skipped.needed for skipped in world.events("heartbeat.skipped")] == [0.007]
    assert (world.state.heartbeat.tick, world.state.death.cause) == (3, "credit_exhaustion")


def test_a_top_up_rescues_the_terminal_phase_and_arms_the_warning_again():
    world = drained(replay(credit=50).start(), 0.08)
    assert (world.state.vitality.phase, world.state.stage) == (Phase.TERMINAL, Stage.ACTIVE)
    assert world.state.credit.partitions["legacy"].remaining == world.state.credit.spendable // 2
    world.command("top_up", 50)
    assert world.state.vitality.phase is Phase.THRIVING
    assert world.state.credit.partitions["legacy"].remaining == 0
    assert [warning.level for warning in ticked(drained(world, 0.29), 3).events("mortality.warning")] == ["low", "low"]


@pytest.mark.parametrize(
    ("terms", "econ", "buys"),
    [
        ({}, 0.29, True),
        ({}, 0.08, True),
        ({"strict_mortality": True}, 0.4, True),
        ({"strict_mortality": True}, 0.29, False),
        ({"auto_respawn": False}, 0.29, False),
    ],
)
def test_a_low_phase_stops_entries_only_under_strict_mortality(terms, econ, buys):
    world = drained(replay(settings=["usd=0"], credit=50, **terms).start(), econ)
    world.command("steer", "usd=1000")
    ticked(world, 2)
    assert bool(coins(world)) is buys
    assert bool(world.state.estate.performance.skipped) is not buys


@pytest.mark.parametrize(("strict", "econ", "holds"), [(False, 0.08, True), (True, 0.15, True), (True, 0.08, False)])
def test_only_the_terminal_phase_of_a_strict_golem_sells(strict, econ, holds):
    world = ticked(drained(holding(credit=50, strict_mortality=strict), econ), 2)
    assert bool(coins(world)) is holds
    assert world.state.stage is Stage.ACTIVE


@pytest.mark.parametrize(("econ", "tiers"), [(0.14, [0, 1, 0, 0]), (0.08, [1, 0, 0, 0])])
def test_a_low_phase_limits_thought_under_seamless_succession_too(econ, tiers):
    world = drained(replay(credit=50).start(), econ)
    world.state.heartbeat.ticks_by_tier = [0, 0, 0, 0]
    assert ticked(world, 1).state.heartbeat.ticks_by_tier == tiers


@pytest.mark.parametrize(
    ("cause", "terms"),
    [
        ("credit_exhaustion", {"credit": SHORT_LIFE}),
        ("epistemic_senescence", {"prices": PERVERSE, "grace_ticks": 100, "credit": 500}),
        ("stochastic", {"prices": [100] * 900, "seed": 1, **RISKY}),
    ],
)
def test_an_immortal_notes_each_death_once_and_thrives_on(cause, terms):
    world = replay(immortal=True, **terms).run_until(lambda world: world.state.vitality.spared_from)
    stepped(world, 50)
    assert [spared.cause for spared in world.events("mortality.spared")] == [cause]
    assert (world.state.stage, world.state.vitality.phase) == (Stage.ACTIVE, Phase.THRIVING)
    world.command("kill")
    assert world.run_to_end().state.death.cause == "owner_kill"


def test_a_self_hosted_golem_has_no_credit_to_lose_but_may_choose_to_be_mortal():
    world = dying(replay(PERVERSE, mode="self_hosted", immortal=False, grace_ticks=100))
    assert world.state.death.cause == "epistemic_senescence"
    assert (world.state.vitality.econ, world.state.credit.balance) == (1, 0)
    assert "compute" not in world.state.meter.spent


def test_a_paused_golem_burns_credit_without_thinking_and_can_die_of_it():
    world = ticked(replay(credit=SHORT_LIFE), 1)
    world.command("pause")
    assert dying(world).state.death.cause == "credit_exhaustion"
    assert (world.state.heartbeat.tick, set(world.state.meter.spent)) == (1, {"compute", "insurance"})
    assert world.state.meter.total >= 0.95 * 0.2 * USD
