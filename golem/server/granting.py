"""Making and revoking read-only tokens."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Path
from pydantic import BaseModel, ConfigDict, Field

from golem.control import tokens
from golem.control.tokens import Role, Token, UnknownToken
from golem.core.visibility import Owner
from golem.server.access import Access
from golem.server.paging import Paged
from golem.server.replies import Code, Page, Refusal
from golem.server.routing import Routes
from golem.server.site import AtSite

ROUTES = Routes("/api/v1", Access.COMMAND, "Tokens")


class TokenWanted(BaseModel):
    model_config = ConfigDict(extra="forbid")
    label: str = Field(default="", max_length=tokens.LABEL_CHARS, description="Who or what it is for.")


@dataclass(frozen=True, slots=True)
class KnownToken:
    id: Owner[str]
    role: Owner[Role]
    label: Owner[str]
    created_at: Owner[int]


@dataclass(frozen=True, slots=True)
class NewToken(KnownToken):
    token: Owner[str]


@ROUTES.route("POST", "/tokens", 201)
def make_token(site: AtSite, wanted: TokenWanted | None = None) -> NewToken:
    """Make a read-only token. Only this answer shows it."""
    token, secret = tokens.issue(site.database, Role.READ, wanted.label if wanted else "")
    return NewToken(token.id, token.role, token.label, _known(token).created_at, secret)


@ROUTES.get("/tokens")
def list_tokens(site: AtSite, paged: Paged) -> Page[KnownToken]:
    """The read-only tokens, without their secrets."""
    return paged.of([_known(token) for token in tokens.every(site.database) if token.role is Role.READ])


@ROUTES.route("DELETE", "/tokens/{token_id}")
def revoke_token(site: AtSite, token_id: Annotated[str, Path(max_length=100)]) -> KnownToken:
    """Revoke a read-only token."""
    try:
        return _known(tokens.revoke(site.database, token_id, only=Role.READ))
    except UnknownToken as unknown:
        raise Refusal(Code.NOT_FOUND, str(unknown)) from None


def _known(token: Token) -> KnownToken:
    return KnownToken(token.id, token.role, token.label, int(token.made_at * 1000))
