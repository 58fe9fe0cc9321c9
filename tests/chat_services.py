"""Telegram, Discord and a webhook on loopback, with the limits and errors that their documentation gives."""

import json
import re
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

from nacl.signing import SigningKey

from tests.stored import settings_for

TELEGRAM_TOKEN = "4242:tg-SECRET_token"
DISCORD_TOKEN = "dc.SECRET.token"
HOOK_PATH = "/hooks/SECRET-path"
APPLICATION_ID = "777"


def eventually(condition, patience_s=60):
    deadline = time.monotonic() + patience_s
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


class Service:
    """`faults` are the next answers to a send, each (status, body, headers). `sent` is (recipient, body)."""

    def __init__(self):
        self.sent, self.faults, self.blocked, self.tries = [], [], set(), 0
        service = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                self.raw = self.rfile.read(int(self.headers["Content-Length"]))
                status, body, headers = (*service.answer(self, json.loads(self.raw)), {})[:3]
                payload = body.encode() if isinstance(body, str) else json.dumps(body).encode()
                with suppress(ConnectionError):
                    self.send_response(status)
                    for name, value in {**headers, "Content-Length": len(payload)}.items():
                        self.send_header(name, str(value))
                    self.end_headers()
                    self.wfile.write(payload)

            do_PATCH = do_POST

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def fault(self):
        self.tries += 1
        return self.faults.pop(0) if self.faults else None

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class Telegram(Service):
    def __init__(self):
        self.updates, self.numbers, self.menu, self.conflict = [], count(100), [], False
        self._news = threading.Condition()
        super().__init__()

    @staticmethod
    def error(status, description, **parameters):
        return status, {"ok": False, "error_code": status, "description": description, "parameters": parameters}

    def hear(self, text, user=7, group=None, date=None, **more):
        chat = {"id": group or user, "type": "supergroup" if group else "private"}
        sender = {"id": user, "is_bot": False, "first_name": "Ann", "username": "ann"}
        message = {"message_id": 1, "date": int(date or time.time()), "chat": chat, "from": sender, "text": text}
        with self._news:
            self.updates.append({"update_id": next(self.numbers), "message": message | more})
            self._news.notify_all()

    def said(self, chat=7):
        return "\n\n".join(body["text"] for recipient, body in self.sent if recipient == chat)

    def answer(self, request, body):
        token, _, method = request.path.removeprefix("/bot").partition("/")
        if token != TELEGRAM_TOKEN:
            return self.error(401, "Unauthorized")
        if method == "sendMessage":
            return self.fault() or self._send(body)
        if method == "getUpdates":
            return (
                self.error(409, "Conflict: terminated by other getUpdates request")
                if self.conflict
                else self._poll(body)
            )
        if method == "setMyCommands":
            self.menu = [each["command"] for each in body["commands"]]
        return 200, {"ok": True, "result": {"id": 4242, "is_bot": True, "username": "GolemBot"}}

    def _poll(self, body):
        with self._news:
            self.updates = [each for each in self.updates if each["update_id"] >= body.get("offset", 0)]
            self._news.wait_for(lambda: self.updates, min(body["timeout"], 2))
            return 200, {"ok": True, "result": self.updates[:100]}

    def _send(self, body):
        if body["chat_id"] in self.blocked:
            return self.error(403, "Forbidden: bot was blocked by the user")
        if not 0 < len(body["text"].encode("utf-16-le")) <= 2 * 4_096:
            return self.error(400, "Bad Request: message is too long")
        self.sent.append((body["chat_id"], body))
        return 200, {"ok": True, "result": {"message_id": len(self.sent)}}


class Discord(Service):
    def __init__(self):
        self.key, self.numbers = SigningKey(b"k" * 32), count(9_000)
        self.commands, self.edits, self.headers, self.loses_answer = {}, [], {}, False
        super().__init__()

    def interaction(self, verb, value=None, user="8", guild=None, **more):
        takes = {"bind": "code", "mute": "alerts", "unmute": "alerts"}.get(verb, "name")
        options = [{"type": 3, "name": takes, "value": value}] if value else []
        data = {"id": "1", "name": "golem", "type": 1, "options": [{"type": 1, "name": verb, "options": options}]}
        who = {"id": user, "username": "bob"}
        place = {"context": 0, "guild_id": guild, "member": {"user": who}} if guild else {"context": 1, "user": who}
        return {"type": 2, "id": str(next(self.numbers)), "token": "turn-SECRET", "data": data} | place | more

    def signed(self, interaction, at, key=None):
        body, stamp = json.dumps(interaction).encode(), str(int(at))
        signature = (key or self.key).sign(stamp.encode() + body).signature.hex()
        headers = {"X-Signature-Ed25519": signature, "X-Signature-Timestamp": stamp, "Content-Type": "application/json"}
        return {"content": body, "headers": headers}

    def said(self, user="8"):
        return "\n\n".join(body["content"] for recipient, body in self.sent if recipient == user)

    def answer(self, request, body):
        if request.headers["Authorization"] != f"Bot {DISCORD_TOKEN}":
            return 401, {"message": "401: Unauthorized", "code": 0}
        if not self._is_valid(body):
            return 400, {"message": "Invalid Form Body", "code": 50035}
        if request.path == f"/applications/{APPLICATION_ID}/commands":
            self.commands[body["name"]] = body
            return 201, body
        if request.path == "/users/@me/channels":
            return 200, {"id": f"55{body['recipient_id']}", "type": 1}
        if (request.command, request.path) == ("PATCH", f"/webhooks/{APPLICATION_ID}/turn-SECRET/messages/@original"):
            return self.fault() or self.edits.append(body) or (200, body)
        if channel := re.fullmatch(r"/channels/55(\d+)/messages", request.path):
            return self.fault() or self._send(channel[1], body)
        return 404, {"message": "404: Not Found", "code": 0}

    def _is_valid(self, body):
        options = body.get("options", [])
        named = "name" not in body or (
            re.fullmatch(r"[-_a-z0-9]{1,32}", body["name"]) and 0 < len(body["description"]) <= 100
        )
        fits = len(body.get("content", "")) <= 2_000 and len(body.get("nonce", "")) <= 25 and len(options) <= 25
        return named and fits and all(map(self._is_valid, options))

    def _send(self, user, body):
        if user in self.blocked:
            return 403, {"message": "Cannot send messages to this user", "code": 50007}
        if not (body.get("enforce_nonce") and any(body["nonce"] == earlier["nonce"] for _, earlier in self.sent)):
            self.sent.append((user, body))
        return (502, "Bad Gateway") if self.loses_answer else (200, {"id": "1"}, self.headers)


class Hook(Service):
    def __init__(self):
        self.requests, self.open = [], threading.Event()
        self.open.set()
        super().__init__()

    @property
    def alerts(self):
        return [body for _, body in self.sent]

    def answer(self, request, body):
        self.open.wait()
        self.requests.append(request)
        return self.fault() or self.sent.append((request.path, body)) or (200, "ok")


class Services:
    def __init__(self):
        self.telegram, self.discord, self.hook = Telegram(), Discord(), Hook()

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.hook.open.set()
        for service in (self.telegram, self.discord, self.hook):
            service.close()

    def fields(self, **changes):
        return {
            "telegram_token": TELEGRAM_TOKEN,
            "telegram_url": self.telegram.url,
            "discord_token": DISCORD_TOKEN,
            "discord_application_id": APPLICATION_ID,
            "discord_public_key": self.discord.key.verify_key.encode().hex(),
            "discord_url": self.discord.url,
            "webhook_url": self.hook.url + HOOK_PATH,
        } | changes

    def settings(self, tmp_path, database, **changes):
        return settings_for(tmp_path, database, **self.fields(**changes))
