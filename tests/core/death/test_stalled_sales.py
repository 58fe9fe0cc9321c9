from golem.strategies import Buy, Sell
from tests.trading_fakes import FlakyVenue, cash, coins, scripted, steps


def test_a_sale_that_stalls_half_filled_is_cancelled_and_the_rest_sold(tmp_path):
    flaky = FlakyVenue()
    world = steps(scripted(tmp_path, [100] * 5, {0: Buy()}, ports={"venue": flaky.around}), 2)
    flaky.halves = 1
    world.command("kill")
    assert world.run_to_end().state.death.settlement.leftovers == []
    assert (coins(world), cash(world)) == (0, 10_000)


def test_dust_that_has_grown_large_enough_is_sold_at_death(tmp_path):
    world = steps(scripted(tmp_path, [100, 100, 25, 25, 200, 200], {0: Buy(usd=2), 2: Sell()}, plain=True), 4)
    assert world.state.estate.book.positions["ETH"].dust_units
    assert coins(world.run_to_end()) == 0
    assert cash(world) == 10_002
