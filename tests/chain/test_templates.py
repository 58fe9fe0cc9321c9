"""Each template on the devnet, from provisioning to death."""

import math

import pytest

from golem.control import inspection
from golem.core.trading.ledger import VALIDATORS, balances_of
from tests.chained import ETH, USDC, Chained, candle_file

pytestmark = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)

WAVES = [round(2000 * (1 + 0.06 * math.sin(hour / 9)), 2) for hour in range(110)]
TEMPLATES = {
    "sma-cross": ({"fast": 3, "slow": 8}, {"buy", "sell"}),
    "ma-cross": ({}, {"buy", "sell"}),
    "trend-following": ({}, {"buy", "sell"}),
    "dca": ({}, {"buy", "sell"}),
    "eth-dca": ({}, {"buy", "sell"}),
    "market-observer": ({"auto_trade": True, "observation_period_hours": 6}, {"buy", "sell"}),
    "stablecoin-yield": ({}, {"supply", "redeem"}),
    "lp-management": ({}, {"buy", "open_range", "close_range", "sell"}),
    "yield-optimizer": ({}, {"supply", "redeem", "open_range", "close_range"}),
}
ALSO = [("yield-optimizer", "embedded"), ("yield-optimizer", "local_key")]


@pytest.mark.parametrize(("template", "custody"), [*((name, "delegation") for name in TEMPLATES), *ALSO])
def test_a_template_lives_and_dies_with_its_ledger_equal_to_the_chain(devnet, database, tmp_path, template, custody):
    values, kinds = TEMPLATES[template]
    data = candle_file(tmp_path, WAVES if kinds == {"buy", "sell"} else WAVES[:30])
    golem = Chained(devnet, database, custody, data=data, template_id=template, template_params=values).to_end()

    result, report, owner = inspection.result(database, "alice"), golem.audit(), golem.owner.address
    assert kinds <= {entry.kind for entry in golem.entries()}
    assert result.still_held == []
    profit_micros = round((result.final_equity - result.capital) * USDC)
    assert profit_micros != 0
    assert devnet.balance(devnet.contracts.usdc, owner) == 50_000 * USDC + profit_micros
    assert devnet.balance(devnet.contracts.weth, owner) == 0

    # The ether that the owner and the key have lost is the gas in the ledger, and that of the owner's own set-up.
    left_wei = sum(devnet.balance(None, address) for address in {owner, golem.desk.key})
    set_up = golem.as_owner.errands.sender.news(0)
    booked_wei = balances_of(VALIDATORS, golem.entries())["ETH"]
    assert ETH - left_wei == booked_wei + sum(item.gas_wei for item in set_up)
    assert report.gas_wei == booked_wei
    assert result.real_cost == pytest.approx(booked_wei / ETH * 2000, rel=0.1)
