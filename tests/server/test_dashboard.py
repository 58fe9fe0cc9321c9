"""The dashboard in real Chromium, on the real stack."""

import re

import pytest
from playwright.sync_api import expect

from golem.assembly.runner import Runner
from golem.cli.flags import LifeFlags
from golem.control import inspection, privacy
from golem.control.births import founding
from golem.core.payloads import Step
from tests.browsers import Visit, chromium, find_chromium
from tests.stacks import Home

HOSTILE = "<script>alert(1)</script><img src=x onerror=alert(2)>=cmd()"
SLOW = 0.001
ANSWER = "The Golem's answer"


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    """`elder` is on its second life, with dreams and rules. It and `mallory` wait minutes for their next candle."""
    find_chromium()
    with Home(tmp_path_factory.mktemp("dashboard"), api="on", styx="off") as home:
        founding.found(home.database, LifeFlags(name="elder", credit=3, settings=["fast=2", "slow=3"]).plan(), SLOW)
        runner, step = Runner(home.database), Step.VALIDATE_MANIFEST
        while step:
            step = runner.run("elder-g0", step).next_step
        home.hold_without_a_stack("mallory", pace=SLOW, settings=[f"why={HOSTILE}"])
        addresses = home.up()
        yield home, addresses["api"], addresses["owner_token"]


@pytest.fixture(scope="module")
def browser(stack):
    with chromium() as browser:
        yield browser


@pytest.fixture
def home(stack):
    return stack[0]


@pytest.fixture
def owner(browser, stack):
    _, url, token = stack
    with Visit(browser, url) as visit:
        visit.open(f"token={token}")
        expect(visit.page.get_by_role("heading", name="Your Golems")).to_be_visible()
        yield visit


def test_an_owner_creates_a_golem_watches_it_trade_steers_it_kills_it_and_reads_its_testament(home, owner):
    page = owner.page
    assert page.url == f"{owner.url}/#/"

    owner.press("New Golem", "link")
    for label, text in {"Name": "adam", "Fast": "2", "Slow": "3", "Pace": "6"}.items():
        owner.fill(label, text)
    owner.press("See the plan")
    expect(page.get_by_role("dialog")).to_contain_text("sma-cross (fast=2, slow=3")
    assert inspection.find(home.database, "adam") is None
    owner.press("Bring it to life")

    feed = owner.region("What is happening")
    expect(feed).to_contain_text(re.compile(r"Bought [\d.]+ SYN"))
    expect(feed).not_to_contain_text("not connected")
    expect(page.get_by_role("img", name="Return over time").locator("canvas").first).to_be_visible()
    expect(page.get_by_text("Made-up prices")).to_be_visible()
    expect(page.get_by_role("link", name="Workflow in Temporal")).to_have_attribute("href", re.compile("adam-g0$"))

    owner.press("Steer")
    page.keyboard.type("risk ")
    heading = page.get_by_text("Generation 0 ·")
    expect(heading).not_to_have_text(heading.inner_text())  # the page refreshed under the half-typed steer
    page.keyboard.type("0.5\n")
    expect(page.get_by_role("status", name=ANSWER)).to_contain_text("Accepted")
    assert home.snapshot("adam").performance.strategy.risk_scale == 0.5

    death = owner.region("Death")
    with home.stalled_death("adam-g0"):
        owner.press("Kill now")
        expect(death).to_contain_text("adam-g0 is dying: its owner killed it")
        expect(death.locator("[aria-current=step]")).to_contain_text("Reflecting")
    expect(death).to_contain_text("adam-g0 has died")
    expect(page.get_by_role("group", name="Controls")).to_have_count(0)

    owner.press("Read its testament", "link")
    written = inspection.testament(home.database, "adam")
    expect(page.get_by_role("article")).to_contain_text(written.what_killed_me[0])
    expect(page.get_by_role("article")).to_contain_text(written.checksum)
    owner.assert_well_behaved()


def test_markup_and_formulas_stay_text_and_destroying_needs_the_name(home, owner):
    page = owner.page
    owner.press("New Golem", "link")
    owner.press("From a prompt")
    owner.fill("What should it do?", "buy $50 of ETH every Monday")
    page.get_by_label("Market").select_option("synthetic")
    owner.fill("Name", HOSTILE)
    owner.press("See the plan")
    expect(page.get_by_role("alert")).to_contain_text("<script>alert(1)</script>")

    owner.open("/golem/mallory")
    owner.press("Steer")
    owner.fill("Instruction", HOSTILE)
    owner.press("Send")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text(HOSTILE)
    owner.fill("Instruction", "hold=1")
    founding.set_pace(home.database, inspection.find(home.database, "mallory"), 2)
    page.get_by_label("Urgent").check()
    owner.press("Send")
    expect(owner.region("What is happening")).to_contain_text(f"({HOSTILE})")  # the strategy's reason for a sale
    owner.press("Trades", "link")
    expect(owner.region("Trades, and why")).to_contain_text(HOSTILE)

    owner.press("Destroy")
    owner.fill("Type mallory to confirm", "mallor")
    expect(page.get_by_role("button", name="Destroy for good")).to_be_disabled()
    owner.fill("Type mallory to confirm", "mallory")
    owner.press("Destroy for good")
    assert home.await_end("mallory").generations[-1].cause == "owner_destroy"
    owner.assert_well_behaved(refusals=2)


def test_an_owner_pauses_tops_up_disables_a_rule_and_hides_a_figure(home, owner):
    page, answer = owner.page, owner.page.get_by_role("status", name=ANSWER)
    owner.open("/golem/elder/playbook")
    rule_id = page.get_by_role("button", name="Disable r-").first.get_attribute("aria-label").split()[1]
    owner.press(f"Disable {rule_id}")
    expect(answer).to_contain_text("Accepted")
    owner.press("Pause")
    expect(answer).to_contain_text("Paused.")
    before = home.snapshot("elder").economic.balance_usdc
    owner.press("Top up")
    owner.fill("Credit, in dollars", "7")
    owner.press("Add credit")
    expect(answer).to_contain_text("Credit is now $")
    assert home.snapshot("elder").economic.balance_usdc > before + 6
    assert ("disable", rule_id, True) in home.answers("elder")
    expect(page.get_by_role("button", name=f"Approve {rule_id}")).to_be_visible()
    expect(page.get_by_role("button", name="Resume")).to_be_visible()

    owner.press("Settings", "link")
    page.get_by_label("Lineage").select_option("elder")
    page.get_by_label("Show its win rate").uncheck()
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert not privacy.read(home.database, "elder").publish_win_rate
    owner.assert_well_behaved()


def test_a_read_only_token_sees_every_page_on_a_phone_and_no_control_until_it_is_revoked(browser, owner):
    owner.press("Settings", "link")
    owner.fill("Who it is for", "guest")
    owner.press("Make a token")
    secret = owner.page.locator(".secret").inner_text()
    pages = {
        "/": "elder",
        "/golem/elder": "Credit left",
        "/golem/elder/trades": "Bought",
        "/golem/elder/playbook": "20 validates",
        "/golem/elder/memory": "from elder-g0",
        "/golem/elder/dreams/elder-g0": "Dream 1",
        "/golem/elder/lineage": "Its credit ran out",
        "/golem/elder/testament/elder-g0": "What killed me",
        "/new": "This token only reads",
        "/settings": "Show its win rate",
    }
    with Visit(browser, owner.url, width=360) as guest:
        page = guest.page
        guest.open("/")
        guest.fill("Token", secret)
        guest.press("Sign in")
        for fragment, words in pages.items():
            guest.open(fragment)
            expect(page.get_by_role("main")).to_contain_text(words)
            assert page.get_by_role("button", name=re.compile("Steer|Kill|Disable|Approve|Make")).count() == 0
            assert page.evaluate("() => document.documentElement.scrollWidth") == 360, fragment
        guest.assert_well_behaved()

        owner.press("Revoke guest")
        expect(owner.page.locator(".secret")).to_have_count(0)
        guest.open("/")
        expect(page.get_by_text("was revoked")).to_be_visible()
        assert secret not in page.evaluate("() => JSON.stringify(localStorage)")


def test_the_page_says_when_it_is_cut_off_and_when_it_is_back(owner):
    owner.page.context.set_offline(True)
    owner.open("/golem/elder/lineage")
    expect(owner.page.get_by_text("Disconnected.")).to_be_visible()
    owner.page.context.set_offline(False)
    expect(owner.region("elder-g0")).to_be_visible()
    expect(owner.page.get_by_text("Disconnected.")).to_have_count(0)
