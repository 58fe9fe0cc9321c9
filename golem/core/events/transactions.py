"""Events of a transaction's way onto the chain."""

from dataclasses import dataclass

from golem.core.events.event import Event, event
from golem.core.money import figure
from golem.core.visibility import Owner


@dataclass(slots=True)
class TxMoved(Event):
    intent_id: Owner[str]  # an order's id, or the name of an errand such as an approval
    tx_hash: Owner[str]


@event("tx.signed", routine=True)
class TxSigned(TxMoved):
    nonce: Owner[int]

    def words(self) -> str:
        return f"Signed and saved {self.intent_id}, with nonce {self.nonce}."


@event("tx.sent", routine=True)
class TxSent(TxMoved):
    def words(self) -> str:
        return f"Sent {self.intent_id} as {self.tx_hash}."


@event("tx.mined", routine=True)
class TxMined(TxMoved):
    block: Owner[int | None]

    def words(self) -> str:
        return f"{self.intent_id} is in block {self.block}."


@event("tx.confirmed", audited=True)
class TxConfirmed(TxMoved):
    fee: Owner[float]  # in ETH
    cancelled: Owner[bool] = False  # what was confirmed is its cancellation

    def words(self) -> str:
        what = f"The cancellation of {self.intent_id}" if self.cancelled else self.intent_id
        return f"{what} is confirmed, for {figure(self.fee)} ETH of gas: {self.tx_hash}."


@event("tx.reverted", audited=True)
class TxReverted(TxMoved):
    reason: Owner[str]
    fee: Owner[float]

    def words(self) -> str:
        return f"{self.intent_id} reverted ({self.reason or 'no reason given'}), for {figure(self.fee)} ETH of gas."


@event("tx.replaced", audited=True)
class TxReplaced(TxMoved):
    new_hash: Owner[str]
    cancelling: Owner[bool] = False

    def words(self) -> str:
        how = "is being cancelled" if self.cancelling else "is stuck, and was sent again with higher fees"
        return f"{self.intent_id} {how}: {self.new_hash}."


@event("tx.reorged", audited=True)
class TxReorged(TxMoved):
    def words(self) -> str:
        return f"A reorg took {self.intent_id} off the chain. It is sent again."
