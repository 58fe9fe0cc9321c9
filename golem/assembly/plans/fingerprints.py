"""A charter's fingerprint, which names a lineage and finds it again. A new field at its default must not change it."""

import hashlib
import json
from dataclasses import asdict, replace
from typing import Any

from golem.core.charter import Charter, Sharing
from golem.core.offspring.allowance import Allowance


def fingerprint(charter: Charter) -> str:
    """Equal for charters that would live the same life, whatever they are called and whenever they start."""
    bare = asdict(replace(charter, name="", market=replace(charter.market, label="", asset="", start_s=0)))
    del bare["strategy"]["path"], bare["llm_asked"]
    if not (charter.llm and charter.market.is_replay):  # lineages older than this field must keep their names
        del bare["llm"]
    if charter.clade == Sharing():
        del bare["clade"]
    if charter.persona is None:
        del bare["persona"]
    if charter.dreams == "core":
        del bare["dreams"]
    if charter.offspring == Allowance():
        del bare["offspring"]
    if all(bare["faculties"].values()):
        del bare["faculties"]
    _bare_of_yields(bare)
    if charter.chain is None:
        del bare["chain"]
    for limit in ("max_position_usd", "max_impermanent_loss_pct"):
        if bare["limits"][limit] is None:
            del bare["limits"][limit]
    if genome := bare.pop("genome"):
        bare["genome"] = genome["checksum"]
    return hashlib.sha256(json.dumps(bare, sort_keys=True).encode()).hexdigest()


def _bare_of_yields(bare: dict[str, Any]) -> None:
    if history := bare["market"].pop("history"):  # a file counts by what it holds, and not by its name
        del history["reserve_factor"]  # the hash of the rows covers it
        bare["history"] = history | {part: bool(history[part]) for part in ("pool", "rates", "gas")}
    if not bare["strategy"]["uses"]:
        del bare["strategy"]["uses"]
