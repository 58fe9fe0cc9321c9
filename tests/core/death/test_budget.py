from dataclasses import astuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from golem.core.death.budget import death_budget


@pytest.mark.parametrize(
    ("micros", "positions", "killed", "tier_settle_review_legacy"),
    [
        (99_998, 1, False, ("necrotic", 49_999, 0, 49_999)),
        (100_000, 1, False, ("standard", 20_000, 45_000, 35_000)),
        (500_000, 1, False, ("standard", 40_000, 285_000, 175_000)),
        (1_000_000, 1, False, ("rich", 100_000, 650_000, 250_000)),
        (1_000_000, 8, False, ("rich", 150_000, 600_000, 250_000)),
        (5_000_000, 1, True, ("necrotic", 2_500_000, 0, 2_500_000)),
    ],
)
def test_the_budget_is_shared_by_its_tier(micros, positions, killed, tier_settle_review_legacy):
    assert astuple(death_budget(micros, positions, killed)) == tier_settle_review_legacy


@given(st.integers(0, 3_000_000), st.integers(0, 100), st.booleans())
def test_the_shares_add_up_to_the_budget(micros, positions, killed):
    _, *shares = astuple(death_budget(micros, positions, killed))
    assert sum(shares) == micros
    assert min(shares) >= 0
