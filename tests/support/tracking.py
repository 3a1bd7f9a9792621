"""Simulated cells, and ways to spoil them, for tests of the estimator."""

from dataclasses import replace

from fdtlearn.estimating import measure_subject, pool_groups
from fdtlearn.experiments.simulate.readouts import Gaussian
from fdtlearn.experiments.simulate.stimuli import crossed, draw_targets
from fdtlearn.experiments.simulate.subjects import simulate_subject
from fdtlearn.fit.evidence import Evidence, Fitted
from fdtlearn.pipeline.tables import verdicts as rows
from fdtlearn.settings import Settings
from fdtlearn.traces import Trial
from fdtlearn.verdict.check import Judgement
from fdtlearn.verdict.judgement import judge

STEP = 0.02


def targets(shape="ou", sizes=(0.25, 0.5, 1), timescales=(2, 8), duration=60, repeats=2, seed=0):
    return draw_targets(crossed(shape, sizes, timescales), duration, STEP, repeats, seed)


def cell(tracker, shown=None, noise=0.05, name="cell", **options):
    return simulate_subject(name, tracker, shown or targets(), Gaussian(noise), **options)


def judged(subject):
    """One judgement for each kind of stimulus."""
    groups = pool_groups(measure_subject(subject, Settings()), Settings())
    return [judge(group.members[0]) for group in groups]


def estimate(subject):
    (only,) = judged(subject)
    return AsRows(only)


class AsRows:
    """An estimate as the tables show it, with the summary's columns as attributes."""

    def __init__(self, found):
        self.judgement, self.evidence, self.row = found, found.evidence, rows.summary_row(found)
        self.conditions, self.checks = [*rows.condition_rows(found)], [*rows.check_rows(found)]
        self.trajectories = found.evidence.curves.get("trajectories", [])
        self.errors = next(iter(found.evidence.curves.get("errors", [])), {})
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


def with_exponent(inverse_nu, **fitted):
    """What a check is given of a trace with these numbers."""
    return Judgement(Evidence(model="trace", fitted=Fitted(inverse_nu, **fitted)))
