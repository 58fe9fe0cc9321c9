"""Who is calling, and what that lets them do."""

from enum import Enum
from typing import Final

from starlette.requests import HTTPConnection

from golem.control.tokens import Role, Token
from golem.core.visibility import Visibility
from golem.server.replies import Code, Refusal

TOKEN_KEY: Final = "golem.token"
NO_TOKEN: Final = "Send a token as Authorization: Bearer. golem token shows yours."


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
            raise Refusal(Code.UNAUTHORIZED, NO_TOKEN)
        if token.role not in self.roles:
            raise Refusal(Code.FORBIDDEN, f"A token of the kind {token.role} may not do this.")


def token_of(connection: HTTPConnection) -> Token | None:
    """The bearer's token, which the guard has looked up."""
    token: Token | None = connection.scope.get(TOKEN_KEY)
    return token


def viewer_of(token: Token) -> Visibility:
    """The tier of a token's event stream."""
    return Visibility.INTERNAL if token.role is Role.OPERATOR else Visibility.OWNER
