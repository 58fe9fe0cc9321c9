"""Replicants in a replay: their limits, their money, their reports, and what a bad one cannot do."""

from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from golem.assembly.planning import make_plan
from golem.core import bounds
from golem.core.errors import BadInput
from golem.core.mind.ladder import Status
from golem.core.mortality.credit import Credit
from golem.core.mortality.vitality import Phase
from golem.core.offspring import replicants
from golem.core.offspring.mutations import mutations_of
from golem.core.offspring.reports import report_of
from golem.core.offspring.state import Advice, Ending, Progress
from golem.core.offspring.stride import stride
from golem.core.trading.ledger import CREDIT, balances_of
from golem.core.trading.performance import Moments
from golem.lab.backtest import backtest
from tests.broods import REPLICATING, SPARE, clockwork
from tests.core.mind.rigs import golem, through, walk
from tests.world import candles_from

BUDGET = 1_440 * 78
ONE = REPLICATING | {"replication_budget_usd": 0.12}


def days(count):
    """The price rises until 08:00 UTC, and gives it all back in the next two hours."""
    day = [*(100 + hour for hour in range(1, 9)), 104, *(100 + hour % 2 / 10 for hour in range(15))]
    closes = [100, *day * count]
    return candles_from([(one, max(one, two), min(one, two), two) for one, two in pairwise(closes)])


def parent(folder, candles, settings=(), odd="pass", **fields):
    return golem(candles, settings, strategy=clockwork(folder, odd, more=fields.pop("more", "")), **ONE | fields)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("strategy")


def test_a_better_variant_lives_1440_ticks_and_its_insight_must_climb_the_ladder(folder):
    world = parent(folder, days(62)).run_until(lambda world: world.state.brood.advice)
    (replicant,), life = world.state.brood.replicants, world.life
    assert (replicant.progress.ticks, replicant.progress.ending) == (1_440, Ending.HAYFLICK_LIMIT)
    assert (replicant.mutation.words, replicant.report.advice) == ("hours = 8", Advice.ADOPT)
    assert replicant.report.sharpe > 5 > replicant.report.parent_sharpe
    assert replicant.cost_micros == world.state.meter.spent["replicants"] == BUDGET
    entries = [entry for entry in life.windows.grimoire.entries if entry.provenance == "replicant"]
    assert [entry.id for entry in entries] == replicant.insights != []
    assert {(each.confidence, each.evidence.log_e, each.rule.effect.value) for each in entries} == {(0.3, 0, 8)}
    assert all(entry.status in (Status.STAGED, Status.WAITING) for entry in entries)
    assert "replicant_report" in [episode.kind for episode in life.windows.grimoire.episodes]
    tick = world.state.heartbeat.tick
    world.run_until(lambda world: world.state.heartbeat.tick == tick + 3)
    assert world.state.heartbeat.firings_by_probe["replicant_report"] == 1


def test_the_control_trades_as_the_parent_does_and_no_replicant_touches_the_owners_money(folder):
    candles, advised = walk(130), {"learning": "advise"}
    world = through(parent(folder, candles, **REPLICATING | advised), 120)
    alone = through(golem(candles, strategy=clockwork(folder), **advised), 120)
    assert world.trades == alone.trades != []
    run = world.state.brood.replicants[0].run
    assert run.progress.ticks == 120
    assert run.control.book.cash_micros == pytest.approx(world.state.estate.book.cash_micros, abs=10)
    assert abs(run.variant.book.cash_micros - run.control.book.cash_micros) > 10**6


@given(
    credit=st.floats(0.5, 10),
    budget=st.floats(0.12, 2),
    share=st.floats(0.01, 0.5),
    turns=st.lists(st.tuples(st.sampled_from([600, 3_599, 3_600]), st.integers(0, 4_000)), min_size=20, max_size=30),
)
@settings(max_examples=25)
def test_every_limit_holds_whatever_the_credit_and_however_replicants_end(folder, credit, budget, share, turns):
    fields = {"credit": credit, "replication_budget_usd": budget, "replication_credit_fraction": share}
    world = through(parent(folder, walk(5), more=SPARE, **fields), 1)
    state, brood = world.state, world.state.brood
    whole = state.credit.balance + state.meter.spent.get("replicants", 0)
    for gap_s, ticks in turns:
        state.estate.now_s += gap_s
        replicants.spawn(world.life)
        if brood.running and ticks < 500:
            brood.running[0].progress = Progress(ticks, ending=Ending.FELL_BEHIND)
            replicants.follow(world.life)
        paid = state.meter.spent.get("replicants", 0)
        assert paid <= min(budget * 10**6 + 1, share * whole)
        assert paid + state.credit.balance == whole
        assert len({each.mutation for each in brood.running}) == len(brood.running) <= 5
    assert all(two.born_s - one.born_s >= 3_600 for one, two in pairwise(brood.replicants))


def test_five_run_at_once_though_there_are_more_variants_and_credit(folder):
    world = through(parent(folder, walk(20), more=SPARE, **REPLICATING), 15)
    assert (len(mutations_of(world.life)), len(world.state.brood.running)) == (8, 5)


@pytest.mark.parametrize("phase", list(Phase))
def test_only_a_thriving_or_stable_golem_replicates(folder, phase):
    world = through(parent(folder, walk(5), **REPLICATING), 0)
    world.state.estate.now_s += 3_600
    world.state.vitality.phase = phase
    replicants.spawn(world.life)
    assert len(world.state.brood.replicants) == 1 + (phase in (Phase.THRIVING, Phase.STABLE))


def test_an_exact_copy_is_never_a_variant():
    world = golem(walk(5), ("fast=2", "slow=10"), template_id="ma-cross", **REPLICATING)
    world.state.estate.strategy.adjusted = {"slow": 12}
    assert [each.words for each in mutations_of(world.life)] == ["slow = 8", "the template trend-following"]


@given(funds=st.integers(10**6, 10**8), drawn=st.integers(0, 10**6), share=st.floats(0, 1))
def test_a_leftover_comes_back_to_the_micro(funds, drawn, share):
    credit = Credit()
    credit.add(funds)
    credit.restore(back := int(credit.draw_evenly(drawn) * share))
    assert sum(part.remaining for part in credit.partitions.values()) == credit.balance == funds - drawn + back
    assert min(part.spent for part in credit.partitions.values()) >= 0


@pytest.mark.parametrize(
    ("limit", "most_usd"), [("max_trade_usd=100", 100), ("max_trades_per_day=0", 0), ("max_position_share=0.1", 1_000)]
)
def test_a_replicant_is_held_to_its_parents_cage(folder, limit, most_usd):
    world = through(parent(folder, candles_from([100] * 30), [limit]), 25)
    assert world.state.brood.running[0].run.variant.book.cash_micros == (10_000 - most_usd) * 10**6


def test_a_replicant_buys_nothing_once_its_parent_may_not(folder):
    world = through(parent(folder, candles_from([100] * 30)), 1)
    world.state.estate.mandate.buying = False
    assert through(world, 25).state.brood.running[0].run.variant.book.cash_micros == 10_000 * 10**6


@pytest.mark.parametrize("limit", ["max_drawdown_pct=0.02", "daily_loss_pct=0.02"])
def test_a_replicants_own_loss_stops_its_entries(folder, limit):
    candles = candles_from([100] * 5 + [(100, 100, 80, 80)] + [80] * 24)
    world = through(parent(folder, candles, [limit], odd="return None if view.holding else Buy(fraction=0.5)"), 24)
    variant = world.state.brood.running[0].run.variant
    assert [spend for spend in variant.cage.spends if candles[5].time_s < spend.time_s < candles[24].time_s] == []
    assert variant.book.nav_micros(80) == 9_500 * 10**6  # stopped out once


def test_replicants_end_with_their_parent_and_only_their_ticks_are_paid_for(folder):
    world = through(parent(folder, walk(40), **REPLICATING), 30)
    world.command("kill")
    brood = world.run_to_end().state.brood
    assert [(each.progress.ending, each.progress.ticks) for each in brood.replicants] == [(Ending.PARENT_DIED, 24)] * 4
    assert balances_of("replicants", world.entries) == {"USDC": 4 * 24 * 78}
    assert balances_of(CREDIT, world.entries) == {}


def test_a_reload_ends_the_replicants_of_the_old_code(folder):
    world = through(parent(folder, walk(9)), 2)
    world.life.charter = replace(world.charter, strategy=replace(world.charter.strategy, sha256="other"))
    assert through(world, 3).state.brood.replicants[0].progress.ending is Ending.PARENT_RELOADED


def test_a_replicant_whose_candles_have_left_the_tape_ends(folder, monkeypatch):
    world = through(parent(folder, walk(20)), 15)
    monkeypatch.setattr(bounds, "TAPE_CANDLES", 10)
    life, run = world.life, world.state.brood.running[0].run
    assert (
        stride(run, life.charter, life.state, life.windows.tape, life.ports.strategy).progress.ending == "fell_behind"
    )


@pytest.mark.parametrize(("odd", "told"), [("1 / 0", "ZeroDivisionError"), ("time.sleep(3)", "no answer")])
def test_a_variant_that_raises_or_hangs_costs_nothing_and_harms_nothing(tmp_path, odd, told):
    fields = {"strategy": clockwork(tmp_path, odd), "to": "2024-01-04", "strategy_timeout_seconds": 1}
    lived = backtest(make_plan(fields | ONE | {"learning": "advise"}))
    alone = backtest(make_plan(fields | {"learning": "advise", "strategy": clockwork(tmp_path)}))
    first, *others = lived.states[0].brood.replicants
    assert (first.progress.ending, first.cost_micros, first.report.advice) == (Ending.FAULT, 0, Advice.DISCARD)
    assert told in first.progress.fault
    assert first.mutation not in [other.mutation for other in others]
    assert others[0].progress.ticks > 0
    assert (lived.result.strategy_fault, lived.result.final_equity) == (None, alone.result.final_equity)


@pytest.mark.parametrize(
    ("own", "hold", "samples", "advice", "low"),
    [
        (2, 1, 50, Advice.ADOPT, False),
        (2, 1, 49, Advice.ADOPT, True),
        (2, 3, 50, Advice.PARTIAL_ADOPT, False),
        (-0.5, -3, 50, Advice.PARTIAL_ADOPT, False),
        (-2, -3, 50, Advice.DISCARD, False),
    ],
)
def test_the_advice_compares_sharpe_ratios_and_counts_samples_by_regime(own, hold, samples, advice, low):
    leads = {"up": Moments(samples, 1, 1), "down": Moments(40, 1, 1)}
    progress = Progress(101, *(Moments(101, mean, 100) for mean in (own, -1, hold)), leads)
    report = report_of(progress, 3_600)
    assert (report.advice, report.low_confidence, report.regime) == (advice, low, "up")
    assert report.sharpe == pytest.approx(own * 8_760**0.5)


@pytest.mark.parametrize(
    ("fields", "told"),
    [
        ({"allow_replication": True}, r"replication_budget_usd of \$0.12 or more"),
        ({"replication_budget_usd": 1}, "without allow_replication"),
        (REPLICATING | {"learning": "off"}, "no learning"),
        (REPLICATING | {"market": "synthetic:live", "template_params": {"slow": 1_900}}, "1,902 past candles"),
        ({"replication_credit_fraction": 0.6}, "replication_credit_fraction"),
        ({"phages_per_day": 11}, "phages_per_day"),
        ({"phage_ticks": 201}, "phage_ticks"),
        ({"phage_budget_usd": 0}, "phage_budget_usd"),
    ],
)
def test_a_manifest_that_could_not_work_is_refused_with_its_cause(fields, told):
    with pytest.raises(BadInput, match=told):
        make_plan(fields if "market" in fields else {"to": "2024-01-02"} | fields)


@pytest.mark.parametrize(("samples", "notes"), [(50, 1), (49, 0)])
def test_a_better_template_becomes_a_note_if_it_had_enough_samples_and_never_a_rule(folder, samples, notes):
    world = through(parent(folder, walk(9), **REPLICATING), 2)
    swap = world.state.brood.running[1]
    returns = (Moments(1_440, mean, 100) for mean in (2, 1, 0))
    swap.progress = Progress(1_440, *returns, {"up": Moments(samples, 1, 1)}, Ending.HAYFLICK_LIMIT)
    entries = list(through(world, 3).life.windows.grimoire.entries)
    assert [(each.status, each.confidence, each.provenance) for each in entries] == [
        ("noted", 0.3, "replicant")
    ] * notes
    assert all("trend-following" in entry.content for entry in entries)
