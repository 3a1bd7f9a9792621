"""Simulated people at the task's page, who use the browser's own pointer and key events."""

import json
from contextlib import contextmanager

import numpy as np

# Frames come only when a test says, and the pauses for feedback are cut out.
CLOCK = """
const waiting = [], later = setTimeout;
window.requestAnimationFrame = (then) => waiting.push(then);
window.setTimeout = (then) => later(then);
window.tick = (...times) => { for (const t of times) for (const f of waiting.splice(0)) f(t); };
"""
START = 5000.0  # The browser's clock does not start with the trial.


@contextmanager
def task_page(browser, address, script="", **options):
    errors = []
    with browser.new_context(**{"viewport": {"width": 700, "height": 664}} | options) as context:
        context.add_init_script(CLOCK + script)
        page = context.new_page()
        page.set_default_timeout(15_000)
        page.on("pageerror", lambda error: errors.append(error))
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(address)
        yield page
    assert not errors


def design_of(page):
    return json.loads(page.text_content("#design"))


def press(page, label):
    page.get_by_role("button", name=label, exact=True).click()


def targets_of(block):
    return np.cumsum(block["moves"], axis=1) / 100


def begin_walk(page):
    """Returns the pixel at each position."""
    box = page.locator("canvas").bounding_box()

    def pixel(x, y):
        return box["x"] + box["width"] * (x + 50) / 100, box["y"] + box["width"] * (y + 50) / 100

    page.mouse.click(*pixel(0, 0))
    return pixel


def tick(page, seconds):
    page.evaluate("times => tick(...times)", (START + 1000 * np.atleast_1d(seconds)).tolist())


def skip_practice(page):
    press(page, "Practise")
    if design_of(page)["task"] == "cursor":
        begin_walk(page)
        tick(page, np.arange(0, 11, 0.4))
    else:
        answer_steps(page, [["Enter", "ArrowLeft"]] * 8)


def follow(page, path, hertz):
    """Move the mouse along `path`, which has 60 positions a second, until the trial ends."""
    pixel, times = begin_walk(page), np.arange(0, path.shape[1] / 60, 1 / hertz)
    at = [np.interp(60 * times, np.arange(path.shape[1]), axis) for axis in path]
    for time, x, y in zip(times, *at, strict=True):
        page.mouse.move(*pixel(x, y))
        tick(page, time)
    tick(page, times[-1] + 1 / 60)
    return np.array(at)


def answer_steps(page, keys):
    for step in keys:
        for key in step:
            page.keyboard.press(key)
        page.evaluate("new Promise(done => setTimeout(() => setTimeout(done)))")


def save(page, folder):
    with page.expect_download() as download:
        press(page, "Save")
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path
