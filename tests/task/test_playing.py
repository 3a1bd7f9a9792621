"""The real page in Chromium, played by simulated people on a controlled clock."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support.lab_files import read, refusal
from support.players import (
    answer_steps,
    begin_walk,
    design_of,
    follow,
    press,
    save,
    skip_practice,
    targets_of,
    task_page,
    tick,
)
from support.public_studies import analyse_folder

from fdtlearn.experiments.simulate.hands import Hand

LEFT, RIGHT = ["ArrowLeft"], ["ArrowRight"]
WATCH = """window.seen = [];
    const feedback = document.querySelector(".feedback"), dot = document.querySelector(".dot");
    const note = () => feedback.textContent && seen.push([feedback.textContent, dot?.style.left]);
    new MutationObserver(note).observe(feedback, {childList: true})"""
HIDE = """hidden => {
    Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
    document.dispatchEvent(new Event("visibilitychange")); }"""


def stop_and_save(page, folder):
    press(page, "Stop and save")
    tick(page, 500)
    return json.loads(save(page, folder).read_text())


@pytest.mark.slow
@pytest.mark.parametrize("hertz", [60, 144])
@pytest.mark.parametrize(("nu", "verdict"), [(1, "fixed-rate"), (2, "parametric-or-nested")])
def test_a_hand_gets_its_class(browser, planned, tmp_path, hertz, nu, verdict):
    rng = np.random.default_rng(0)
    with task_page(browser, planned("cursor", seconds=25) + "?subject=s01") as page:
        skip_practice(page)
        for block in design_of(page)["sheet"]["s01"]:
            press(page, "Start")
            slowness = 4.0 ** (4 - int(block["condition"][-1]))
            path = [Hand(nu).follow(axis, 1 / 60, slowness, rng) for axis in targets_of(block)]
            follow(page, np.array(path), hertz)
        save(page, tmp_path)
    assert analyse_folder(tmp_path).summary["verdict"].tolist() == [verdict]


@pytest.mark.parametrize("hertz", [60, 144])
def test_the_log_has_what_was_drawn_and_the_page_adds_no_delay(browser, planned, tmp_path, hertz):
    with task_page(browser, planned("cursor", seconds=4) + "?PROLIFIC_PID=S02") as page:
        skip_practice(page)
        target = targets_of(design_of(page)["sheet"]["s02"][0])
        press(page, "Start")
        moved = follow(page, target, hertz)
        press(page, "Start")
        begin_walk(page)
        tick(page, np.arange(0, 2, 1 / hertz))
        drawn = page.evaluate(
            """() => { const c = document.querySelector("canvas"), sum = [0, 0, 0];
            const dots = c.getContext("2d").getImageData(0, 0, c.width, c.width).data;
            for (let i = 0; i < dots.length / 4; i++) if (dots[4 * i + 3]) {
              sum[0] += i % c.width + 0.5; sum[1] += Math.floor(i / c.width) + 0.5; sum[2]++; }
            return [0, 1].map(axis => 100 * sum[axis] / sum[2] / c.width - 50); }"""
        )
        first, second = stop_and_save(page, tmp_path)["trials"]
    assert_allclose([second["target_x"][-1], second["target_y"][-1]], drawn, atol=0.3)
    count = len(first["time"])
    assert_allclose(first["time"], 1000 * np.arange(count) / hertz, atol=0.06)
    assert_allclose([first["cursor_x"], first["cursor_y"]], moved[:, :count], atol=0.02)
    (subject,) = read(tmp_path)
    x = next(c for c in subject.conditions if c.name == first["condition"]).trials[0]
    assert_allclose(x.stimulus, target[0, : len(x.stimulus)])
    lags = [np.nanmean((x.response - np.roll(x.stimulus, lag)) ** 2) for lag in (-1, 0, 1)]
    assert np.argmin(lags) == 1


@pytest.mark.parametrize("kind", ["hidden", "resized", "pointer left", "dropped frames"])
def test_an_interruption_is_recorded_and_masked(browser, planned, tmp_path, kind):
    with task_page(browser, planned("cursor", seconds=10) + "?subject=s01") as page:
        skip_practice(page)
        press(page, "Start")
        pixel = begin_walk(page)
        tick(page, np.arange(0, 4, 1 / 60))
        pause = {"hidden": 60, "dropped frames": 0.2}.get(kind, 0)
        if kind == "hidden":
            page.evaluate(HIDE, True), page.evaluate(HIDE, False)
        elif kind == "resized":
            page.set_viewport_size({"width": 690, "height": 664})
            page.screenshot()  # The event comes with the browser's next frame.
        elif kind == "pointer left":
            page.mouse.move(-20, -20), page.mouse.move(*pixel(1, 1))
        tick(page, pause + np.arange(4, 8, 1 / 60))
        (trial,) = stop_and_save(page, tmp_path)["trials"]
    assert [(each["kind"], round(each["start"], -2)) for each in trial["events"]] == [(kind, 4000)]
    masked = (
        np.flatnonzero(np.isnan(read(tmp_path)[0].conditions[0].trials[0].response[120:])) + 120
    )
    assert 245 in masked and masked[0] > 215 and masked[-1] < 335 and trial["time"][-1] < 8300


@pytest.mark.parametrize("task", ["estimate", "choices", "bandit"])
def test_steps_are_stored_as_shown_and_answered_across_a_reload(browser, planned, tmp_path, task):
    left = np.random.default_rng(0).random(40) < 0.5
    keys = [[*(LEFT if each else RIGHT), *["Enter"] * (task == "estimate")] for each in left]
    keys[0] = keys[5] = ["Enter"] if task == "estimate" else LEFT
    left[[0, 5]], shown = True, []
    with task_page(browser, planned(task)) as page:
        page.get_by_role("textbox").fill("s02")
        page.keyboard.press("Enter")
        skip_practice(page)
        for step, own in enumerate(keys):
            if step == 12:
                page.reload(), press(page, "Next")
            if step in (0, 12, 20):
                press(page, "Start")
                page.evaluate(WATCH)
            answer_steps(page, [own])
            shown.append(page.evaluate("seen.at(-1)"))
        reach = design_of(page)["sheet"]["s02"][0]["reach"]
        log = json.loads(save(page, tmp_path).read_text())
    table = (
        pd.read_csv(tmp_path / "recordings.csv")
        .query("subject == 's02'")
        .sort_values(["order", "time"])
    )
    (subject,) = read(tmp_path)
    trials = sorted((c.trials[0] for c in subject.conditions), key=lambda trial: trial.order)
    stimulus, response = np.hstack([(trial.stimulus, trial.response) for trial in trials])
    outcome = np.hstack([trial.reward if task == "bandit" else trial.observed for trial in trials])
    assert log["finished"] and set(log) == {
        *"format format_version plan task subject rows session finished trials".split()
    }
    assert_allclose(stimulus, table["stimulus"])
    if task == "estimate":
        moves = np.where(left, -0.2, 0.2) * ~np.isin(np.arange(40), (0, 5))
        assert_allclose(response, [np.nan, *moves.reshape(2, 20).cumsum(1).flat[1:]], atol=1e-9)
        assert np.flatnonzero(~np.array(log["trials"][0]["touched"])).tolist() == [0, 5]
        assert_allclose([float(at[:-1]) for _, at in shown], 50 + 50 * outcome / reach, atol=1e-3)
    else:
        assert_array_equal(response, left)
        scored = outcome if task == "bandit" else outcome == left
        assert_array_equal([text == "+1" for text, _ in shown], scored)
    if task != "bandit":
        assert_allclose(outcome, table["observed"])


def test_a_reload_keeps_a_walk_and_resumes_at_the_next(browser, planned, tmp_path):
    with task_page(browser, planned("cursor") + "?subject=s01") as page:
        skip_practice(page)
        press(page, "Start"), begin_walk(page), tick(page, np.arange(0, 4, 1 / 60))
        page.reload(), press(page, "Next")
        assert page.text_content("h1") == "Round 2 of 4"
        log = stop_and_save(page, tmp_path)
    assert not log["finished"] and [len(each["time"]) for each in log["trials"]] == [240]


def test_a_finger_can_follow_on_a_phone(browser, planned, tmp_path):
    phone = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
    with task_page(browser, planned("cursor") + "?subject=s01", **phone) as page:
        skip_practice(page), press(page, "Start")
        box, touch = page.locator("canvas").bounding_box(), page.context.new_cdp_session(page)
        for time, (kind, x) in enumerate([("Start", 0.5), ("Move", 0.6), ("End", None)]):
            at = [{"x": box["x"] + x * box["width"], "y": box["y"] + box["width"] / 2}] if x else []
            touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": at})
            page.screenshot(), tick(page, time / 60)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        (trial,) = stop_and_save(page, tmp_path)["trials"]
    assert trial["cursor_x"] == pytest.approx([0, 10, None], abs=0.1)
    assert [each["kind"] for each in trial["events"]] == ["pointer left"]


def test_names_and_instructions_stay_text_and_strange_files_are_refused(browser, planned, tmp_path):
    name, markup = "../<img src=x onerror=alert(1)>", "</script><b>Go</b>"
    with task_page(browser, planned("choices", instructions=markup)) as page:
        page.get_by_role("textbox").fill(name), press(page, "Next")
        assert page.text_content("main p") == markup
        skip_practice(page), press(page, "Start"), answer_steps(page, [LEFT, RIGHT] * 3)
        log = stop_and_save(page, tmp_path)
    (path,) = tmp_path.glob("*.fdtlearn.json")
    assert log["rows"] in ("s01", "s02", "s03") and [s.name for s in read(tmp_path)] == [name]
    planned("choices", other := tmp_path / "other", seed=1)
    shutil.copy(path, other)
    refusal(other, path.name, "another plan")
    shutil.copy(path, tmp_path / "z (1).json")
    refusal(tmp_path, "z (1).json", "second log")
    (tmp_path / "z (1).json").write_text(path.read_text()[:300])
    refusal(tmp_path, "z (1).json", "cut short")


def test_a_full_browser_says_so_and_still_saves(browser, planned, tmp_path):
    full = (
        "Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError'); };"
    )
    with task_page(browser, planned("bandit") + "?subject=s01", full) as page:
        skip_practice(page), press(page, "Start"), answer_steps(page, [LEFT] * 3)
        assert "do not reload" in page.text_content("#notice")
        assert stop_and_save(page, tmp_path)["trials"][0]["response"] == [1, 1, 1]


def test_jatos_gets_each_trial_and_then_the_redirect(browser, planned, tmp_path):
    """The stand-in has the calls of JATOS's reference for jatos.js."""
    stand_in = """window.calls = []; window.jatos = {
        onLoad(then) { setTimeout(() => {
            jatos.urlQueryParameters = {PROLIFIC_PID: "abc"}; then(); }); },
        submitResultData(text) { calls.push(text); return Promise.resolve(); },
        endStudy() { calls.push("end"); }, endStudyAndRedirect(url) { calls.push(url); } };"""
    planned("choices", completion="https://example.org/done?cc=1")
    with task_page(browser, "about:blank") as page:
        page.route("**/*", lambda route: route.abort())
        page.route("**/jatos.js", lambda route: route.fulfill(body=stand_in))
        page.route("**/start", lambda route: route.fulfill(path=tmp_path / "task.html"))
        page.goto("https://jatos.invalid/publix/1/2/start")
        skip_practice(page)
        for _ in range(2):
            press(page, "Start"), answer_steps(page, [LEFT, RIGHT] * 10)
        page.get_by_text("You may close").wait_for()
        *sent, end = page.evaluate("calls")
    assert [len(json.loads(each)["trials"]) for each in sent] == [0, 1, 2, 2]
    assert end == "https://example.org/done?cc=1"
    (tmp_path / "jatos_results_1.txt").write_text("\n".join(sent))
    assert [(each.name, len(each.conditions)) for each in read(tmp_path)] == [("abc", 2)]
