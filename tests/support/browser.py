"""Pages opened from disk in a headless browser, with no network."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright


def _program(*names):
    if not (found := next(filter(None, map(shutil.which, names)), None)):
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"{names[0]} is not on PATH.")
    return found


@contextmanager
def firefox():
    program = _program("firefox", "firefox-esr")
    with sync_playwright() as playwright:
        # Playwright cannot follow a page that comes back from memory.
        no_page_cache = {"browser.sessionhistory.max_total_viewers": 0}
        yield playwright.firefox.launch(
            channel="moz-firefox", executable_path=program, firefox_user_prefs=no_page_cache
        )


@contextmanager
def chromium(*arguments):
    program = _program("chromium", "chromium-browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program, args=["--disable-background-networking", *arguments]
        )


@contextmanager
def opened(browser, path, **options):
    """The page at `path`, which must ask for nothing else, and raise no error or dialog."""
    surprises = []
    with browser.new_context(offline=True, **options) as context:
        page = context.new_page()
        page.on("request", lambda request: surprises.append(request.url))
        page.on("pageerror", lambda error: surprises.append(error))
        page.on("console", lambda message: surprises.append(message.text))
        page.on("dialog", lambda dialog: (surprises.append(dialog.message), dialog.dismiss()))
        page.goto(path.as_uri())
        yield page
    if browser.browser_type.name == "firefox":  # It reports embedded images, and may omit the file.
        assert all(each == path.as_uri() or str(each).startswith("data:") for each in surprises)
    else:
        assert surprises == [path.as_uri()]
