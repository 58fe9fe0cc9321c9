"""The two ways in which a call to Styx fails. Neither quotes a token or an address."""

from golem.core.errors import GolemError, PortFailure


class StyxUnavailable(PortFailure):
    """Try later. The call may or may not have taken effect, and every write is safe to repeat."""


class StyxRefused(GolemError):
    """Refused for good: the same request would be refused again."""

    def __init__(self, status: int, reason: str) -> None:
        super().__init__(reason)
        self.status = status


class TokenRefused(StyxUnavailable):
    """The token is unknown or revoked. That is no fault of the request, which can wait until the owner mends it."""
