"""The real HTTP server on a loopback port, in a thread of the test's process."""

import socket
import threading
import time

import httpx

from golem.control import tokens
from golem.control.tokens import Role
from golem.server.serving import Server
from golem.server.site import Site


class Served:
    """`anyone`, `reader`, `owner` and `operator` are httpx clients. `secrets` holds their tokens by role.

    Rate limits are lifted unless `rationed` is true.
    """

    def __init__(self, settings, database, clock=time.time, rationed=False):
        self.site, self.port = Site(settings, database, clock, rationed), 0
        self.secrets = {role: tokens.issue(database, role)[1] for role in Role}

    def __enter__(self):
        self.start()
        self.anyone = self.client(None)
        self.reader, self.owner, self.operator = (self.client(self.secrets[role]) for role in Role)
        return self

    def __exit__(self, *failure):
        for client in (self.anyone, self.reader, self.owner, self.operator):
            client.close()
        self.stop()

    def client(self, secret):
        headers = {"Authorization": f"Bearer {secret}"} if secret else {}
        return httpx.Client(base_url=self.url, headers=headers, timeout=60, trust_env=False, verify=False)

    def start(self):
        """On the same port each time."""
        listener = socket.create_server(("127.0.0.1", self.port))
        self.port = listener.getsockname()[1]
        self._server = Server(self.site)
        self.url, self.app = f"http://127.0.0.1:{self.port}", self._server.app
        self._thread = threading.Thread(target=self._server.run, args=[[listener]], daemon=True)
        self._thread.start()
        while not self._server.started:
            assert self._thread.is_alive()
            time.sleep(0.005)

    def stop(self):
        self._server.should_exit = True
        self._thread.join()


def data_of(response, status=200):
    assert response.status_code == status, response.text
    return response.json()["data"]
