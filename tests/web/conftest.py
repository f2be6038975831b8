import shutil
import time

import pytest
from playwright.sync_api import expect, sync_playwright

from devnet.chain import Chain
from tests.support.waiting import missing

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


# Playwright keeps an event loop on this thread, which must be gone before other tests start theirs.
@pytest.fixture(scope="package")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        missing("The page's tests need chromium on PATH")
    expect.set_options(timeout=30_000)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=QUIET) as browser,
    ):
        yield browser


@pytest.fixture(scope="package")
def tab(browser):
    """Shared, since opening one costs more than most tests."""
    with browser.new_page(reduced_motion="reduce") as tab:
        yield tab


@pytest.fixture
def page(tab):
    """Fails the test if a script throws or the content security policy blocks anything."""
    tab.set_viewport_size({"width": 1000, "height": 700})
    yield tab
    blocked = [line.text for line in tab.console_messages(filter="all") if "Security Policy" in line.text]
    errors = tab.page_errors()
    tab.goto("about:blank")
    tab.clear_console_messages()
    tab.clear_page_errors()
    assert errors + blocked == []


@pytest.fixture
def visit(api, page):
    return lambda address: page.goto(f"{api.url}/{address}")


@pytest.fixture
def chain():
    """Two hours old, so that games can be played without passing the wall clock."""
    return Chain(int(time.time()) - 7200)
