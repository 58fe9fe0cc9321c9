"""Who drafts a prompt: the parser, or else the installation's model, whose draft is kept."""

import hashlib
import json
import secrets
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, Final

from golem.assembly.manifest import Manifest
from golem.assembly.plans.market_plan import is_live
from golem.assembly.prompt.draft import Draft, NotUnderstood, Refused
from golem.assembly.prompt.parser import parse
from golem.assembly.prompt.proposal import Proposal, before_drafting, propose
from golem.control.births.model_access import require_model
from golem.control.settings import Settings, load_settings
from golem.core.money import to_micros

PATIENCE_S: Final = 120
BUDGET_MICROS: Final = 250_000


def proposal_for(
    fields: Mapping[str, Any], settings: Sequence[str], home: Settings | None = None, patience_s: float = PATIENCE_S
) -> Proposal:
    manifest = before_drafting(fields, settings)
    assert manifest.prompt is not None
    if manifest.llm:
        require_model(home)
    try:
        draft = parse(manifest.prompt)
    except NotUnderstood as unknown:
        if manifest.plain or manifest.llm is False or (home := home or load_settings()).llm is None:
            raise
        if manifest.llm is None and not is_live(manifest.market):
            raise Refused(f"{unknown.cause} Add --llm to have your language model draft it.") from None
        draft = _by_model(home, manifest.prompt, manifest, unknown.cause, patience_s)
    return propose(draft, fields, settings)


def forget_draft(request: str) -> None:
    _kept_at(load_settings(), request).unlink(missing_ok=True)


def _kept_at(settings: Settings, request: str) -> Path:
    return settings.home / "drafts" / f"{hashlib.sha256(request.strip().encode()).hexdigest()[:32]}.json"


def _by_model(settings: Settings, request: str, manifest: Manifest, cause: str, patience_s: float) -> Draft:
    """A model may answer differently each time, and the same command has to find the same lineage."""
    from golem.assembly.model_plan import open_model
    from golem.assembly.prompt.model_draft import checked_draft, question
    from golem.control.home import folder, open_database

    path = _kept_at(settings, request)
    with suppress(OSError, ValueError, TypeError, Refused):  # none is kept, or it is damaged
        return checked_draft(request, **json.loads(path.read_text(encoding="utf-8")))
    assert settings.llm is not None
    cap_micros = to_micros(manifest.max_daily_cost_usd)
    with closing(open_database(settings)) as database:
        model = open_model(settings.llm, database, cap_micros, scope=f"prompt-{secrets.token_hex(8)}")
        reply = model.ask(question(request, "draft", min(BUDGET_MICROS, cap_micros)), patience_s, lambda: True)
    if reply.text is None:
        raise Refused(f"{cause} The language model could not draft it either: {(reply.failure or '').rstrip('.')}.")
    name = " ".join(reply.model.split())[:80] or "at GOLEM_LLM_URL"
    try:
        draft = checked_draft(request, reply.text, name)
    except Refused as refused:
        raise Refused(f"{cause} {refused.cause}") from None
    folder(settings, "drafts")
    path.write_text(json.dumps({"text": reply.text, "model": name}), encoding="utf-8")
    return draft
