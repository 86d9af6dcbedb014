"""A browser tab for each test, which fails on any console error or request off the server."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.browsers import Tab, chromium
from tests.needs import program

expect.set_options(timeout=90_000)


# Not for the session: while Playwright is open, it holds this thread's event loop.
@pytest.fixture(scope="module")
def browser():
    # The shell is Chromium without its toolbars, which take most of a CPU second for each tab.
    advice = "On Debian, run `apt-get install chromium-headless-shell`."
    with chromium(shutil.which("chromium-headless-shell") or program("chromium", advice)) as opened:
        yield opened


@pytest.fixture
def tab(browser, server):
    opened = Tab(browser, server)
    yield opened
    opened.page.context.close()
    assert opened.faults == []
