"""Crashes, races and seeded mixtures of faults. Whatever happens, the chain and the books agree in the end."""

import math
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import count

import pytest

from golem.core.errors import StillPending, VenueUnavailable
from golem.store.database import StoreUnavailable
from golem.venues.chain.node import Node
from tests.rpc_proxies import ANY
from tests.venues.chain.senders import BASE_FEE_WEI, BLOCK, COUNT, GWEI, RECEIPT, SEND, emptied_sqlite, rigged

SLOW = pytest.mark.slow


class Crashing:
    """A store whose nth write ends the process, just before or just after its commit."""

    def __init__(self, store, writes=math.inf, commits=False):
        self._store, self.writes, self.commits = store, writes, commits

    def __getattr__(self, name):
        return getattr(self._store, name)

    def save(self, *arguments):
        self.writes -= 1
        if self.writes != 0 or self.commits:
            saved = self._store.save(*arguments)
        if self.writes == 0:
            raise StoreUnavailable("crashed")
        return saved


def again_if_it_crashes(act):
    with suppress(StoreUnavailable):
        return act()
    return act()


@pytest.mark.parametrize("commits", [True, pytest.param(False, marks=SLOW)])
def test_a_crash_at_any_write_changes_no_outcome(anvil, tmp_path_factory, commits):
    for writes in count(1):
        with rigged(anvil, emptied_sqlite(tmp_path_factory)) as rig:
            rig.store = Crashing(rig.store, writes, commits)
            rig.terms = {"confirmations": 2, "final_blocks": 4}
            rig.hold()
            again_if_it_crashes(partial(rig.send, "a"))
            rig.now_s += 30
            for happen in (rig.drop, rig.mine, rig.mine, partial(rig.reorg, 2), rig.mine, partial(rig.mine, 3)):
                happen()
                again_if_it_crashes(rig.advance)
            assert rig.turns("a") == "signed sent replaced mined confirmed reorged mined confirmed", writes
            assert (rig.runs("a"), rig.nonces_used) == (1, 1)
            rig.check_books()
            if rig.store.writes > 0:
                break
    assert writes > 9


def test_threads_that_race_with_the_same_ids_on_a_shared_key_run_each_once(anvil, database):
    lineages, calls = ("alice", "alice", "bob"), 3
    start = threading.Barrier(len(lineages))

    def work(lineage):
        sender = rig.sender_of(lineage, node=Node(rig.rpc.url))
        start.wait()
        for name in (f"{lineage} {number}" for number in range(calls)):
            while not ((tx := sender.find(name)) and tx.state.is_final):
                with suppress(StillPending):
                    sender.send(name, rig.call(name))

    with rigged(anvil, database) as rig, ThreadPoolExecutor(len(lineages)) as pool:
        list(pool.map(work, lineages))
        assert sorted(tx.nonce for name in ("alice", "bob") for tx in rig.store.every(name)) == list(range(2 * calls))
        assert [rig.turns(f"alice {number}") for number in range(calls)] == ["signed sent mined confirmed"] * calls
        assert len({raw for (raw,) in rig.rpc.params_of(SEND)}) == rig.nonces_used == 2 * calls
        rig.check_books(("alice", "bob"))


@pytest.mark.parametrize("method", [BLOCK, COUNT, "eth_estimateGas", SEND, RECEIPT])
def test_an_attempt_that_stalls_while_another_does_its_work_repeats_none_of_it(anvil, tmp_path_factory, method):
    def overtake(_):
        other = rig.sender_of("alice", node=anvil.node)
        for name in "ab":
            other.send(name, rig.call(name))

    with rigged(anvil, emptied_sqlite(tmp_path_factory)) as rig:
        rig.rpc.after(method, overtake, times=1)
        assert rig.send("a").nonce == 0
        assert (rig.turns("a"), rig.runs("b"), rig.nonces_used) == ("signed sent mined confirmed", 1, 2)
        rig.check_books()


class Campaign:
    def __init__(self, rig, seed):
        self.rig, self.random, self.names, self.owners = rig, random.Random(seed), [], []
        rig.terms["confirmations"] = self.random.choice([1, 2, 3])
        rig.store = Crashing(rig.store)
        rig.hold()
        rig.mine(4)

    def run(self, steps):
        rig, faults = self.rig, [self.trouble_the_chain, self.trouble_the_node, self.crash]
        for _ in range(steps):
            with suppress(VenueUnavailable, StoreUnavailable):
                self.random.choices([*faults, self.cancel, rig.mine], [5, 5, 1, 1, 10])[0]()
                rig.now_s += self.random.choice([2, 2, 31])
                if not self.names or rig.tx(self.names[-1]):
                    self.names.append(f"call {len(self.names)}")
                rig.send(self.names[-1])
        rig.rpc.heal()
        rig.store.writes = math.inf
        rig.now_s += 60
        for _ in range(2):  # the second time for what the node still held
            rig.set_base_fee(BASE_FEE_WEI)
            rig.mine(3)
            rig.settle(rounds=100)
        assert rig.send("last").nonce is not None
        rig.settle()
        receipts = filter(None, (rig.chain.ask(RECEIPT, tx_hash) for tx_hash in set(self.owners)))
        rig.owners_wei = sum(int(each["gasUsed"], 16) * int(each["effectiveGasPrice"], 16) for each in receipts)

    def cancel(self):
        self.rig.sender.cancel(self.random.choice(self.names[-2:] or ["nothing"]))

    def crash(self):
        self.rig.store.writes, self.rig.store.commits = self.random.randint(1, 3), self.random.random() < 0.5

    def trouble_the_chain(self):
        rig, attempts = self.rig, [each for tx in self.rig.store.every("alice")[-2:] for each in tx.attempts]
        match self.random.randrange(6):
            case 0:
                rig.drop()
            case 1 | 2:
                rig.reorg(self.random.randint(1, 3))
            case 3:
                rig.set_base_fee(self.random.choice([BASE_FEE_WEI, 5 * GWEI]))
                rig.mine()
            case 4:
                self.owners.append(rig.chain.ask(SEND, rig.owners(rig.nonces_used)))
            case 5 if attempts:  # somebody kept an old attempt
                rig.drop()
                rig.chain.ask(SEND, self.random.choice(attempts).raw)
                rig.mine()

    def trouble_the_node(self):
        rpc, times = self.rig.rpc, self.random.randint(1, 3)
        method = self.random.choice([ANY, SEND, RECEIPT, COUNT, BLOCK])
        off = self.random.choice([-2, -1, 1, 2, 10**6])
        self.random.choice(
            [
                lambda: rpc.lose_request(method, times),
                lambda: rpc.lose_reply(method, times),
                lambda: rpc.rate_limit(method),
                lambda: rpc.freeze(method, 4 * times),
                lambda: rpc.lag(times, method, 4 * times),
                lambda: rpc.lie(method, lambda _: None, times),
                lambda: rpc.lie(COUNT, lambda used: used and hex(max(int(used, 16) + off, 0)), times),
                lambda: rpc.lie(BLOCK, lambda block: block and block | {"hash": "0x" + "ab" * 32}, times),
            ]
        )()


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=SLOW) for seed in range(1, 60))])
def test_no_mixture_of_faults_doubles_a_call_loses_gas_or_leaves_a_gap(anvil, tmp_path_factory, seed):
    with rigged(anvil, emptied_sqlite(tmp_path_factory)) as rig:
        campaign = Campaign(rig, seed)
        campaign.run(steps=60)
        rig.check_books()
        assert (rig.runs("last"), rig.tx("last").nonce) == (1, rig.nonces_used - 1)
        assert all(item.tx_hash in campaign.owners for item in rig.news() if item.turn == "usurped")
        assert [item.number for item in rig.news()] == list(range(1, len(rig.news()) + 1))
