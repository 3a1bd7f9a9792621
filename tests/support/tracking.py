"""Simulated cells, and ways to spoil them, for tests of the estimator."""

from dataclasses import replace

from fdtlearn.experiments.simulate.readouts import Gaussian
from fdtlearn.experiments.simulate.stimuli import crossed, draw_targets
from fdtlearn.experiments.simulate.subjects import simulate_subject
from fdtlearn.fit.trace.subject import estimate_subject
from fdtlearn.pipeline.tables import rows
from fdtlearn.settings import Settings
from fdtlearn.traces import Trial

STEP = 0.02


def targets(shape="ou", sizes=(0.25, 0.5, 1), timescales=(2, 8), duration=60, repeats=2, seed=0):
    return draw_targets(crossed(shape, sizes, timescales), duration, STEP, repeats, seed)


def cell(tracker, shown=None, noise=0.05, name="cell", **options):
    return simulate_subject(name, tracker, shown or targets(), Gaussian(noise), **options)


def estimate(subject):
    (only,) = estimate_subject(subject, Settings())
    return AsRows(only)


class AsRows:
    """An estimate as the tables show it, with the summary's columns as attributes."""

    def __init__(self, found):
        self.estimate, self.row = found, rows.summary_row(found)
        self.conditions, self.checks = rows.condition_rows(found), rows.check_rows(found)
        self.trajectories = found.curves.get("trajectories", [])
        self.errors = next(iter(found.curves.get("errors", [])), {})
        vars(self).update(self.row)


def cautions(found):
    return set(found.row["cautions"].split(";")) - {""}


def changed(subject, stimulus=lambda s: s, response=lambda r: r, **changes):
    """The subject with a function applied to each trial's traces, and new values in conditions."""
    conditions = (
        replace(
            condition,
            trials=tuple(
                Trial(stimulus(trial.stimulus), response(trial.response))
                for trial in condition.trials
            ),
            **changes,
        )
        for condition in subject.conditions
    )
    return replace(subject, conditions=tuple(conditions))
