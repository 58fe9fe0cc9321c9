"""What the owner puts into the capital or takes out of it, in cash or in kind. None of it is a result."""

from golem.core.life import Life
from golem.core.money import CASH, MICROS, UNITS, decimal_text, exact, to_usd, worth_micros
from golem.core.trading.ledger import CAPITAL, OWNER, move
from golem.core.trading.orders import Fill, OpenOrder, Order, Side
from golem.core.trading.stakes import LENT, POOLED


def book_outside_move(life: Life, asset: str, amount: int) -> None:
    """Negative is out. A stake can only go out."""
    estate = life.state.estate
    book, price, performance = estate.book, estate.price or 0.0, estate.performance
    performance.mark(book, price)
    before = book.nav_micros(price)
    if asset == CASH:
        book.cash_micros += amount
    elif asset in (LENT, POOLED):
        book.take_shares(asset, -amount)
    elif amount < 0:
        book.take_coins(asset, -amount)
    else:
        source = OpenOrder(Order(f"deposit/{book.entries}", Side.BUY, asset, 0, estate.now_s, 0, "deposit"))
        fill = Fill(estate.now_s, exact(price), amount, worth_micros(amount, exact(price)))
        book.add_coins(fill, source, life.state.heartbeat.tick)
    count_flow(life, asset, amount, book.nav_micros(price) - before)


def count_flow(life: Life, asset: str, amount: int, micros: int) -> None:
    """`micros` is what the amount is worth. The capital must have been marked without it."""
    estate = life.state.estate
    book, performance = estate.book, estate.performance
    kept = 1 + to_usd(micros) / performance.nav if micros < 0 else 1
    estate.cage.stake_usd = estate.cage.stake_usd * kept + max(0.0, to_usd(micros))
    book.net_deposits_micros += micros
    book.unverified = True
    performance.rebase(to_usd(micros))
    estate.strategy.schedule_warned = False
    life.post("deposit" if amount > 0 else "withdrawal", move(amount, asset, OWNER, CAPITAL))


def cover(life: Life, asset: str, needed: int) -> None:
    """After a deep reorg a transaction can take more than the books hold. The rest came out of the owner's own."""
    if not life.ports.manner.shares_its_account:
        return
    if (lacking := needed - life.state.estate.book.balances().get(asset, 0)) > 0:
        book_outside_move(life, asset, lacking)


def amount_text(asset: str, amount: int) -> str:
    if asset == POOLED:
        return f"{amount} of liquidity"
    return f"{decimal_text(amount, MICROS if asset in (CASH, LENT) else UNITS)} {asset}"
