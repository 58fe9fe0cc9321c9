"""A loopback stand-in for a Qdrant server: the REST calls that Golem makes, answered by qdrant-client's local mode."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from qdrant_client import QdrantClient, models

DONE = {"operation_id": 0, "status": "completed"}


class FakeQdrant:
    """`fault` is None, an HTTP status, "garbage", or "drip" for an answer that never ends."""

    def __init__(self, api_key=None):
        self.api_key, self.fault, self.calls, self.uploaded = api_key, None, [], 0
        self.store, self._closing, self._lock = QdrantClient(":memory:"), threading.Event(), threading.Lock()
        fake = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                with suppress(ConnectionError):
                    fake._serve(self)

            do_PUT = do_POST = do_GET

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def _serve(self, request):
        body = json.loads(request.rfile.read(int(request.headers.get("content-length", 0))) or "{}")
        _, _, name, *rest = urlsplit(request.path).path.split("/")
        self.calls.append(call := "/".join(rest))
        status, result = 200, None
        if isinstance(self.fault, int):
            status = self.fault
        elif request.headers.get("api-key") != self.api_key:
            status = 401
        elif call not in ("", "exists") and not self.store.collection_exists(name):
            status = 404
        elif not self.fault:
            with self._lock:
                result = self._answer(name, call, body)
        request.send_response(status)
        request.end_headers()
        while self.fault == "drip" and not self._closing.wait(0.05):
            request.wfile.write(b" ")
        reply = "<html>" if self.fault == "garbage" else json.dumps({"result": result, "status": "ok", "time": 0})
        request.wfile.write(reply.encode())

    def _answer(self, name, call, body):
        if call == "exists":
            return {"exists": self.store.collection_exists(name)}
        if call == "":
            return self.store.create_collection(name, models.CreateCollection(**body).vectors)
        if call == "points/query":
            asked = models.QueryRequest(**body)
            return self.store.query_points(name, asked.query, query_filter=asked.filter, limit=asked.limit).model_dump()
        if call == "points":
            self.uploaded += len(body["batch"]["ids"])
            self.store.upsert(name, models.PointsBatch(**body).batch)
        elif call == "points/delete":
            self.store.delete(name, (models.FilterSelector if "filter" in body else models.PointIdsList)(**body))
        else:
            assert call == "index"
        return DONE
