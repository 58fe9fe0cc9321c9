"""Each change to a transaction, with the news that tells of it. Gas is told here, and nowhere else."""

from dataclasses import dataclass, replace

from golem.core.chain.news import Turn, TxNews
from golem.venues.chain.transactions.records import Attempt, Landing, Receipt, Tx, TxState, Usurper


@dataclass(frozen=True, slots=True)
class Change:
    tx: Tx
    news: tuple[TxNews, ...] = ()


def signed(tx: Tx, attempt: Attempt, now_s: float) -> Change:
    after = replace(tx, state=TxState.SIGNED, attempts=(*tx.attempts, attempt), since_s=now_s, detail="")
    if not tx.attempts:
        return Change(after, (_news(tx, Turn.SIGNED, attempt.tx_hash, detail=tx.cancel_reason),))
    turn = Turn.CANCELLING if attempt.cancels and not tx.attempts[-1].cancels else Turn.REPLACED
    news = _news(tx, turn, attempt.tx_hash, detail=tx.cancel_reason)
    return Change(after, (replace(news, replaces=tx.attempts[-1].tx_hash),))


def sent(tx: Tx, now_s: float) -> Change:
    news = () if tx.taken else (_news(tx, Turn.SENT, tx.attempts[-1].tx_hash),)
    return Change(replace(tx, state=TxState.SENT, taken=True, since_s=now_s), news)


def mined(tx: Tx, receipt: Receipt) -> Change:
    """It tells the sending too, if the reply to that was lost."""
    news = [] if tx.taken else [_news(tx, Turn.SENT, receipt.tx_hash)]
    news += [] if tx.mined else [_news(tx, Turn.MINED, receipt.tx_hash, receipt.block)]
    return Change(replace(tx, state=TxState.MINED, taken=True, mined=receipt, reversible=False, detail=""), tuple(news))


def landed(tx: Tx, receipt: Receipt, revert_reason: str, reversible: bool) -> Change:
    if cancelled := tx.attempt(receipt).cancels:
        state, turn, detail = TxState.CANCELLED, Turn.CANCELLED, tx.cancel_reason
    elif receipt.ok:
        state, turn, detail = TxState.CONFIRMED, Turn.CONFIRMED, ""
    else:
        state, turn, detail = TxState.REVERTED, Turn.REVERTED, revert_reason
    before, landings = mined(tx, receipt), (*tx.landings, Landing(receipt, cancelled))
    after = replace(before.tx, state=state, detail=detail, landings=landings, mined=None, reversible=reversible)
    return Change(after, (*before.news, _news(tx, turn, receipt.tx_hash, receipt.block, receipt.gas_wei, detail)))


def usurped(tx: Tx, usurper: Usurper) -> Change:
    if usurper.block <= tx.since_block and not tx.landings:  # the owner used the idle key, and the count was stale
        turn, detail = Turn.CANCELLED, f"nonce {tx.nonce} had been used before it was signed, by {usurper.tx_hash}"
    else:
        turn, detail = Turn.USURPED, f"somebody else with this key used nonce {tx.nonce}, in {usurper.tx_hash}"
    # The caller hears that it is cancelled. Should a reorg free the nonce, the call must not be what is sent.
    after = replace(tx, state=TxState.CANCELLED, detail=detail, cancel_reason=detail, usurper=usurper, reversible=True)
    return Change(after, (_news(tx, turn, usurper.tx_hash, usurper.block, detail=detail),))


def reorged(tx: Tx, now_s: float) -> Change:
    gone = tx.landing.receipt if tx.landing else tx.mined or tx.usurper
    assert gone is not None
    refund_wei = tx.landing.receipt.gas_wei if tx.landing else 0
    landings = tuple(replace(landing, undone=True) for landing in tx.landings)
    after = replace(revived(tx, now_s).tx, landings=landings, mined=None, usurper=None, searched=0)
    return Change(after, (_news(tx, Turn.REORGED, gone.tx_hash, gone.block, -refund_wei),))


def revived(tx: Tx, now_s: float) -> Change:
    return Change(replace(tx, state=TxState.SENT, detail="", reversible=False, since_s=now_s))


def spared(filler: Tx, head: int, watch: bool) -> Change:
    """Give a filler up. While it is watched, its receipt is still asked for."""
    detail = f"nonce {filler.nonce} needed no filling"
    return Change(replace(filler, state=TxState.CANCELLED, detail=detail, reversible=watch, since_block=head))


def _news(tx: Tx, turn: Turn, tx_hash: str, block: int | None = None, gas_wei: int = 0, detail: str = "") -> TxNews:
    assert tx.nonce is not None
    return TxNews(0, tx.id, turn, tx_hash, tx.nonce, block, gas_wei, detail)
