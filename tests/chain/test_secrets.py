"""No key, password or RPC URL is written anywhere, through a whole life under Temporal."""

import base64
import zipfile

import httpx
import pytest

from golem.control.stack.processes import find_api
from golem.venues.chain import keys
from tests import real_money
from tests.chained import PASSWORD
from tests.real_money import API_KEY, OWNERS_PASSWORD, OwnersHome
from tests.rpc_proxies import ANY, Http
from tests.stacks import PATIENCE_S

hurried = real_money.hurried
EAGER = """
from golem.strategies import Buy, Strategy


class Eager(Strategy):
    timeframe = "1m"

    def on_candle(self, view):
        return None if view.holding else Buy(usd=100)
"""


def spellings(secret):
    """As it is, in hex, as a number, and in base64 at each of the three offsets that it could stand at."""
    yield from (secret, secret.hex().encode(), secret.hex().upper().encode(), str(int.from_bytes(secret)).encode())
    yield repr(secret)[2:-1].encode()
    for offset in range(3):
        for encode in (base64.b64encode, base64.urlsafe_b64encode):
            yield encode(bytes(offset) + secret)[4:-4]


def leaks(places, secrets):
    return sorted(
        (name, place)
        for name, secret in secrets.items()
        for place, content in places.items()
        if any(spelling in content for spelling in spellings(secret))
    )


def files_in(folder):
    found = {}
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        found[str(path.relative_to(folder))] = path.read_bytes()
        assert not (zipfile.is_zipfile(path) or path.suffix == ".gz"), "an archive has to be opened to be searched"
    return found


def api_answers(api, token):
    with httpx.Client(base_url=api, headers={"Authorization": f"Bearer {token}"}, trust_env=False) as client:
        paths = client.get("/openapi.json").json()["paths"]
        asked = [path for path, methods in paths.items() if "get" in methods and path.count("{") <= 1]
        answers = {}
        for path in asked:
            named = path if "{" not in path else path[: path.index("{")] + "alice" + path[path.index("}") + 1 :]
            with client.stream("GET", named, timeout=PATIENCE_S) as answer:
                if "event-stream" not in answer.headers.get("content-type", ""):
                    answers[f"GET {named}"] = answer.read()
        return answers


TRADING = [pytest.param(each, True, marks=pytest.mark.slow) for each in ("delegation", "embedded", "local_key")]


@pytest.mark.parametrize(("custody", "trades"), [("delegation", False), *TRADING])
def test_no_secret_is_written_or_shown_anywhere(tmp_path, devnet, hurried, custody, trades):
    """A trade waits for a live candle to close, which takes a minute."""
    (strategy := tmp_path / "eager.py").write_text(EAGER)
    with OwnersHome(tmp_path, devnet, temporal=True, api="on") as home:
        stack, shown = home.up(), []
        shown.append(home.create("--strategy", strategy, "--set", "base_interval_seconds=15", custody=custody))
        home.await_lifecycle("alice", "active")
        if trades:
            home.await_holding("alice")
        url = home.env["GOLEM_RPC_URL"]
        home.rpc.lose_request()
        home.rpc.reply(ANY, Http(401, url.encode()))
        home.rpc.refuse(ANY, f"bad key in {url}")
        shown.append(home.golem("kill", "alice"))
        shown += [home.golem(command, "alice", "--json") for command in ("status", "logs", "audit", "testament")]
        shown.append(home.golem("backup"))

        places = api_answers(stack["api"], stack["owner_token"])
        assert sum(home.owner.address.encode() in answer for answer in places.values()) > 0
        places["commands"] = "".join(ran.out + ran.err for ran in shown).encode()
        places["command lines"] = " ".join(word for each in home.processes() for word in each.cmdline()).encode()
        histories = [*home.histories("alice-g0"), *home.histories("alice-g0/thanatopsis")]
        places["histories"] = b"".join(event.SerializeToString() for each in histories for event in each.events)
        assert b"register_identity" in places["histories"]
        assert b"bad key in" in places["commands"] or not trades  # a goodbye that is tried again says nothing
        places |= files_in(home.path)
        assert {"golem.db", "temporal.db", "logs/worker.log"} <= places.keys()
        assert any(place.startswith("backups/") for place in places)

        secrets = {
            "the Golem's key": bytes(keys.unlock(home.account().keystore, PASSWORD).key),
            "the owner's key": bytes(home.owner.key),
            "the key's password": PASSWORD.encode(),
            "the owner's password": OWNERS_PASSWORD.encode(),
            "the API key": API_KEY.encode(),
        }
        assert leaks(places, secrets) == []

        with (home.path / "logs" / "worker.log").open("ab") as log:
            log.write(base64.b64encode(b"key=" + home.owner.key))
        assert ("the owner's key", "logs/worker.log") in leaks(files_in(home.path), secrets)

        assert "GOLEM_KEY_PASSWORD" in home.worker.environ()
        assert not any("GOLEM_OWNER_PASSWORD" in each.environ() for each in home.processes())
        for server in (find_api(home.path), home.server.process):
            assert not {"GOLEM_KEY_PASSWORD", "GOLEM_RPC_URL"} & server.environ().keys()
