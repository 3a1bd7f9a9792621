"""Redraw the manual's figures, from the studies that its pages make."""

from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import _shared  # noqa: F401
import numpy as np
from _figures import DOCS
from _runs import COMMAND, cost
from PIL import Image
from support import players
from support.browser import chromium

from fdtlearn.experiments.planning.cursor_plans import CursorTask, write_cursor_plan
from fdtlearn.experiments.planning.step_plans import write_step_plan
from fdtlearn.experiments.simulate.step_tasks import StepTask
from fdtlearn.task.page import write_page

PEOPLE = "simulate --task estimate --learner delta-rule --learner kalman --subjects 12 --out"
# Each study's command, and the figure behind each image
STUDIES = {
    "cells": ("example fly", ["exponents", "scaling", "subject-nu2-trajectories"]),
    "people": (PEOPLE, ["gains"]),
    "switching": ("example switching", ["cycles"]),
}
WIDTH, PHONE = 1300, {"width": 390, "height": 560}


def screenshot(task: str, folder: Path) -> Image.Image:
    """A few moments into the first round."""
    if task == "cursor":
        write_cursor_plan(folder, CursorTask(), 1, 0)
    else:
        write_step_plan(folder, StepTask(task), 1, 0)
    address, looks = f"{write_page(folder).as_uri()}?subject=s01", {"color_scheme": "dark"}
    with (
        chromium() as browser,
        players.task_page(browser, address, viewport=PHONE, **looks) as page,
    ):
        players.skip_practice(page)
        players.press(page, "Start")
        if task == "cursor":
            players.begin_walk(page)
            players.tick(page, np.arange(0, 4, 0.05))
        else:
            players.answer_steps(page, [["Enter", "ArrowLeft"]] * 5)
            page.evaluate("window.setTimeout = () => {}")  # So that the feedback stays
            page.keyboard.press("Enter" if task == "estimate" else "ArrowLeft")
        return Image.open(BytesIO(page.screenshot())).convert("RGB")


def draw_tasks() -> None:
    with TemporaryDirectory() as folder:
        shots = [screenshot(each, Path(folder, each)) for each in ("cursor", "estimate", "bandit")]
    framed = [np.pad(each, ((0, 0), (3, 3), (0, 0)), constant_values=255) for each in shots]
    Image.fromarray(np.hstack(framed)).save(DOCS / "images/task.png")


if __name__ == "__main__":
    draw_tasks()
    for name, (command, figures) in STUDIES.items():
        with TemporaryDirectory() as folder:
            study, out = Path(folder, name), Path(folder, "out")
            cost(COMMAND, *command.split(), study)
            cost(COMMAND, "run", study, "--out", out, *["--detail", "nu2"] * (name == "cells"))
            for figure in figures:
                image = Image.open(out / f"figures/{figure}.png")
                image.thumbnail((WIDTH, 2 * WIDTH))
                image.quantize(128).save(DOCS / f"images/{name}-{figure.split('-')[-1]}.png")
