"""The dashboard's files, as they are served."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from golem.control.births.plan_words import MORTALITY_IN_WORDS, limits_text
from golem.core.death.record import IN_WORDS
from golem.core.trading.cage.limits import LIMIT_NAMES, no_limits
from golem.server import dashboard
from tests.servers import Served
from tests.stacks import Home

STATIC = Path(dashboard.__file__).with_name("static")


@pytest.fixture(scope="module")
def anyone(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("files"))
    with Served(home.settings, home.database) as served:
        yield served.anyone
    home.database.close()


def test_the_page_needs_no_token_and_forbids_inline_script(anyone):
    page = anyone.get("/")
    assert page.headers["content-type"].startswith("text/html")
    assert "default-src 'self'" in page.headers["content-security-policy"]
    assert "unsafe" not in page.headers["content-security-policy"]


def test_a_module_has_its_type_and_is_not_sent_twice(anyone):
    first = anyone.get("/static/js/main.js")
    assert first.headers["content-type"].startswith("text/javascript")
    assert anyone.get("/static/js/main.js", headers={"If-None-Match": first.headers["etag"]}).status_code == 304


@pytest.mark.parametrize("path", ["%2e%2e/part.py", "js", "missing.js", "%00", "x" * 300, "%2Fetc%2Fhostname"])
def test_nothing_but_its_own_files_is_served(anyone, path):
    assert anyone.get(f"/static/{path}").status_code in (404, 422)


def test_no_script_of_ours_can_turn_text_into_markup_or_code():
    sinks = re.compile(r"innerHTML|outerHTML|insertAdjacentHTML|document\.write|\beval\(|new Function", re.IGNORECASE)
    scripts = list((STATIC / "js").rglob("*.js"))
    assert scripts
    assert [script.name for script in scripts if sinks.search(script.read_text(encoding="utf-8"))] == []


def wording(table):
    """One of the objects in words.js, with # for each figure."""
    script = (STATIC / "js" / "words.js").read_text(encoding="utf-8")
    body = re.search(rf"const {table} = \{{\n(.*?)\n\}};", script, re.DOTALL)[1]
    return dict(re.findall(r'(\w+): (?:\(\w+\) => )?["`](.*)["`],', re.sub(r"\$\{.*?\}", "#", body)))


def test_causes_of_death_are_worded_as_on_the_command_line():
    assert wording("CAUSES") == IN_WORDS


def test_kinds_of_mortality_are_worded_as_on_the_command_line():
    sentences = wording("MORTALITY")
    assert sentences.keys() == MORTALITY_IN_WORDS.keys()
    assert all(sentences[mode].lower().endswith(f"{words.lower()}.") for mode, words in MORTALITY_IN_WORDS.items())


def test_every_limit_is_worded_as_on_the_command_line():
    shown = {name: limits_text(replace(no_limits(), **{name: 1})) for name in LIMIT_NAMES}
    assert wording("LIMITS") == {name: re.sub(r"\$1\.00|100%|\b1\b", "#", text) for name, text in shown.items()}
