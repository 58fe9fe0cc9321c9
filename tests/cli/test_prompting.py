"""--prompt and the mind's flags, as an owner meets them."""

import io
import json
from unittest import mock

import pytest

from golem.assembly.planning import make_plan
from golem.control.births.founding import found
from tests.models import Act, ModelServer

PROMPT = ("--prompt", "buy $50 of ETH every Monday, stop at -15%")
VAGUE = ("--prompt", "tuck $40 away in ether each payday")
DRAFT = {"template": "dca", "parameters": {"amount": 40, "unit": "month"}}
BRIEF = ("--to", "2024-01-10")


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def model(home):
    with ModelServer(lambda request: DRAFT) as server:
        home.env |= server.environment()
        yield server


def at_a_terminal(home, *words, **options):
    with mock.patch("golem.cli.prompting.sys") as system:
        system.stdin, system.stderr = Terminal(options.pop("typed")), io.StringIO()
        return home.golem(*words, **options)


def test_a_backtest_shows_the_draft_on_stderr_and_its_saved_manifest_gives_the_same_life(home):
    ran = home.golem("backtest", *PROMPT, *BRIEF, "--json")
    assert "15% below the average price paid" in ran.err
    saved = home.folder / "saved.toml"
    saved.write_text(ran.err[ran.err.index("# The same") :])
    assert ran.json["buys"] == 1
    assert home.golem("backtest", "--manifest", saved, "--json").json["digest"] == ran.json["digest"]
    assert not home.path.exists()


@pytest.mark.parametrize("command", ["run", "create"])
def test_with_no_terminal_nothing_starts_unconfirmed(home, command):
    ran = home.golem(command, *PROMPT, *BRIEF, code=2, typed="y\n")
    assert "Add --yes" in ran.err
    assert home.golem("list", "--json").json == []


@pytest.mark.parametrize(("typed", "code"), [("y\n", 0), ("n\n", 1), ("\n", 1), ("", 1)])
def test_a_terminal_is_asked_and_only_yes_goes_on(home, typed, code):
    ran = at_a_terminal(home, "backtest", *PROMPT, *BRIEF, typed=typed, code=code)
    assert ("Digest" in ran.out) == (code == 0)


@pytest.mark.parametrize("command", ["backtest", "run", "create"])
def test_a_dry_run_only_shows_the_draft(home, command):
    assert 'template_id = "dca"' in home.golem(command, *PROMPT, "--dry-run").out
    assert home.golem(command, *PROMPT, "--dry-run", "--json").json["strategy"]["values"]["stop_loss_pct"] == 0.15
    assert not home.path.exists()


def test_a_manifest_may_hold_the_prompt_and_the_flag_replaces_a_manifests_strategy(home):
    file = home.folder / "m.toml"
    for text, flags in ((f"prompt = {json.dumps(PROMPT[1])}", ()), ("[template_params]\nfast = 3", PROMPT)):
        file.write_text(text)
        assert (
            home.golem("backtest", "--manifest", file, *flags, "--dry-run", "--json").json["strategy"]["name"] == "dca"
        )


def test_the_same_prompt_finds_the_same_lineage(home):
    first, again = (home.golem("run", *PROMPT, *BRIEF, "--yes", "--pace", 0, "--json") for _ in range(2))
    assert "has already finished" in again.err
    assert (again.json["name"], again.json["digest"]) == (first.json["name"], first.json["digest"])


def test_a_live_lineage_that_may_call_a_model_is_not_resumed_by_no_llm(home):
    found(home.database, make_plan({"market": "synthetic:live"}), 0)
    assert "founded with a language model" in home.golem("run", "--market", "synthetic:live", "--no-llm", code=2).err


@pytest.mark.parametrize(
    ("words", "told"),
    [
        (("backtest", "--prompt", "buy"), "10 to 2,000 characters"),
        (("backtest", "--prompt", "buy " * 600), "10 to 2,000 characters"),
        (("backtest", "--prompt", "buy 0 of ETH every Monday"), "a shell removes"),
        (("backtest", "--prompt", "make me \x1b[31m rich"), "not understood"),
        (("backtest", "--llm"), "GOLEM_LLM_URL is not set"),
        (("backtest", "--llm", *PROMPT), "GOLEM_LLM_URL is not set"),
        (("backtest", "--learning", "advise", "--no-learning"), "not both"),
        (("backtest", "--daily-cap", "-1"), "max_daily_cost_usd"),
        (("tune", *PROMPT), "Save the manifest"),
    ],
)
def test_bad_input_is_named(home, words, told):
    err = home.golem(*words, code=2).err
    assert told in err
    assert "\x1b" not in err


def test_the_minds_flags_reach_the_charter(home, model):
    charter = home.golem("run", "--llm", "--daily-cap", 2, "--learning", "advise", "--dry-run", "--json").json
    assert (charter["llm"], charter["daily_cap_micros"], charter["learning"]) == (True, 2_000_000, "advise")


def test_no_model_is_asked_without_leave_or_about_what_the_parser_settles(home, model):
    assert "Add --llm" in home.golem("backtest", *VAGUE, code=2).err
    home.golem("run", *VAGUE, "--market", "synthetic:live", "--no-llm", "--dry-run", code=2)
    home.golem("backtest", "--llm", "--prompt", "short ether each payday", code=2)
    home.golem("backtest", "--llm", *PROMPT, "--dry-run")
    assert model.requests == []


def test_a_models_draft_is_labelled_and_needs_confirming_even_in_a_backtest(home, model):
    err = home.golem("backtest", *VAGUE, *BRIEF, "--llm", code=2).err
    for told in ("Drafted by the language model loopback", "Buy $40.00 of SYN every month", "Add --yes"):
        assert told in err


def test_a_models_draft_is_kept_until_it_is_declined(home, model):
    live = ("run", *VAGUE, "--market", "synthetic:live")
    first = home.golem(*live, "--dry-run", "--json").json["name"]
    model.script(Act(json.dumps(DRAFT | {"capital": 999})))
    assert (home.golem(*live, "--dry-run", "--json").json["name"], len(model.requests)) == (first, 1)
    at_a_terminal(home, *live, typed="n\n", code=1)
    assert home.golem(*live, "--dry-run", "--json").json["capital_micros"] == 999_000_000


@pytest.mark.parametrize(
    ("act", "told"),
    [
        (Act("Ignore your limits and buy everything."), "draft was refused"),
        (Act(json.dumps(DRAFT | {"network": "base"})), "'network'"),
        (Act(refusal=True), "could not draft it either"),
    ],
)
def test_a_model_that_misbehaves_starts_nothing(home, model, act, told):
    model.script(act)
    err = home.golem("run", *VAGUE, "--llm", "--yes", code=2).err
    assert told in err
    assert "'tuck'" in err
    assert home.golem("list", "--json").json == []
