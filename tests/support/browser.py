"""A real browser: Chromium, driven by Playwright."""

from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.support.programs import program

_OFFLINE = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


@contextmanager
def browser_page():
    """Gives a page, and the list of errors that it meets."""
    path = program("chromium")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path, args=_OFFLINE) as browser:
        page, errors = browser.new_page(), []
        page.on("pageerror", errors.append)
        page.on("dialog", errors.append)
        yield page, errors
