"""From a manifest to a charter: fill in every default, and refuse what could not work."""

import hashlib
import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from golem.assembly.files.persona_file import read_persona
from golem.assembly.manifest import Manifest, overlay, validate
from golem.assembly.plans.chain_plan import Chains, advises_unasked, on_chain, plan_chain
from golem.assembly.plans.fingerprints import fingerprint as fingerprint
from golem.assembly.plans.genome_plan import live_candle_s, plan_genome
from golem.assembly.plans.history_plan import require_paper_data, with_made_up_history
from golem.assembly.plans.market_plan import load_market
from golem.assembly.plans.offspring_plan import plan_offspring
from golem.assembly.plans.overrides import timeout_in, with_settings
from golem.assembly.plans.strategy_plan import Candidate, find_strategy
from golem.core.candles import Candle
from golem.core.charter import Charter, MarketChoice, Mortality, Sharing
from golem.core.errors import BadInput
from golem.core.mind.genome import Genome
from golem.core.money import PPM, dollars, exact, to_micros, to_usd
from golem.core.mortality.costs import default_credit_micros, upkeep_micros
from golem.core.mortality.credit import reserve_micros
from golem.core.trading.cage.limits import Limits, no_limits, parse_limit
from golem.core.trading.declarations import Exits, Value
from golem.core.trading.orders import VenueTerms
from golem.markets.chain_history import ChainHistory

DEFAULT_CAPITAL_USD = 10_000


@dataclass(frozen=True, slots=True)
class Plan:
    charter: Charter
    candles: Sequence[Candle]
    root_secret: str
    named: bool  # by the owner, and not after its settings
    needs_model: bool = False  # the owner asked for one, so having none is an error
    genome: Genome | None = None
    history: ChainHistory | None = None  # what the charter pins beside the candles
    keystore: Path | None = None  # the owner's, for the set-up on a chain
    gas_eth: float | None = None
    advises_unasked: bool = False

    def readings(self, charter: Charter) -> list[Charter]:
        """Flags that leave learning out also resume a lineage on real money that was founded to act."""
        return [charter, replace(charter, learning="act")] if self.advises_unasked else [charter]

    def describes(self, founded_fingerprint: str) -> bool:
        return founded_fingerprint in map(fingerprint, self.readings(self.charter))

    def renamed(self, name: str) -> "Plan":
        return replace(self, charter=replace(self.charter, name=name))


def make_plan(
    fields: Mapping[str, Any],
    settings: Sequence[str] = (),
    candidate: Candidate | None = None,
    loaded: tuple[MarketChoice, Sequence[Candle]] | None = None,  # an earlier plan's market, to save reading it again
    archive: Callable[[str], Genome] | None = None,  # where a predecessor_id is looked up
    history: ChainHistory | None = None,  # that of `loaded`
    chains: Chains | None = None,  # where a network is looked up; without it, only paper is planned
) -> Plan:
    """`fields` are a manifest's. `settings` are KEY=VALUE texts for a parameter, a limit or a field."""
    if "prompt" in fields:
        raise BadInput(
            "A prompt has to be drafted first. Save the manifest that backtest --dry-run prints, and use it."
        )
    candidate = candidate or find_strategy(validate(overlay(fields, timeout_in(settings))))
    manifest, chain = plan_chain(validate(with_settings(fields, settings, candidate)), chains)
    strategy = candidate.choose(manifest.template_params, manifest.strategy_timeout_seconds)
    if loaded and (history or not (loaded[0].history and loaded[0].history.sha256)):
        market, candles = loaded
    else:
        market, candles, history = load_market(manifest, candidate.timeframe_s or live_candle_s(manifest, archive))
    if chain is None:
        market = with_made_up_history(manifest, market, strategy.uses)
        require_paper_data(strategy, market)
    exits, reach = candidate.rehearse(strategy.values, market.candle_s, strategy.timeout_s)
    if loaded is None:  # or the earlier plan has checked it
        candidate.check_frames(strategy.values, market.candle_s, candles, strategy.timeout_s)
    capital_usd = _capital_usd(manifest, candidate, strategy.values)
    terms = VenueTerms(
        fee_ppm=round(manifest.fee_bps * 100),
        slippage_ppm=round(manifest.slippage_bps * 100),
        min_order_micros=to_micros(manifest.min_order_usd),
        lot_units=max(1, exact(manifest.lot_step)),
        fee_in_coin=manifest.fee_asset == "coin",
    )
    mortality = _mortality(manifest, market)
    charter = Charter(
        name="",
        market=market,
        strategy=replace(strategy, history_candles=reach),
        capital_micros=to_micros(capital_usd),
        credit_micros=_credit_micros(manifest, mortality, market),
        limits=_limits(manifest, candidate, strategy.values, capital_usd, exits, terms),
        terms=terms,
        mortality=mortality,
        seed=manifest.seed or 0,
        plain=manifest.plain,
        learning="off" if manifest.plain else manifest.learning,
        disposition=manifest.disposition,
        base_interval_s=manifest.base_interval_seconds,
        daily_cap_micros=to_micros(manifest.max_daily_cost_usd),
        llm=_may_call_a_model(manifest, market),
        llm_asked=bool(manifest.llm),
        dreams=manifest.dreams,
        persona=read_persona(manifest.persona) if manifest.persona else None,
        offspring=plan_offspring(manifest, strategy, market, reach),
        clade=_sharing(manifest, market),
    )
    charter, genome = plan_genome(manifest, on_chain(charter, chain, manifest) if chain else charter, archive)
    seeded = market.is_replay or manifest.seed is not None
    secret = seeded_secret(charter.seed) if seeded else secrets.token_hex(32)
    stem = "".join(char if char.isascii() and char.isalnum() else "-" for char in strategy.name.removesuffix(".py"))
    name = manifest.name or f"{stem[:24].strip('-') or 'golem'}-{fingerprint(charter)[:6]}"
    return Plan(
        replace(charter, name=name),
        candles,
        secret,
        manifest.name is not None,
        needs_model=bool(manifest.llm),
        genome=genome,
        history=None if chain else history,
        keystore=manifest.keystore,
        gas_eth=manifest.gas_eth,
        advises_unasked=advises_unasked(manifest, chain),
    )


def settled_manifest(fields: Mapping[str, Any], settings: Sequence[str]) -> Manifest:
    return validate(with_settings(fields, settings, find_strategy(validate(fields))))


def seeded_secret(seed: int) -> str:
    return hashlib.sha256(b"seed %d" % seed).hexdigest()


def _capital_usd(manifest: Manifest, candidate: Candidate, values: Mapping[str, Value]) -> float:
    template = candidate.template
    capital = manifest.capital or (template.capital_usd(values) if template else DEFAULT_CAPITAL_USD)
    smallest = max(manifest.min_order_usd, template.smallest_capital_usd(values) if template else 0)
    if capital < smallest:
        raise BadInput(f"capital is {dollars(capital)}, but {candidate.name} needs at least {dollars(smallest)}.")
    return float(capital)


def _may_call_a_model(manifest: Manifest, market: MarketChoice) -> bool:
    if manifest.plain and manifest.llm:
        raise BadInput("A plain run has no mind, so llm would do nothing. Drop one of the two.")
    return not (manifest.plain or market.is_replay) if manifest.llm is None else manifest.llm


def _sharing(manifest: Manifest, market: MarketChoice) -> Sharing:
    usual = not (manifest.plain or market.is_replay)
    joins = usual if manifest.clade is None else manifest.clade
    if manifest.plain and joins:
        raise BadInput("A plain run has no mind, so clade would do nothing. Drop one of the two.")
    if manifest.lethe and not joins:
        raise BadInput("lethe needs a Golem that joins its clade. Add --clade, or drop lethe.")
    chosen = None if joins == usual else joins
    return Sharing(chosen, manifest.clade_sharing_enabled, manifest.clade_sharing_threshold, manifest.lethe)


def _mortality(manifest: Manifest, market: MarketChoice) -> Mortality:
    respawn, self_hosted = manifest.auto_respawn, manifest.mode == "self_hosted"
    return Mortality(
        immortal=manifest.plain or (self_hosted if manifest.immortal is None else manifest.immortal),
        strict=manifest.strict_mortality,
        metered=not (manifest.plain or self_hosted),
        respawns=None if respawn is True else int(respawn),
        monthly_credit_micros=None if market.is_replay else to_micros(manifest.monthly_credit_usd),
        reserve_floor_micros=to_micros(manifest.reserve_floor),
        reserve_fraction=manifest.reserve_fraction,
        senescence_threshold=manifest.senescence_threshold,
        grace_ticks=manifest.grace_ticks,
        base_hazard=manifest.base_hazard,
    )


def _credit_micros(manifest: Manifest, terms: Mortality, market: MarketChoice) -> int:
    if not terms.metered:
        return 0
    credit = to_micros(manifest.credit) if manifest.credit else default_credit_micros(positions=1)
    reserve = reserve_micros(credit, 1, terms.reserve_floor_micros, terms.reserve_fraction)
    # A Golem that could not pay for a tick would be followed by another that could not, without end.
    upkeep = max(10_000, sum(upkeep_micros(0, 2 * market.candle_s)))
    if credit < reserve + upkeep:
        raise BadInput(
            f"credit is {dollars(to_usd(credit))}, but must be at least {dollars(to_usd(reserve + upkeep + 4_999))}: "
            f"{dollars(to_usd(reserve))} is reserved for death, and the rest has to pay for two candles."
        )
    return credit


def _limits(
    manifest: Manifest,
    candidate: Candidate,
    values: Mapping[str, Value],
    capital: float,
    exits: Exits,
    terms: VenueTerms,
) -> Limits:
    asked = {name: parse_limit(name, value) for name, value in manifest.limits.items()}
    if manifest.plain:
        if asked:
            raise BadInput(f"A plain run has no cage, so {next(iter(asked))} would do nothing. Drop one of the two.")
        return no_limits()
    limits = candidate.template.limits(values, capital) if candidate.template else Limits()
    slippage = terms.slippage_ppm / PPM
    # Paper slippage that the owner chose is allowed for, or every entry would be refused.
    limits.max_slippage_pct = max(limits.max_slippage_pct or 0, slippage)
    limits.stop_loss_pct = exits.stop_loss or limits.stop_loss_pct
    limits = replace(limits, **asked)
    if limits.max_slippage_pct is not None and limits.max_slippage_pct < slippage:
        raise BadInput("max_slippage_pct is below slippage_bps, so every buy would be refused. Change one of them.")
    return limits
