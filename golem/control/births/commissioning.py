"""Founding a lineage for a caller on the network, who may name no file, send no code, and ask only for so much."""

import secrets
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, Final

from sqlalchemy import Connection, insert

from golem.assembly.manifest import Manifest, validate
from golem.assembly.planning import Plan, make_plan
from golem.assembly.plans.chain_plan import ONLY_ON_CHAIN
from golem.assembly.plans.fingerprints import fingerprint
from golem.assembly.plans.market_plan import PLANTED_CANDLE_S, is_live
from golem.assembly.prompt.cautions import cautions
from golem.assembly.prompt.proposal import Proposal
from golem.assembly.prompt.saving import as_toml
from golem.assembly.prompt.wording import in_words
from golem.control.births import founding
from golem.control.births.drafting import proposal_for
from golem.control.births.model_access import require_model
from golem.control.commanding import doorbell
from golem.control.commanding.giving import WrongState
from golem.control.settings import Settings
from golem.control.stack.outlook import outlook_of
from golem.control.views import genealogy
from golem.core.calendar import HOUR_S
from golem.core.errors import BadInput, GolemError
from golem.markets import synthetic
from golem.store import bookmarks, lineages, tables
from golem.store.codec import encode
from golem.store.database import Database
from golem.store.lineages import Lineage, NameTaken

CANDLES: Final = 110_000  # over a year of a planted market, and twelve of the plain one
LIVING: Final = 100
LINEAGES: Final = 2_000
DRAFT_PATIENCE_S: Final = 45
TURN_WAIT_S: Final = 5
# Closed by default: a new field of the manifest is not offered until it is listed here.
FIELDS: Final = (
    *("name", "prompt", "template_id", "template_params", "limits", "market", "asset", "from", "to", "seed"),
    *("venue", "network", "capital", "fee_bps", "slippage_bps", "min_order_usd", "lot_step", "fee_asset"),
    *("mode", "credit", "immortal", "strict_mortality", "auto_respawn", "monthly_credit_usd", "plain", "learning"),
    *("predecessor_id", "llm", "dreams", "disposition", "base_interval_seconds", "max_daily_cost_usd"),
    *("clade", "clade_sharing_enabled", "clade_sharing_threshold", "lethe"),
    *("reserve_floor", "reserve_fraction", "senescence_threshold", "grace_ticks", "base_hazard"),
    *("allow_replication", "replication_budget_usd", "replication_credit_fraction"),
    *("phages_per_day", "phage_ticks", "phage_budget_usd", "schema_version"),
)
_READER: Final = "founding"
_PLANNING: Final = threading.BoundedSemaphore(2)


class Busy(GolemError):
    """Other plans are being made."""


@dataclass(frozen=True, slots=True)
class Commission:
    proposal: Proposal
    plan: Plan  # under the name that it would get
    pace: float

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.plan.charter)


def preview(settings: Settings, database: Database, fields: Mapping[str, Any], pace: float | None) -> Commission:
    """`fields` are a manifest's. It founds nothing."""
    manifest = _vetted(fields)
    if manifest.llm:
        require_model(settings)
    with _turn():
        if manifest.prompt:
            proposal = proposal_for(fields, (), settings, DRAFT_PATIENCE_S)
        else:
            proposal = _from_template(database, fields, manifest)
    plan, is_replay = proposal.plan, proposal.plan.charter.market.is_replay
    assert plan.charter.chain is None, "a caller on the network has reached a chain"
    founding.check_pace(pace, is_replay)
    usual = founding.SYNTHETIC_PACE if is_replay else 0.0
    named = plan if plan.named else plan.renamed(f"golem-{secrets.token_hex(3)}")
    return Commission(proposal, named, usual if pace is None else pace)


def create(
    settings: Settings,
    database: Database,
    fields: Mapping[str, Any],
    pace: float | None = None,
    request_id: str | None = None,
    previewed: str | None = None,
) -> founding.Founding:
    """A request id that has been seen, or the same plan under the same name, finds the lineage that it founded."""
    if earlier := _founded_by(database, request_id):
        return founding.Founding(earlier, is_new=False)
    commission = preview(settings, database, fields, pace)
    if previewed not in (None, commission.fingerprint):
        raise WrongState("This is not the plan that was previewed, so nothing was started. Preview it again.")
    plan = commission.plan
    if not (earlier := _same_plan(database, plan)):
        try:
            with _turn():
                also = partial(_enrol, plan.charter.name, request_id)
                lineage = founding.found(database, plan, commission.pace, also, patient=False)
        except NameTaken:  # by the same request, sent twice at once
            if not (earlier := _founded_by(database, request_id) or _same_plan(database, plan)):
                raise
        else:
            if outlook_of(settings).has_temporal:
                doorbell.ring(settings, lineage.newest_id, lineage.name)
            return founding.Founding(lineage, is_new=True)
    return founding.Founding(earlier, is_new=False)


def _vetted(fields: Mapping[str, Any]) -> Manifest:
    for name, value in fields.items():
        if name in ONLY_ON_CHAIN or (name in ("venue", "network") and value != "paper"):
            raise BadInput(
                f"{name} is not offered over HTTP, which founds only paper Golems: real money needs a confirmation "
                "typed at the terminal. Use golem create --venue chain."
            )
        if name not in FIELDS and name in Manifest.model_fields:
            raise BadInput(
                f"{name} is not offered over HTTP, which names no file and carries no code. Use golem create."
            )
    manifest = validate(fields)
    if manifest.end is not None and not is_live(manifest.market):
        candle_s = HOUR_S if manifest.market in (None, "", "synthetic") else PLANTED_CANDLE_S
        count = (manifest.end - (synthetic.START_S if manifest.start is None else manifest.start)) // candle_s
        if count > CANDLES:
            raise BadInput(f"That period is {count:,} candles, and the limit over HTTP is {CANDLES:,}. Shorten it.")
    return manifest


def _from_template(database: Database, fields: Mapping[str, Any], manifest: Manifest) -> Proposal:
    plan = make_plan(fields, archive=partial(genealogy.bequest, database))
    charter = plan.charter
    warned = cautions(charter, manifest, {"template_params": {}, "limits": {}}, None)
    return Proposal(plan, None, in_words(charter), warned, as_toml(manifest, charter))


def _founded_by(database: Database, request_id: str | None) -> Lineage | None:
    with database.read() as connection:
        name = bookmarks.find(connection, _READER, request_id, str) if request_id else None
        return lineages.find(connection, name) if name else None


def _same_plan(database: Database, plan: Plan) -> Lineage | None:
    with database.read() as connection:
        taken = lineages.find(connection, plan.charter.name)
    if taken and (taken.ended or taken.fingerprint != fingerprint(plan.charter)):
        raise NameTaken(f"There is already a lineage named {taken.name}. Choose another name.")
    return taken


def _enrol(name: str, request_id: str | None, connection: Connection) -> None:
    """In the founding's transaction, which any refusal here undoes."""
    if request_id:  # a second founding under this id breaks the table's key, and so raises NameTaken
        connection.execute(insert(tables.bookmarks), {"reader": _READER, "subject": request_id, "body": encode(name)})
    if len(lineages.living(connection)) > LIVING:
        raise WrongState(f"{LIVING} lineages are alive, which is the limit over HTTP. End one, or use golem create.")
    if len(lineages.names(connection)) > LINEAGES:
        raise WrongState(f"This home has {LINEAGES:,} lineages, which is the limit over HTTP. Use golem create.")


@contextmanager
def _turn() -> Iterator[None]:
    """A plan can take seconds, and the server's threads must stay free for a kill."""
    if not _PLANNING.acquire(timeout=TURN_WAIT_S):
        raise Busy("Other plans are being made. Try again in a moment.")
    try:
        yield
    finally:
        _PLANNING.release()
