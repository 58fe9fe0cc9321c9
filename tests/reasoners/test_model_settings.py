import time

import pytest

from golem.control.settings import Settings, load_settings
from golem.control.upkeep.doctor import examine
from golem.core.errors import BadInput
from golem.reasoners.service import Service
from tests.models import KEY, Act
from tests.reasoners.asking import ask, model_of
from tests.stored import settings_for


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("URL", "me:secret@localhost/v1"),
        ("URL", "http://me:secret@localhost:99999/v1"),
        ("URL", "http://me:secret@[/v1"),
        ("URL", "http://localhost/v1/chat/completions?key=secret"),
        ("URL", "http://me:secret@localhost/v1"),
        ("API_KEY", "secret\nsecret"),
        ("MODEL", ""),
        ("PROVIDER", "gemini"),
        ("USD_PER_MTOK_IN", "-1"),
        ("USD_PER_MTOK_OUT_T2", "nan"),
        ("DAILY_CAP_USD", "inf"),
        ("DAILY_CALLS", "many"),
        ("TIMEOUT_SECONDS", "0"),
    ],
)
def test_a_bad_setting_is_named_and_no_secret_is_quoted(monkeypatch, name, value):
    for each, text in {"URL": "http://localhost/v1", "MODEL": "m", "API_KEY": "secret", name: value}.items():
        monkeypatch.setenv(f"GOLEM_LLM_{each}", text)
    with pytest.raises(BadInput, match=f"GOLEM_LLM_{name}") as refused:
        _ = load_settings().llm
    assert "secret" not in str(refused.value)


@pytest.mark.parametrize(
    ("base", "path"),
    [
        ("https://api.anthropic.com", "/v1/messages"),
        ("https://api.anthropic.com/v1/", "/v1/messages"),
        ("http://localhost:11434", "/v1/chat/completions"),
        ("http://localhost/openai/v1", "/openai/v1/chat/completions"),
    ],
)
def test_the_host_chooses_the_api(base, path):
    assert Service(Settings(llm_url=base, llm_model="m").llm).url.path == path


def test_doctor_gives_the_days_spend_and_says_when_prices_are_assumed(server, sqlite, tmp_path):
    def finding(**fields):
        settings = settings_for(tmp_path, sqlite, cache=tmp_path, llm_url=server.url, llm_api_key=KEY, **fields)
        return next(each for each in examine(settings) if each.check == "model")

    server.script(Act(tokens=(1_000, 200)))
    unpriced = server.config(usd_per_mtok_in=None, usd_per_mtok_out=None)
    assert ask(model_of(unpriced, sqlite, clock=time.time)).cost_micros == 1_000 * 5 + 200 * 25
    assumed = finding(llm_model="m", llm_daily_cap_usd=2)
    assert assumed.level == "note"
    assert "today $0.0100 of $2.0000 and 1 of 5,000 calls" in assumed.detail
    assert finding(llm_model="m", llm_usd_per_mtok_in=0, llm_usd_per_mtok_out=0).level == "ok"
    assert finding().level == "problem"
    assert len(server.requests) == 1
