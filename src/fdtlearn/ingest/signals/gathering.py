"""Gather evenly sampled runs into a Subject."""

import hashlib
import weakref
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from fdtlearn.errors import InputError
from fdtlearn.ingest.cautions import Cautions, ReadingCaution, as_text
from fdtlearn.ingest.signals.cleaning import Stray, fill_gaps
from fdtlearn.ingest.signals.run import ConditionRuns, Run
from fdtlearn.ingest.signals.tasks import as_meant, regressors_of
from fdtlearn.ingest.signals.waveform import without_fast_response
from fdtlearn.ingest.study.schema import StudyFile
from fdtlearn.ingest.text.names import as_texts, listing, spelling
from fdtlearn.ingest.text.values import in_seconds
from fdtlearn.labels import natural
from fdtlearn.traces import Array, Condition, FastSummary, Subject, Trial

_PROBES = 32
_UNEVEN_DRIVE, _ENOUGH_MOVES = 10, 30  # Over so many moves, chance gives no such factor.


_in_use: weakref.WeakValueDictionary[bytes, Array] = weakref.WeakValueDictionary()


def _shared(values: Array) -> Array:
    """The one array with this content, so that equal stimuli are stored once."""
    values = np.ascontiguousarray(values)
    key = hashlib.sha256(values.data).digest()
    if (known := _in_use.get(key)) is None:
        known = _in_use[key] = values.copy()
    return known


def build_subject(
    name: str,
    group: str,
    animal: str | None,
    runs_of: dict[str, ConditionRuns],
    study: StudyFile,
    covariates: dict[str, float],
) -> Subject:
    every = [run for repeats in runs_of.values() for run in repeats.runs.values()]
    omitted = sum((run.omitted for run in every), Counter[str]())
    cautions = as_meant(runs_of, study, omitted)
    every = [run for repeats in runs_of.values() for run in repeats.runs.values()]
    if not any(_has_values(run.observed) for run in every):
        for run in every:
            run.observed = None
    _order_by_clock(every)
    conditions = []
    strays: dict[str, list[tuple[Stray, str]]] = defaultdict(list)
    fast = _take_out_fast_response(every)
    if fast and not fast.removed:
        cautions[ReadingCaution.WAVEFORM_EXPLAINS_NOTHING] = (
            "A fast response to `waveform` explains next to none of the noise, so the response was "
            "left as it is. Check that it is the waveform that was played, and that the "
            "clocks agree."
        )
    for condition in sorted(runs_of, key=natural):
        repeats = runs_of[condition]
        runs = [repeats.runs[trial] for trial in sorted(repeats.runs, key=natural)]
        usable = [run for run in runs if np.isfinite(run.stimulus).sum() > 1]
        for run in runs:
            cautions |= run.cautions
            for stray in run.strays:
                place = f"condition {condition}" + f", trial {run.name}" * bool(run.name)
                strays[stray.signal].append((stray, place))
        if len(usable) < len(runs):
            cautions[ReadingCaution.UNUSABLE_TRIALS] = (
                f"Trials with under two samples of the stimulus were left out, as in condition "
                f"{condition}. A trial is a whole run through time: if each row is one step of a "
                "task, number the steps in `time`, not in `trial`."
            )
        if usable:
            conditions.append(_build_condition(condition, repeats, usable, cautions, study))
    for signal, found in strays.items():
        code = ReadingCaution.STIMULUS_CODES if signal == "stimulus" else ReadingCaution.MISS_CODES
        cautions[code] = f"{cautions.get(code, '')} {_masked_strays(found)}".strip()
    trials = [("trials", list(repeats.runs)) for repeats in runs_of.values()]
    for what, names in [("conditions", list(runs_of)), *trials]:
        counts = Counter(map(spelling, names))
        if alike := sorted(each for each in names if counts[spelling(each)] > 1):
            cautions[ReadingCaution.SIMILAR_LABELS] = (
                f"The {what} {listing(alike)} differ only in spelling, and were kept apart. If "
                f"they are one {what[:-1]}, spell them alike."
            )
    every = [run for run in every if len(run.stimulus) > 1]
    kinds = {run.response_kind for run in every}
    kind = kinds.pop() if len(kinds) == 1 else "trace" if kinds else None
    in_steps = bool(every) and all(run.in_steps for run in every)
    has_outcomes = any(run.observed is not None or run.reward is not None for run in every)
    if in_steps and kind in ("estimate", "choices") and not has_outcomes:
        cautions[ReadingCaution.NO_OUTCOMES] = (
            "No outcomes were given, so the subject is taken to have seen `stimulus` itself. If it "
            "saw noisy outcomes or rewards, give them as `observed` or `reward`."
        )
    return Subject(
        name,
        tuple(conditions),
        group,
        animal,
        as_text(cautions),
        kind,
        in_steps,
        study.readout,
        dict(omitted),
        fast=fast,
        options=max((len(run.keys.options or "10") for run in every), default=2),
        has_stimulus=all(run.has_stimulus for run in every),
        covariates=covariates,
        carry_over=study.carry_over,
    )


def _masked_strays(found: list[tuple[Stray, str]]) -> str:
    values, (first, place) = np.concatenate([each.values for each, _ in found]), found[0]
    levels = " or ".join(f"{each:g}" for each in list(dict.fromkeys(values.tolist()))[:4])
    return (
        f"`{first.signal}` holds {levels} {f'{len(values)} times, first ' * (len(values) > 1)}at "
        f"time {first.times[0]:g} of {place}. That is out of place among the other values, so it "
        f"was masked as {'an odd reward' if first.signal == 'reward' else 'a code or a slip'}."
    )


def _take_out_fast_response(runs: list[Run]) -> FastSummary | None:
    runs = [run for run in runs if run.played]
    if not runs:
        return None
    played = [run.played for run in runs if run.played]
    responses, summary = without_fast_response(played, [run.response for run in runs])
    for run, response in zip(runs, responses, strict=True):
        run.response, run.played = response, None
    return summary


def _order_by_clock(runs: list[Run]) -> None:
    """A clock that runs on from one trial to the next gives their order."""
    ordered = sorted(runs, key=lambda run: run.start)
    ends = [run.start + run.step * (len(run.stimulus) - 1.5) for run in ordered]
    follow = all(end < run.start for end, run in zip(ends, ordered[1:], strict=False))
    if follow and len(runs) > 1 and not any(run.order for run in runs):
        for place, run in enumerate(ordered, 1):
            run.order = place


def _has_values(signal: Array | None) -> bool:
    return signal is not None and bool(np.isfinite(signal).any())


def _build_condition(
    name: str, repeats: ConditionRuns, runs: list[Run], cautions: Cautions, study: StudyFile
) -> Condition:
    longest = max(runs, key=lambda run: len(run.stimulus))
    for run in runs:
        if abs(run.step / longest.step - 1) > 0.02:
            raise InputError(
                f"{run.source} is sampled every {run.step:.6g}, but {longest.source} every "
                f"{longest.step:.6g}, and both are in condition {name}. Give them separate "
                "conditions, or set one `step` in study.yaml."
            )
    _borrow_stimuli(runs)
    trials, guessed = [], 0
    masked: Counter[str] = Counter()
    for run in runs:
        unknown = run.mask_unknown_stimulus()
        masked.update(run.masked)
        observed = None
        # In a task in steps, a gap is a step on which nothing was shown, even if it is all of them.
        keeps_gaps = run.is_task and (_has_values(run.observed) or not _has_values(run.reward))
        if run.observed is not None and (keeps_gaps or _has_values(run.observed)):
            observed = _shared(run.observed if keeps_gaps else fill_gaps(run.observed))
            unknown |= ~np.isfinite(run.observed) & (not keeps_gaps)
        guessed += int(np.count_nonzero(unknown))
        stimulus = _shared(fill_gaps(run.stimulus))
        trial = Trial(stimulus, run.response, observed, run.reward, run.order, run.name)
        forced, regressors = run.beside.get("forced"), regressors_of(run, study)
        columns = {name: as_texts(run.beside[f"learner {name}"]) for name in study.step_columns}
        trials.append(
            replace(
                trial, counter=run.counter, forced=forced, regressors=regressors, columns=columns
            )
        )
    share = guessed / sum(len(run.stimulus) for run in runs)
    if share > 0.05:
        cautions[ReadingCaution.STIMULUS_GAPS] = (
            f"{share:.0%} of the stimulus (or of `observed`) in condition {name} is missing and "
            "was bridged by straight lines, which understates its motion. Supply it throughout, or "
            "make the parts either side of a long gap separate trials."
        )
    if (spread := _spread_of_motion(trials)) > _UNEVEN_DRIVE:
        cautions[ReadingCaution.UNEVEN_DRIVE] = (
            f"The trials of condition {name} differ {spread:.0f}-fold in how much the stimulus "
            "moves, and were taken as one level of drive. Let `condition` name the setting of the "
            "motion, and not the block or the file."
        )
    if _is_white(trials[0].stimulus):
        cautions[ReadingCaution.WHITE_STIMULUS] = (
            f"The stimulus of condition {name} is nearly white noise, too fast for any learner to "
            "follow. If the subject tracks its spread, give the commanded spread as `stimulus` "
            "with `stimulus_transform: log`, or else take it from the waveform with `envelope`."
        )
    declared = {key: in_seconds(value, longest.step) for key, value in repeats.declared.items()}
    return Condition(
        name, longest.step, tuple(trials), repeats.dimensions, repeats.kind, declared, {**masked}
    )


def _spread_of_motion(trials: list[Trial]) -> float:
    """The largest mean squared move over the smallest, in trials with moves enough to tell."""
    stimuli = {id(trial.stimulus): trial.stimulus for trial in trials}
    moves = map(np.diff, stimuli.values()) if len(stimuli) > 1 else ()
    motion = [float(np.mean(m**2)) for m in moves if np.count_nonzero(m) >= _ENOUGH_MOVES]
    least = min(motion, default=0.0)
    return max(motion) / least if least else 1.0


def _is_white(stimulus: Array) -> bool:
    """Whether the stimulus forgets its value within a few samples, as no tracked quantity can."""
    centred = stimulus[:20_000] - stimulus[:20_000].mean()
    power = centred @ centred
    lagged = [abs(centred[lag:] @ centred[:-lag]) for lag in (3, 5, 7)]
    return bool(len(centred) >= 500 and max(lagged) < 0.2 * power)


def _borrow_stimuli(runs: list[Run]) -> None:
    """Fill a trial's missing stimulus from its repeats, so that they can still be averaged."""
    if all(np.isfinite(run.stimulus).all() for run in runs):
        return
    families: list[tuple[Array, list[Run]]] = []
    # A few samples point to the likely family, so that no run is compared with all the others.
    holders: dict[tuple[int, int, float], list[int]] = defaultdict(list)
    for run in runs:
        size = len(run.stimulus)
        places = np.linspace(0, size - 1, _PROBES).astype(int).tolist()
        probes = [
            (size, at, float(run.stimulus[at])) for at in places if np.isfinite(run.stimulus[at])
        ]
        votes = Counter(family for probe in probes for family in holders[probe][:_PROBES])
        likely = (family for family, _ in votes.most_common(_PROBES // 4))
        family = next((n for n in likely if _repeats(families[n][0], run.stimulus)), len(families))
        if family == len(families):
            families.append((run.stimulus.copy(), []))
        stimulus, members = families[family]
        for probe in probes:
            if not members or np.isnan(stimulus[probe[1]]):
                holders[probe].append(family)
        np.copyto(stimulus, run.stimulus, where=~np.isfinite(stimulus))
        members.append(run)
    for stimulus, members in families:
        for run in members:
            run.mask_unknown_stimulus()
            run.stimulus = stimulus


def _repeats(one: Array, other: Array) -> bool:
    if len(one) != len(other):
        return False
    both = np.isfinite(one) & np.isfinite(other)
    return bool(both.mean() > 0.25 and np.array_equal(one[both], other[both]))
