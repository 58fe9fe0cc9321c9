"""Sending a call so that it takes effect once or not at all, whatever crashes and whatever the node answers.

A call is signed under one nonce, which is saved with its bytes before they leave. It ends only when a confirmed block
shows what used that nonce.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Final

from golem.core.chain.news import TxNews
from golem.core.chain.terms import Network
from golem.core.errors import StaleVersion, StillPending, VenueUnavailable
from golem.venues.chain.abi import Call, checksummed
from golem.venues.chain.node import Node, Reverted
from golem.venues.chain.transactions import pushing, turns, watching
from golem.venues.chain.transactions.keys import Key, Signer, Unfunded
from golem.venues.chain.transactions.reading import nonces_used
from golem.venues.chain.transactions.records import Tx, TxState
from golem.venues.chain.transactions.rounds import Round
from golem.venues.chain.transactions.simulation import simulated
from golem.venues.chain.transactions.store import TransactionStore

__all__ = ["Sender", "Signer"]

NEWS_A_CALL: Final = 200
TRIES: Final = 4  # at a change that others keep getting ahead of
# A count of nonces this far past those seen in blocks is taken on trust: were it false, the gap could be filled.
WIDEST_GAP: Final = 32


class Sender:
    """It keeps nothing in memory, so any number may share a key, in any threads and processes."""

    def __init__(
        self,
        node: Node,
        store: TransactionStore,
        network: Network,
        address: str,
        signer: Callable[[], Signer],
        lineage: str,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._key = Key(node, network, checksummed(address), signer)
        self._store = store
        self._lineage = lineage
        self._clock = clock

    def send(self, tx_id: str, call: Call, note: str = "", authorize: str | None = None) -> Tx:
        """A known id is advanced and returned. If it raises VenueUnavailable, this try has not signed the call."""
        for _ in range(TRIES):
            if self.find(tx_id):
                break
            with suppress(StaleVersion):
                self._begin(Tx(tx_id, self._lineage, note, TxState.SIGNED), call, authorize)
        return self._advanced(tx_id)

    def refuse(self, tx_id: str, why: str, note: str = "") -> Tx:
        """Make sure that an unknown id is never sent."""
        return self._store.add(self._key.name, Tx(tx_id, self._lineage, note, TxState.REFUSED, detail=why))

    def cancel(self, tx_id: str) -> Tx:
        """An unknown id is cancelled for good. One that has been signed may still win its nonce."""
        unsent = Tx(tx_id, self._lineage, "", TxState.CANCELLED, detail="it was cancelled before it was signed")
        if (known := self._store.add(self._key.name, unsent)).state not in (TxState.SIGNED, TxState.SENT):
            return known
        for _ in range(TRIES):
            state = self._store.state_of(self._key.name)
            with suppress(StaleVersion):
                for tx in state.in_flight:
                    if (tx.lineage, tx.id) == (self._lineage, tx_id) and not (tx.mined or tx.cancel_reason):
                        self._store.save(self._key.name, state.version, replace(tx, cancel_reason="it was called off"))
                return self._advanced(tx_id)
        raise StillPending(f"{tx_id} is being changed by another attempt")

    def find(self, tx_id: str) -> Tx | None:
        return self._store.find(self._lineage, tx_id)

    def advance(self) -> None:
        """One round for the key, which never waits. Raises VenueUnavailable if the node or the key cannot be had."""
        state = self._store.state_of(self._key.name)
        if not any(tx.reversible or not tx.state.is_final for tx in state.watched):
            return
        with suppress(StaleVersion):  # another attempt is at the same work
            now = Round(self._key, self._store, state, self._clock)
            watching.watch_for_reorgs(now)
            watching.watch_mined(now)
            watching.watch_spares(now)
            pushing.push(now)

    def is_idle(self) -> bool:
        return not self._store.state_of(self._key.name).in_flight

    def newest_block(self) -> int:
        return self._store.state_of(self._key.name).newest_block

    def news(self, after: int) -> list[TxNews]:
        return self._store.news(self._lineage, after, NEWS_A_CALL)

    def _advanced(self, tx_id: str) -> Tx:
        if self.find(tx_id):
            with suppress(VenueUnavailable):
                self.advance()
        if (tx := self.find(tx_id)) is None:
            raise StillPending(f"{self._key.address} is busy with other transactions")
        return tx

    def _begin(self, tx: Tx, call: Call, authorize: str | None) -> None:
        """Save it as signed or refused, unless a filler has to go first."""
        self.advance()
        key, state = self._key, self._store.state_of(self._key.name)
        if state.in_flight:
            if self.find(tx.id):  # another attempt at this same send
                return
            raise StillPending(
                f"{key.address} has another transaction in flight, under nonce {state.in_flight[0].nonce}"
            )
        now = Round(key, self._store, state, self._clock)
        nonce = max(state.next_nonce, nonces_used(key.node, key.address, now.head.number))
        held_wei = key.balance_wei(now.head)
        try:
            request = simulated(key, call, authorize, now.head.number, held_wei)
            if not self._is_clear(now, nonce):
                pushing.fill(now, self._lineage, nonce)
                return
            attempt = key.first_attempt(request, nonce, now.head, held_wei)
        except (Reverted, Unfunded) as refusal:
            self.refuse(tx.id, str(refusal), tx.note)
            return
        tx = replace(tx, nonce=nonce, request=request, since_block=now.head.number)
        now.broadcast(now.save(turns.signed(tx, attempt, self._clock())))

    def _is_clear(self, now: Round, nonce: int) -> bool:
        """Whether a call may have this nonce: no filler has it, and it cannot lie beyond a gap too wide to fill."""
        spares = {tx.nonce: tx for tx in now.state.watched if tx.is_spare and tx.nonce is not None}
        for passed, spare in spares.items():
            if now.state.next_nonce <= passed < nonce and not spare.reversible:  # it may be what has used one
                now.save(turns.spared(spare, now.head.number, watch=True))
        return nonce not in spares and nonce - now.state.next_nonce <= WIDEST_GAP
