"""Whether a trace follows its stimulus, and whether the fit describes how it does."""

from functools import partial

import numpy as np
from scipy.special import chdtri

from fdtlearn.fit.law.classes import FIXED_RATE, classify
from fdtlearn.fit.trace.findings import Findings
from fdtlearn.fit.trace.least_squares import TrajectoryFit, evidence
from fdtlearn.fit.trace.rates import mean_delay, time_constants
from fdtlearn.fit.trace.residuals import agreement_of_trials
from fdtlearn.fit.trace.selection import pure_delay
from fdtlearn.models.trace.parameters import ADAPTATION, DELAY, LAG, LOG_ADAPTATION_TIME, LOOP_DELAY
from fdtlearn.stats.measured import Measured
from fdtlearn.verdict import table
from fdtlearn.verdict.sequence import Tests
from fdtlearn.verdict.table import Check, against, outcome, refusal, untested


def fit_tests(found: Findings, inverse_nu: Measured) -> Tests:
    return {
        table.NOT_TRACKING: partial(_tracking, found),
        table.LEADS: partial(_lead, found),
        table.POOR_FIT: partial(_agreement, found),
        table.ADAPTS: partial(_adaptation, found),
        table.TOO_FAST: partial(_speed, found, inverse_nu),
        table.TOO_SLOW: partial(_forgetting, found),
    }


def _tracking(found: Findings) -> Check:
    check = _following(found)
    if not check.failed:
        return check
    shared = against(
        table.UNEXPLAINED,
        agreement_of_trials(found.conditions),
        f"Repeated trials agree, yet the fit explains only {found.explained.share:.0%} of what "
        "they share.",
        "If the stimulus is the spread of a frozen waveform, the cell fires to that: give it as "
        "`waveform`. Otherwise check that `stimulus` is what this subject follows.",
    )
    if shared.failed or not found.answers_plainly:
        return shared if shared.failed else check
    finding = "The response matches the stimulus far better than it does when shifted in time."
    return outcome(table.NOT_TRACKING, False, finding, "")


def _following(found: Findings) -> Check:
    share, is_clear = found.explained.share, found.explained.is_clear
    remedy = (
        "Check that `stimulus` is the quantity that this subject follows (for a fast noisy "
        "waveform, that may be its spread) and that the clocks agree. If so, record more "
        "repeats or use a larger stimulus."
    )
    finding = f"The fit explains {share:.0%} of the repeatable response."
    check = against(table.NOT_TRACKING, share, finding, remedy)
    if is_clear and not check.failed:
        return check
    raw = found.following
    if abs(raw.correlation) > table.RAW_CORRELATION and raw.chance < table.RAW_CHANCE:
        finding = (
            f"The raw response correlates with the stimulus at {raw.correlation:.2f}, throughout."
        )
        return against(table.NOT_TRACKING, abs(raw.correlation), finding, "", table.RAW_CORRELATION)
    if is_clear:
        return check
    finding = (
        "The response follows the stimulus no more than noise could by chance: the evidence is "
        f"{found.explained.evidence:.2f} of what is needed."
    )
    return against(table.NOT_TRACKING, found.explained.evidence, finding, remedy, 1)


def _agreement(found: Findings) -> Check:
    remedy = "So the fit failed, and its rates and errors are withheld. Look at the raw data."
    if not found.is_estimate:
        remedy += " For a cursor or an eye, give `response_type: estimate`."
    names = [record.condition.name for record in found.fit.recording.records]
    share = found.explained.share
    if share < table.NOT_TRACKING.limit:
        finding = f"The fit explains only {share:.0%} of the response."
        return against(table.POOR_FIT, share, finding, remedy, table.NOT_TRACKING.limit, "below")
    is_logged_cleanly = found.logging_noise < table.NOISY_STIMULUS.limit
    if is_logged_cleanly and (delay := mean_delay(found.fit)).high < _earliest(found):
        finding = (
            f"The fit needs a delay of {delay.value:.2g}, which is negative, yet the raw response "
            "does not lead the stimulus."
        )
        return refusal(table.POOR_FIT, finding, remedy)
    ratios = np.exp([error.log_rms.low for error in found.errors]) / found.raw_errors
    if np.isinf(ratios).any():
        finding = f"In condition {names[np.isinf(ratios).argmax()]}, the response is the stimulus."
        return refusal(table.POOR_FIT, finding, "Check that `response` is the right signal.")
    ratios = np.nan_to_num(ratios)
    if ratios.max() > table.MOST_ERROR_OVER_RAW:
        finding = (
            f"In condition {names[ratios.argmax()]}, the fit's error is at least "
            f"{ratios.max():.2g} "
            "times the raw distance between response and stimulus."
        )
        return against(table.POOR_FIT, ratios.max(), finding, remedy, table.MOST_ERROR_OVER_RAW)
    # On a periodic stimulus, a lag, a delay and a gain can each stand in for the others.
    is_periodic = any(np.isfinite(drive.frequency) for drive in found.drives)
    for name, error, raw in zip(names, found.errors, found.raw_errors, strict=True):
        if is_periodic and np.isnan(error.log_rms.value) and np.isfinite(raw):
            finding = f"In condition {name} the raw error is {raw:.3g}, yet the fit finds none."
            return refusal(table.POOR_FIT, finding, remedy)
    misfits = np.array([spectrum.misfit for spectrum in found.spectra])
    finding = (
        f"Beyond noise, the fit misses the measured gain and phase by at most {misfits.max():.0%}, "
        f"in condition {names[misfits.argmax()]}."
    )
    return against(table.POOR_FIT, misfits.max(), finding, remedy)


def _speed(found: Findings, inverse_nu: Measured) -> Check:
    fit = found.fit
    steps = [record.step for record in fit.recording.records]
    samples = float(np.median(time_constants(fit) / steps))
    finding = f"The median time constant is {samples:.3g} samples"
    remedy = (
        "Under half a sample, it cannot be told from a pure delay. Sample faster, or make the "
        "target harder to see so that the subject must average for longer."
    )
    check = against(table.TOO_FAST, samples, f"{finding}.", remedy)
    is_fixed = classify(inverse_nu) == FIXED_RATE
    # A pure delay reads ν = 1, so that class must also show that there is a memory.
    if not check.failed and is_fixed and not _has_memory(fit):
        remedy = "Add a condition in which the target moves abruptly, or record for longer."
        finding += ", but a pure delay fits as well."
        return outcome(table.TOO_FAST, True, finding, remedy, samples)
    return check


def _has_memory(fit: TrajectoryFit) -> bool:
    return evidence(pure_delay(fit), fit) > chdtri(len(fit.recording.records) + 1, 0.001)


def _forgetting(found: Findings) -> Check:
    fit = found.fit
    durations = [record.longest_run * record.step for record in fit.recording.records]
    share = float(np.median((time_constants(fit) + fit.local[:, LAG]) / durations))
    return against(
        table.TOO_SLOW,
        share,
        f"The median memory lasts {share:.2g} of a trial.",
        "So the response cannot be told from a running sum of the stimulus. Use longer trials "
        "and a slower target.",
    )


def _sample(found: Findings) -> float:
    return float(np.median([drive.step for drive in found.drives]))


def _earliest(found: Findings) -> float:
    """A learner with several time scales seems a little earlier than one with a single rate."""
    half_memory = float(np.median(time_constants(found.fit))) * found.fit.recording.time_unit / 2
    return -max(table.EARLIEST_SAMPLES * _sample(found), half_memory)


def _lead(found: Findings) -> Check:
    """The fit must show a lead, and the raw traces too."""
    fit, step = found.fit, _sample(found)
    latest, earliest = (
        mean_delay(fit, (DELAY, LAG, LOOP_DELAY)).high,
        -table.EARLIEST_SAMPLES * step,
    )
    if mean_delay(fit).high < earliest or fit.local[0, ADAPTATION] > table.ADAPTS.limit:
        latest = _raw_lag(found)
    finding = f"The response lags the stimulus by up to {latest / step:.1f} samples."
    if latest < earliest:
        finding = f"The response runs ahead of the stimulus, by {-latest / step:.1f} samples."
    remedy = (
        "Check that the clocks agree. If the subject predicts the target, use one that cannot be "
        "predicted, such as filtered noise. If it follows the rate of change, give that "
        "as `stimulus`."
    )
    return against(table.LEADS, latest / step, finding, remedy, earliest / step)


def _raw_lag(found: Findings) -> float:
    """Fast cycles pin the joint correlation's peak, so each periodic condition's phase counts."""
    raw = found.following
    by_phase = [
        spectrum.longest_lag(np.sign(raw.correlation)) * drive.step
        for spectrum, drive in zip(found.spectra, found.drives, strict=True)
        if np.isfinite(drive.frequency)
    ]
    # Noise swamps the changes first, and their peak then lies anywhere.
    changes = found.following_changes
    return min([raw.lag, *by_phase, *[changes.lag] * (changes.chance < table.CHANGES_CHANCE)])


def _adaptation(found: Findings) -> Check:
    """A response that stays close to the stimulus holds its level, whatever terms describe it."""
    if found.relative_raw_error < table.STAYS_CLOSE:
        finding = "The raw response stays close to the stimulus."
        return outcome(table.ADAPTS, False, finding, "")
    if "adaptation" not in found.terms:
        why = "`readout` leaves it out" if found.is_narrowed else "the data do not call for it"
        return untested(table.ADAPTS, f"No adaptation was fitted, since {why}.")
    strength = float(found.fit.local[0, ADAPTATION])
    finding = f"Adaptation takes back {max(strength, 0):.0%} of a sustained response."
    remedy = (
        "So the response signals change more than level. If the subject follows the stimulus's "
        "rate of change, give that as `stimulus`."
    )
    fades_in = np.exp(found.fit.local[0, LOG_ADAPTATION_TIME])
    is_brief = fades_in < np.median(time_constants(found.fit))
    limit = table.MOST_BRIEF_ADAPTATION if is_brief else None
    return against(table.ADAPTS, strength, finding, remedy, limit)
