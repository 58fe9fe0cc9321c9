"""Checking a ledger against the chain itself: each receipt is fetched again, and then the balances are compared."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from golem.core.chain.news import Balances
from golem.core.chain.state import ChainState
from golem.core.chain.terms import Custody
from golem.core.money import CASH
from golem.core.trading.book import Book
from golem.core.trading.flows import amount_text
from golem.core.trading.ledger import CAPITAL, GAS_COIN, TANK, VALIDATORS, Entry, balances_of
from golem.core.trading.stake_booking import key_of
from golem.core.trading.stakes import LENT, POOLED
from golem.venues.chain.desk import Desk
from golem.venues.chain.legs import NOTES, gained
from golem.venues.chain.sweeping import SWEEP
from golem.venues.chain.transactions.reading import receipt_of
from golem.venues.chain.transactions.records import Receipt, Tx
from golem.venues.chain.venue import fill_of


@dataclass(frozen=True, slots=True)
class Holding:
    """In the asset's smallest unit. The ledger and the owner's own add up to the chain and what was returned."""

    asset: str
    ledger: int
    owners_own: int  # in the same account, as of the Golem's last look
    returned: int  # swept to the owner when the lineage ended
    chain: int

    @property
    def unexplained(self) -> int:
        return self.chain + self.returned - self.ledger - self.owners_own


@dataclass(slots=True)
class ChainAudit:
    network: str
    account: str
    transactions: int = 0
    gas_wei: int = 0
    block: int | None = None  # at which the balances were compared
    holdings: list[Holding] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def check_receipts(desk: Desk, entries: Sequence[Entry], unbooked: set[str]) -> tuple[ChainAudit, Counter[str]]:
    """Also returns what was swept. `unbooked` are the ids that the Golem has yet to hear the end of."""
    report, swept = ChainAudit(desk.network.name, desk.account), Counter[str]()
    booked: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        if entry.order_id and entry.order_id not in unbooked:
            booked[entry.order_id].append(entry)
    history = desk.history()
    for tx in history:
        if tx.id in unbooked:
            continue
        receipt = receipt_of(desk.node, tx.attempt(tx.landing.receipt)) if tx.landing else None
        if tx.landing and receipt is None:
            report.problems.append(f"{tx.id} is booked as {tx.landing.receipt.tx_hash}, which the chain does not have.")
            booked.pop(tx.id, None)
            continue
        report.transactions += receipt is not None
        report.gas_wei += receipt.gas_wei if receipt else 0
        report.problems += _differences(desk, tx, receipt, booked.pop(tx.id, []))
        if receipt and tx.id.startswith(f"{SWEEP}/"):
            swept.subtract(_moved(desk, receipt))
    report.problems += [f"the ledger books {tx_id}, which is no transaction." for tx_id in booked]
    report.problems += _nonce_problems(desk, history)
    return report, swept


def check_balances(
    report: ChainAudit,
    desk: Desk,
    seen: Balances,
    entries: Sequence[Entry],
    book: Book,
    known: ChainState,
    swept: Counter[str],
) -> None:
    """More than expected is only remarked on: anyone may send to an account. Less than the ledger is a problem."""
    ledger, report.block = balances_of(CAPITAL, entries), seen.block
    # What else a lineage's own wallet held was handed over whole, and no log counts it in shares.
    assets = (CASH, desk.asset) if known.sweeping else seen.held
    for asset in assets:
        if not (asset == POOLED and (seen.uncollected or not book.pool)):
            held = Holding(asset, ledger.get(asset, 0), known.aside.get(asset, 0), swept[asset], seen.held[asset])
            report.holdings.append(held)
    tank = balances_of(TANK, entries).get(GAS_COIN, 0)
    report.holdings.append(Holding(TANK, tank, 0, 0, seen.gas_wei))
    for held in report.holdings:
        name = GAS_COIN if held.asset == TANK else held.asset
        shared = held.asset == TANK and desk.terms.custody is Custody.LOCAL_KEY
        if held.chain + held.returned < held.ledger and not shared:
            has = amount_text(name, held.chain + held.returned)
            report.problems.append(f"the ledger has {amount_text(name, held.ledger)}, but the chain has only {has}.")
        elif held.unexplained:
            moved = (
                f"{amount_text(name, abs(held.unexplained))} has {'come in' if held.unexplained > 0 else 'gone out'}"
            )
            report.remarks.append(f"{moved} since the Golem last looked, by no transaction of its own.")


def _moved(desk: Desk, receipt: Receipt) -> dict[str, int]:
    tokens = {CASH: desk.contracts.usdc, desk.asset: desk.contracts.weth}
    return {asset: gained(receipt, token, desk.account) for asset, token in tokens.items()}


def _staked(desk: Desk, tx: Tx, receipt: Receipt | None) -> dict[str, int]:
    shares = {LENT: 0, POOLED: 0}
    if tx.note and receipt and receipt.ok and not tx.attempt(receipt).cancels:
        note = NOTES.validate_json(tx.note)
        shares[key_of(note.order)] = fill_of(desk, note, receipt).shares * (1 if note.order.side.is_entry else -1)
    return shares


def _differences(desk: Desk, tx: Tx, receipt: Receipt | None, entries: list[Entry]) -> Iterator[str]:
    paid, charged = receipt.gas_wei if receipt else 0, balances_of(VALIDATORS, entries).get(GAS_COIN, 0)
    if paid != charged:
        yield f"{tx.id} cost {paid} wei of gas, but the ledger has {charged}."
    capital = balances_of(CAPITAL, entries)
    if tx.note or capital:  # an errand's transfer is the owner's, and is booked as such
        moved = _moved(desk, receipt) if receipt else {CASH: 0, desk.asset: 0}
        for asset, amount in (moved | _staked(desk, tx, receipt)).items():
            if amount != capital.get(asset, 0):
                ours = amount_text(asset, capital.get(asset, 0))
                yield f"{tx.id} moved {amount_text(asset, amount)} on the chain, but the ledger has {ours}."


def _nonce_problems(desk: Desk, history: list[Tx]) -> Iterator[str]:
    """An owner's key is used elsewhere too. Any other is the lineage's alone."""
    if desk.terms.custody is Custody.LOCAL_KEY or not desk.sender.is_idle():
        return
    ours, used = (
        sum(tx.landing is not None for tx in history),
        desk.node.number("eth_getTransactionCount", desk.key, "latest"),
    )
    if ours != used:
        yield f"its key has sent {used} transactions, but only {ours} are on record. Something else may hold the key."
