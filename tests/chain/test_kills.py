"""kill -9 of a real worker under real Temporal, between a swap's signature and its confirmation."""

import re
import subprocess
import sys
import threading
import time
from collections import Counter
from dataclasses import replace
from random import Random
from types import SimpleNamespace

import psutil
import pytest

from golem.control.chain import owner
from golem.control.devnet import records
from golem.control.stack.launch import start_server
from golem.core.chain.news import Turn
from tests.chain.onlookers import nonces_of, swaps_of
from tests.chained import PASSWORD, USDC, Chained, candle_file, script_file
from tests.rpc_proxies import ANY, FaultyRpc
from tests.stacks import Home, kill_9

pytestmark = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)

# At each request and each reply, until a swap has had its kill in that state. It spends few signed, and many mined.
CHANCES = {Turn.SIGNED: 0.18, Turn.SENT: 0.07, Turn.MINED: 0.12}
LONGEST_DELAY_S = 0.01  # so that a kill also falls between two requests, where the commits are
CANDLES_A_SWAP = 3
# Importing is most of a worker's start, so each is forked from a process that has done only that.
FORK_A_WORKER_FOR_EACH_LINE = """
import os, sys
import golem.assembly.chain_wiring
from worker.__main__ import main
for _ in sys.stdin:
    if not (pid := os.fork()):
        os._exit(main())
    print(pid, flush=True)
    os.waitpid(pid, 0)
"""


class Killer:
    """A kill counts only if the swap was still unconfirmed once the worker, the only one, was gone."""

    def __init__(self, sender, wanted, seed):
        self.kills, self.struck = Counter(), threading.Event()
        self._sender, self._wanted, self._dice = sender, wanted, Random(seed)
        self._worker, self._last, self._had, self._lock = None, None, set(), threading.Lock()

    def aim_at(self, worker):
        self.struck.clear()
        self._worker = worker

    def maybe_kill(self, _):
        with self._lock:
            if self._worker is None or self.kills.total() >= self._wanted or (turn := self._turn()) not in CHANCES:
                return
            if (self._last.tx_id, turn) in self._had or self._dice.random() >= CHANCES[turn]:
                return
            self._had.add((self._last.tx_id, turn))
            victim, self._worker = self._worker, None
            delay_s = self._dice.choice([0, self._dice.uniform(0, LONGEST_DELAY_S)])
        if delay_s:
            threading.Timer(delay_s, self._kill, [victim]).start()
        else:
            self._kill(victim)

    def _kill(self, victim):
        kill_9(victim)
        with self._lock:
            if (turn := self._turn()) in CHANCES:
                self.kills[turn.value] += 1
        self.struck.set()

    def _turn(self):
        while news := self._sender.news(self._last.number if self._last else 0):
            self._last = news[-1]
        if not (self._last and re.fullmatch(r"alice-g0/\d+", self._last.tx_id)):
            return None
        return Turn.SIGNED if self._last.turn is Turn.REPLACED else self._last.turn


@pytest.mark.slow
@pytest.mark.parametrize(("kills", "swaps"), [(3, 6), pytest.param(100, 124, marks=pytest.mark.timeout(1_800))])
def test_kills_between_signing_and_confirmation_give_no_second_swap_no_lost_one_and_no_nonce_gap(
    devnet, database, tmp_path, monkeypatch, kills, swaps
):
    monkeypatch.setattr(owner, "time", SimpleNamespace(monotonic=time.monotonic, sleep=lambda _: devnet.mine()))
    network = replace(devnet.network, confirmations=3)
    intents = {1 + CANDLES_A_SWAP * n: "Sell()" if n % 2 else f"Buy(usd={100 + n})" for n in range(swaps)}
    data = candle_file(tmp_path, [2000] * (CANDLES_A_SWAP * swaps + 2))
    fields = {"network": network, "data": data, "strategy": script_file(tmp_path, intents), "immortal": True}
    with FaultyRpc(devnet.url) as rpc, Home(tmp_path) as home:
        calm, golem = (Chained(devnet, each, url=rpc.url, **fields) for each in (database, home.database))
        devnet.node.ask("evm_setAutomine", False)
        rpc.before("eth_getBlockByNumber", lambda params: params[0] == "latest" and devnet.mine())
        expected = swaps_of(devnet, calm.to_end().owner.address)
        assert [-cash for cash, _ in expected[::2]] == [(100 + n) * USDC for n in range(0, swaps, 2)]

        killer, started = Killer(golem.desk.sender, kills, seed=8), time.monotonic()
        record = records.Record(replace(devnet.deployment, network=network), golem.owner.address)
        records.publish(home.settings, rpc.url, record, "{}", PASSWORD)
        try:
            start_server(home.settings, home.temporal_cli, None)
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
            with home.start(sys.executable, "-c", FORK_A_WORKER_FOR_EACH_LINE, **pipes) as parent:
                rpc.before(ANY, killer.maybe_kill)
                rpc.after(ANY, killer.maybe_kill)
                try:
                    while not golem.lineage.ended:
                        print(file=parent.stdin)
                        killer.aim_at(psutil.Process(int(parent.stdout.readline())))
                        while not (killer.struck.wait(1) or golem.lineage.ended):
                            pass
                finally:
                    home.crash()
        finally:
            records.clear(home.settings)  # it names this process as the devnet's host

        print(f"kills {dict(killer.kills)}, {len(expected)} swaps, {time.monotonic() - started:.0f} s")
        assert swaps_of(devnet, golem.owner.address) == expected
        assert nonces_of(devnet, golem.desk.key) == (nonces_of(devnet, calm.desk.key)[0], 0)
        for token in (devnet.contracts.usdc, devnet.contracts.weth):
            assert devnet.balance(token, golem.owner.address) == devnet.balance(token, calm.owner.address)
        golem.audit()
        assert killer.kills.total() == kills
        assert kills < 100 or len(killer.kills) == len(CHANCES)
