"""Finding what used a nonce, when the node says that it is spent and has a receipt for none of our attempts."""

from dataclasses import dataclass
from typing import Any, Final

from golem.venues.chain.node import NodeRefused, malformed_as_outage
from golem.venues.chain.transactions.keys import Key
from golem.venues.chain.transactions.reading import Block, block_at, hex_of, is_buried, nonces_used
from golem.venues.chain.transactions.records import Tx, Usurper
from golem.venues.chain.transactions.signatures import is_authorized_by, is_signed_by

BLOCKS_A_ROUND: Final = 16
_DEPOSIT: Final = "0x7e"  # sent to an OP Stack chain from L1. It uses a nonce, and has no signature


@dataclass(frozen=True, slots=True)
class Search:
    key: Key
    tx: Tx
    nonce: int

    def run(self, head: Block) -> tuple[Usurper | None, int]:
        """What was found in a confirmed block, and how many blocks have been read one by one so far."""
        node, depth = self.key.node, self.key.network.confirmations
        top = head.number - depth + 1
        if top < 0 or not self._is_spent_at(top):
            return None, 0
        try:
            found, searched = self._usurper_in(self._block_that_spent_it(top)), 0
        except NodeRefused:  # most nodes keep the state of recent blocks only
            found, searched = self._scan(top)
        if found is None:
            return None, searched
        block = block_at(node, found.block)
        stands = block and block.hash == found.block_hash and found.tx_hash in block.tx_hashes
        return (found if stands and is_buried(node, head, found.block, depth) else None), 0

    def _is_spent_at(self, block: int) -> bool:
        return nonces_used(self.key.node, self.key.address, block) > self.nonce

    def _block_that_spent_it(self, top: int) -> int:
        low, high, stride = min(self.tx.since_block, top), top, 1
        while low > 0 and self._is_spent_at(low):  # it was signed on a stale count
            low, high, stride = max(low - stride, 0), low, stride * 2
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if self._is_spent_at(middle) else (middle, high)
        return high

    def _scan(self, top: int) -> tuple[Usurper | None, int]:
        """Outward from where it was signed, a block later and a block earlier by turns."""
        start, end = min(self.tx.since_block, top), self.tx.searched + BLOCKS_A_ROUND
        for step in range(self.tx.searched, end):
            number = start - step // 2 if step % 2 == 0 else start + 1 + step // 2
            if 0 <= number <= top and (found := self._usurper_in(number)):
                return found, 0
        return None, (0 if end // 2 > max(start, top - start) else end)

    def _usurper_in(self, number: int) -> Usurper | None:
        answer = self.key.node.ask("eth_getBlockByNumber", hex(number), True)
        ours = {attempt.tx_hash for attempt in self.tx.attempts}
        with malformed_as_outage():
            held = {hex_of(entry["hash"]): entry for entry in answer["transactions"]}
            if ours & held.keys():  # only its receipt is late
                return None
            spenders = (tx_hash for tx_hash, entry in held.items() if self._spends_it(entry))
            return next((Usurper(tx_hash, number, hex_of(answer["hash"])) for tx_hash in spenders), None)

    def _spends_it(self, entry: Any) -> bool:
        address, network = self.key.address, self.key.network
        if entry["from"].lower() == address.lower() and int(entry["nonce"], 16) == self.nonce:
            deposited = network.l1_fees and entry.get("type") == _DEPOSIT
            return deposited or is_signed_by(address, network.chain_id, entry)
        return any(
            int(authorization["nonce"], 16) == self.nonce and is_authorized_by(address, network.chain_id, authorization)
            for authorization in entry.get("authorizationList") or ()
        )
