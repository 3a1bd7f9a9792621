"""What differs between groups, between conditions, and with a covariate."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from fdtlearn.pipeline.tables.table import Row, log_interval, table, with_ends

if TYPE_CHECKING:
    from fdtlearn.pipeline.study import Analysis
    from fdtlearn.pool.contrasts import Contrast

_QUANTITY_NAMES = {"inverse_nu": "nu", "log_rate": "learning_rate", "log_error": "delta_rms"}
_DIFFERENCE, _RATIO = "quantity:text difference low high", with_ends("ratio")
_TESTED = "p p_adjusted"


@table(f"learner:text parameter:text term:text levels:text estimate low high {_TESTED}")
def effects(study: "Analysis") -> Iterator[Row]:
    found = study.differences
    for each in found.effects:
        own = each.measured
        row = {"learner": found.learner, "estimate": own.value, "low": own.low, "high": own.high}
        yield each._asdict() | row | {"p": own.p, "p_adjusted": found.of_effects.adjusted(own.p)}


@table("learner:text parameter:text group:text condition:text value low high")
def effect_levels(study: "Analysis") -> Iterator[Row]:
    for each in study.differences.levels:
        values = zip(("value", "low", "high"), each.ends, strict=True)
        yield each._asdict() | {"learner": study.differences.learner} | dict(values)


@table(f"group_a:text group_b:text {_DIFFERENCE} paired:flag {_RATIO} n_paired:count {_TESTED}")
def contrasts(study: "Analysis") -> Iterator[Row]:
    for each in study.differences.between_groups:
        yield {"group_a": each.a, "group_b": each.b} | _row(study, each)


@table(
    f"group:text condition_a:text condition_b:text {_DIFFERENCE} {_RATIO} paired:flag "
    f"n_paired:count {_TESTED}"
)
def condition_contrasts(study: "Analysis") -> Iterator[Row]:
    for group, own in study.differences.between_conditions.items():
        for each in own:
            yield {"group": group, "condition_a": each.a, "condition_b": each.b} | _row(study, each)


@table(
    "group:text covariate:text quantity:text slope low high n_subjects:count n_missing:count "
    + _TESTED
)
def covariates(study: "Analysis") -> Iterator[Row]:
    for group in study.groups:
        has_nu = group.evidence.sound("inverse_nu").is_known or group.verdict == "mixed"
        for each in study.differences.slopes[group.labels.group]:
            slope = {"slope": each.slope.value, "low": each.slope.low, "high": each.slope.high}
            if has_nu or each.quantity != "nu":
                labels = {"group": group.labels.group} | each._asdict()
                yield labels | slope | _tested(study, each.slope.p)


def _tested(study: "Analysis", p: float) -> Row:
    return {"p": p, "p_adjusted": study.differences.of_all.adjusted(p)}


def _row(study: "Analysis", contrast: "Contrast") -> Row:
    difference, is_log = contrast.difference, contrast.quantity.startswith("log_")
    return {
        "quantity": _QUANTITY_NAMES.get(contrast.quantity, contrast.quantity),
        **dict(zip(("difference", "low", "high"), contrast.in_own_units, strict=True)),
        "paired": difference.is_paired,
        "n_paired": difference.pairs,
        **(log_interval("ratio", difference.change) if is_log else {}),
        **_tested(study, difference.change.p),
    }
