"""A Golem as real money runs it: a live market, a network that is no devnet, and three confirmations.

The test winds the clock, mines the blocks, and stands a faulty node in between.
"""

import secrets
import time
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import pytest

from golem.assembly import chain_wiring, runner
from golem.control.chain import owner
from golem.core.candles import Candle
from golem.core.chain.news import Turn
from golem.core.events.trading import OrderEnded
from golem.core.payloads import Stage
from golem.core.trading.ledger import VALIDATORS, balances_of
from golem.markets.live import LiveMarket
from golem.store import chain_accounts, lineages, records
from golem.venues.chain import keys
from golem.venues.chain.lookout import Lookout
from golem.venues.chain.node import Node
from golem.venues.chain.transactions.sender import Sender
from golem.venues.chain.venue import ChainVenue
from tests.chain.onlookers import nonces_of, swaps_of
from tests.chained import ETH, PASSWORD, USDC, Chained
from tests.rpc_proxies import FaultyRpc

SEND = "eth_sendRawTransaction"
CAPITAL, OWNERS_CASH, OWNERS_COINS = 10_000 * USDC, 50_000 * USDC, 5 * ETH
BLOCK_S, CONFIRMATIONS = 2, 3
SIGNALS = {
    "none": "None",
    "buy": "Buy(usd=2000)",
    "sell": "Sell()",
    "supply": "Supply(usd=2000)",
    "withdraw": "Withdraw()",
    "open": "OpenRange(usd=2000)",
    "close": "CloseRange()",
}
OBEDIENT = f"""
from golem.strategies import *

class Obedient(Strategy):
    timeframe = "1m"
    uses = ("lending", "liquidity")
    exits = Exits(stop_loss=0.05)

    def on_candle(self, view):
        return [{", ".join(SIGNALS.values())}][int(view.candle.volume)]
"""
on_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
either_key = pytest.mark.parametrize("custody", ["delegation", pytest.param("embedded", marks=pytest.mark.slow)])


class Weathered(Chained):
    """It is also its market's feed. A candle's volume says which signal the strategy gives."""

    def __init__(self, devnet, database, rpc, folder, patch, custody):
        self.rpc, self.price, self.mining, self._signals = rpc, 2000.0, True, {}
        self.now_s, self.skew_s, self.timeout_s = 0, 0, 10
        self._wind_clocks(patch, devnet)
        key = devnet.new_account()
        devnet.fund(key.address, OWNERS_CASH, OWNERS_COINS, ETH)
        made = keys.new_keystore(PASSWORD, cheap=True, key=key if custody == "local_key" else None)
        chain_accounts.create(database, chain_accounts.ChainAccount("alice", *made))
        (strategy := folder / "obedient.py").write_text(OBEDIENT)
        network = replace(devnet.network, name="elsewhere", genesis=None, confirmations=CONFIRMATIONS, final_blocks=64)
        fields = {"market": "synthetic:live", "asset": "ETH", "strategy": strategy, "immortal": True, "llm": False}
        super().__init__(devnet, database, custody, key, rpc.url, network, **fields)
        self.key, self.account = keys.unlock(made[1], PASSWORD), self.desk.account
        devnet.node.ask("evm_setAutomine", False)
        self.now_s = int(time.time())
        self.pass_time(BLOCK_S)
        self.move(2000.0)
        self.until(lambda: self.state.stage is Stage.ACTIVE and self.state.estate.chain)

    def _wind_clocks(self, patch, devnet):
        def clock():
            return self.now_s + self.skew_s

        patch.setattr(owner, "time", SimpleNamespace(monotonic=time.monotonic, sleep=lambda _: devnet.mine()))
        patch.setattr(runner, "open_market", lambda *_: LiveMarket(self, 60, warmup=1, clock=clock))
        patch.setattr(chain_wiring, "node_at", lambda url, _: Node(url, self.timeout_s, clock))
        patch.setattr(chain_wiring, "Sender", partial(Sender, clock=clock))
        patch.setattr(chain_wiring, "ChainVenue", partial(ChainVenue, clock=clock))
        patch.setattr(chain_wiring, "Lookout", partial(Lookout, monotonic=clock))

    def candles(self, start_s, end_s):
        minutes = range(-(-start_s // 60) * 60, end_s + 1, 60)
        return [Candle(time_s, *[self.price] * 4, self._signals.get(time_s, 0)) for time_s in minutes]

    def quote(self, now_s):
        return self.price

    @property
    def state(self):
        with self.database.read() as connection:
            return lineages.golem(connection, "alice-g0").state

    def pass_time(self, seconds):
        self.now_s = max(self.now_s + seconds, self.devnet.time_s + 1)
        if self.mining:
            self.devnet.node.ask("evm_setNextBlockTimestamp", self.now_s)
            self.devnet.mine()

    def step(self, seconds=BLOCK_S):
        self.pass_time(seconds)
        return super().step()

    def run(self, steps, seconds=BLOCK_S):
        for _ in range(steps):
            self.step(seconds)
        return self

    def move(self, price):
        """The market, the oracle and the pools, in a block that anything pending then follows it into."""
        self.price = price
        self.devnet.tide.move(price)

    def signal(self, name):
        """Returns once the strategy has given it, so that what could be sent at once has been."""
        opens_s = (max(self.now_s + self.skew_s, self.state.heartbeat.next_tick_s) // 60) * 60
        self._signals[opens_s] = list(SIGNALS).index(name)
        self.now_s = opens_s + 60 - self.skew_s
        return self.until(lambda: (self.state.estate.last_candle_s or 0) >= opens_s)

    def always(self, name):
        self._signals |= dict.fromkeys(range(self.now_s // 60 * 60, self.now_s + 3_600, 60), list(SIGNALS).index(name))

    def signed(self, name):
        """Give the signal, and go on until an order's last transaction has been signed. Returns that order's id."""
        known = {tx.id for tx in self.desk.history()}
        self.signal(name)

        def fresh():
            return [tx.id for tx in self.desk.history() if tx.note and tx.attempts and tx.id not in known]

        self.until(fresh, most=40)
        return fresh()[0]

    def did(self, *names):
        for name in names:
            self.signal(name).settle()
        return self

    def settle(self, most=120):
        def is_quiet():
            book = self.book
            return (
                not (book.pending_ids or book.wishes or book.opening or book.unverified) and self.desk.sender.is_idle()
            )

        self.step()
        return self.until(is_quiet, most)

    def look(self):
        """Long enough for what has just been mined to be confirmed, and for the balances to be read."""
        self.devnet.mine(CONFIRMATIONS)
        return self.run(1, 31)

    def killed(self):
        self.tell("kill")
        return self.to_end(300)

    def drop(self):
        self.devnet.node.ask("anvil_dropAllTransactions")

    def reorg(self, order_id):
        """Empty blocks take the place of this order's, and of all since."""
        node, tx = self.devnet.node, self.desk.sender.find(order_id)
        depth = node.number("eth_blockNumber") - (tx.mined or tx.landing.receipt).block + 1
        node.ask("anvil_rollback", depth)
        self.drop()
        node.ask("anvil_setCoinbase", "0x" + secrets.token_hex(20))  # or an empty block could be the same one
        node.ask("evm_setNextBlockTimestamp", self.now_s)
        self.devnet.mine(depth)

    def send_by_hand(self, key, call, nonce=None):
        """As another wallet program would. Whatever else is pending goes into its block."""
        node = self.devnet.node
        nonce = node.number("eth_getTransactionCount", key.address, "latest") if nonce is None else nonce
        fees = {"gas": 600_000, "maxFeePerGas": 10**9, "maxPriorityFeePerGas": 10**8}
        made = {"to": call.to, "data": call.data, "value": call.value, "nonce": nonce, "chainId": 31337}
        sent = node.ask(SEND, "0x" + key.sign_transaction(made | fees).raw_transaction.hex())
        self.devnet.mine()
        assert node.ask("eth_getTransactionReceipt", sent)["status"] == "0x1"

    def turns(self, order_id):
        return [item.turn for item in self.desk.sender.news(0) if item.tx_id == order_id and item.turn is not Turn.SENT]

    def endings(self):
        return [(ended.result, ended.detail) for ended in self.events(OrderEnded.type)]

    @property
    def swaps(self):
        return swaps_of(self.devnet, self.account)

    @property
    def sides(self):
        return ["buy" if cash < 0 else "sell" for cash, _ in self.swaps]

    @property
    def profit_micros(self):
        book = self.book
        return book.nav_micros(self.price) - book.net_deposits_micros

    def reconciled(self):
        """With a sound node again: the books hold what the chain says that the capital has become, and no more."""
        self.rpc.heal()
        self.mining = True
        if not self.lineage.ended:
            self.settle().look()
        self.audit()
        contracts, book = self.devnet.contracts, self.book
        accounts = {self.owner.address, self.account}
        cash, coins = (sum(self.devnet.balance(t, each) for each in accounts) for t in (contracts.usdc, contracts.weth))
        assert (book.cash_micros, book.balances().get("ETH", 0)) == (cash - OWNERS_CASH + CAPITAL, coins - OWNERS_COINS)
        assert abs(book.net_deposits_micros - CAPITAL) < USDC // 100  # but for a crumb of interest left in Aave
        assert self.alerts("outside_move") == []
        assert nonces_of(self.devnet, self.key.address)[1] == 0
        if not (book.positions or book.stakes):
            with self.database.read() as connection:
                results = sum(trade.pnl_micros for trade in records.trades(connection, self.name))
            assert results == pytest.approx(cash - OWNERS_CASH, abs=USDC // 100)
        return self

    @property
    def gas_wei(self):
        return balances_of(VALIDATORS, self.entries())["ETH"]


@pytest.fixture
def custody():
    return "delegation"


@pytest.fixture
def golem(devnet, database, tmp_path, monkeypatch, custody):
    with FaultyRpc(devnet.url) as rpc:
        yield Weathered(devnet, database, rpc, tmp_path, monkeypatch, custody)


FIXTURES = custody, golem
