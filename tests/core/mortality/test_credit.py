import pytest
from hypothesis import given
from hypothesis import strategies as st

from golem.core.mortality import costs
from golem.core.mortality.credit import Credit, reserve_micros

USD = 1_000_000


def funded(micros=50 * USD, positions=2):
    credit = Credit()
    credit.add(micros)
    credit.set_reserve(reserve_micros(micros, positions, 300_000, 0.02))
    return credit


def remaining(credit):
    return [credit.partitions[name].remaining for name in ("llm", "gas", "data", "legacy")]


@pytest.mark.parametrize(("dollars", "positions", "reserve"), [(50, 2, USD), (10, 8, 380_000), (10, 1, 300_000)])
def test_the_reserve_is_the_largest_of_its_share_the_last_rites_and_its_floor(dollars, positions, reserve):
    assert funded(dollars * USD, positions).reserve == reserve


def test_partitions_split_what_the_reserve_leaves_and_favour_the_legacy_once_dying():
    credit = funded()
    assert remaining(credit) == [29_400_000, 12_250_000, 7_350_000, 0]
    credit.set_dying(True)
    assert remaining(credit) == [14_700_000, 7_350_000, 2_450_000, 24_500_000]
    assert credit.unlock() == 25_500_000


@pytest.mark.parametrize(("balance", "econ"), [(15_700_000, 0.30), (3_450_000, 0.05)])
def test_fifty_dollars_warn_and_die_at_the_worked_balances(balance, econ):
    credit = funded()
    credit.draw_evenly(50 * USD - balance)
    assert credit.econ == econ


def test_upkeep_draws_on_the_partitions_in_proportion():
    credit = funded()
    credit.draw_evenly(4_900_000)
    assert remaining(credit) == [26_460_000, 11_025_000, 6_615_000, 0]


def test_funded_is_the_highest_balance_so_far():
    credit = funded()
    credit.draw_evenly(10 * USD)
    credit.add(4 * USD)
    assert credit.funded == 50 * USD
    credit.add(16 * USD)
    assert (credit.funded, credit.econ) == (60 * USD, 1)


amounts = st.integers(0, 30 * USD)
moves = st.one_of(
    st.tuples(st.just("draw"), st.sampled_from(["llm", "gas", "data", "legacy"]), amounts),
    st.tuples(st.sampled_from(["draw_evenly", "add"]), amounts),
    st.tuples(st.just("set_dying"), st.booleans()),
    st.tuples(st.just("rebalance"), st.integers(0, 1_000)),
)


@given(st.lists(moves, max_size=30))
def test_partitions_and_reserve_add_up_to_the_credit_and_life_never_touches_the_reserve(sequence):
    credit, expected = funded(), 50 * USD
    for name, *arguments in sequence:
        taken = getattr(credit, name)(*arguments)
        expected += arguments[0] if name == "add" else -(taken or 0)
        assert sum(remaining(credit)) + USD == credit.balance == expected
        assert min(remaining(credit)) >= 0
        assert credit.reserve == USD
        assert 0 <= credit.econ <= 1


def test_a_partition_about_to_empty_borrows_from_the_richest_but_not_the_legacy_and_then_waits():
    credit = funded()
    credit.set_dying(True)
    credit.draw("data", 2_450_000)  # 49,000 a tick over 50 ticks, so ten ticks fall 490,000 short
    credit.rebalance(1)
    assert remaining(credit) == [14_700_000 - 588_000, 7_350_000, 588_000, 24_500_000]
    credit.draw("data", USD)
    credit.rebalance(30)
    assert credit.partitions["data"].remaining == 0
    credit.rebalance(31)
    assert credit.partitions["data"].remaining > 0


def test_a_lender_keeps_at_least_half():
    credit = funded()
    for name, micros in (("llm", 29_400_000), ("gas", 12_000_000), ("data", 7_350_000)):
        credit.draw(name, micros)
    credit.rebalance(1)
    assert credit.partitions["llm"].remaining == credit.partitions["gas"].remaining == 125_000


def test_default_funding_has_its_worked_values():
    assert costs.default_credit_micros(positions=1) == pytest.approx(35.40 * USD, abs=5_000)
    assert costs.accumulating_capital_micros(100 * USD, days_between_orders=7) == 220 * USD


@pytest.mark.parametrize(
    ("spent", "state"),
    [(699, "normal"), (700, "warning"), (899, "warning"), (900, "soft_cap"), (999, "soft_cap"), (1_000, "hard_cap")],
)
def test_the_daily_cap_tightens_at_70_90_and_100_percent(spent, state):
    assert costs.cap_state(spent, 1_000) == state


@given(st.integers(15, 3_600))
def test_a_day_of_upkeep_costs_the_same_at_any_interval(interval_s):
    bills = [costs.upkeep_micros(start, min(86_400, start + interval_s)) for start in range(0, 86_400, interval_s)]
    assert [sum(part) for part in zip(*bills, strict=True)] == [168_000, 40_000]
