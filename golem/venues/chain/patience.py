"""A node as hosted ones are: several machines behind one address, some a block behind, with a limit a second.

Signing a sale takes some fifteen requests in a row. If each hiccup began them anew, a stop might never get through.
"""

import time
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Final

from golem.venues.chain.node import Node, NodeRefused, RateLimited

REPEATS: Final = 4
LONGEST_WAIT_S: Final = 2.0  # a longer respite is an outage, and is not sat out inside a step
LAG_WAIT_S: Final = 0.25
# How geth, reth, Erigon, Nethermind and anvil word a block that they have yet to see.
_UNSEEN: Final = (
    "header not found",
    "header for hash not found",
    "block not found",
    "unknown block",
    "blockoutofrange",
)


class PatientNode(Node):
    """It repeats only what the node has plainly turned away."""

    def __init__(
        self, url: str, clock: Callable[[], float] = time.monotonic, sleep: Callable[[float], None] = time.sleep
    ) -> None:
        super().__init__(url, clock=clock)
        self._sleep = sleep

    def ask(self, method: str, *params: object) -> Any:
        for _ in range(REPEATS):
            try:
                return super().ask(method, *params)
            except RateLimited as limit:
                if limit.wait_s > LONGEST_WAIT_S:
                    raise
                self._sleep(limit.wait_s)
            except NodeRefused as refusal:
                if not any(words in str(refusal).lower() for words in _UNSEEN):
                    raise
                self._sleep(LAG_WAIT_S)
        return super().ask(method, *params)


@lru_cache(64)
def node_at(url: str, chain: str) -> Node:
    """One for each process, so that all its Golems keep to the respite that the node asks of any."""
    return PatientNode(url)
