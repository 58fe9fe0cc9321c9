"""The metrics of one Golem. Every label's values come from a short list, but for the owner's few models."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate
from statistics import fmean
from typing import Final

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.utils import floatToGoString

from golem.core.calendar import HOUR_S
from golem.core.counters import TICK_BOUNDS_S
from golem.core.mind.entries import EntryType
from golem.core.money import to_usd
from golem.core.mortality.billing import projected_life_hours
from golem.core.mortality.vitality import Phase
from golem.core.payloads import Stage
from golem.core.snapshot.clocks import gas_of
from golem.core.snapshot.outline import mode_of
from golem.core.snapshot.positions import LENDING, LIQUIDITY, positions_of
from golem.core.state import nav_micros, profit_micros
from golem.core.tiers import Tier
from golem.core.trading.cage.rules import RULES
from golem.core.trading.orders import OrderStatus
from golem.server.watching.readings import Reading

_Labelled = Mapping[str, float] | Mapping[tuple[str, ...], float]
_BOUNDS: Final = (*map(floatToGoString, TICK_BOUNDS_S), "+Inf")


@dataclass(frozen=True, slots=True)
class Figure:
    """A name that ends in _total is a counter's. A value of None is left out, and never shown as 0."""

    name: str
    meaning: str
    read: Callable[[Reading], float | _Labelled | None]
    labels: tuple[str, ...] = ()


def _tally(counts: Mapping[str, int], *expected: str) -> dict[str, float]:
    """A counter has to be seen at 0, or increase() misses its first step."""
    return {label: counts.get(label, 0) for label in (*expected, *counts)}


def _requests(of: Reading) -> dict[tuple[str, ...], float]:
    by_model = of.state.counters.requests.items()
    return {(model, status): n for model, counts in by_model for status, n in _tally(counts, "ok", "error").items()}


def _credit(of: Reading) -> dict[str, float] | None:
    credit = of.state.credit
    parts: dict[str, float] = {name: part.remaining for name, part in credit.partitions.items()}
    return parts | {"reserve": credit.reserve} if of.charter.mortality.metered else None


def _hit_rate(of: Reading) -> float | None:
    day = [tally for tally in of.state.mind.cache.hours if tally[0] > of.state.estate.now_s // HOUR_S - 24]
    hits, misses = sum(tally[1] for tally in day), sum(tally[2] for tally in day)
    return hits / (hits + misses) if hits + misses else None


def _entries(of: Reading) -> dict[str, float] | None:
    return {kind.value: len(of.shelves.confidences.get(kind, ())) for kind in EntryType} if of.shelves else None


def _confidence(of: Reading) -> dict[str, float] | None:
    return {kind.value: fmean(each) for kind, each in of.shelves.confidences.items()} if of.shelves else None


def _last_tick(of: Reading) -> float | None:
    """A replay's ticks bear the dates of its candles. While it ticks, it commits several times a second."""
    time_s = of.state.heartbeat.last_tick_s
    return of.committed_at if time_s is not None and of.charter.market.is_replay else time_s


def _interval_s(of: Reading) -> float:
    if of.charter.market.is_replay:
        return 1 / of.pace if of.pace else 0
    return of.state.heartbeat.interval_s


def _info(of: Reading) -> dict[tuple[str, ...], float]:
    charter = of.charter
    return {(charter.name, "replay" if charter.market.is_replay else "live", charter.network, mode_of(charter)): 1}


def _positions(of: Reading) -> dict[str, float]:
    held = {each.position_type: each.value_usdc for each in positions_of(of.charter, of.state.estate)}
    return dict.fromkeys(("spot", LENDING, LIQUIDITY), 0.0) | held


def _impermanent_loss(of: Reading) -> float | None:
    pool, price = of.state.estate.book.pool, of.state.estate.price
    return pool.impermanent_loss(price) if pool and price else None


def _gas_tank(of: Reading) -> float | None:
    return gas.tank_eth if (gas := gas_of(of.charter, of.state)) else None


# fmt: off
FIGURES: Final = (
    Figure("ticks_total", "Ticks, by how hard it thought.",
           lambda of: {tier.name: of.state.heartbeat.ticks_by_tier[tier] for tier in Tier}, ("tier",)),
    Figure("inference_requests_total", "Calls sent to a language model.", _requests, ("model", "status")),
    Figure("inference_tokens_total", "Tokens of those calls.",
           lambda of: {"in": of.state.counters.tokens_in, "out": of.state.counters.tokens_out}, ("direction",)),
    Figure("inference_cost_usdc_total", "Credit spent on thought, whether real or only metered.",
           lambda of: to_usd(of.state.meter.spent.get("inference", 0))),
    Figure("real_cost_usdc_total", "What a model and gas have cost.", lambda of: to_usd(of.state.meter.real)),
    Figure("trades_total", "Closed round trips.",
           lambda of: _tally(of.state.counters.trades, "win", "loss", "even"), ("outcome",)),
    Figure("transactions_total", "Orders, by how they ended.",
           lambda of: _tally(of.state.counters.orders, *(end.value for end in OrderStatus if end.is_final)),
           ("state",)),
    Figure("policy_blocks_total", "Entries that a limit cut or refused.",
           lambda of: _tally(of.state.counters.blocks, *(rule.__name__ for rule in RULES.values())), ("rule",)),
    Figure("clade_entries_total", "Entries that its lineage sent, and that it received.",
           lambda of: {"sent": of.link.pushed, "received": of.state.kin.entries_received}, ("direction",)),
    Figure("dream_cycles_total", "Dreams begun.", lambda of: of.state.mind.counts.get("dreams", 0)),

    Figure("info", "Always 1. A market is live or a replay. Only the live mode is real money.",
           _info, ("lineage", "market", "network", "mode")),
    Figure("lifecycle", "1 for the state that it is in.",
           lambda of: {stage.value: stage is of.state.stage for stage in Stage if stage is not Stage.DEAD},
           ("lifecycle",)),
    Figure("phase", "1 for the phase that its vitality puts it in.",
           lambda of: {phase.label: phase is of.state.vitality.phase for phase in Phase}, ("phase",)),
    Figure("vitality", "From 1 at birth to 0.", lambda of: of.state.vitality.composite),
    Figure("survival_pressure", "1 less vitality.", lambda of: 1 - of.state.vitality.composite),
    Figure("projected_life_hours", "Market hours until its credit runs out.",
           lambda of: projected_life_hours(of.state)),
    Figure("credit_balance_micro_usdc", "Credit left.", _credit, ("partition",)),
    Figure("nav_usdc", "Cash and positions, at the last price.", lambda of: to_usd(nav_micros(of.state.estate))),
    Figure("profit_usdc", "That, less its lineage's net deposits.", lambda of: to_usd(profit_micros(of.state.estate))),
    Figure("position_usdc", "What it holds besides cash.", _positions, ("type",)),
    Figure("impermanent_loss_ratio", "How far its range is behind holding the coins.", _impermanent_loss),
    Figure("gas_cost_usdc", "What its gas has cost. A reorg can lower it.",
           lambda of: to_usd(of.state.meter.gas_real) if of.charter.chain else None),
    Figure("gas_tank_eth", "What its key has left to pay for transactions.", _gas_tank),
    Figure("chain_barred", "1 while the chain or its delegation lets it open nothing.",
           lambda of: bool(known.standing.barred) if (known := of.state.estate.chain) else None),
    Figure("drawdown_ratio", "How far its lineage is below its peak.",
           lambda of: 1 - of.state.estate.performance.growth / of.state.estate.performance.peak),
    Figure("cache_hit_rate", "Of the decision cache, in the last market day.", _hit_rate),
    Figure("grimoire_entries", "Entries in its memory.", _entries, ("type",)),
    Figure("grimoire_avg_confidence", "Their mean confidence.", _confidence, ("type",)),
    Figure("grimoire_disk_bytes", "The size of its memory's records.",
           lambda of: of.shelves.disk_bytes if of.shelves else None),
    Figure("clade_peers_connected", "Siblings that Styx has seen lately.",
           lambda of: 0 if of.link.status == "offline" else sum(peer.is_present for peer in of.link.peers)),
    Figure("styx_outbox_entries", "Letters that wait to go to Styx.", lambda of: of.link.waiting),
    Figure("last_tick_timestamp_seconds", "By the wall clock. For a replay, its last commit.", _last_tick),
    Figure("last_commit_timestamp_seconds", "When it last saved a step, by the wall clock.",
           lambda of: of.committed_at),
    Figure("market_timestamp_seconds", "What time it is on its market.", lambda of: of.state.estate.now_s),
    Figure("tick_interval_seconds", "Wall time between ticks. 0 is an unpaced replay.", _interval_s),
    Figure("feed_stale", "1 while its candles are late.", lambda of: of.state.estate.feed_stale),
    Figure("step_failing", "1 if the last try at a step failed.", lambda of: of.is_failing),
)
# fmt: on


def families_of(readings: Mapping[str, Reading]) -> Iterator[Metric]:
    for figure in FIGURES:
        kind = CounterMetricFamily if figure.name.endswith("_total") else GaugeMetricFamily
        family = kind(f"golem_{figure.name}", figure.meaning, labels=["golem_id", *figure.labels])
        for golem_id, reading in readings.items():
            found = figure.read(reading)
            if isinstance(found, Mapping):
                for key, value in found.items():
                    family.add_metric([golem_id, key] if isinstance(key, str) else [golem_id, *key], value)
            elif found is not None:
                family.add_metric([golem_id], found)
        yield family
    took = HistogramMetricFamily("golem_tick_duration_seconds", "Wall time of a tick.", labels=["golem_id", "phase"])
    for golem_id, reading in readings.items():
        for phase, seen in reading.state.counters.tick_seconds.items():
            took.add_metric([golem_id, phase], list(zip(_BOUNDS, accumulate(seen.counts), strict=False)), seen.sum_s)
    yield took
