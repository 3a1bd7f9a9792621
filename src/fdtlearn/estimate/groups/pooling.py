"""A group's verdict, from its subjects' rows of the summary."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from fdtlearn.estimate.exponent.classes import PARAMETRIC_OR_NESTED, UNDETERMINED, classes_touched
from fdtlearn.estimate.groups.mean_response import Resampled, fit_mean_response
from fdtlearn.estimate.groups.meta_analysis import Combined, combine_by_animal, units_of
from fdtlearn.estimate.measured import Z_95, Measured, reciprocal
from fdtlearn.estimate.subjects.estimating import UNUSABLE, Estimate, describe, split_by_kind
from fdtlearn.estimate.subjects.rows import Row
from fdtlearn.estimate.verdict.checks import (
    Check,
    caution,
    model_dependence,
    plausible_range,
    precision,
)
from fdtlearn.estimate.verdict.judgement import (
    CLEAR,
    Judgement,
    interval_columns,
    log_columns,
    nu_columns,
)
from fdtlearn.settings import Settings
from fdtlearn.traces import Subject

# Reasons under which a subject's 1/ν is sound, however uncertain.
_HAS_EXPONENT = (CLEAR, "imprecise", "model-dependent")
_SILENT = ("not-tracking", UNUSABLE, "fit-failed")
_NO_RATE = (*_SILENT, "too-fast", "too-slow", "leads")
SHORT_RECORD = 500


@dataclass(frozen=True, eq=False)
class Group:
    """`subjects` are the summary's rows by name. `resampled` comes with a mean response."""

    estimate: Estimate
    subjects: pd.DataFrame
    resampled: dict[str, Resampled] = field(default_factory=dict)


def estimate_group(
    subjects: pd.DataFrame,
    longest_condition: float,
    load: Callable[[], Iterable[Subject]],
    settings: Settings,
) -> Group:
    """`load` gives the traces, which are read only if the mean response is to be fitted."""
    name, subjects = subjects["group"].iloc[0], subjects.set_index("subject")
    counts = ";".join(f"{verdict}:{n}" for verdict, n in Counter(subjects["verdict"]).most_common())
    labels = {"group": name, "n_subjects": len(subjects), "counts": counts}
    if len(subjects) == 1:
        row = subjects.iloc[0].to_dict() | {"pooling": "single-subject", "n_pooled": 1}
        return Group(Estimate(row | labels, [], []), subjects)
    combined = combine_by_animal(per_subject(subjects, "nu"))
    is_short = longest_condition <= SHORT_RECORD and (subjects["reason"] == CLEAR).mean() < 0.5
    if is_short:
        parts = ((subject, part) for subject in load() for part in split_by_kind(subject))
        mean = fit_mean_response([pair for pair in parts if pair[1].group == name], settings)
        if mean:
            left_out = _left_out(len(subjects) - len(mean.subjects), "saw other stimuli")
            # Errors from so few samples are too rough to call a group mixed by its spread alone.
            alike = _homogeneity(subjects, replace(combined, spread=0.0))
            estimate = describe(mean.found, mean.part, [alike, *left_out, *_one_animal(subjects)])
            estimate.row.update(labels, pooling="mean-response", n_pooled=len(mean.subjects))
            estimate.row["heterogeneity"] = combined.spread
            return Group(estimate, subjects.loc[mean.subjects], mean.quantities)
    estimate = _meta_analysis(subjects, combined)
    estimate.row.update(labels)
    return Group(estimate, subjects)


def has_meaning(reason: str, quantity: str) -> bool:
    if quantity in ("learning_rate", "delay"):
        return reason not in _NO_RATE
    return reason in _HAS_EXPONENT


def per_subject(subjects: pd.DataFrame, quantity: str) -> pd.DataFrame:
    """`value`, `error` and `animal` of the subjects in which a quantity means something.

    Values are on the scale where errors are Gaussian: 1/ν for every ν, and the log of a rate.
    """
    rows = subjects[[has_meaning(reason, quantity) for reason in subjects["reason"]]]
    value, low, high = (rows[quantity + end].astype(float) for end in ("", "_low", "_high"))
    if quantity == "nu":
        value, error = rows["inverse_nu"], (1 / low - rows["inverse_nu"]) / Z_95
    elif quantity.startswith("nu"):
        value, error = 1 / value, (1 / low - 1 / value) / Z_95
    elif quantity == "learning_rate":
        with np.errstate(divide="ignore"):
            value, error = np.log(value), np.log(high / value) / Z_95
    else:
        error = (high - value) / Z_95
    table = pd.DataFrame({"value": value, "error": error, "animal": rows["animal"]})
    return table[np.isfinite(table["value"]) & np.isfinite(table["error"]) & (table["error"] > 0)]


def _meta_analysis(subjects: pd.DataFrame, combined: Combined) -> Estimate:
    pooled = subjects.loc[per_subject(subjects, "nu").index]

    def mean(quantity: str) -> Measured:
        return combine_by_animal(per_subject(subjects, quantity)).mean

    bias = _small_sample_bias(subjects, combined.mean)
    inverse_nu = combined.mean.widened_by(bias)
    checks = [_enough(subjects, pooled)]
    if not checks[0].failed:
        units = "animals" if 1 < units_of(pooled).nunique() < len(pooled) else "subjects"
        more = "as long in each subject" if bias.error > combined.mean.error else f"as many {units}"
        checks += [_homogeneity(pooled, combined), precision(inverse_nu, more)]
    if not any(check.failed for check in checks):
        by_term = _by_term(pooled, inverse_nu)
        checks += [plausible_range(inverse_nu), model_dependence(inverse_nu, by_term)]
    if not any(check.failed for check in checks[:2]):
        checks += _left_out(len(subjects) - len(pooled), "failed a check of their own")
    checks += [*_one_animal(pooled), *_shared_cautions(pooled if len(pooled) else subjects)]
    # Nested and parametric subjects share an exponent, and together have only that in common.
    is_split = {"nested", "parametric"} <= set(pooled["verdict"])
    judgement = Judgement(inverse_nu, checks, Measured() if is_split else mean("dimension_slope"))
    row: Row = {
        **judgement.row(),
        "pooling": "meta-analysis",
        "n_pooled": len(pooled),
        "heterogeneity": combined.spread,
        **{
            name: pooled[name].median()
            for name in ("m", "beta", "r2", "relative_error", "smoothness")
        },
        **interval_columns("delay", mean("delay")),
        **log_columns("learning_rate", mean("learning_rate")),
    }
    for name in ("nu_scaling", "nu_sigma", "nu_tau"):
        row |= nu_columns(name, mean(name))
    return Estimate(row, [], judgement.check_rows())


def _small_sample_bias(subjects: pd.DataFrame, mean: Measured) -> Measured:
    """Noisy fits of 1/ν lean towards ½, and no number of subjects averages that away.

    In simulations the lean is up to twice a subject's variance at ν = 2, and five times at ν = 1.
    """
    variance = per_subject(subjects, "nu")["error"].median() ** 2
    return Measured(0.0, (1 + 3 * abs(mean.value - 0.5)) * variance)


def _enough(subjects: pd.DataFrame, pooled: pd.DataFrame) -> Check:
    """Subjects that pass by luck, where most fail for one cause, must not speak for the group."""
    tracking = subjects[~subjects["reason"].isin(_SILENT)]
    if len(pooled) < len(tracking) / 2 or tracking.empty:
        failing = (subjects if tracking.empty else tracking).drop(index=pooled.index)
        reason, count = Counter(failing["reason"]).most_common(1)[0]
        example = failing[failing["reason"] == reason].iloc[0]
        finding = f"{count} of the {len(subjects)} subjects are undetermined as `{reason}`."
        detail = example["explanation"].removeprefix(f"{UNDETERMINED.capitalize()}. ")
        return Check(reason, True, finding, f"For {example.name}: {detail}", count)
    return Check(
        "too-few-subjects",
        len(pooled) < 2,
        f"{len(pooled)} of the {len(subjects)} subjects can be pooled.",
        "A group's interval comes from the variation between subjects, so record more of them.",
        len(pooled),
        2,
    )


def _homogeneity(subjects: pd.DataFrame, combined: Combined) -> Check:
    named = subjects["verdict"][subjects["reason"] == CLEAR]
    classes = Counter(named.replace(["nested", "parametric"], PARAMETRIC_OR_NESTED))
    # One in twenty may be named wrongly by chance.
    common = [name for name, count in classes.items() if count >= 0.05 * len(subjects)]
    mean, spread = combined.mean.value, combined.spread
    straddles = len(classes_touched(reciprocal(mean + spread), reciprocal(mean - spread))) > 1
    failed = combined.p_alike < 0.01 and (len(common) > 1 or straddles)
    tally = ", ".join(
        f"{count} {name}" for name, count in Counter(subjects["verdict"]).most_common()
    )
    return Check(
        "heterogeneous",
        failed,
        f"The subjects {'disagree' if failed else 'do not disagree'} across classes beyond their "
        f"errors: {tally}.",
        "Their pooled ν describes none of them. Read each subject's own verdict, or split the "
        "group by something other than ν, such as cell type.",
        combined.p_alike,
        0.01,
    )


def _by_term(pooled: pd.DataFrame, mean: Measured) -> dict[str, Measured]:
    """The group's 1/ν, moved as each read-out term moves the median subject's."""
    shifts: dict[str, list[float]] = {}
    for own, text in zip(pooled["inverse_nu"], pooled["nu_by_term"], strict=True):
        for term, nu in (pair.split(":") for pair in text.split(";") if pair):
            shifts.setdefault(term, []).append(1 / float(nu) - max(own, 0))
    return {
        term: replace(mean, value=mean.value + np.median(found + [0] * (len(pooled) - len(found))))
        for term, found in shifts.items()
    }


def _left_out(count: int, cause: str) -> list[Check]:
    finding = f"The group's ν leaves out the subjects that {cause}: {count}."
    return [caution("subjects-left-out", finding, count)] if count else []


def _one_animal(subjects: pd.DataFrame) -> list[Check]:
    finding = "All subjects come from one animal, so the interval holds for that animal alone."
    is_one = len(subjects) > 1 and units_of(subjects).nunique() == 1
    return [caution("one-animal", finding)] if is_one else []


def _shared_cautions(subjects: pd.DataFrame) -> list[Check]:
    """The cautions that at least half of the subjects carry."""
    counts = Counter(code for codes in subjects["cautions"] for code in codes.split(";") if code)
    return [
        caution(code, f"{count} of {len(subjects)} subjects carry this caution.", count)
        for code, count in counts.items()
        if count >= math.ceil(len(subjects) / 2)
    ]
