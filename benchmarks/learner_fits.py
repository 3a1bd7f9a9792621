"""What the comparison of learners costs: beside pyhgf, beside the last release, and with size."""

import json
import subprocess
import sys
import time
import timeit
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import _shared  # noqa: F401
import numpy as np
import pandas as pd
from _figures import record
from _runs import LAST_RELEASE, cpu_over_last_release
from support.recordings import SHARED

import fdtlearn
from fdtlearn.experiments.simulate.step_tasks import StepTask
from fdtlearn.experiments.simulate.subjects import tidy_table
from fdtlearn.fit.steps.learner_fit import fit_learner
from fdtlearn.models.answers.model import model_of
from fdtlearn.models.answers.session import session_of
from fdtlearn.models.learners import LEARNERS


def beside_pyhgf(folder: str) -> None:
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    python = Path(folder, "bin/python")
    subprocess.run([python, "-m", "pip", "install", "--quiet", "pyhgf==0.2.12"], check=True)
    task = StepTask("estimate", steps=400, blocks=2)
    (subject,) = task.cohort("all", "hgf", 1, 0)
    subject = replace(subject, conditions=subject.conditions[:1])
    trial, model = subject.conditions[0].trials[0], model_of(LEARNERS["hgf"], "reports")
    data = json.dumps([trial.shown.tolist(), trial.response.tolist()])
    script = Path(__file__).with_name("_pyhgf_side.py")
    theirs = json.loads(subprocess.check_output([python, script], input=data.encode()))
    assert theirs["converged"]
    session = session_of(subject, task.settings)
    given = {"log_volatility": -1.5, "meta_volatility": 0.2, "noise_factor": 1.3}
    unanswered = session._replace(answers=np.nan * session.answers)  # So that none corrects it
    gap = np.abs(model.run(unanswered, given).estimate - theirs["estimates"]).max()
    record("Largest gap between our HGF's estimates and pyhgf's", gap)
    ours = min(timeit.repeat(lambda: fit_learner(model, session), number=1, repeat=6))
    record("An HGF's fit, times as fast as with pyhgf", theirs["seconds"] / ours, "×", at_least=2)


def beside_last_release(folder: Path) -> None:
    table = f"pandas.read_csv({str(SHARED / 'recordings/bucket/bucket.csv')!r})"
    ratio = cpu_over_last_release(table, "response_type='estimate'", folder)
    record(f"The bucket's CPU time over that at commit {LAST_RELEASE}", ratio, "×", at_most=2)


def cpu(table: pd.DataFrame) -> float:
    start = time.process_time()
    fdtlearn.analyse(table, response_type="estimate")
    return time.process_time() - start


def with_size() -> None:
    def people(count: int, steps: int) -> pd.DataFrame:
        return tidy_table(StepTask("estimate", steps).cohort("all", 2, count, 0))

    small = min(cpu(people(12, 60)) for _ in range(2))
    record("CPU time for ten times the subjects", cpu(people(120, 60)) / small, "×", at_most=12)
    record("CPU time for ten times the steps", cpu(people(12, 600)) / small, "×", at_most=12)


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        beside_pyhgf(temporary)
        beside_last_release(Path(temporary))
    with_size()
