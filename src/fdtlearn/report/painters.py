"""Every figure of a study by name, for the report and for `Results.plot`."""

from functools import partial

import pandas as pd

from fdtlearn.pipeline.results import Results
from fdtlearn.report.figures.adaptation import draw_cycles, draw_decays, draw_step_responses
from fdtlearn.report.figures.dynamics import draw_dynamics
from fdtlearn.report.figures.effects import (
    draw_learning_curves,
    draw_parameter_recovery,
    draw_parameters,
)
from fdtlearn.report.figures.exponents import draw_exponents
from fdtlearn.report.figures.fast_response import draw_fast_responses
from fdtlearn.report.figures.groups import draw_groups
from fdtlearn.report.figures.learners import draw_recovery, draw_shares, draw_twin_views
from fdtlearn.report.figures.references import draw_references
from fdtlearn.report.figures.scaling import draw_scaling
from fdtlearn.report.figures.spectra import draw_spectra
from fdtlearn.report.figures.steps import draw_conditions, draw_gains, draw_reversals, draw_updates
from fdtlearn.report.figures.study_scaling import draw_study_scaling
from fdtlearn.report.figures.trajectories import draw_fitted, draw_trajectories
from fdtlearn.report.gallery import Painter
from fdtlearn.report.prose.protocols import (
    protocols_of,
)
from fdtlearn.report.reading.cases import Case
from fdtlearn.report.reading.kinds import STEPS, kind_of, units_of
from fdtlearn.report.wording import MOST_NAMED

OF_REFERENCES = ("scaling", "gains", "references", "recovery", "parameter-recovery")


def every_painter(results: Results, cases: list[Case]) -> dict[str, Painter]:
    kind, protocols = kind_of(results), protocols_of(results)
    units = units_of(results, kind)
    painters: dict[str, Painter] = {
        "conditions": partial(draw_conditions, results, units),
        "cycles": partial(draw_cycles, results, cases, units),
        "step-responses": partial(draw_step_responses, results, cases, units),
        "decays": partial(draw_decays, results, units),
        "scaling": partial(draw_study_scaling, results, protocols, units, kind.has_scaling_law),
        "waveform": partial(draw_fast_responses, results.fast_responses, results.summary),
        "gains": partial(draw_gains, results, units),
        "updates": partial(draw_updates, results, units),
        "reversals": partial(draw_reversals, results),
        "learners": partial(draw_shares, results),
        "twins": partial(draw_twin_views, results),
        "recovery": partial(draw_recovery, results),
        "parameters": partial(draw_parameters, results),
        "parameter-recovery": partial(draw_parameter_recovery, results),
        "learning-curves": partial(draw_learning_curves, results, units),
        "exponents": partial(draw_exponents, results),
        "groups": partial(draw_groups, results, units),
        "references": partial(draw_references, results, protocols[:MOST_NAMED], units),
    }
    if kind is STEPS and results.groups["reason"].eq("too-few-conditions").all():
        # Against one level of drive, these would show only the noise in its measurement.
        painters |= dict.fromkeys(("scaling", "gains", "references"), _nothing)
    for case in cases:
        painters |= {f"{case.stem}-{k}": v for k, v in case_painters(results, case).items()}
    return painters


def case_painters(results: Results, case: Case, with_whole: bool = False) -> dict[str, Painter]:
    who, units = (case.subject, case.group), units_of(results, kind_of(results))
    painters: dict[str, Painter] = {
        "trajectories": partial(draw_trajectories, case, results.trajectories(*who), units),
        "spectra": partial(draw_spectra, case, results.spectra, units),
    }
    if pd.isna(case.row["gain"]):
        painters["scaling"] = partial(draw_scaling, case, units)
        painters["dynamics"] = partial(draw_dynamics, case, results.errors(*who), units)
    if with_whole:
        unit = results.provenance.get("presentation", {}).get("response_unit", "")
        painters["fitted"] = partial(draw_fitted, results.fitted(*who), units, unit)
    return painters


def users_names(results: Results) -> set[str]:
    labels = [results.summary[column] for column in ("subject", "group", "animal")]
    labels += [results.conditions["condition"], results.covariates["covariate"]]
    shown = results.provenance.get("presentation", {})
    units = [shown.get(f"{each}_unit", "") for each in ("stimulus", "response")]
    return set(results.provenance.get("regressors", [])).union(*labels, units)


def _nothing() -> None:
    return None
