"""Reports of an estimate, as a hand on a slider gives them.

What is seen of the belief passes through the hand's habits, so a Kalman filter follows four
things: the belief, which slips; an offset of the hand, which sways; a factor on the gain, which
drifts; and the last report's jitter, which a slow hand does not start from. A miss follows
Student's t with 4 degrees of freedom. A report is scored by the mass of its cell on the slider's
grid, so that staying, rounding and the slider's ends share one unit. docs/learners.md has the
equations.
"""

import math
from collections import namedtuple
from typing import Any

import numpy as np

from fdtlearn.compiled import compiled, inlined
from fdtlearn.lanes import LANES, Lanes, exp, first, get, named_rows, put
from fdtlearn.models.answers.session import (
    FIRST_ESTIMATE,
    Session,
    in_lanes,
    record,
    tell,
    update_each,
)
from fdtlearn.models.answers.slider import LEAST_NOISE, Slider, on_slider
from fdtlearn.models.learners.learner_model import (
    IS_FIRST,
    OFF,
    OPTIONS,
    OUTCOME,
    STATE_SIZE,
    STEP_SIZE,
    UPDATES,
    Parameter,
    positive,
    real,
)
from fdtlearn.traces import Array

# Lengths are in sds of the outcomes.
PARAMETERS = (
    positive("noise", 0.3, 1.2),
    positive("update_noise", 0.15, 1.2),  # Of the size of a typical move on this error
    Parameter("pull", 0.5, typical=0.6),  # The share of the noise that is a slip of the belief
    real("anchoring", 0.0, 0.1),  # Of the report, towards the middle
    real("leak", 0.0, 0.06),  # Of the belief, at each step
    # Of the report. With more, a belief off to one side could make any learner lopsided.
    Parameter("offset", 0.0, -0.25, 0.25, sd=0.7),
    real("update_bias", 0.0, 0.1),  # Of the belief, at each step
    Parameter("inertia", 0.0, -0.6, 0.9, sd=0.55),
    Parameter("jitter", 0.3),  # The share of the hand's noise that inertia does not pass on
    positive("sway", 0.08, 1.2, typical=OFF),
    positive("gain_drift", 0.06, 1.2, typical=OFF),
    Parameter("lapse", 0.003, 0.0, 0.5, typical=OFF),
    Parameter("copying", 0.01, 0.0, 0.5, typical=OFF),
    Parameter("staying", 0.1, sd=2.5, typical=OFF),
    real("staying_slope", 1.0, 1.0),  # The fall of its log odds, for each typical error more
    real("skipping", 0.5, 0.7),  # The share of an update that is dropped where the report stays
)
BY_CONDITION = "noise"
_SHARED = len(PARAMETERS)
_Named = namedtuple("_Named", [each.name for each in PARAMETERS])  # type: ignore[misc]
FREEDOM = 4
_LEAST_NOISE = LEAST_NOISE / 2
UNIT_NOISE = math.sqrt(1 - _LEAST_NOISE**2)  # The `noise` at which a miss has a scale of one
_SWAY_KEPT, _DRIFT_KEPT = 0.87, 0.975  # At each step: memories of 7 and of 40 steps
_FARTHEST = 4.0  # Typical errors, beyond which staying grows no rarer
_TINY = 1e-12


@compiled
def report_steps(
    update: Any,
    session: Session,
    parameters: Array,
    sees_gaps: bool,
    draws: Array,
    likelihoods: Array,
    out: Array,
    inner: Array,
) -> None:
    """Fill each step's `likelihoods`, with a lane for each set of `parameters`.

    A set has a row for each condition: PARAMETERS, the regressors' weights and the learner's own.
    The first set also fills `out`, with the rest of `Steps`, and any of `inner`.
    With `draws` the answers are simulated, from a row of misses in units of their
    scale, one of slips after updates, and two that are uniform.
    """
    outcomes, regressors, slider = session.outcomes[:, 0], session.regressors, session.slider
    told, given = session.told, session.answers
    estimates, errors, moves, answers, expectations = out[0], out[1], out[2], out[3], out[4]
    values, apart, states = np.zeros((1, LANES)), np.zeros(1), np.zeros((LANES, STATE_SIZE + 1))
    step = np.zeros(STEP_SIZE + session.told.shape[1])
    is_simulated, middle, unit = draws.shape[1] > 0, slider.middle, slider.unit
    lowest, highest = 2 * slider.lowest - slider.highest, 2 * slider.highest - slider.lowest
    reachable = slider.highest - slider.lowest + slider.grid
    # The filter's means, and their covariances
    belief = sway = drift = jitter = bb = bs = bd = ss = sd = dd = jb = js = jd = jj = 0.0
    last = seen = move = updates = 0.0
    for trial in session.sequence:
        shared, own = in_lanes(parameters, session.conditions[trial], _SHARED + len(regressors))
        p, step[:STEP_SIZE] = named_rows(_Named, shared), session.settings[trial]
        steady, kept = (p.noise**2 + _LEAST_NOISE**2) * unit**2, 1 - p.anchoring
        swaying, drifting = (p.sway * unit) ** 2, p.gain_drift**2
        stay_odds = p.staying / (1 - p.staying) * exp(p.staying_slope)
        is_new = not session.continues[trial]
        if is_new:
            belief = middle + (step[FIRST_ESTIMATE] - middle - p.offset * unit) / kept
            states[:], updates, sway, drift, bs, bd, sd = 0, 0, 0.0, 0.0, 0.0, 0.0, 0.0
            bb, ss, dd = 0.0, swaying, drifting
        step[OPTIONS], step[IS_FIRST], last, seen, has_started = 1, 1, np.nan, np.nan, False
        for i in range(session.starts[trial], session.starts[trial + 1]):
            aim = middle + kept * (belief - middle) + p.offset * unit
            for n in range(len(regressors)):
                aim += get(shared, _SHARED + n) * regressors[n, 0, i]
            has_last = not math.isnan(last)
            inertia = p.inertia if has_last else 0.0
            expected = aim + sway + (inertia * (last - jitter - aim) if has_last else 0.0)
            reach = kept * (1 - inertia)
            # This error has no learner in it, so none can win by shaping the noise or the stays.
            error = abs(seen - last) / slider.typical_error
            is_known = not math.isnan(error)
            size = slider.typical_move * (error if is_known else 1.0)
            fresh = steady + (p.update_noise * size) ** 2
            # A belief slips only as it is updated.
            bb += p.pull * fresh * (not math.isnan(seen) if has_started else not is_new)
            on_belief, on_sway = reach * bb + bs - inertia * jb, reach * bs + ss - inertia * js
            on_drift, on_last = reach * bd + sd - inertia * jd, reach * jb + js - inertia * jj
            of_hand = (1 - p.pull) * fresh + _TINY * steady
            variance = reach * on_belief + on_sway - inertia * on_last + of_hand
            on_jitter = p.jitter * of_hand
            jitter, jb, js, jd, jj = 0.0, 0.0, 0.0, 0.0, on_jitter
            odds = stay_odds * exp(-p.staying_slope * min(error, _FARTHEST)) if is_known else 0
            stay = odds / (1 + odds)
            # A belief that moves on decides whether the report does, so one that moved lay further.
            selection = 0.0
            if is_known:
                away = (expected - last) / math.sqrt((expected - last) ** 2 + bb + _TINY * steady)
                selection = away * (1 - p.skipping) * p.staying_slope / slider.typical_move
                expected += stay * selection * reach * on_belief
            answer, copying = given[i], 0.0 if math.isnan(seen) else p.copying
            if is_simulated:
                draw, drawn = draws[2, i], draws[0, i]
                answer = first(expected + math.sqrt(variance) * drawn)
                if draw < first(stay + (1 - stay) * (p.lapse + copying)):
                    answer = seen + math.sqrt(first(steady)) * drawn
                if draw < first(stay + (1 - stay) * p.lapse):
                    answer = slider.lowest - slider.grid / 2 + draws[3, i] * reachable
                answer = last if draw < first(stay) else on_slider(answer, slider)
            put(likelihoods, i, 1.0)
            answers[i], expectations[i] = answer, first(expected)
            if not math.isnan(answer):
                mass, miss = _cell(answer, expected, variance, slider)
                meant = (1 - stay) * (1 - p.lapse - copying) * mass
                other = p.lapse * slider.grid / reachable
                if not math.isnan(seen):
                    other += copying * _cell(answer, seen, steady, slider)[0]
                stayed = stay if answer == last else 0.0
                total = meant + (1 - stay) * other + stayed
                if has_started:
                    put(likelihoods, i, total)
                if has_started or not is_new:
                    # Each way of answering moves the filter by its share of the answer's chance.
                    share, dropped = meant / total, stayed / total * p.skipping
                    precision = 1 / (variance + slider.rounding)
                    pull = share * miss * precision
                    loss = share * precision * (1 - (1 - share) * min(miss**2 * precision, 9.0))
                    belief += on_belief * pull - dropped * move
                    belief += bb * selection * (stay * share - (1 - stay) * stayed / total)
                    sway, drift = sway + on_sway * pull, drift + on_drift * pull
                    bb, bs = bb - loss * on_belief**2, bs - loss * on_belief * on_sway
                    bd, ss = bd - loss * on_belief * on_drift, ss - loss * on_sway**2
                    sd, dd = sd - loss * on_sway * on_drift, dd - loss * on_drift**2
                    jitter, lost = on_jitter * pull, -loss * on_jitter
                    jb, js, jd = lost * on_belief, lost * on_sway, lost * on_drift
                    jj += lost * on_jitter
                elif not is_simulated:  # The first report only says where the belief began.
                    belief += miss / kept
                    bb, bs, jb = (variance + slider.rounding) / kept**2, -ss / kept, -jj / kept
                has_started = True
            # Past these, a filter or a learner has run away, and would overflow.
            belief, drift = min(max(belief, lowest), highest), min(max(drift, -1.0), 1.0)
            bb = min(max(bb, 0.0), (highest - lowest) ** 2)
            last, seen, before, move = answer, outcomes[i], belief, 0.0
            carry = 1.0
            if sees_gaps or not math.isnan(seen):
                step[OUTCOME], step[UPDATES] = seen, updates
                tell(step, told, i)
                put(values, 0, before)
                update_each(update, values, apart, states, own, step)
                step[IS_FIRST], updates, move = 0, updates + 1, get(values, 0) - before
            if len(inner):
                inner[i, 0], inner[i, 1] = first(before), first(stay)
                record(inner, i, 2, states[0])
            if not math.isnan(seen):
                # What is left of a slip: one less the gain, which a tiny error cannot show
                gap = seen - before
                carry = min(max(1 - move * gap / (gap**2 + _TINY * steady), 0.0), 1.0)
            carry, learnt, move = carry * (1 - p.leak), move, move * (1 + drift)
            estimates[i], errors[i], moves[i] = first(before), seen - first(before), first(learnt)
            after = before + move
            belief = after - p.leak * (after - middle) + p.update_bias * unit
            belief += draws[1, i] if is_simulated else 0.0
            with_drift = carry * bd + learnt * dd
            bb = carry * (carry * bb + learnt * bd) + learnt * with_drift
            bs, bd = _SWAY_KEPT * (carry * bs + learnt * sd), _DRIFT_KEPT * with_drift
            sway, drift, sd = _SWAY_KEPT * sway, _DRIFT_KEPT * drift, _SWAY_KEPT * _DRIFT_KEPT * sd
            jb, js, jd = carry * jb + learnt * jd, _SWAY_KEPT * js, _DRIFT_KEPT * jd
            ss = swaying + _SWAY_KEPT**2 * (ss - swaying)
            dd = drifting + _DRIFT_KEPT**2 * (dd - drifting)


@inlined
def _density(miss: Lanes, variance: Lanes) -> Lanes:
    core = FREEDOM / (FREEDOM * variance + miss**2)
    return 3 / 8 * (variance * core) ** 2 * math.sqrt(core)


@inlined
def _below(miss: Lanes, variance: Lanes) -> Lanes:
    """Student's distribution function, which at 4 degrees of freedom is a cubic."""
    sine = miss / math.sqrt(miss**2 + FREEDOM * variance)
    return 0.5 + sine * (3 - sine**2) / 4


@inlined
def _cell(answer: float, expected: Lanes, variance: Lanes, slider: Slider) -> tuple[Lanes, Lanes]:
    """The mass of a report's cell, and its miss. A cell at an end takes in all beyond it."""
    miss, half = answer - expected, slider.grid / 2
    if answer <= slider.low_end:
        return _below(miss + half, variance), min(miss, 0.0)
    if answer >= slider.high_end:
        return _below(half - miss, variance), max(miss, 0.0)
    if slider.rounding:
        return _below(miss + half, variance) - _below(miss - half, variance), miss
    return _density(miss, variance) * slider.grid, miss
