"""Fit the mean response of subjects who saw the same stimuli, and jackknife over them."""

import hashlib
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fdtlearn.fit.evidence import Evidence, Labels
from fdtlearn.fit.law.rate_law import rate_law
from fdtlearn.fit.trace.findings import Findings, fit_conditions
from fdtlearn.fit.trace.least_squares import TrajectoryFit, minimise
from fdtlearn.fit.trace.rates import mean_delay
from fdtlearn.fit.trace.records import finite_or_zero
from fdtlearn.fit.trace.subject import KindPart
from fdtlearn.settings import Settings
from fdtlearn.stats.measured import Measured
from fdtlearn.traces import Array, Condition, Indices, Subject, Trial

QUANTITIES = ("inverse_nu", "log_rate", "delay")
FEWEST_UNITS = 3
_SHORT_RECORD = 500  # Samples
_HOPELESS = 0.2  # An error of 1/ν at which the bias of summed likelihoods outweighs their noise


@dataclass(frozen=True, eq=False)
class MeanResponse:
    """`quantities` holds each of `QUANTITIES`."""

    found: Findings
    part: KindPart
    subjects: list[str]
    quantities: dict[str, Measured]


def are_too_short(subjects: Sequence[Evidence]) -> bool:
    """Whether most say next to nothing alone. Only then does their mean response do better."""
    lengths = [c.n_samples / c.n_trials for each in subjects for c in each.conditions]
    useful = sum(
        bool(each.profile) and each.fitted.inverse_nu.error < _HOPELESS for each in subjects
    )
    return max(lengths, default=0) <= _SHORT_RECORD and useful < len(subjects) / 2


def fit_mean_response(
    members: Sequence[tuple[Subject, KindPart]], settings: Settings
) -> MeanResponse | None:
    """None unless nearly all of the subjects saw the same stimuli."""
    signatures = [_signature(part.conditions) for _, part in members]
    common, count = Counter(signatures).most_common(1)[0]
    shared = [member for member, its in zip(members, signatures, strict=True) if its == common]
    units = [Labels(subject.name, animal=subject.animal or "").unit for subject, _ in shared]
    if len(set(units)) == 1:
        units = [Labels(subject.name).unit for subject, _ in shared]
    if not common or count < 0.8 * len(members) or len(set(units)) < FEWEST_UNITS:
        return None
    part = _merged([part for _, part in shared])
    found = fit_conditions(part.conditions, part.drives, shared[0][0], settings.max_delay)
    names = sorted(set(units))
    weights = np.not_equal.outer(units, names) * 1.0
    trials = [[len(_by_name(own)[c.name].trials) for _, own in shared] for c in part.conditions]
    owners = [np.repeat(np.arange(count), each) for each in trials]
    draws = np.array([_quantities(found, fit) for fit in _refits(found.fit, owners, weights)])
    # Resampling subjects shows the noise, but not the error of the drives or of the power law.
    shared_error = replace(found.law, count_noise=False).inverse_nu()
    own = (
        shared_error if found.levels > 1 else Measured(),
        Measured(found.log_rate.value, 0.0),
        Measured(mean_delay(found.fit).value, 0.0),
    )
    quantities = {
        name: Measured.jackknife(measured.value, column, names).widened_by("rate law", measured)
        for name, measured, column in zip(QUANTITIES, own, draws.T, strict=True)
    }
    found = replace(found, resampled=quantities["inverse_nu"])
    return MeanResponse(found, part, [subject.name for subject, _ in shared], quantities)


def _signature(conditions: Sequence[Condition]) -> frozenset[tuple[str, float, bytes]]:
    return frozenset(
        (each.name, float(f"{each.step:.4g}"), hashlib.sha256(trial.stimulus.tobytes()).digest())
        for each in conditions
        for trial in each.trials
    )


def _by_name(part: KindPart) -> dict[str, Condition]:
    return {condition.name: condition for condition in part.conditions}


def _merged(parts: Sequence[KindPart]) -> KindPart:
    """One subject whose trials are everyone's, with those that clearly run against it flipped."""
    signs = [_sign(part.conditions) for part in parts]
    usual = 1 if sum(signs) >= 0 else -1
    conditions = []
    for first in parts[0].conditions:
        own = [_by_name(part)[first.name] for part in parts]
        trials = [
            trial if sign != -usual else _flipped(trial, condition)
            for condition, sign in zip(own, signs, strict=True)
            for trial in condition.trials
        ]
        masked = sum((Counter(condition.masked) for condition in own), Counter[str]())
        # Each subject had an order of its own.
        unordered = tuple(replace(trial, order=None) for trial in trials)
        conditions.append(replace(first, trials=unordered, masked=masked))
    reading = replace(
        parts[0].reading,
        cautions={code: words for part in parts for code, words in part.reading.cautions.items()},
        left_out={name: fault for part in parts for name, fault in part.reading.left_out.items()},
    )
    return replace(parts[0], conditions=conditions, reading=reading, left_out=[])


def _sign(conditions: Sequence[Condition]) -> int:
    """Zero where it is unclear, since flipping by noise would make noise look like tracking."""
    products = norms = count = 0.0
    for trial in (trial for condition in conditions for trial in condition.trials):
        known = np.isfinite(trial.response)
        if known.sum() > 2:
            pair = np.array([trial.stimulus[known], trial.response[known]])
            pair -= pair.mean(axis=1, keepdims=True)
            products += pair[0] @ pair[1]
            norms += np.linalg.norm(pair, axis=1).prod()
            count += known.sum()
    return int(np.sign(products)) if abs(products) * math.sqrt(count) > 3 * norms else 0


def _flipped(trial: Trial, condition: Condition) -> Trial:
    level = np.nanmean(np.concatenate([each.response for each in condition.trials]))
    return replace(trial, response=2 * level - trial.response)


def _refits(fit: TrajectoryFit, owners: list[Indices], weights: Array) -> list[TrajectoryFit]:
    """Each draw weighs each trial by its owner's row of `weights`."""
    recording, responses = fit.recording, []
    for record, owner in zip(recording.records, owners, strict=True):
        places = {id(trial): place for place, trial in enumerate(record.condition.trials)}
        means = []
        for run in record.runs:
            shares = weights[owner[[places[id(trial)] for trial in run]]].T
            traces = np.array([trial.response for trial in run])
            means.append(shares @ finite_or_zero(traces) / (shares @ np.isfinite(traces)))
        scaled = (np.hstack(means) - recording.response_centre) / recording.response_unit
        # Where only the unit that is left out has a sample, the mean stays as it was.
        responses.append(
            np.where(np.isfinite(scaled), scaled, record.response) * (record.root_weight > 0)
        )
    fits = []
    for draw in zip(*responses, strict=True):
        records = [replace(r, response=new) for r, new in zip(recording.records, draw, strict=True)]
        fits.append(minimise(fit.with_records(records), iterations=8, tolerance=1e-6))
    return fits


def _quantities(found: Findings, fit: TrajectoryFit) -> tuple[float, float, float]:
    drawn = Findings(fit, {})
    inverse_nu = math.nan
    if found.levels > 1:
        inverse_nu = rate_law(fit, found.law.motion).inverse_nu().value
    return inverse_nu, drawn.log_rate.value, mean_delay(fit).value
