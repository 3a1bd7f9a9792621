"""Our inner loops against other programs that do the same: their speed, and their agreement.

CPU time. SciPy's and sdeint's loops are interpreted, so those mostly show what compiling gains.
An update takes one new sample, forgets a little and refits. SciPy starts from zero, with
L-BFGS-B, the analytic gradient and its default tolerances.
"""

import json
import subprocess
import sys
import timeit
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pynapple
import sdeint
from _figures import record
from _runs import STEP, cells
from _timing import side_by_side
from scipy.optimize import minimize
from support import plain_learners as plain
from support.plain_fit import plain_nu

from fdtlearn.experiments.simulate.readouts import Spikes
from fdtlearn.experiments.simulate.step_tasks import StepTask
from fdtlearn.fit.drive.measuring import measure_drives
from fdtlearn.fit.steps.learner_fit import fit_learner
from fdtlearn.fit.trace.findings import Findings
from fdtlearn.fit.trace.records import prepare
from fdtlearn.fit.trace.start import fit_plain
from fdtlearn.ingest.signals.spikes import bin_spikes
from fdtlearn.learners import ParametricLearner, QFTLearner, track_langevin
from fdtlearn.learners.learner import Learner, start
from fdtlearn.learners.targets import STATIC_MODES
from fdtlearn.learners.updates import feed_counts
from fdtlearn.models.answers.model import model_of
from fdtlearn.models.answers.session import session_of
from fdtlearn.models.learners import LEARNERS
from fdtlearn.theory.fourier import density_of, fourier_phi
from fdtlearn.traces import Subject

STEPS, MEMORY, COLD_FITS = 20_000, 1000.0, 20
SPIKES, FIRING_RATE = 10**7, 100


def compare(
    name: str, learner: Learner, objective_of: Callable, size: int, density_from: Callable
) -> None:
    grid = learner.grid
    density = density_of(fourier_phi(STATIC_MODES, grid))
    counts = np.random.default_rng(0).multinomial(1, density / grid, STEPS).astype(float)
    model, state = start(learner)
    feed_counts(model, state, counts, MEMORY)

    def cold() -> np.ndarray:
        return minimize(objective_of(state.counts), np.zeros(size), jac=True, method="L-BFGS-B").x

    fast, slow = side_by_side(
        partial(feed_counts, model, state, counts, MEMORY),
        lambda: [cold() for _ in range(COLD_FITS)],
    )
    ratio = (slow / COLD_FITS) / (fast / STEPS)
    difference = np.abs(np.exp(-state.phi) / density_from(cold()) - 1).max()
    record(f"{name}: an update against a cold SciPy fit", ratio, "×", at_least=200)
    record(f"{name}: largest difference between their densities", 100 * difference, "%")


def compare_langevin(nu: float = 2, rate: float = 20, step: float = 0.002) -> None:
    target = np.random.default_rng(0).normal(0, 0.01, 100_000).cumsum()
    times = step * np.arange(len(target))

    def drift(x: np.ndarray, time: float) -> np.ndarray:
        error = x - target[round(time / step)]
        return -rate * np.sign(error) * np.abs(error) ** (2 * nu - 1)

    def theirs() -> np.ndarray:
        still, kicks = np.zeros((1, 1)), np.zeros((len(times) - 1, 1))
        return sdeint.itoEuler(drift, lambda x, time: still, target[:1], times, dW=kicks)[:, 0]

    ours = partial(track_langevin, target, nu, rate, step)
    difference = np.std(ours() - theirs()) / np.std(ours() - target)
    fast, slow = side_by_side(ours, theirs)
    record("The Langevin simulator against sdeint", slow / fast, "×", at_least=300)
    record("Difference between their paths, over the tracking error", 100 * difference, "%")


def fast_nu(subject: Subject) -> float:
    """The fit without read-out terms or scatter of the rates, as the plain one has neither."""
    recording = prepare(subject.conditions, measure_drives(subject.conditions))
    law = Findings(fit_plain(recording, None), {}).law
    return 1 / replace(law, allow_scatter=False).inverse_nu().value


def compare_trajectory_fit() -> None:
    subjects = list(cells(3, Spikes(presentations=24)))
    worst = max(abs(fast_nu(subject) / plain_nu(subject) - 1) for subject in subjects)
    fast, slow = side_by_side(
        *(partial(lambda fit: list(map(fit, subjects)), fit) for fit in (fast_nu, plain_nu)),
        rounds=1,
    )
    record("The fit of a trace against plain NumPy and SciPy", slow / fast, "×", at_least=30)
    record("Largest difference between their ν", 100 * worst, "%")


def compare_binning(step: float) -> None:
    duration = SPIKES / FIRING_RATE
    times = np.sort(np.random.default_rng(0).uniform(0, duration, SPIKES))
    train, whole = pynapple.Ts(times), pynapple.IntervalSet(0, duration)
    ours = partial(bin_spikes, times, 0.0, step, round(duration / step))
    theirs = partial(train.count, step, whole)
    # The two round a spike within nanoseconds of an edge differently.
    moved = np.abs(np.rint(ours() * step) - theirs().values).sum() / 2
    fast, slow = side_by_side(ours, theirs)
    bins = f"10⁷ spikes in {1000 * step:g} ms bins"
    record(f"{bins}, against pynapple", slow / fast, "×", at_least=3)
    record(f"{bins}: spikes that the two bin differently", moved)


def compare_pyhgf(folder: str) -> None:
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


def main() -> None:
    learner = ParametricLearner(2, prior_sd=1.0)
    waves = plain.basis(2, learner.grid)
    objective = partial(plain.fourier_objective, variances=np.ones(4))
    compare("K = 4", learner, objective, 4, lambda alpha: plain.normalised(alpha @ waves))
    objective = partial(plain.lattice_objective, scale=0.5)
    compare("QFT, G = 256", QFTLearner(scale=0.5, grid=256), objective, 256, plain.normalised)
    compare_langevin()
    compare_trajectory_fit()
    compare_binning(STEP)
    compare_binning(1.0)
    with TemporaryDirectory() as folder:
        compare_pyhgf(folder)


if __name__ == "__main__":
    main()
