"""Real Chromium on the dashboard, with a record of everything that a page should never do."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.stacks import PATIENCE_S

QUIET = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)


def find_chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        assert not os.environ.get("CI"), "CI must test the dashboard in a real Chromium"
        pytest.skip("chromium is not on the PATH")
    return program


@contextmanager
def chromium():
    """Playwright keeps an event loop running on this thread, so nothing in the block may call asyncio.run."""
    expect.set_options(timeout=PATIENCE_S * 1000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=QUIET)
        try:
            yield browser
        finally:
            browser.close()


class Visit:
    """One browser profile. `complaints` has console errors, uncaught exceptions and any alert()."""

    def __init__(self, browser, url, width=1280):
        self.url, self.complaints, self.asked = url, [], []
        self._context = browser.new_context(viewport={"width": width, "height": 900}, reduced_motion="reduce")
        self._context.set_default_timeout(PATIENCE_S * 1000)
        self.page = page = self._context.new_page()
        page.on("console", lambda line: line.type == "error" and self.complaints.append(line.text))
        page.on("pageerror", lambda error: self.complaints.append(str(error)))
        page.on("dialog", lambda dialog: (self.complaints.append(f"alert: {dialog.message}"), dialog.dismiss()))
        page.on("request", lambda request: self.asked.append(request.url))
        page.on("websocket", lambda socket: self.asked.append(socket.url.replace("ws", "http", 1)))

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self._context.close()

    def open(self, fragment):
        self.page.goto(f"{self.url}/#{fragment}")

    def press(self, name, role="button"):
        self.page.get_by_role(role, name=name, exact=True).click()

    def fill(self, label, text):
        self.page.get_by_label(label, exact=True).fill(text)

    def region(self, name):
        return self.page.get_by_role("region", name=name, exact=True)

    def assert_well_behaved(self, refusals=0):
        """Chromium itself logs each refused request as an error, so a test says how many it asked for."""
        refused = [each for each in self.complaints if "the server responded with a status of 4" in each]
        assert (self.complaints, len(refused)) == (refused, refusals)
        assert self.asked
        assert [url for url in self.asked if not url.startswith(f"{self.url}/") or "golem_owner_" in url] == []
        assert self.page.locator("#app script, #app img[onerror]").count() == 0
