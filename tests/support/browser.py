"""Pages opened from disk in headless Chromium, with no network."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright


@contextmanager
def chromium(*arguments):
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("Chromium is not on PATH.")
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
        page.on("pageerror", surprises.append)
        page.on("console", lambda message: surprises.append(message.text))
        page.on("dialog", lambda dialog: (surprises.append(dialog.message), dialog.dismiss()))
        page.goto(path.as_uri())
        yield page
    assert surprises == [path.as_uri()]
