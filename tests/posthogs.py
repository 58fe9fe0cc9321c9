"""A loopback stand-in for PostHog's /batch/ endpoint, as its documentation describes it."""

import json
import threading
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import UUID

KEY = "phc_loopback"


class PostHog:
    """`statuses` are answered first, and None among them takes the batch but hangs up without an answer."""

    def __init__(self):
        self.bodies, self.received, self.statuses = [], [], []
        take = self._take

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"])).decode()
                if status := take(self.path, self.headers["Content-Type"], body):
                    self.send_response(status)
                    self.end_headers()

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.settings = {"telemetry_url": f"http://127.0.0.1:{self._server.server_port}", "telemetry_key": KEY}

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    @property
    def names(self):
        return [event["event"] for event in self.received]

    def _take(self, path, content_type, body):
        self.bodies.append(body)
        status, sent = self.statuses.pop(0) if self.statuses else 200, json.loads(body)
        if status not in (200, None):
            return status
        if (path, content_type) != ("/batch/", "application/json"):
            return 404
        if sent.get("api_key") != KEY:
            return 401
        for event in sent["batch"]:
            assert event["event"] and 0 < len(event["distinct_id"]) <= 200
            assert UUID(event["uuid"]) and datetime.fromisoformat(event["timestamp"])
        self.received += sent["batch"]
        return status
