"""Settling which genome a founder starts from, and what its owner should know of it."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from golem.assembly.manifest import Manifest
from golem.assembly.plans.market_plan import is_live
from golem.core.calendar import iso, timeframe_text
from golem.core.charter import Charter, GenomeChoice
from golem.core.errors import BadInput
from golem.core.mind.genome import Genome


def plan_genome(
    manifest: Manifest, charter: Charter, archive: Callable[[str], Genome] | None
) -> tuple[Charter, Genome | None]:
    """`archive` gives a dead Golem's genome, where there is a home to look in."""
    if manifest.genome is None and manifest.predecessor_id is None:
        return charter, None
    if charter.learning == "off":
        raise BadInput("With learning off, or in a plain run, a genome would do nothing. Drop one of the two.")
    genome = _named(manifest, archive)
    if genome.candle_s != charter.market.candle_s:
        learned, here = timeframe_text(genome.candle_s), timeframe_text(charter.market.candle_s)
        raise BadInput(
            f"The genome of {genome.golem_id} was learned on {learned} candles, and this market has {here} ones. "
            "Its rules would mean something else on them."
        )
    warnings = tuple(_warnings(genome, charter))
    choice = GenomeChoice(genome.golem_id, genome.checksum, len(genome.entries), genome.learned_until, warnings)
    return replace(charter, genome=choice), genome


def live_candle_s(manifest: Manifest, archive: Callable[[str], Genome] | None) -> int | None:
    """A live market can give candles of any size, so it gives those that the genome was learned on."""
    seeded = manifest.genome is not None or manifest.predecessor_id is not None
    return _named(manifest, archive).candle_s if seeded and is_live(manifest.market) else None


def _named(manifest: Manifest, archive: Callable[[str], Genome] | None) -> Genome:
    if manifest.genome is not None:
        from golem.assembly.files.genome_file import read_genome

        return read_genome(manifest.genome)
    if archive and manifest.predecessor_id:
        return archive(manifest.predecessor_id)
    raise BadInput("predecessor_id cannot be looked up here. Save its genome with golem genome, and give that.")


def _warnings(genome: Genome, charter: Charter) -> Iterator[str]:
    market, strategy = charter.market, charter.strategy
    if market.is_replay and genome.learned_until > (start := iso(market.start_s)):
        yield (
            f"Look-ahead: the genome has seen candles up to {genome.learned_until}, and this replay starts at {start}. "
            "The result is no guide to live trading."
        )
    if genome.strategy != strategy.name:
        yield f"The genome was learned with the strategy {genome.strategy}, not {strategy.name}."
    elif genome.strategy_sha256 != strategy.sha256:
        yield f"The genome was learned with other code in {strategy.name}."
    elif other := [name for name, value in strategy.values.items() if genome.parameters.get(name) != value]:
        yield f"The genome was learned with another value of {', '.join(other)}."
    if genome.asset != market.asset:
        yield f"The genome was learned on {genome.asset}, not {market.asset}."
