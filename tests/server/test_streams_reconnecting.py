"""Clients drop their connections at random, and the server restarts, while a lineage lives."""

import random
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count, islice

import httpx
import pytest
from websockets.exceptions import WebSocketException

from golem.assembly.planning import make_plan
from golem.assembly.runner import Runner
from golem.control import tokens
from golem.control.home import open_database
from golem.control.tokens import Role
from golem.core import bounds
from golem.core.events.catalogue import CATALOGUE
from golem.core.visibility import Visibility
from golem.lab.audience import served as server_process
from golem.lab.crashtest.rig import wait_for
from golem.server.streams import hub
from golem.store.journal import SqlJournal
from tests.listening import Socket, Sse
from tests.servers import Served
from tests.stored import Stored, plan_of, settings_for

KINDS = [(Sse, {}), (Socket, {}), (Socket, {"batch": True}), (Sse, {"topics": "heartbeat,death"})]


class Fickle:
    """Follows a lineage to its end, a few frames to a connection. `nap` keeps it away for a while."""

    def __init__(self, seed, url, token, most_frames, nap=bool):
        self.random, self.url, self.token = random.Random(seed), url, token
        self.most_frames, self.nap = most_frames, nap
        self.client, self.asked = KINDS[seed % len(KINDS)]
        self.heard, self.cursor, self.connections, self.failures = [], None, 0, 0
        self.began, self.done = threading.Event(), False

    def follow(self):
        while not self.done:
            cursor = {"last" if self.client is Sse else "after": self.cursor}
            try:
                with self.client(self.url, self.token, golem_id="alice", **cursor, **self.asked) as stream:
                    self.connections += 1
                    for frame in islice(stream, self.random.randint(1, self.most_frames)):
                        if self.take(frame):
                            return self
            except (httpx.TransportError, WebSocketException, OSError):
                self.failures += 1
                time.sleep(0.02)
            self.nap(self)
        return self

    def take(self, frame):
        assert frame["type"] != "error", frame
        self.heard.append(frame)
        if sequence := frame.get("sequence") or frame.get("payload", {}).get("seq"):
            self.cursor = f"{frame['golem_id']}:{sequence}"
            self.began.set()
        return frame["type"] == "stream.dead" and frame["payload"]["successor_id"] is None

    def behind(self, log):
        golem_id, _, sequence = self.cursor.partition(":")
        later = (count for count, each in enumerate(reversed(log)) if each[:2] == (golem_id, int(sequence)))
        return next(later)

    def check(self, log):
        """Returns how often it was told to take a new snapshot, which is the only way to skip an event."""
        topics = self.asked.get("topics")
        owed = [
            (golem_id, sequence, kind)
            for golem_id, sequence, kind in log
            if CATALOGUE[kind].visibility <= Visibility.OWNER and (not topics or kind.partition(".")[0] in topics)
        ]
        due, resets, before = None, 0, None
        for frame in self.heard:
            if frame["type"] == "snapshot":
                assert due is None or before["type"] == "reconnect.reset"
                resets += due is not None
                start = log.index(next(e for e in log if e[:2] == (frame["golem_id"], frame["payload"]["seq"])))
                later = set(log[start + 1 :])
                due = (each for each in owed if each in later)
            elif frame["type"] == "reconnect.reset":
                assert frame["payload"]["reason"] == "behind"
            elif "sequence" in frame:
                assert (frame["golem_id"], frame["sequence"], frame["type"]) == next(due)
            before = frame
        assert next(due, None) is None
        return resets


@pytest.fixture
def log(monkeypatch):
    """Every event as it is committed, since the table forgets."""
    committed, commit = [], SqlJournal.commit

    def noting(journal, state, windows, changes):
        commit(journal, state, windows, changes)
        committed.extend((state.identity.golem_id, each.sequence, each.event.type) for each in changes.events)

    monkeypatch.setattr(SqlJournal, "commit", noting)
    return committed


def attend(clients, live):
    with ThreadPoolExecutor(len(clients)) as threads:
        try:
            following = [threads.submit(client.follow) for client in clients]
            assert all(client.began.wait(120) for client in clients)
            live()
            return [each.result(300) for each in following]
        finally:
            for client in clients:
                client.done = True


def test_clients_that_drop_at_random_through_restarts_miss_nothing_or_are_told(tmp_path, log, monkeypatch):
    monkeypatch.setattr(hub, "LOOK_EVERY_S", 0.03)
    monkeypatch.setattr(bounds, "EVENTS_KEPT", 150)
    settings, chance, ended = settings_for(tmp_path), random.Random(7), threading.Event()
    with closing(open_database(settings)) as database, Served(settings, database) as served:
        alice = Stored(database, plan_of(), pace=bounds.PACE_HIGH).start()
        token = served.secrets[Role.READ]
        steady = [Fickle(seed, served.url, token, 60) for seed in range(4)]
        absent = Fickle(4, served.url, token, 1, lambda _: ended.wait())

        def live():
            restarts = chance.sample(range(10, 50), 2)
            for step in count():
                if step in restarts:
                    served.stop()
                going = alice.step()
                if step in restarts:
                    served.start()
                if not going:
                    break
                # The steady are let catch up, so that they have no excuse.
                wait_for(lambda: all(each.behind(log) <= 80 for each in steady), "the clients", 0.005)
            absent.most_frames = 60
            ended.set()

        try:
            attend([*steady, absent], live)
        finally:
            ended.set()
    assert len({golem_id for golem_id, _, _ in log}) > 1
    assert [client.check(log) for client in steady] == [0] * 4
    assert absent.check(log) >= 1
    assert all(client.connections > 2 for client in steady) and any(client.failures for client in steady)


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_the_same_at_length_with_the_server_a_process_under_kill_9(tmp_path, log):
    settings, chance, kills = settings_for(tmp_path), random.Random(7), []
    with closing(open_database(settings)) as database, socket.create_server(("127.0.0.1", 0)) as listener:
        plan = make_plan({"name": "alice", "from": "2023-01-01", "to": "2023-05-10", "seed": 7})
        alice, ended = Stored(database, plan, pace=bounds.PACE_HIGH).start(), threading.Event()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"

        def nap(client):
            time.sleep(client.random.random() * 0.3)
            if client is clients[0] and client.began.is_set():
                away = len(log) + 12_000
                while len(log) < away and not (client.done or ended.wait(0.1)):
                    pass

        clients = [Fickle(seed, url, tokens.issue(database, Role.OWNER)[1], 1_500, nap) for seed in range(6)]
        began, finished = threading.Event(), threading.Event()

        def keep_killing():
            while not finished.is_set():
                with server_process(settings, listener):
                    began.wait()
                    kills.append(not finished.wait(chance.uniform(0.5, 4)))

        def live():
            began.set()
            alice.runner = Runner(database)  # by the real clock, so that a step is a batch of ticks
            while alice.step():
                wait_for(lambda: all(each.behind(log) <= 5_000 for each in clients[1:]), "the clients")
            ended.set()

        with ThreadPoolExecutor(1) as thread:
            killing = thread.submit(keep_killing)
            try:
                attend(clients, live)
            finally:
                began.set(), finished.set()
            killing.result()
    resets = [client.check(log) for client in clients]
    print(f"{len(log)} events, {sum(kills)} kills, {sum(c.connections for c in clients)} connections, resets {resets}")
    assert len(log) > 20_000 and sum(kills) >= 2 and resets[1:] == [0] * 5
