import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager

from golem.core.calendar import DAY_S, HOUR_S
from golem.store import backups, tables
from tests.models import Act, ModelServer
from tests.reasoners.asking import DOLLAR, Clock, ask, model_of, spent
from tests.stored import ROOT, rows_of

FIVE_CENTS = Act("Let me think about that again.", tokens=(0, 1_000))  # at $50 a million; far more than was allowed


@contextmanager
def asker(server, database, threads=1):
    """A process with a cap of $1, which asks the keys that it reads."""
    home = {"GOLEM_DATABASE_URL": database.url.render_as_string(hide_password=False)}
    command = [sys.executable, "-m", "tests.reasoners.asking", str(threads)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=ROOT, env=os.environ | server.environment() | home, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def test_a_model_that_is_never_usable_gets_twenty_calls_across_a_kill_in_the_tenth(database):
    with ModelServer(lambda request: FIVE_CENTS, usd_per_mtok=(1, 50)) as server:
        server.script(*[FIVE_CENTS] * 9, Act(tokens=FIVE_CENTS.tokens, delay_s=60))
        with asker(server, database) as process:
            print(*range(10, 50), file=process.stdin, flush=True)
            assert all(server.arrived.acquire(timeout=60) for _ in range(10))
        assert process.returncode == -9
        restarted = model_of(server.config(), database, DOLLAR)
        replies = [ask(restarted, key) for key in range(10, 50)]
    assert [request.user for request in server.requests] == [f"Trade {key}" for key in range(10, 30)]
    assert server.bill_micros == sum(reply.cost_micros for reply in replies) == DOLLAR
    assert replies[0].text == FIVE_CENTS.text
    assert "not sent twice" in replies[9].failure
    assert all("daily cap of $1.00" in reply.failure and not reply.sent for reply in replies[20:])


def test_racing_processes_send_no_key_twice_and_stay_under_the_cap_of_a_server_that_overbills(database):
    dear = Act(tokens=(0, 4_000), delay_s=0.05)  # $0.20: eight first calls at once would pass the cap
    with ModelServer(lambda request: dear, usd_per_mtok=(1, 50)) as server, ExitStack() as stack:
        pair = [stack.enter_context(asker(server, database, threads=8)) for _ in "ab"]
        assert [process.stdout.readline() for process in pair] == ["ready\n"] * 2
        for process in pair:
            print(*range(10, 40), file=process.stdin, flush=True)
        assert [process.wait(120) for process in pair] == [0, 0]
    assert len({request.user for request in server.requests}) == len(server.requests) == 5
    assert server.bill_micros == spent(database) == DOLLAR


def test_a_call_goes_out_only_if_its_worst_case_fits_its_budget_and_both_caps(server, sqlite):
    server.script(Act(status=500))
    worst = ask(model_of(server.config(), sqlite, scope="bob"), 1).cost_micros
    assert "its budget is" in ask(model_of(server.config(), sqlite), 2, budget_micros=worst - 1).failure
    assert "daily cap" in ask(model_of(server.config(), sqlite, 2 * worst - 1), 2).failure
    assert "daily cap" in ask(model_of(server.config(daily_cap_usd=(2 * worst - 1) / DOLLAR), sqlite), 2).failure
    assert len(server.requests) == 1
    assert ask(model_of(server.config(daily_cap_usd=5), sqlite, 2 * worst), 2, budget_micros=worst).text


def test_a_free_model_is_bounded_by_the_number_of_calls(sqlite):
    with ModelServer(usd_per_mtok=(0, 0)) as server:
        model = model_of(server.config(daily_calls=2), sqlite, 0)
        replies = [ask(model, key, budget_micros=0) for key in range(3)]
    assert [(reply.sent, reply.cost_micros) for reply in replies] == [(True, 0), (True, 0), (False, 0)]
    assert "2 model calls a day" in replies[2].failure


def test_the_count_starts_again_at_midnight_and_a_call_across_it_counts_on_both_days(server, database):
    def slowly(request):
        clock.now_s += 2
        return Act(tokens=(10, 0))

    model = model_of(server.config(), database, clock=(clock := Clock()))
    server.answer = slowly
    ask(model, 1)
    clock.now_s += 12 * HOUR_S - 3
    ask(model, 2)
    assert (spent(database), spent(database, clock)) == (60, 30)


def test_an_overshoot_is_remembered_for_a_week_and_a_call_for_thirty_days(server, sqlite):
    model = model_of(server.config(), sqlite, DOLLAR, clock := Clock())
    server.script(Act(tokens=(0, 100_000)))
    assert ask(model, 1).cost_micros == 1_500_000
    clock.now_s += 7 * DAY_S
    assert "billed more than a request allowed" in ask(model, 2).failure
    clock.now_s += DAY_S
    assert ask(model, 2).text
    clock.now_s += 23 * DAY_S
    ask(model, 3)
    assert [row.key for row in rows_of(sqlite, tables.model_calls)] == ["alice/2", "alice/3"]


def test_another_life_with_the_same_keys_gets_its_own_answers(server, sqlite):
    server.script(Act("first"), Act("second"))
    answers = [ask(model_of(server.config(), sqlite, scope=scope)).text for scope in ("a@1", "a@2", "a@1")]
    assert answers == ["first", "second", "first"]


def test_restoring_a_backup_forgets_no_spend(server, database, tmp_path):
    model = model_of(server.config(), database)
    ask(model, 1)
    backups.back_up(database, tmp_path / "earlier.db")
    later = ask(model, 2)
    with backups.opened(tmp_path / "earlier.db") as earlier:
        backups.replace_contents(database, earlier)
    assert ask(model, 2) == later
    assert (spent(database), len(server.requests)) == (server.bill_micros, 2)
