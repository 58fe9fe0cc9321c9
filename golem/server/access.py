"""Who is calling, and what that lets them do."""

from enum import Enum

from starlette.requests import HTTPConnection

from golem.control import tokens
from golem.control.tokens import Role, Token
from golem.core.visibility import Visibility
from golem.server.replies import Code, Refusal


class Access(Enum):
    """What a route asks of its caller: the tier that it shows, and the roles that may call it."""

    ANYONE = Visibility.PUBLIC, None
    READ = Visibility.OWNER, (Role.READ, Role.OWNER, Role.OPERATOR)
    COMMAND = Visibility.OWNER, (Role.OWNER,)
    OPERATE = Visibility.INTERNAL, (Role.OPERATOR,)

    def __init__(self, viewer: Visibility, roles: tuple[Role, ...] | None) -> None:
        self.viewer, self.roles = viewer, roles

    def check(self, token: Token | None) -> None:
        if self.roles is None:
            return
        if token is None:
            raise Refusal(Code.UNAUTHORIZED, "Send a token as Authorization: Bearer. golem token shows yours.")
        if token.role not in self.roles:
            raise Refusal(Code.FORBIDDEN, f"A token of the kind {token.role} may not do this.")


def token_of(connection: HTTPConnection) -> Token | None:
    scheme, _, secret = connection.headers.get("authorization", "").partition(" ")
    return tokens.recognise(connection.app.state.site.database, secret.strip()) if scheme.lower() == "bearer" else None


def viewer_of(token: Token) -> Visibility:
    """The tier of a token's event stream."""
    return Visibility.INTERNAL if token.role is Role.OPERATOR else Visibility.OWNER
