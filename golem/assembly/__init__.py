"""Putting a Golem together: from a manifest to a charter, and from a charter to a life with its ports."""

from golem.old_paths import keep_old_paths

keep_old_paths(
    __name__,
    plans="chain_plan genome_plan history_plan live_plan market_plan offspring_plan strategy_plan",
    files="genome_file persona_file persona_schema toml_file",
    wrappers="chain_markets priming rehearsed_venue relaying witnessing",
)
