import gzip
import json
import logging
import threading

import pytest

from golem.assembly.model_plan import open_model
from golem.core.tiers import Tier
from tests.models import KEY, Act, ModelServer
from tests.reasoners.asking import DOLLAR, SCHEMA, Clock, ask, model_of, spent
from tests.stored import everything_in

both_apis = pytest.mark.parametrize("provider", ["openai", "anthropic"])


@both_apis
def test_an_answer_comes_back_at_the_price_that_the_server_billed(server, sqlite, provider):
    server.answer = lambda request: {"verdict": request.user}
    reply = ask(open_model(server.config(provider=provider), sqlite, DOLLAR, "alice"), user="é \ud800")
    assert (json.loads(reply.text), reply.failure, reply.model) == ({"verdict": "é ?"}, None, "loopback")
    assert reply.cost_micros == server.bill_micros == 3 * reply.tokens_in + 15 * reply.tokens_out
    (request,) = server.requests
    assert (request.anthropic, request.schema, request.max_tokens) == (provider == "anthropic", SCHEMA, 300)


def test_each_tier_has_its_own_model_and_prices_and_a_cost_rounds_up(server, sqlite):
    server.answer = lambda request: Act(tokens=(10, 1))
    model = model_of(server.config(model_t3="big", usd_per_mtok_in_t3=0.01, usd_per_mtok_out_t3=0), sqlite)
    assert [ask(model, tier, tier=tier).cost_micros for tier in (Tier.T2, Tier.T3)] == [45, 1]
    assert [request.body["model"] for request in server.requests] == ["loopback", "big"]


FAULTS = {
    "refusal": (Act(refusal=True), "refused"),
    "cut off": (Act("x" * 5_000), "cut off"),
    "empty": (Act(" "), "empty"),
    "long": (Act("x" * 40_000, ignores_limit=True), "longer than 32,000"),
    "long and uncounted": (Act("x" * 40_000, ignores_limit=True, reported=()), "longer than 32,000"),
    "huge": (Act("x" * 3_000_000, ignores_limit=True), "more than 1 MiB"),
    "bomb": (Act(raw=gzip.compress(bytes(2**23), 1), headers={"Content-Encoding": "gzip"}), "compressed"),
    "nul": (Act("a\0"), "not text"),
    "surrogate": (Act("a\ud800"), "not text"),
    "html": (Act(raw=b"<html>\xff"), "something other than"),
    "list": (Act(raw=b"[]"), "something other than"),
    "nested": (Act(raw=b"[" * 200_000), "something other than"),
    "hang-up": (Act(hang_up=True), "broke"),
    "500": (Act("Overloaded\x1b[2J", 529), "failed (HTTP 529): Overloaded [2J"),
    "429": (Act(status=429), "limiting"),
    "404": (Act("No such model.", 404), "No such model"),
    "redirect": (Act(status=307, headers={"Location": "/v1/chat/completions"}), "redirects"),
    "absurd usage": (Act(reported=(10**30, 1)), "impossible number"),
}


@both_apis
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_told_in_words_is_not_retried_and_counts_at_least_its_bill(server, sqlite, provider, fault):
    act, words = FAULTS[fault]
    server.script(act)
    model = model_of(server.config(provider=provider), sqlite)
    reply = ask(model)
    assert reply.text is None
    assert words in reply.failure
    assert ask(model) == reply
    assert len(server.requests) == 1
    assert spent(sqlite) >= server.bill_micros
    assert bool(reply.cost_micros) == bool(server.bill_micros)


@pytest.mark.parametrize("reported", [(), (-5, 1), (0, 0), ("9", None), (True, 1), (float("nan"), 1)])
def test_usage_that_is_missing_or_no_count_is_charged_at_the_worst_case(server, sqlite, reported):
    server.script(Act("x" * 1_200, reported=reported))
    reply = ask(model_of(server.config(), sqlite), user="語" * 3_000)
    assert reply.text
    assert reply.cost_micros == spent(sqlite) > 9_000 * 3 + 300 * 15


def test_reasoning_that_shows_only_in_the_total_is_paid_for(server, sqlite):
    usage = {"prompt_tokens": 10, "completion_tokens": 1, "total_tokens": 110}
    server.script(Act(raw=json.dumps({"choices": [{"message": {"content": "{}"}}], "usage": usage}).encode()))
    assert ask(model_of(server.config(), sqlite)).cost_micros == 10 * 3 + 100 * 15


def test_an_absurd_bill_closes_the_cap_and_spares_the_golems_credit(server, sqlite):
    server.script(Act(reported=(1, 10**30)))
    model = model_of(server.config(), sqlite)
    assert ask(model, 1).cost_micros < DOLLAR // 100
    assert not ask(model, 2).sent


@pytest.mark.parametrize("act", [Act(delay_s=60), Act(drip_s=0.05)], ids=["silent", "dripping"])
def test_a_slow_server_is_left_at_the_deadline_and_counted_as_paid(server, sqlite, act):
    server.script(act)
    reply = ask(model_of(server.config(timeout_seconds=0.5), sqlite))
    assert "in time" in reply.failure
    assert reply.cost_micros == spent(sqlite) > server.bill_micros
    for thread in threading.enumerate():
        if thread.name == "model-call":
            thread.join(5)
            assert not thread.is_alive()


def test_the_caller_can_give_a_call_up_or_raise_out_of_it(server, sqlite):
    def raising():
        assert threading.current_thread() is caller
        if server.arrived.acquire(blocking=False):
            raise InterruptedError
        return True

    server.answer, caller = lambda request: Act(delay_s=60), threading.current_thread()
    model = model_of(server.config(), sqlite)
    assert not ask(model, 0, keep_waiting=lambda: False).sent
    assert "given up" in ask(model, 1, keep_waiting=lambda: not server.arrived.acquire(blocking=False)).failure
    with pytest.raises(InterruptedError):
        ask(model, 2, keep_waiting=raising)
    assert "not sent twice" in ask(model, 2).failure
    assert len(server.requests) == 2


def test_a_server_that_is_down_costs_nothing(sqlite):
    with ModelServer() as server:
        model = model_of(server.config(), sqlite)
    assert "cannot be reached" in ask(model).failure
    assert spent(sqlite) == 0


def test_a_form_that_the_server_rejects_is_made_plainer_once_and_for_all(server, sqlite):
    def fussy(request):
        if "max_tokens" in request.body:
            return Act("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.", 400)
        unknown = sorted({"temperature", "response_format"} & set(request.body))
        return Act(f"Unsupported: {unknown[0]}", 400) if unknown else "plain"

    server.answer = fussy
    model = model_of(server.config(), sqlite)
    assert [ask(model, key).text for key in (1, 2)] == ["plain"] * 2
    assert len(server.requests) == 6
    assert server.requests[-1].max_tokens == 300
    assert '"verdict"' in server.requests[-1].system
    assert spent(sqlite) == server.bill_micros


def test_a_schema_that_anthropic_rejects_goes_into_the_prompt(server, sqlite):
    server.script(Act("output_config.format.schema: 'minimum' is not supported", 400))
    assert ask(model_of(server.config(provider="anthropic"), sqlite)).text == "{}"
    assert ['"verdict"' in request.system for request in server.requests] == [False, True]


def test_the_limit_on_tokens_is_never_dropped_to_please_a_server(server, sqlite):
    server.answer = lambda request: Act("max_tokens and max_completion_tokens are unknown", 400)
    assert "HTTP 400" in ask(model_of(server.config(), sqlite)).failure
    assert [request.max_tokens for request in server.requests] == [300, 300]


def test_three_failures_hold_calls_back_for_a_rest_that_doubles_until_an_answer(server, sqlite):
    def sent_after(*waits_s):
        sent = []
        for wait_s in waits_s:
            clock.now_s += wait_s
            sent.append(ask(model, next(keys)).sent)
        return sent

    clock, keys = Clock(), iter(range(99))
    model = model_of(server.config(), sqlite, clock=clock)
    server.script(*[Act(status=503)] * 4, Act(), Act(status=503))
    assert sent_after(0, 0, 0, 29) == [True, True, True, False]
    assert sent_after(1, 59, 1, 0, 0) == [True, False, True, True, True]
    assert len(server.requests) == 7


@pytest.mark.parametrize(("header", "rest_s"), [("120", 120), ("inf", 3_600), ("Fri, 01 Jan 2100 00:00:00 GMT", 3_600)])
def test_retry_after_is_honoured_for_up_to_an_hour(server, sqlite, header, rest_s):
    model = model_of(server.config(), sqlite, clock=(clock := Clock()))
    server.script(Act(status=429, headers={"Retry-After": header}))
    ask(model, 1)
    clock.now_s += rest_s - 1
    assert "held back" in ask(model, 2).failure
    clock.now_s += 1
    assert ask(model, 2).text


@pytest.mark.parametrize("status", [200, 400, 401, 500])
def test_a_key_that_the_server_echoes_reaches_no_reply_row_or_log(server, sqlite, caplog, status):
    caplog.set_level(logging.DEBUG)
    server.script(Act(f"{'.' * 150}{KEY}", status), Act(KEY.replace("s", "\\u0073"), 200))
    config = server.config()
    replies = [ask(model_of(config, sqlite), key) for key in (1, 2)]
    assert all(reply.failure for reply in replies)
    assert KEY[1:8] not in f"{replies} {everything_in(sqlite)} {caplog.text} {config}"


def test_a_login_in_the_url_is_sent_and_never_shown(sqlite, caplog):
    caplog.set_level(logging.DEBUG)
    with ModelServer(key=None) as server:
        server.script(Act("hunter2 bWU6aHVudGVyMg== swordfish", 500))
        config = server.config(url=server.url.replace("//", "//me:hunter2@") + "/?token=swordfish")
        reply = ask(model_of(config, sqlite))
    assert server.requests[0].headers["authorization"] == "Basic bWU6aHVudGVyMg=="
    assert server.requests[0].path == "/v1/chat/completions?token=swordfish"
    assert reply.failure.endswith("*** *** ***")
    assert not any(word in f"{caplog.text} {config}" for word in ("hunter2", "swordfish"))
