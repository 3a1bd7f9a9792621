"""What differs between groups, between conditions, and with a covariate."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from fdtlearn.pipeline.tables.table import Row, log_interval, table, with_ends

if TYPE_CHECKING:
    from fdtlearn.pipeline.study import Analysis
    from fdtlearn.pool.contrasts import Contrast

_QUANTITY_NAMES = {"inverse_nu": "nu", "log_rate": "learning_rate", "log_error": "delta_rms"}
_DIFFERENCE, _RATIO = "quantity:text difference low high", with_ends("ratio")


@table(f"group_a:text group_b:text {_DIFFERENCE} paired:flag {_RATIO} n_paired:count")
def contrasts(study: "Analysis") -> Iterator[Row]:
    from fdtlearn.pool.contrasts import between_groups

    for each in between_groups([group.as_group for group in study.groups]):
        yield {"group_a": each.a, "group_b": each.b} | _row(each)


@table(
    f"group:text condition_a:text condition_b:text {_DIFFERENCE} {_RATIO} paired:flag "
    "n_paired:count"
)
def condition_contrasts(study: "Analysis") -> Iterator[Row]:
    from fdtlearn.pool.contrasts import between_conditions

    for group in study.groups:
        for each in between_conditions(group.as_group):
            labels = {"group": group.labels.group, "condition_a": each.a, "condition_b": each.b}
            yield labels | _row(each)


@table("group:text covariate:text quantity:text slope low high n_subjects:count n_missing:count")
def covariates(study: "Analysis") -> Iterator[Row]:
    from fdtlearn.pool.covariates import slopes_of

    for group in study.groups:
        has_nu = group.evidence.sound("inverse_nu").is_known or group.verdict == "mixed"
        compared = study.comparisons.get(group.labels.group)
        of_best = {n: compared.parameters.get(n, ()) for n in group.best.names[:1] if compared}
        for each in slopes_of(group.as_group, has_nu, of_best):
            slope = {"slope": each.slope.value, "low": each.slope.low, "high": each.slope.high}
            yield {"group": group.labels.group} | each._asdict() | slope


def _row(contrast: "Contrast") -> Row:
    difference, is_log = contrast.difference, contrast.quantity.startswith("log_")
    return {
        "quantity": _QUANTITY_NAMES.get(contrast.quantity, contrast.quantity),
        **dict(zip(("difference", "low", "high"), contrast.in_own_units, strict=True)),
        "paired": difference.is_paired,
        "n_paired": difference.pairs,
        **(log_interval("ratio", difference.change) if is_log else {}),
    }
