"""Asking on behalf of someone at a terminal, who would rather wait a little than start again."""

from collections.abc import Callable
from typing import Final, TypeVar

from golem.core.calendar import duration_text
from golem.core.errors import BadInput, GolemError
from golem.markets.exchanges.client import REQUEST_S, Client, url_of
from golem.markets.exchanges.exchange import UnknownPair
from golem.markets.exchanges.listing import Listing
from golem.markets.live import FeedUnavailable

LONGEST_WAIT_S: Final = 120
_T = TypeVar("_T")


class Unreachable(GolemError):
    """An exchange failed every try."""


def patiently(
    client: Client, listing: Listing, ask: Callable[[float], _T], tries: int, say: Callable[[str], None]
) -> _T:
    """`ask` is given the seconds that it may take."""
    exchange = listing.exchange
    if not url_of(exchange).startswith(("http://", "https://")):
        raise BadInput(f"{exchange.url_variable} must start with http:// or https://. Correct it, or unset it.")
    tried = 0
    while True:
        tried += 1
        try:
            return ask(REQUEST_S + 1)
        except UnknownPair as unknown:
            raise BadInput(
                f"{unknown}. Check its spelling (one that it lists is {exchange.usual_pair}), "
                f"or try {listing.elsewhere}."
            ) from None
        except FeedUnavailable as failure:
            wait_s = max(client.pacer.held_s(), 2 ** (tried - 1))
            if tried >= tries or wait_s > LONGEST_WAIT_S:
                moved = f" {exchange.url_variable} is set." if url_of(exchange) != exchange.url else ""
                when = f"in {duration_text(wait_s)}" if wait_s > LONGEST_WAIT_S else "later"
                raise Unreachable(
                    f"{failure}.{moved} Try again {when}, or use another exchange: {listing.elsewhere}."
                ) from None
            say(f"{failure}. Trying again in {wait_s:.0f} s.")
            client.clocks.sleep(wait_s)
