"""Settling whether a manifest means a chain, and refusing what could not be traded there."""

from collections.abc import Callable
from dataclasses import replace
from typing import Final, TypeAlias

from golem.assembly.manifest import Manifest
from golem.assembly.plans.live_plan import SYNTHETIC_LIVE
from golem.assembly.plans.market_plan import is_live
from golem.core.chain.terms import ChainTerms
from golem.core.charter import Charter
from golem.core.errors import BadInput
from golem.core.trading.orders import VenueTerms

Chains: TypeAlias = Callable[[Manifest], ChainTerms]

DEVNET: Final = "anvil"
USUAL_MARKET: Final = "coinbase:ETH-USD"
LINEAGE_LOSS: Final = 0.5
ONLY_ON_CHAIN: Final = ("custody", "owner", "keystore", "gas_eth")
_OF_HISTORY: Final = ("pool", "rates", "gas", "pool_fee_bps", "aave_reserve_factor")
_ONLY_ON_PAPER: Final = ("fee_bps", "slippage_bps", "lot_step", "fee_asset", *_OF_HISTORY)


def plan_chain(manifest: Manifest, chains: Chains | None) -> tuple[Manifest, ChainTerms | None]:
    """The manifest comes back with the market that its network implies."""
    given = manifest.model_fields_set
    if "://" in manifest.network:  # it is not repeated, since it may hold an API key
        raise BadInput("network takes a name, like base, or a TOML file. A node's address goes in GOLEM_RPC_URL.")
    if manifest.venue == "paper":
        if manifest.network != "paper":
            raise BadInput(
                f"network is {manifest.network[:60]!r}, but the venue is paper. Add --venue chain to mean it."
            )
        if stray := [name for name in ONLY_ON_CHAIN if name in given]:
            raise BadInput(f"{stray[0]} applies on a chain. Remove it, or add --venue chain and --network.")
        return manifest, None
    if chains is None:
        raise BadInput(
            "Only golem run and golem create trade on a chain, and not from a prompt. For a chain's costs on paper, "
            "give --fee-bps 5 --slippage-bps 0 in place of --venue chain."
        )
    if manifest.network == "paper":
        raise BadInput("--venue chain needs --network: anvil (see golem devnet), base-sepolia, base, or a TOML file.")
    if idle := [name for name in _ONLY_ON_PAPER if name in given]:
        raise BadInput(f"{idle[0]} describes paper fills. On a chain the pool decides, so remove it.")
    if manifest.network != DEVNET:
        manifest = _for_a_real_chain(manifest)
    return manifest, chains(manifest)


def on_chain(charter: Charter, terms: ChainTerms, manifest: Manifest) -> Charter:
    network, market = terms.network, charter.market
    if "lending" in charter.strategy.uses and network.contracts.aave_pool is None:
        raise BadInput(f"{charter.strategy.name} lends, but {network.name} has no Aave pool for its USDC.")
    if network.genesis is None and (market.asset != "ETH" or "stands for" in market.label):
        raise BadInput(f"On {network.name} it trades WETH for USDC, so its market must be one like {USUAL_MARKET}.")
    limits = charter.limits
    if not (charter.plain or "lineage_loss_pct" in manifest.limits):
        limits = replace(limits, lineage_loss_pct=LINEAGE_LOSS)
    return replace(
        charter,
        learning="advise" if advises_unasked(manifest, terms) else charter.learning,
        network=network.name,
        chain=terms,
        limits=limits,
        terms=VenueTerms(network.swap_fee_ppm, 0, charter.terms.min_order_micros),
        market=replace(market, label=market.label.replace(", paper trades", ""), history=None),
    )


def advises_unasked(manifest: Manifest, terms: ChainTerms | None) -> bool:
    """Nothing that a Golem has learned moves real money until its owner says so."""
    is_real = terms is not None and terms.network.real_money
    return is_real and not manifest.plain and "learning" not in manifest.model_fields_set


def _for_a_real_chain(manifest: Manifest) -> Manifest:
    if manifest.data or (manifest.market and not is_live(manifest.market)) or manifest.market == SYNTHETIC_LIVE:
        raise BadInput(
            f"On {manifest.network[:60]} it trades at today's prices, so it cannot follow a file or a made-up market. "
            "Leave that out, or rehearse with --network anvil."
        )
    if manifest.plain:
        raise BadInput("A plain run has no stops and no limits, so it stays on paper or the devnet. Drop --plain.")
    if manifest.name is None:
        raise BadInput(f"A lineage on {manifest.network[:60]} needs a --name, which its key is kept under.")
    return manifest if manifest.market else manifest.model_copy(update={"market": USUAL_MARKET})
