"""Cautions leave a verdict standing, and appear beside it."""

import math
from collections.abc import Iterator

from fdtlearn.fit.drive.measuring import drive_levels, overall_speed, varied_axes
from fdtlearn.fit.law.classes import UNDETERMINED, band_of, classify, nu_interval, reciprocal
from fdtlearn.fit.trace.findings import Findings
from fdtlearn.fit.trace.stability import rate_asymmetry
from fdtlearn.stats.measured import Measured
from fdtlearn.verdict.table import FAST_TARGET, LARGE_RATE_CHANGE, UNEVEN_REST, Check, caution

_NO_MEASUREMENT = 10  # A log factor on the rate so large that the rate has no bearing on the fit


def design_cautions(found: Findings) -> Iterator[Check]:
    if any(math.isfinite(drive.frequency) for drive in found.drives):
        yield caution(
            "periodic",
            "The stimulus is periodic, so the subject may predict it instead of learning it. "
            "Confirm the result with a random stimulus.",
        )
    if found.levels < 2:
        return
    if found.levels == 2:
        yield caution(
            "two-levels",
            "With two levels of drive, the power law cannot be tested. Add a third.",
        )
    moving = [(overall_speed(d) / d.speed) ** 2 for d in found.drives if d.kind == "ramp"]
    if moving and max(moving) > UNEVEN_REST * min(moving):
        yield caution(
            "uneven-rest",
            "The ramps rest for a different share of the time in each condition. A learner that "
            "tunes its rate on the whole trial then reads a wrong ν. Use ramps that never rest.",
            max(moving) / min(moving),
            UNEVEN_REST,
        )
    size, pace = varied_axes(found.drives)
    if size != pace:
        yield caution(
            "one-axis",
            "Only the stimulus's size was varied, and on such a sweep a dead zone passes for "
            "ν = 2. Vary its time scale too."
            if size
            else "Only the stimulus's time scale was varied. Vary its size too.",
        )


def fit_cautions(found: Findings) -> Iterator[Check]:
    """For a subject that tracks."""
    drift, asymmetry = found.drift, rate_asymmetry(found.conditions)
    if _is_large(drift):
        yield caution(
            "rate-drift",
            f"The rate changes by a factor of about {math.exp(drift.value):.2g} from the start of "
            "a condition to its end. Interleave the conditions, and drop the first trials.",
            math.exp(drift.value),
        )
    if _is_large(asymmetry):
        yield caution(
            "asymmetric",
            f"Rises are followed about {math.exp(asymmetry.value):.2g} times as fast as falls. "
            "ν describes their average.",
            math.exp(asymmetry.value),
        )
    if found.levels > 1 and found.law.motion.is_felt:
        yield caution(
            "felt-drive",
            "The rates miss a power law in Ω, so ν is measured against the motion at the "
            "subject's own time scale, which they follow far better. That is typical of a learner "
            "that tunes its rate on the stimulus. Longer, slower stimuli bring the two together.",
        )
    if found.levels > 1:
        yield from _scaling_cautions(found)


def fragility(found: Findings) -> Iterator[Check]:
    """For a subject whose class was named."""
    if found.resampled and classify(own := found.law.inverse_nu()) == UNDETERMINED:
        _, low, high = nu_interval(own)
        yield caution(
            "few-stimuli",
            "The interval holds for these stimuli. Counting the misfit that all subjects share, "
            f"it is {low:.2f} to {high:.2f}, which names no class. Use longer or fresh stimuli.",
        )
    if found.law.freedom < 1:
        return
    band = band_of(reciprocal(found.inverse_nu.value))
    for index, record in enumerate(found.fit.recording.records):
        if drive_levels(found.drives[:index] + found.drives[index + 1 :]) < 2:
            continue
        nu = reciprocal(found.law.without(index).inverse_nu().value)
        if band_of(nu) != band:
            finding = f"Without condition {record.condition.name}, ν is {nu:.2f}: another class."
            yield caution("leave-one-out", f"{finding} Record more conditions near it.", nu)
            return


def _scaling_cautions(found: Findings) -> Iterator[Check]:
    if found.scaling_obstacle:
        yield caution("no-scaling-estimate", f"`nu_scaling` is empty: {found.scaling_obstacle}.")
        return
    if found.relative_error > FAST_TARGET:
        yield caution(
            "fast-target",
            f"The target is fast (Δ/Σ = {found.relative_error:.2f}), which biases the scaling "
            "laws and `nu_scaling`, but not the trajectory fit.",
            found.relative_error,
            FAST_TARGET,
        )
    fitted, scaled = found.inverse_nu, found.inverse_nu_scaling
    gap = abs(fitted.value - scaled.value)
    if gap > max(0.1 * abs(fitted.value), math.hypot(fitted.margin, scaled.margin)):
        cause = (
            "in some conditions the target is too fast for the scaling laws"
            if found.log_relative_errors.max() > math.log(FAST_TARGET)
            else "the scaling laws need, in every condition, a time constant far longer than a "
            "sample and far shorter than the stimulus's time scale"
        )
        yield caution(
            "estimates-differ",
            f"The scaling fit gives ν = {reciprocal(scaled.value):.2f}. The likely cause is that "
            f"{cause}. The verdict rests on the trajectory fit.",
            reciprocal(scaled.value),
        )


def _is_large(log_change: Measured) -> bool:
    least = max(math.log(LARGE_RATE_CHANGE), 1.7 * log_change.margin)
    return least < abs(log_change.value) < _NO_MEASUREMENT
