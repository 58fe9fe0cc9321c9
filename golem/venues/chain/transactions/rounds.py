"""One look at the chain for one key. Every save is guarded by the version that the round began with."""

from collections.abc import Callable

from golem.core.errors import VenueUnavailable
from golem.venues.chain.transactions.keys import Key
from golem.venues.chain.transactions.reading import head_of
from golem.venues.chain.transactions.records import Tx, TxState
from golem.venues.chain.transactions.store import KeyState, TransactionStore
from golem.venues.chain.transactions.turns import Change, sent


class Round:
    def __init__(self, key: Key, store: TransactionStore, state: KeyState, clock: Callable[[], float]) -> None:
        self.key = key
        self.state = state
        self.clock = clock
        self._store = store
        self.head = head_of(key.node)
        if self.head.number < state.newest_block:
            raise VenueUnavailable(
                f"the node is behind: it is at block {self.head.number}, and block {state.newest_block} has been seen"
            )

    def save(self, change: Change) -> Tx:
        """Raises StaleVersion if another attempt has changed anything of this key's."""
        self.state = self._store.save(self.key.name, self.state.version, change.tx, change.news)
        return change.tx

    def broadcast(self, tx: Tx) -> Tx:
        """Send the newest attempt of a transaction that has been saved."""
        if self.key.broadcast(tx.attempts[-1]) and tx.state is TxState.SIGNED:
            return self.save(sent(tx, self.clock()))
        return tx
