"""The mind's part in a tick's analysis and reflection."""

from golem.core.heartbeat.probes.probe import Firing, Readings
from golem.core.life import Life
from golem.core.mind import curator, feelings, forecasts, loops, trials
from golem.core.mind.episodes import remember
from golem.core.tiers import Severity

_MARKET_PROBES = frozenset(("price_delta", "rsi_extreme", "macd_cross", "vpin_spike", "tvl_delta", "gas_spike"))


def prime_probes(life: Life, readings: Readings) -> None:
    mind = life.state.mind
    readings.low_factor = feelings.daimon_of(life).published.probe_factor
    if mind.promoted_forecasts:
        readings.weakened_edges = forecasts.weakened_edges(life)
    readings.broken_edges, mind.broken_edges = mind.broken_edges, 0
    readings.unread_reports, life.state.brood.unread_reports = life.state.brood.unread_reports, 0


def notice(life: Life, before: list[Firing]) -> None:
    """A probe that has begun to fire is an episode. One that goes on firing is not news."""
    known = {(firing.probe, firing.severity) for firing in before}
    if fresh := [each for each in life.state.heartbeat.firings if (each.probe, each.severity) not in known]:
        text = "; ".join([firing.detail for firing in fresh])
        remember(life, "observation", f"{text[0].upper()}{text[1:]}.")
        if any(firing.severity is Severity.HIGH and firing.probe in _MARKET_PROBES for firing in fresh):
            feelings.feel(life, "sharp move", 0.6)


def reflect(life: Life, saw_candles: bool, ordered: bool = False) -> None:
    state = life.state
    # An order is sent as the tick ends. Slow work waits for the next tick, if that comes before the next candle.
    at_leisure = not ordered or state.heartbeat.interval_s >= life.charter.market.candle_s
    if at_leisure:
        trials.settle_due(life)
    if saw_candles:
        trials.open_stretch(life)
    if at_leisure:
        loops.review_if_due(life)
    if state.heartbeat.tick % curator.EVERY_TICKS == 0:
        curator.curate(life)
    feelings.take_stock(life)
