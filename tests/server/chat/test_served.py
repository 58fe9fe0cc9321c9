"""Chat as an owner meets it: the real server and command line, and the services on loopback."""

import json
import threading
import time

import pytest
from nacl.signing import SigningKey

from golem.control.chat.channels import channels_of
from golem.control.chat.conversation import Conversation
from golem.server.chat import interactions, running
from golem.store import tables
from tests.chat_services import Telegram, eventually
from tests.servers import Served, data_of
from tests.stored import Live, golem_command, rows_of

BINDINGS = "/api/v1/bindings"


@pytest.fixture(autouse=True)
def _time_to_part_on_a_busy_machine(monkeypatch):
    monkeypatch.setattr(running, "PARTING_S", 60)


def test_an_owner_binds_both_platforms_kills_from_one_and_hears_of_the_death_on_all(tmp_path, sqlite, services):
    telegram, discord, hook = services.telegram, services.discord, services.hook
    with Served(services.settings(tmp_path, sqlite), sqlite) as served:

        def slash(*words, **place):
            signed = discord.signed(discord.interaction(*words, **place), time.time())
            reply = served.anyone.post("/chat/discord", **signed).json()
            return reply["data"] if reply["type"] == 4 else reply["data"] | eventually(lambda: discord.edits).pop()

        def code(platform, *permissions):
            wanted = {"platform": platform, "permissions": permissions}
            return data_of(served.owner.post(BINDINGS, json=wanted), 201)["code"]

        assert served.reader.post(BINDINGS, json={"platform": "telegram"}).status_code == 403
        assert served.anyone.get(BINDINGS).status_code == 401
        telegram.hear(f"/bind {code('telegram', 'control')}")
        assert "You are bound" in slash("bind", code("discord", "read"))["content"]
        eventually(lambda: "You are bound" in telegram.said() and discord.commands)
        assert (
            {"status", "kill"} <= {each["name"] for each in discord.commands["golem"]["options"]} == set(telegram.menu)
        )
        seen = data_of(served.reader.get(BINDINGS))
        assert {each["user_id"]: each["permissions"] for each in seen["bindings"]} == {
            "7": ["read", "control"],
            "8": ["read"],
        }

        alice = Live(sqlite).hold()
        shared = slash("status", guild="3")
        assert (
            "alice-g0 is active" in shared["content"] and "credit of" not in shared["content"] and shared["flags"] & 64
        )
        telegram.hear("/kill")
        telegram.hear("alice")
        eventually(lambda: "It is recorded" in telegram.said())
        gone = {"platform": "discord", "user_id": "9"}
        assert served.owner.delete(BINDINGS, params=gone).status_code == 404
        alice.restart().run_to_end()
    for said in (telegram.said(), discord.said(), hook.alerts[-1]["message"]):
        assert said.count("Died after") == 1 and said.endswith("The lineage ends here.")


def test_a_hung_webhook_and_a_contested_bot_hold_up_no_alert_and_are_shown(tmp_path, sqlite, services, bind):
    bind(sqlite, at=time.time())
    services.hook.open.clear()
    services.telegram.conflict = True
    with Served(services.settings(tmp_path, sqlite, discord_public_key="zz"), sqlite) as served:
        Live(sqlite).hold()
        eventually(lambda: "first tick" in services.telegram.said())

        def channels():
            return {each["name"]: each for each in data_of(served.owner.get(BINDINGS))["channels"]}

        assert "Another program" in eventually(lambda: channels()["telegram"]["trouble"])
        assert "64 hex digits" in channels()["discord"]["trouble"] and channels()["webhook"]["waiting"] > 0
        assert served.owner.post(BINDINGS, json={"platform": "discord"}).status_code == 409
        assert served.anyone.post("/chat/discord", json={"type": 1}).status_code == 404
        assert data_of(served.owner.delete(BINDINGS, params={"platform": "telegram", "user_id": "7"}))["user_id"] == "7"
        assert rows_of(sqlite, tables.bindings) == []
        services.hook.open.set()


def test_discords_endpoint_obeys_only_fresh_signatures_once_and_defers_a_slow_answer(
    tmp_path, sqlite, services, clock, bind, monkeypatch
):
    discord = services.discord
    bind(sqlite, "discord", "8")
    Live(sqlite).start()
    monkeypatch.setattr(interactions, "PATIENCE_S", 60)
    with Served(services.settings(tmp_path, sqlite, telegram_token=None, webhook_url=None), sqlite, clock) as served:

        def post(interaction, age_s=0, key=None, **changes):
            return served.anyone.post("/chat/discord", **discord.signed(interaction, clock.now - age_s, key) | changes)

        pause = discord.interaction("pause")
        assert post({"type": 1}).json() == {"type": 1}
        forged = post(pause, key=SigningKey(b"x" * 32)), post({"type": 1}, content=json.dumps(pause))
        refused = *forged, post(pause, headers={}), post(pause, age_s=61), post(pause, age_s=-61)
        assert [each.status_code for each in refused] == [401] * 5
        assert [post(odd).status_code for odd in ([], {"type": 3}, pause | {"user": {"id": "bob"}})] == [422] * 3
        assert rows_of(sqlite, tables.commands) == []
        assert "recorded" in post(pause).text and "answered already" in post(pause).text
        assert "in private" in post(discord.interaction("portfolio", context=2, channel={"type": 1})).text

        go_on = threading.Event()
        monkeypatch.setattr(interactions, "PATIENCE_S", 0)
        monkeypatch.setattr(Conversation, "answer", lambda self, heard: go_on.wait() and "At *last*.")
        discord.faults.append((429, {"message": "Rate limited.", "retry_after": 0.01}))
        try:
            assert post(discord.interaction("status")).json()["type"] == 5
        finally:
            go_on.set()
        assert eventually(lambda: discord.edits)[0]["content"] == r"At \*last\*."


@pytest.fixture
def golem_chat(tmp_path, sqlite, services, capsys, monkeypatch):
    def run(*words, **changes):
        for name, value in services.fields(**changes).items():
            monkeypatch.setenv(f"GOLEM_{name.upper()}", value)
        return golem_command(capsys, services.settings(tmp_path, sqlite), "chat", *words)

    return run


def test_the_command_line_binds_lists_tests_and_unbinds_with_the_stack_down(golem_chat, sqlite, services, bind):
    code, said = golem_chat("bind", "Telegram", "--control")
    assert code == 0 and "/bind " in said and "golem up" in said
    assert "Nobody is bound" in golem_chat("list")[1]
    bind(sqlite, muted=("daily",))
    assert "daily" in golem_chat("list")[1] and json.loads(golem_chat("list", "--json")[1])["bindings"]
    services.telegram.faults.append(Telegram.error(403, "Forbidden: bot was blocked by the user"))
    code, said = golem_chat("test")
    assert code == 1 and "blocked" in said and "discord: Nobody is bound" in said and "webhook: sent." in said
    bind(sqlite, "discord", "8")
    assert golem_chat("test")[0] == 0 and "test" in services.telegram.said() and "test" in services.discord.said()
    assert [golem_chat("unbind", "telegram", "7")[0] for _ in range(2)] == [0, 2]
    assert "telegram or discord" in golem_chat("bind", "slack")[1]
    nothing = dict.fromkeys(
        ("telegram_token", "discord_token", "discord_application_id", "discord_public_key", "webhook_url"), ""
    )
    assert "No channel is set up" in golem_chat("test", **nothing)[1] and "off. Set" in golem_chat("list", **nothing)[1]


def test_a_wrong_setting_is_named_and_never_quoted(tmp_path, services):
    for setting in (*services.fields(), "webhook_alerts"):
        channels = channels_of(services.settings(tmp_path, None, **{setting: "http://[SECRET é"}))
        (mistake,) = channels.mistakes.values()
        assert f"GOLEM_{setting.upper()}" in mistake and "SECRET" not in mistake and len(channels.usable) == 2
