"""A key on a real anvil, behind a proxy, with a contract that counts how often each call has run."""

import secrets
from contextlib import contextmanager, suppress
from functools import cache

from eth_abi import encode

from golem.core.chain.terms import Contracts, Network
from golem.core.errors import VenueUnavailable
from golem.store import tables
from golem.store.database import Database
from golem.store.schema import bring_up_to_date
from golem.store.transactions import SqlTransactions
from golem.venues.chain.abi import ZERO_ADDRESS, Call, checksummed
from golem.venues.chain.node import Node
from golem.venues.chain.transactions.sender import Sender
from tests.rpc_proxies import FaultyRpc

GWEI = 10**9
ETH = 10**18
BASE_FEE_WEI = 10**7
SEND = "eth_sendRawTransaction"
RECEIPT = "eth_getTransactionReceipt"
COUNT = "eth_getTransactionCount"
BLOCK = "eth_getBlockByNumber"
REASON = "Too little received"
COUNTER = "".join(
    [
        "5f54601357",  # if slot 0 is set, jump to the revert
        "5f35805460010181555f5fa1",  # add 1 to the slot that the calldata names, and log that slot
        "0000",
        "5b6064601e5f3960645ffd",  # revert with the 100 bytes that follow
        "08c379a0" + encode(["string"], [REASON]).hex(),
    ]
)


def new_account():
    from eth_account import Account  # after golem.venues.chain, which keeps the recursion limit

    return Account.create()


@cache
def _sqlite_in(folder):
    database = Database(f"sqlite:///{folder / 'senders.db'}")
    bring_up_to_date(database)
    return database


def emptied_sqlite(tmp_path_factory):
    """One for the whole run: migrating a new one takes longer than most of these tests."""
    database = _sqlite_in(tmp_path_factory.getbasetemp())
    with database.write() as connection:
        for table in (tables.chain_keys, tables.chain_transactions, tables.chain_news):
            connection.execute(table.delete())
    return database


@contextmanager
def rigged(anvil, database):
    with FaultyRpc(anvil.url) as rpc:
        rig = Rig(anvil.node, rpc, SqlTransactions(database))
        try:
            yield rig
        finally:
            rig.drop()
            rig.chain.ask("evm_setAutomine", True)
            rig.set_base_fee(BASE_FEE_WEI)


class Rig:
    """`chain` is anvil itself, and `rpc` is what senders see. Every use of `sender` is a new one, as after a crash."""

    def __init__(self, chain, rpc, store):
        self.chain, self.rpc, self.store = chain, rpc, store
        self.account, self.now_s, self.unlocks, self.is_locked = new_account(), 1000.0, 0, False
        self.address, self.counter = self.account.address, checksummed("0x" + secrets.token_hex(20))
        self.node = Node(rpc.url, clock=lambda: self.now_s)
        self.terms = {"confirmations": 1, "final_blocks": 40}
        self._slots, self.owners_wei = {}, 0
        chain.ask("anvil_setCode", self.counter, "0x" + COUNTER)
        self.fund(ETH)
        self.set_base_fee(BASE_FEE_WEI)
        self.mine()

    @property
    def sender(self):
        return self.sender_of("alice")

    def sender_of(self, lineage, store=None, node=None):
        network = Network("anvil", 31337, Contracts(*[ZERO_ADDRESS] * 7), **self.terms)
        parts = (node or self.node, store or self.store, network, self.address, self._unlock, lineage)
        return Sender(*parts, clock=lambda: self.now_s)

    def call(self, name):
        return Call(self.counter, self._slots.setdefault(name, secrets.token_bytes(32)))

    def send(self, name, **options):
        return self.sender.send(name, self.call(name), **options)

    def tx(self, name):
        return self.sender.find(name)

    def advance(self, after_s=0):
        self.now_s += after_s
        self.sender.advance()

    def try_advance(self, after_s=0):
        with suppress(VenueUnavailable):
            self.advance(after_s)

    def settle(self, rounds=40):
        for _ in range(rounds):
            self.advance()
            if self.sender.is_idle():
                return
            self.mine()
            self.now_s += 30
        raise AssertionError(f"still in flight: {self.store.every('alice')}")

    def news(self, lineage="alice"):
        return self.store.news(lineage, 0, 10**6)

    def turns(self, name):
        return " ".join(item.turn.value for item in self.news() if item.tx_id == name)

    def runs(self, name):
        return self.chain.number("eth_getStorageAt", self.counter, "0x" + self.call(name).data.hex(), "latest")

    @property
    def nonces_used(self):
        return self.chain.number(COUNT, self.address, "latest")

    @property
    def paid_wei(self):
        return self.funded_wei - self.chain.number("eth_getBalance", self.address, "latest")

    def check_books(self, lineages=("alice",)):
        """Against the chain: each call ran as often as its state says, and the news adds up to what the key paid."""
        txs = [tx for lineage in lineages for tx in self.store.every(lineage)]
        for tx in txs:
            assert tx.state.is_final, tx
            assert self.runs(tx.id) == (tx.state == "confirmed"), tx
            assert all(landing.undone for landing in tx.landings[:-1])
        told_wei = sum(item.gas_wei for lineage in lineages for item in self.news(lineage))
        assert (
            told_wei == self.paid_wei - self.owners_wei == sum(tx.landing.receipt.gas_wei for tx in txs if tx.landing)
        )

    def fund(self, wei):
        self.chain.ask("anvil_setBalance", self.address, hex(wei))
        self.funded_wei = wei

    def mine(self, blocks=1):
        for _ in range(blocks):
            self.chain.ask("evm_mine")

    def hold(self):
        """Nothing is mined until it is asked for."""
        self.chain.ask("evm_setAutomine", False)

    def drop(self):
        self.chain.ask("anvil_dropAllTransactions")

    def reorg(self, depth, *raws):
        """Other blocks take the place of the newest. Those given are mined in the last of them."""
        self.chain.ask("evm_increaseTime", 1)
        self.chain.ask("anvil_rollback", depth)
        self.drop()
        self.chain.ask("anvil_setCoinbase", "0x" + secrets.token_hex(20))  # or an empty block could be the same one
        self.mine(depth - 1)
        for raw in raws:
            self.chain.ask(SEND, raw)
        self.mine()

    def set_base_fee(self, wei):
        self.chain.ask("anvil_setNextBlockBaseFeePerGas", hex(wei))

    def break_counter(self):
        self.chain.ask("anvil_setStorageAt", self.counter, "0x0", f"0x{1:064x}")

    def owners(self, nonce, **fields):
        """A transaction that the owner signs with the same key, elsewhere."""
        fees = {} if "gasPrice" in fields else {"maxFeePerGas": 100 * GWEI, "maxPriorityFeePerGas": 50 * GWEI}
        plain = {"chainId": 31337, "nonce": nonce, "to": checksummed("0x" + "77" * 20), "gas": 100_000, **fees}
        given = {name: value for name, value in (plain | fields).items() if value is not None}
        return "0x" + self.account.sign_transaction(given).raw_transaction.hex()

    def owner_sends(self, nonce, **fields):
        before_wei, tx_hash = self.paid_wei, self.chain.ask(SEND, self.owners(nonce, **fields))
        self.mine()
        self.owners_wei += self.paid_wei - before_wei
        return tx_hash

    def _unlock(self):
        if self.is_locked:
            raise VenueUnavailable("the keystore's password is not set")
        self.unlocks += 1
        return self.account
