"""A stand-in for Base: a devnet that a network file calls real money, an exchange on loopback, and an owner's home."""

import json
import socket
import threading
import time
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, replace
from unittest import mock

import pytest

from golem.control import inspection
from golem.store import chain_accounts
from golem.venues.chain import keys
from golem.venues.chain.abi import call
from golem.venues.chain.node import Node
from golem.venues.devnet import blocks
from tests.chained import ETH, PASSWORD, USDC, Chained, candle_file, script_file
from tests.exchanges import Coinbase
from tests.rpc_proxies import FaultyRpc
from tests.stacks import Home

OWNERS_PASSWORD = "the owner's own, zq7"
API_KEY = "k3yInTheUrl0123456789"
PHRASE = "alice on stand-in"
RICH = 50_000 * USDC
BLOCK_S = 0.1
AHEAD_OF_THE_CHAIN_S = (int(time.time()) // 86_400 + 300) * 86_400  # a fill is booked once the market reaches its time
EVERYTHING = {1: "Supply(usd=200)", 3: "OpenRange(usd=300)", 7: "Buy(usd=100)"}


class CoinbaseToday(Coinbase):
    allowed = 10_000
    now_s = property(lambda _: time.time(), lambda *_: None)


class OwnersHome(Home):
    """Unless `temporal`, its cluster is a closed port: golem create founds a lineage, and nothing runs it."""

    def __init__(self, folder, devnet, confirmations=1, temporal=False, **settings):
        self.devnet, self.owner, self._stack = devnet, devnet.new_account(), ExitStack()
        self.rpc, exchange = self._stack.enter_context(FaultyRpc(devnet.url)), CoinbaseToday()
        self._stack.callback(exchange.close)
        closed = self._stack.enter_context(socket.socket())
        closed.bind(("127.0.0.1", 0))
        self.nowhere = f"127.0.0.1:{closed.getsockname()[1]}"
        usual = {f"{name}_url": exchange.url for name in ("coinbase", "kraken", "binance")}
        usual |= {"rpc_url": f"{self.rpc.url}/v2/{API_KEY}", "key_password": PASSWORD, "styx": "off"}
        usual |= {"owner_password": OWNERS_PASSWORD} | ({} if temporal else {"temporal_address": self.nowhere})
        super().__init__(folder, **usual | settings)
        self.network = replace(
            devnet.network, name="stand-in", real_money=True, confirmations=confirmations, genesis=None
        )
        self.network_file, self.keystore = self.folder / "stand-in.toml", self.folder / "owner.json"
        self.network_file.write_text(_toml(self.network))
        self.keystore.write_text(keys.new_keystore(OWNERS_PASSWORD, cheap=True, key=self.owner)[1])
        devnet.node.ask("evm_setTime", int(time.time()))
        devnet.tide.move(2000)
        devnet.fund(self.owner.address, usdc_micros=RICH, gas_wei=ETH)
        if confirmations > 1:
            self._stack.enter_context(_mining(devnet))

    def __exit__(self, *failure):
        with self._stack:
            super().__exit__(*failure)

    def flags(self, custody="delegation", name="alice", capital=1000, keystore=True):
        who = ("--keystore", self.keystore) if keystore else ("--owner", self.owner.address)
        where = ("--venue", "chain", "--network", self.network_file, "--custody", custody)
        return ("--name", name, *where, *who, "--capital", capital, "--set", "gas_eth=0.05")

    def create(self, *more, name="alice", code=0, **options):
        return self.golem(
            "create", *self.flags(name=name, **options), "--confirm", f"{name} on stand-in", *more, code=code
        )

    def chained(self, custody, intents=EVERYTHING, **fields):
        """A lineage on that network which replays a flat file, so that a test need not wait for candles."""
        with mock.patch("tests.chained.START_S", AHEAD_OF_THE_CHAIN_S):
            data = candle_file(self.folder, [2000] * 300)
        files = {"data": data, "strategy": script_file(self.folder, intents)}
        given = {"capital": 1000, "limits": {"min_rebalance_hours": 0}, **files, **fields}
        return Chained(self.devnet, self.database, custody, self.owner, network=self.network, **given)

    def holding_everything(self, custody, **fields):
        golem = self.chained(custody, **fields)
        return golem.until(lambda: len(golem.book.held_assets) == 3 and not golem.book.orders)

    @contextmanager
    def setting(self, **changed):
        """An empty value unsets it."""
        with mock.patch.dict(self.env, {f"GOLEM_{name.upper()}": str(value) for name, value in changed.items()}):
            yield

    def account(self, name="alice"):
        with self.database.read() as connection:
            return chain_accounts.find(connection, name)

    def lineage(self, name="alice"):
        return inspection.find(self.database, name)

    def usdc(self, address=None):
        return self.devnet.balance(self.devnet.contracts.usdc, address or self.owner.address)

    def held_by(self, address):
        """WETH, the Aave deposit, and the liquidity of each of its positions."""
        node, positions = self.devnet.node, self.devnet.contracts.position_manager
        ids = [
            node.read(call(positions, "tokenOfOwnerByIndex(address,uint256)", address, index), ["uint256"])[0]
            for index in range(self.devnet.balance(positions, address))
        ]
        liquidity = sum(node.read(call(positions, "positions(uint256)", id_), ["uint256"] * 8)[-1] for id_ in ids)
        tokens = (self.devnet.contracts.weth, self.devnet.deployment.a_usdc)
        return (*(self.devnet.balance(token, address) for token in tokens), liquidity)

    def sent_by_owner(self):
        return self.devnet.node.number("eth_getTransactionCount", self.owner.address, "latest")

    def assert_untouched(self):
        assert self.rpc.params_of("eth_sendRawTransaction") == []
        for table in ("lineages", "chain_accounts", "chain_transactions", "bookmarks"):
            assert self.sql(f"SELECT count(*) FROM {table}") == [(0,)]


@pytest.fixture
def hurried(monkeypatch):
    """Commands in this process wait a fiftieth as long, and encrypt cheaply."""
    sleep = time.sleep
    for module in ("chain.owner", "chain.outfitting", "chain.readiness", "recovery"):
        clock = mock.Mock(wraps=time, sleep=lambda seconds: sleep(seconds / 50))
        monkeypatch.setattr(f"golem.control.{module}.time", clock)
    monkeypatch.setattr(keys, "SCRYPT_COST", keys.CHEAP_SCRYPT_COST)
    monkeypatch.setattr("golem.assembly.chain_wiring._CHECKED", set())  # a port may be used again
    monkeypatch.setattr("golem.venues.chain.lookout.LOOK_EVERY_S", 0)


@pytest.fixture
def home(tmp_path, devnet, hurried):
    with OwnersHome(tmp_path, devnet) as fresh:
        yield fresh


@contextmanager
def _mining(devnet):
    done, node = threading.Event(), Node(devnet.url)

    def mine():
        while not done.wait(BLOCK_S):
            blocks.mine(node)

    (miner := threading.Thread(target=mine)).start()
    try:
        yield
    finally:
        done.set()
        miner.join()


def _toml(network):
    def lines(table):
        return [f"{key} = {json.dumps(value)}" for key, value in table.items() if isinstance(value, str | int)]

    top = asdict(network)
    contracts, enforcers = top["contracts"], top["contracts"]["enforcers"]
    return "\n".join([*lines(top), "[contracts]", *lines(contracts), "[contracts.enforcers]", *lines(enforcers)])
