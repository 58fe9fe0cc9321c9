import pytest

from golem.core.errors import BadInput
from golem.core.steering import AllowBuying, ScaleRisk, SellEverything, SetParameters, parse_steer
from golem.core.trading.declarations import Parameter

PARAMETERS = {"fast": Parameter(20, 1, 100), "slow": Parameter(50, 2, 500)}


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("Please  STOP buying!", AllowBuying(False)),
        ("resume buying", AllowBuying(True)),
        ("close all positions.", SellEverything()),
        ("halve the risk", ScaleRisk(0.5)),
        ("cut risk to 25%", ScaleRisk(0.25)),
        ("size 1.5x", ScaleRisk(1.5)),
        ("set fast to 10 and slow to 30", SetParameters({"fast": 10, "slow": 30})),
        ("fast=10 slow=30", SetParameters({"fast": 10, "slow": 30})),
    ],
)
def test_a_steer_is_understood(text, meaning):
    assert parse_steer(text, PARAMETERS) == meaning


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "Cannot act"),
        ("don't sell everything", "Cannot act"),
        ("fast=10, luck=3", "Cannot act"),
        ("reduce risk 20%", "Cannot act"),  # to a fifth, or by a fifth?
        ("cut fast 5", "Cannot act"),
        ("risk 3", "risk"),
        ("fast=0", "fast"),
        ("max_trade_usd=9999", "no steer can move"),
    ],
)
def test_a_steer_that_would_need_a_guess_is_refused(text, reason):
    with pytest.raises(BadInput, match=reason):
        parse_steer(text, PARAMETERS)
