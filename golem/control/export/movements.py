"""What a ledger entry did to the owner's money. The amounts come from its lines, whatever its kind."""

from dataclasses import dataclass, replace
from typing import Final, NamedTuple

from golem.core.errors import GolemError
from golem.core.money import CASH, worth_micros
from golem.core.trading.ledger import CAPITAL, FEES, MODEL, MODEL_BILL, Entry, balances_of

DOLLARS: Final = "USD"  # in micros, like CASH, but paid from outside the wallet
COST: Final = "cost"
METERED: Final = frozenset({"credit", "credit_refund", "costs"})  # a budget that is counted, and paid to nobody


class Meaning(NamedTuple):
    words: str
    label: str = ""  # Koinly's. Trades and transfers have none


MEANINGS: Final = {
    "buy": Meaning("Buy"),
    "sell": Meaning("Sell"),
    "deposit": Meaning("Deposit"),
    "withdrawal": Meaning("Withdrawal"),
}


class Amount(NamedTuple):
    asset: str
    quantity: int


@dataclass(frozen=True, slots=True)
class Movement:
    """The wallet changes by what is received, less what is sent, less the fee."""

    time_s: int
    words: str
    label: str
    sent: Amount | None = None
    received: Amount | None = None
    fee: Amount | None = None
    worth_micros: int | None = None  # None where the ledger has no price
    tx_hash: str = ""


class Unexportable(GolemError):
    def __init__(self, entry: Entry, flaw: str) -> None:
        super().__init__(
            f"Ledger entry {entry.seq}, of the kind {entry.kind!r}, {flaw}. Nothing was exported, since the rows "
            "would not add up. If a newer Golem wrote it, export with that one."
        )


def model_cost(time_s: int, micros: int, words: str = "Language model") -> Movement:
    return Movement(time_s, words, COST, sent=Amount(DOLLARS, micros), worth_micros=micros)


def billed_micros(entry: Entry) -> int:
    return sum(line.amount for line in entry.lines if line.account == MODEL)


def movements_of(entry: Entry) -> list[Movement]:
    """Of the wallet. A row has room for one fee beside a trade, so any other fee is a row of its own."""
    held, paid = balances_of(CAPITAL, [entry]), balances_of(FEES, [entry])
    if entry.kind in METERED or entry.kind == MODEL_BILL:
        if held:
            raise Unexportable(entry, "moves trading capital")
        return []
    if (meaning := MEANINGS.get(entry.kind)) is None:
        raise Unexportable(entry, "is not one that the export knows")
    before_fees = {asset: held.get(asset, 0) + paid.get(asset, 0) for asset in held | paid}
    sent = [Amount(asset, -change) for asset, change in before_fees.items() if change < 0]
    received = [Amount(asset, change) for asset, change in before_fees.items() if change > 0]
    fees = [Amount(*fee) for fee in paid.items()]
    if len(sent) > 1 or len(received) > 1 or any(fee.quantity < 0 for fee in fees):
        raise Unexportable(entry, "does not fit a row")
    found = []
    if sent or received:
        deal = Movement(entry.time_s, *meaning, next(iter(sent), None), next(iter(received), None))
        found.append(replace(deal, fee=fees.pop(0) if fees else None, worth_micros=_worth(entry, *sent, *received)))
    words = f"{meaning.words}, fee"
    return found + [Movement(entry.time_s, words, COST, fee, worth_micros=_worth(entry, fee)) for fee in fees]


def _worth(entry: Entry, *sides: Amount) -> int | None:
    """A USDC counts as a dollar. A fill prices only the coin that it traded."""
    if cash := next((side for side in sides if side.asset == CASH), None):
        return cash.quantity
    if (fill := entry.fill) and any(
        abs(line.amount) == fill.units for line in entry.lines if line.asset == sides[0].asset
    ):
        return worth_micros(sides[0].quantity, fill.price)
    return None
