"""Short lives that between them do everything there is an event for. Each returns its World."""

from golem.core import shutdown
from golem.core.clade.mail import Alert, Peer, Reach, Scent, Synced
from golem.core.heartbeat.timing import record_tick
from golem.core.mind.episodes import remember
from golem.core.mind.rules import Clause
from golem.core.payloads import Stage
from golem.strategies import Buy
from tests import counselled
from tests.core.clade.siblings import Mailbox, claim
from tests.core.mind.rigs import coded, forecast, golem, proved, scale, through, tried, veto, walk
from tests.core.rigs import SHORT_LIFE, Faulty, Refusing, holding, replay, succeeded, ticked
from tests.models import ModelServer
from tests.trading_fakes import FlakyVenue, scripted, steps
from tests.world import START_S, candles_from

NIGHT = Clause("hour_utc", "<", 10)
HOURLY = """
    class Hourly(Strategy):
        hold_ticks = 2

        def on_candle(self, view):
            if view.candle.time_s % 86_400 != 6 * 3_600:
                return Sell() if view.holding else Buy(usd=100)
"""


def starving():
    world = replay([100, 100, 85, *[85] * 60], credit=SHORT_LIFE, settings=["max_trade_usd=900"], verbose=True)
    return succeeded(world)


def senile():
    perverse = [price for step in range(150) for price in (100 * 0.999**step, 100 * 0.999**step * 1.001)]
    world = replay(perverse, grace_ticks=100, credit=500, max_daily_cost_usd=0.01, verbose=True)
    return world.run_until(lambda world: world.state.vitality.fitness.stage)


def steered_and_put_down():
    world = holding(verbose=True)
    world.command("steer", "usd=500")
    record_tick(ticked(world, 1).life, 0.002)
    shutdown.write_manifest(world.life, [])
    return world


def refused():
    venue = Refusing()
    venue.refusals = 1
    return holding(ports={"venue": venue}, verbose=True)


def never_sent():
    return ticked(replay(ports={"venue": Faulty(submit=2)}, verbose=True), 3)


def half_filled(folder):
    venue = FlakyVenue(halves=1)
    return steps(scripted(folder, [100] * 5, {0: Buy(usd=100)}, ports={"venue": venue.around}, verbose=True), 3)


def in_company():
    mail = Mailbox()
    world = through(golem(candles_from([100] * 9), ports=mail.ports, verbose=True), 1)
    for rule in (veto(NIGHT), scale(0.5, NIGHT), forecast("up", NIGHT), forecast("up", NIGHT, lag=2)):
        proved(world, rule)
    mail.put(claim(world), Reach("online"), Alert("1", "bob-g0", "warning", "synthetic"))
    through(world, 2)
    bob = Peer("bob-g0", "active", 0.5, -0.2, 0, True)
    mail.put(Alert("2", "eve-g0", "death", "BTC"), Synced([bob], [Scent("threat", "trading", 0.8)]))
    return world.run_to_end()


def dreaming(folder):
    """It loses every night and gains every day, dreams of that, and is proved right."""
    price, candles = 100.0, []
    for place, noise in enumerate(walk(260, deviation=0.001)):
        close = price * noise.close / noise.open * (0.998 if place % 24 < 12 else 1.002)
        candles.append((price, max(price, close), min(price, close), price := close))
    world = coded(folder, HOURLY, candles_from(candles))
    mind = world.state.mind
    mind.reviewed_s = mind.sleep.last_s = 2 * START_S  # or a review, or an earlier dream, would notice first
    through(world, 245).command("dream")
    counselled.awake(world.run_until(lambda world: world.state.stage is Stage.DREAMING))
    tried(world, _dreamed(world.life.windows.grimoire)[0], *[1] * 33)
    return world


def woken():
    world = counselled.asleep(replay())
    world.command("wake")
    return world


def _dreamed(grimoire):
    return [entry for entry in grimoire.on_ladder() if entry.source == "dream"]


def counselling(database):
    with ModelServer(counselled.sensible, counselled.CHEAP) as server:
        world = ticked(replay([100] * 6, ports=counselled.ports(server, database), verbose=True), 1)
        world.command("steer", "risk 0.5")
        ticked(world, 1)
        for number in range(50):
            remember(world.life, "observation", f"Something else happened, number {number}.")
        counselled.awake(counselled.asleep(world))
    return world, server
