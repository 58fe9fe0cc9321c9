from sqlalchemy import insert

from golem.core import bounds
from golem.core.payloads import Command, CommandKind, Stage, Step
from golem.store import inbox, tables
from tests.stored import Stored, plan_of, rows_of


def post_all(database, commands):
    with database.write() as connection:
        return inbox.post(connection, "alice", commands)


def fill_up(database, count):
    row = {"lineage": "alice", "kind": "pause", "argument": "", "posted_at": 0.0}
    with database.write() as connection:
        connection.execute(insert(tables.commands), [{**row, "request_id": f"old-{n}"} for n in range(count)])


def test_a_repeated_request_id_is_applied_once_and_keeps_its_first_answer(database):
    stored = Stored(database, plan_of()).start()
    receipt = stored.post("deposit", 100, "once")
    stored.post("deposit", 100, "once")
    stored.step()
    answer = stored.answer_to(receipt)
    stored.post("kill", request_id="once")
    stored.step()
    assert answer.accepted
    assert stored.answer_to(receipt) == answer
    assert stored.book.net_deposits_micros == 10_100_000_000
    assert not stored.lineage.killed


def test_commands_are_applied_in_the_order_given_across_pages(database):
    stored = Stored(database, plan_of()).start()
    ids = [str(number) for number in range(bounds.COMMANDS_PER_READ + 5, 0, -1)]
    assert post_all(database, [Command(each, CommandKind.RESUME) for each in ids]) == "alice-g0"
    stored.step()
    stored.step()
    assert [answered.request_id for answered in stored.events("owner.command")] == ids


def test_a_full_inbox_refuses_all_but_a_kill_which_is_read_first(database):
    stored = Stored(database, plan_of()).hold()
    fill_up(database, bounds.WAITING_COMMANDS - 1)
    post_all(database, [Command("last", CommandKind.PAUSE), Command("over", CommandKind.PAUSE)])
    kill = stored.post("kill")
    last, over, _ = rows_of(database, tables.commands)[-3:]
    assert (last.accepted, over.accepted, over.answer) == (None, False, "10,000 commands are waiting already.")

    assert stored.runner.run("alice-g0", Step.READ_INBOX).lifecycle is Stage.TERMINAL
    assert stored.answer_to(kill).accepted
    stored.run_to_end()
    assert not rows_of(database, tables.commands, tables.commands.c.accepted.is_(None))


def test_a_kill_on_a_full_first_page_is_read_once(database):
    Stored(database, plan_of()).post("kill", request_id="first")
    fill_up(database, bounds.COMMANDS_PER_READ)
    with database.read() as connection:
        assert [each.request_id for each in inbox.waiting(connection, "alice")].count("first") == 1


def test_a_long_command_is_refused_and_control_characters_are_not_stored(database):
    stored = Stored(database, plan_of())
    long = "x" * (bounds.COMMAND_CHARS + 1)
    post_all(database, [Command("long", CommandKind.STEER, long), Command("odd", CommandKind.STEER, "a\0b\x1b")])
    too_long, odd = rows_of(database, tables.commands)
    assert (too_long.accepted, too_long.answer) == (False, "It is over the limit of 2,000 characters.")
    assert (odd.accepted, odd.argument) == (None, "a b ")
    post_all(database, [Command("destroy", CommandKind.DESTROY, long)])
    assert stored.lineage.killed


def test_a_command_given_during_a_hand_over_is_answered_by_the_successor(database):
    stored = Stored(database, plan_of()).run_until(lambda stored: stored.state.death)
    receipt = stored.post("pause")
    stored.run_until(lambda stored: stored.answer_to(receipt))
    assert (stored.lineage.newest_id, stored.state.stage) == ("alice-g1", Stage.PAUSED)


def test_a_command_after_the_end_is_told_so_at_once(database):
    stored = Stored(database, plan_of()).finish()
    answers = [stored.answer_to(stored.post(kind)) for kind in ("pause", "kill")]
    assert [(answer.accepted, answer.text) for answer in answers] == [(False, "The lineage has ended.")] * 2
    assert not stored.lineage.killed
