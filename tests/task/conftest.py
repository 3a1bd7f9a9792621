import pytest
from support.browser import chromium

from fdtlearn.experiments.planning.cursor_plans import CursorTask, write_cursor_plan
from fdtlearn.experiments.planning.step_plans import write_step_plan
from fdtlearn.experiments.simulate.step_tasks import StepTask
from fdtlearn.task.page import write_page


@pytest.fixture(scope="module")
def browser():
    with chromium("--disable-frame-rate-limit") as launched:
        yield launched


@pytest.fixture
def planned(tmp_path):
    """Writes a plan with its page, and returns the page's address."""

    def plan(task, folder=tmp_path, seed=0, seconds=6, **page):
        if task == "cursor":
            write_cursor_plan(folder, CursorTask(1, seconds), 3, seed)
        else:
            write_step_plan(folder, StepTask(task, 20, 2), 3, seed)
        return write_page(folder, **page).as_uri()

    return plan
