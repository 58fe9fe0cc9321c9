import asyncio
import hashlib
import hmac
import logging
from email.utils import formatdate

import pytest

from golem.control.chat import binding
from golem.control.chat.channels import channels_of
from golem.control.chat.conversation import Conversation
from golem.control.chat.pacing import new_id
from golem.server.chat.calling import Failed
from golem.server.chat.carriers import carriers_of
from golem.server.chat.polling import Poller
from golem.server.chat.sending import Sender
from golem.server.site import Site
from golem.store import deliveries, tables
from golem.store.deliveries import Message
from tests.chat_services import HOOK_PATH, TELEGRAM_TOKEN, Telegram
from tests.stored import Live, everything_in, rows_of

RECIPIENTS = {"telegram": "7", "discord": "8", "webhook": ""}
NASTY = "<script>alert(1)</script> =cmd() @everyone <@1> **b** [a](http://x) `c`"


class Line:
    """One server's use of one channel, a round at a time."""

    def __init__(self, site, name, loop):
        self.site, self.name, self.run = site, name, loop.run
        self.carrier = carriers_of(channels_of(site.settings), site.clock)[name]
        self.sender = Sender(site, name, self.carrier)

    def post(self, *texts, to=None):
        messages = [Message(new_id(), "stop", "urgent", text, "alice", "alice-g0") for text in texts]
        with self.site.database.write() as connection:
            deliveries.post(connection, self.name, to or RECIPIENTS[self.name], messages, self.site.clock())

    def send(self, after_s=0):
        self.site.clock.now += after_s
        self.sender.lease()
        while self.run(self.sender.send_due()):
            pass

    def poll(self):
        conversation = Conversation(self.site.settings, self.site.database, self.site.clock)
        self.run(Poller(self.site, self.carrier, conversation).poll())
        self.send()

    @property
    def health(self):
        channels = binding.overview(self.site.settings, self.site.database, self.site.clock()).channels
        return next(each for each in channels if each.name == self.name)


@pytest.fixture
def line(tmp_path, sqlite, services, clock, bind):
    def open_line(name, database=sqlite, **changes):
        bind(database)
        bind(database, "discord", "8")
        lines.append(Line(Site(services.settings(tmp_path, database, **changes), database, clock), name, loop))
        return lines[-1]

    lines = []
    with asyncio.Runner() as loop:
        yield open_line
        for each in lines:
            loop.run(each.carrier.close())


def test_an_outage_is_waited_out_ever_longer_and_nothing_overtakes(line, services, database):
    hook, out = services.hook, line("webhook", database)
    hook.faults += [(503, "down")] * 3
    out.post("one")
    tries = []
    for after_s in (0, 0.9, 0.1, 1.9, 0.2, 3.8):
        out.send(after_s)
        tries.append(hook.tries)
    out.post("two")
    assert tries == [1, 1, 2, 2, 3, 3] and (out.health.waiting, out.health.trouble) == (2, "The webhook answered 503.")
    out.send(0.3)
    assert [each["message"] for each in hook.alerts] == ["one", "two"]
    assert len({request.headers["X-Golem-Id"] for request in hook.requests[:4]}) == 1
    assert (out.health.waiting, out.health.trouble) == (0, None)


def test_only_one_of_two_servers_sends_and_the_other_takes_over_when_it_dies(line, services, database):
    first, second = line("webhook", database), line("webhook", database)
    first.send()
    first.post("one")
    second.send(29)
    assert services.hook.alerts == []
    second.send(2)
    first.post("two")
    first.send()
    assert len(services.hook.alerts) == 1
    second.sender.release()
    first.send()
    assert [each["message"] for each in services.hook.alerts] == ["one", "two"]


@pytest.mark.parametrize("kind", ["telegram", "discord", "webhook", "webhook by date"])
def test_a_429_is_honoured_through_a_restart(line, services, clock, kind):
    service, fault = {
        "telegram": (services.telegram, Telegram.error(429, "Too Many Requests: retry after 40", retry_after=40)),
        "discord": (services.discord, (429, {"message": "Rate limited.", "retry_after": 39.5, "global": False})),
        "webhook": (services.hook, (429, "", {"Retry-After": 40})),
        "webhook by date": (services.hook, (429, "", {"Retry-After": formatdate(clock.now + 40, usegmt=True)})),
    }[kind]
    service.faults.append(fault)
    out, restarted = line(kind.split()[0]), line(kind.split()[0])
    out.post("one")
    out.send()
    restarted.send(39)
    assert service.tries == 1
    restarted.send(1)
    assert len(service.sent) == 1


@pytest.mark.parametrize(("name", "blocker", "why"), [("telegram", 7, "blocked"), ("discord", "8", "Cannot send")])
def test_a_user_who_blocks_the_bot_is_shown_and_holds_up_nobody(line, services, name, blocker, why):
    service, out = getattr(services, name), line(name)
    service.blocked.add(blocker)
    out.post("lost")
    out.post("other", to="9")
    out.send()
    assert why in out.health.trouble and (out.health.waiting, out.health.dropped, len(service.sent)) == (0, 1, 1)
    service.blocked.clear()
    out.post("back")
    out.send()
    assert service.said(blocker) == "back" and out.health.trouble is None


def test_text_stays_text_and_fits_each_service(line, services):
    for name in RECIPIENTS:
        out = line(name)
        out.post(NASTY, "😀*" * 3_000)
        out.send()
        assert out.health.trouble is None
    (_, telegram), (_, long) = services.telegram.sent
    assert telegram["text"] == NASTY and "parse_mode" not in telegram and long["text"].endswith("…")
    (_, discord), _ = services.discord.sent
    assert (
        discord["content"] == r"\<script\>alert(1)\</script\> =cmd() \@everyone \<\@1\> \*\*b\*\* \[a\](http://x) \`c\`"
    )
    assert discord["allowed_mentions"] == {"parse": []}
    assert services.hook.alerts[0]["message"] == NASTY


def test_a_backlog_goes_as_few_messages_that_say_how_late_they_are(line, services):
    out = line("telegram")
    out.post(*(f"alert {number}" for number in range(60)))
    out.send(after_s=7_200)
    assert len(services.telegram.sent) == 2
    assert services.telegram.said().split("\n\n") == [f"(2 hours ago) alert {number}" for number in range(60)]


def test_discord_shows_a_message_once_though_its_answer_was_lost_and_slows_down_when_told(line, services):
    discord, out = services.discord, line("discord")
    discord.loses_answer = True
    out.post("one")
    out.send()
    discord.loses_answer, discord.headers = False, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset-After": 3.5}
    out.post("two")
    out.send(1)
    assert discord.said() == "one\n\ntwo" and out.carrier.gap_s == 3.5


def test_the_webhook_is_signed_and_follows_no_redirect(line, services, clock):
    hook, out = services.hook, line("webhook", webhook_secret="s3")
    hook.faults += [(307, "", {"Location": f"{hook.url}/elsewhere"}), (422, "no")]
    out.post("refused", "taken")
    out.send()
    assert "Redirects are not followed" in out.health.trouble
    out.send(1)
    assert {request.path for request in hook.requests} == {HOOK_PATH}
    assert [each["message"] for each in hook.alerts] == ["taken"] and out.health.dropped == 1
    request = hook.requests[-1]
    expected = hmac.new(b"s3", b"%d.%s" % (clock.now, request.raw), hashlib.sha256).hexdigest()
    assert request.headers["X-Golem-Signature"] == f"sha256={expected}"
    assert request.headers["X-Golem-Timestamp"] == str(int(clock.now))


def test_no_secret_reaches_a_log_or_the_database_and_a_week_of_failure_ends_the_tries(line, services, sqlite, caplog):
    caplog.set_level(logging.DEBUG)
    caplog.set_level(logging.DEBUG, "httpx")
    services.telegram.faults.append(Telegram.error(500, f"No route to /bot{TELEGRAM_TOKEN}/sendMessage"))
    services.hook.faults.append((404, {"message": f"Cannot POST {HOOK_PATH}"}))
    lines = [line("telegram"), line("webhook"), line("discord", discord_token="other.SECRET")]
    for out in lines:
        out.post("one")
        out.send()
    assert "Check GOLEM_DISCORD_TOKEN" in lines[2].health.trouble and "Telegram answered 500" in caplog.text
    assert "SECRET" not in str(everything_in(sqlite))
    services.hook.close()
    lines[1].send(8 * 86_400)
    assert (lines[1].health.trouble, lines[1].health.waiting) == ("The webhook does not answer (ConnectError).", 0)
    assert "SECRET" not in caplog.text + repr(channels_of(lines[0].site.settings))


def test_the_offset_outlasts_a_restart_and_a_crash_before_it_moved_repeats_nothing(line, services, sqlite, clock):
    telegram, out = services.telegram, line("telegram")
    Live(sqlite).start()
    telegram.hear("/pause@GolemBot alice", date=clock.now)
    out.poll()
    with sqlite.write() as connection:  # the command was posted, and all that follows it was lost
        connection.execute(tables.bookmarks.delete().where(tables.bookmarks.c.reader != "chat.channel"))
    out.poll()
    out.poll()
    assert telegram.updates == [] and [row.kind for row in rows_of(sqlite, tables.commands)] == ["pause"]
    clock.now += 8 * 86_400
    telegram.numbers = iter([5])  # after a quiet week
    telegram.hear("/start", date=clock.now)
    out.poll()
    assert "/status" in telegram.said()


def test_only_a_users_own_words_to_this_bot_are_commands(line, services, sqlite, clock):
    telegram, out = services.telegram, line("telegram")
    Live(sqlite).start()
    code = binding.invite(out.site.settings, sqlite, "telegram", [], clock.now).code
    telegram.hear("/pause", date=clock.now, forward_origin={"type": "hidden_user"})
    telegram.hear("/pause", date=clock.now, group=-5, sender_chat={"id": -5})
    telegram.hear(f"/bind@OtherBot {code}", date=clock.now, group=-5)
    telegram.hear(None, date=clock.now, photo=[])
    telegram.hear("/pause", date=clock.now, user=66)  # who has taken the same username
    telegram.hear(f"/start {code}", date=clock.now, user=66)
    out.poll()
    assert rows_of(sqlite, tables.commands) == [] and [chat for chat, _ in telegram.sent] == [66]
    assert "code is wrong" in telegram.said(66)
    telegram.conflict = True
    with pytest.raises(Failed, match="Another program uses this bot"):
        out.poll()
