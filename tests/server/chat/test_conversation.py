from itertools import count

import pytest

from golem.control.chat import binding
from golem.control.chat.conversation import SLOW_DOWN, Conversation, Heard
from golem.core.payloads import Stage
from golem.core.privacy import Privacy
from golem.store import bindings, tables
from golem.store.codec import encode
from tests.stored import Live, everything_in, rows_of, settings_for


class Chat:
    def __init__(self, tmp_path, database, clock):
        self.database, self.clock, self.numbers = database, clock, count()
        self.settings = settings_for(tmp_path, database, telegram_token="1:a", telegram_url="http://127.0.0.1:9")
        self.restart()

    def restart(self):
        self.conversation = Conversation(self.settings, self.database, self.clock)

    def say(self, text, user="7", private=True, after_s=2, age_s=0, number=None, platform="telegram"):
        self.clock.now += after_s
        verb, _, argument = text[1:].partition(" ") if text[0] == "/" else (None, "", text)
        number = f"m{next(self.numbers)}" if number is None else number
        return self.conversation.answer(Heard(platform, user, number, self.clock.now - age_s, private, verb, argument))

    def code(self, *permissions):
        return binding.invite(self.settings, self.database, "telegram", permissions, self.clock.now).code

    @property
    def bound(self):
        with self.database.read() as connection:
            return {each.user_id: each for each in bindings.every(connection)}

    @property
    def commands(self):
        return [row.kind for row in rows_of(self.database, tables.commands)]


@pytest.fixture
def chat(tmp_path, sqlite, clock):
    return Chat(tmp_path, sqlite, clock)


@pytest.fixture
def alice(sqlite, bind):
    bind(sqlite)
    return Live(sqlite).start()


def test_a_code_binds_one_user_once_and_is_stored_only_as_a_hash(tmp_path, database, clock):
    chat = Chat(tmp_path, database, clock)
    code = chat.code("control")
    assert code[:4] + code[5:9] not in str(everything_in(database)).replace("-", "")
    assert "wrong" in chat.say(f"/bind {code}", platform="discord")
    assert "You are bound" in chat.say(f"/bind {code.lower()}")
    assert "wrong" in chat.say(f"/bind {code}", user="8")
    assert {user: each.permissions for user, each in chat.bound.items()} == {"7": ("read", "control")}
    assert "unbound" in chat.say("/unbind")
    assert not chat.bound and "only users who are bound" in chat.say("/status")


def test_a_code_lasts_ten_minutes(chat):
    early, late = chat.code(), chat.code()
    assert "You are bound" in chat.say(f"/bind {early}", after_s=599)
    assert "too old" in chat.say(f"/bind {late}", user="8", after_s=2)


def test_after_five_guesses_even_the_right_code_must_wait(chat):
    code = chat.code()
    for _ in range(5):
        chat.say("/bind 0000-0000-0000")
    assert "Too many tries" in chat.say(f"/bind {code}")
    assert "You are bound" in chat.say(f"/bind {code}", user="8")


@pytest.mark.parametrize("words", ["/bind {}", "your code {} then"])
def test_a_code_seen_in_a_group_is_burnt(chat, words):
    code = chat.code()
    chat.say(words.format(code), private=False)
    assert "wrong" in chat.say(f"/bind {code}") and not chat.bound


def test_strangers_and_readers_command_nothing(chat, alice, bind):
    bind(chat.database, user_id="9", permissions=("read",))
    told = [chat.say(words, user="8") for words in ("/status", "/kill alice", "/pause")]
    assert "alice" not in told[0] and told[1:] == [None, None]
    assert "only users who are bound" in chat.say("/pause", platform="discord")  # the same number elsewhere
    for words in ("/pause", "/resume", "/kill", "/confirm alice"):
        assert "only read" in chat.say(words, user="9")
    assert "/kill" not in chat.say("/help", user="9") and "/kill" in chat.say("hello")
    assert "no such command" in chat.say("/steer sell everything")
    assert chat.commands == []


def test_a_group_sees_only_what_the_privacy_settings_publish(chat, alice):
    alice.hold()
    assert "Its credit of $" in chat.say("/status") and "stop at 90" in chat.say("/portfolio alice")
    public = chat.say("/status", private=False)
    assert "Capital $" in public and "credit of" not in public
    assert chat.say("/portfolio", private=False) == "Ask me that in private."
    assert "@everyone" not in chat.say("/status @everyone", private=False)
    with chat.database.write() as connection:
        hidden = {"lineage": "alice", "body": encode(Privacy(publish_performance=False))}
        connection.execute(tables.privacy.insert(), hidden)
    public = chat.say("/status", private=False)
    assert "alice-g0 is active" in public and "$" not in public and "%" not in public
    assert chat.say("/pause", private=False) == "alice-g0: the pause is queued."


def test_pause_and_resume_reach_the_golem_and_a_redelivered_one_does_nothing(chat, alice):
    assert "recorded" in chat.say("/pause", number="a")
    alice.restart().run_until(lambda stored: stored.state.stage is Stage.PAUSED)
    chat.say("/resume alice")
    chat.restart()
    assert chat.say("/pause", number="a") is None
    alice.restart().run_until(lambda stored: stored.state.stage is Stage.ACTIVE)
    assert chat.commands == ["pause", "resume"]


def test_a_kill_needs_the_name_within_a_minute_from_the_one_who_asked(chat, alice, bind):
    bind(chat.database, user_id="9")
    assert "Nothing was killed" in chat.say("/confirm alice")
    chat.say("/kill")
    assert "Nothing was killed" in chat.say("alice", after_s=61)
    chat.say("/kill alice")
    assert "not its name" in chat.say("yes") and "Nothing was killed" in chat.say("/confirm alice")
    chat.say("/kill alice-g0")
    assert "Nothing was killed" in chat.say("/confirm alice", user="9")
    assert not alice.lineage.killed
    chat.restart()
    chat.say("alice", after_s=55)
    assert alice.lineage.killed and chat.commands == ["kill"]
    alice.restart().run_to_end()
    assert "already ended" in chat.say("/kill alice") and "No Golem is alive" in chat.say("/pause")
    assert "alice-g0 is dead" in chat.say("/status")


def test_with_several_golems_a_command_must_name_one(chat, alice):
    Live(chat.database, "bob").start()
    assert "Say which" in chat.say("/pause") and chat.commands == []
    assert [line.split()[0] for line in chat.say("/status").splitlines()] == ["alice-g0", "bob-g0"]


def test_a_command_found_after_downtime_is_not_obeyed(chat, alice):
    assert "3 hours ago, so I did nothing" in chat.say("/kill alice", age_s=3 * 3_600)
    assert chat.say("alice", age_s=3 * 3_600 - 5) is None
    assert chat.commands == []


def test_one_command_a_second_and_ten_looks_a_minute_but_a_pause_is_never_refused(chat, alice):
    chat.say("/help")
    assert chat.say("/help", after_s=0.5) == SLOW_DOWN
    chat.say("/pause", after_s=0)
    assert chat.commands == ["pause"]
    looks = [chat.say("/status") for _ in range(11)]
    assert [bool(each) for each in looks] == [True] * 10 + [False]
    assert "alice-g0" in chat.say("/status", after_s=45)


def test_muting_spares_the_urgent_alerts_and_trades_are_opt_in(chat, bind):
    bind(chat.database)
    assert "no Golem yet" in chat.say("/status")
    assert "cannot be muted: stop" in chat.say("/mute stop daily") and "choose from" in chat.say("/mute <b>")
    chat.say("/mute daily, regime")
    chat.say("/unmute trades")
    assert (chat.bound["7"].muted, chat.bound["7"].opted_in) == (("daily", "regime"), ("trades",))
    assert "\nOn:" not in chat.say("/mute")
    assert chat.say("/unmute").endswith("Off: trades, milestones.")
    assert "Off:" not in chat.say("/unmute all")
