"""What the sender needs of a database."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from golem.core.chain.news import TxNews
from golem.venues.chain.transactions.records import Tx


@dataclass(frozen=True, slots=True)
class KeyState:
    """One key on one chain, across every lineage that signs with it."""

    version: int
    watched: tuple[Tx, ...]  # those in flight, reversible or spare, by nonce
    next_nonce: int  # every nonce below it has been seen in a block
    newest_block: int  # of its last confirmed landing, or 0

    @property
    def in_flight(self) -> list[Tx]:
        return [tx for tx in self.watched if not tx.state.is_final]


class TransactionStore(Protocol):
    """Each method is one SQL transaction. A `key` names a network and an address."""

    def state_of(self, key: str) -> KeyState: ...

    def save(self, key: str, version: int, tx: Tx, news: Sequence[TxNews] = ()) -> KeyState:
        """Number the news, and write it with the transaction. Raises StaleVersion unless the key is at `version`."""
        ...

    def add(self, key: str, tx: Tx) -> Tx:
        """Write one that was never signed, unless its id is known. Returns what is there then."""
        ...

    def find(self, lineage: str, tx_id: str) -> Tx | None: ...

    def every(self, lineage: str) -> list[Tx]:
        """Each key's, oldest first."""
        ...

    def news(self, lineage: str, after: int, most: int) -> list[TxNews]: ...
