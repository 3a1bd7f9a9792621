"""What the report draws of each fit. A row with no subject belongs to the group."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from fdtlearn.pipeline.tables.table import Table, table, with_ends

if TYPE_CHECKING:
    from fdtlearn.pipeline.study import Analysis

_OWNER = "subject:text group:text"
_TRACES = f"{_OWNER} condition:text time stimulus response fitted"

errors = Table("errors", f"{_OWNER} error density predicted", made_by="fit", large=True)
cycles = Table("cycles", _TRACES, made_by="fit", large=True)
step_responses = Table(
    "step_responses",
    f"{_OWNER} condition:text size n_steps:count time response fitted",
    made_by="fit",
)
step_decays = Table(
    "step_decays",
    f"{_OWNER} condition:text direction:text n_steps:count {with_ends('time_constant')}",
    made_by="fit",
)
fast_responses = Table("fast_responses", f"{_OWNER} part:text x y", made_by="fit")
spectra = Table(
    "spectra",
    f"{_OWNER} condition:text frequency gain phase coherence fitted_gain fitted_phase",
    made_by="fit",
)


@table(_TRACES, made_by="fit", large=True)
def trajectories(study: "Analysis") -> Iterator[Any]:
    """In steps these are the best learner's, which no subject's own job knows."""
    from fdtlearn.pipeline.step_frames import excerpt_frames

    return (frame for each in study.in_steps.values() for frame in excerpt_frames(each))


@table(
    f"{_OWNER} condition:text trial:text time stimulus response fitted", made_by="fit", large=True
)
def fitted(study: "Analysis") -> Iterator[Any]:
    from fdtlearn.pipeline.step_frames import fitted_frames

    return (frame for each in study.in_steps.values() for frame in fitted_frames(each))


@table(
    f"{_OWNER} learner:text condition:text trial:text time estimate error gain probability",
    large=True,
)
def steps(study: "Analysis") -> Iterator[Any]:
    from fdtlearn.pipeline.step_frames import step_frames

    return (frame for each in study.in_steps.values() for frame in step_frames(each))
