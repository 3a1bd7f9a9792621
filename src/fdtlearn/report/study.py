"""The report of a study: report.html and its figures."""

from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from fdtlearn.fit.law.classes import MEANINGS
from fdtlearn.pipeline.results import Results
from fdtlearn.pipeline.store.layout import REPORT
from fdtlearn.report.drawing.saving import SavedFigure
from fdtlearn.report.figures.adaptation import draw_cycles, draw_decays, draw_step_responses
from fdtlearn.report.figures.dynamics import draw_dynamics, is_mostly_noise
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
from fdtlearn.report.figures.trajectories import draw_trajectories
from fdtlearn.report.gallery import Painter, save_figures
from fdtlearn.report.page import write_page
from fdtlearn.report.prose import methods
from fdtlearn.report.prose.answer import answer
from fdtlearn.report.prose.cards import cards_of, explanation
from fdtlearn.report.prose.contrasts import (
    condition_contrast_rows,
    contrast_rows,
    contrast_sentence,
)
from fdtlearn.report.prose.effects import effect_rows, effects_sentence, reading
from fdtlearn.report.prose.learners import ranked_learners
from fdtlearn.report.prose.protocols import (
    LEARNER_NAMES,
    asymptotic_smoothness,
    protocols_of,
    remarks_on,
)
from fdtlearn.report.reading import caveats
from fdtlearn.report.reading.cases import Case, Row, choose_cases, subject_label, unknown_names
from fdtlearn.report.reading.kinds import STEPS, kind_of, units_of
from fdtlearn.report.reading.units import Units
from fdtlearn.report.wording import MOST_NAMED
from fdtlearn.verdict.checks import CHECKS

# These keep the page readable, and under 10 MB. The result tables have every row.
MOST_PROTOCOLS, MOST_CONTRASTS, MOST_SUBJECTS = MOST_NAMED, 300, 5000
MOST_EXPLAINED = 1200


def write_report(results: Results, folder: Path, workers: int = 1) -> Path:
    """Write report.html and figures/ in `folder`, and return the page's path."""
    shown = results.provenance.get("presentation", {})
    kind = kind_of(results)
    units = units_of(results, kind)
    asked = shown.get("detail", [])
    protocols = protocols_of(results)
    contrasts = contrast_rows(results, units)
    dropped = caveats.dropped_data(results.conditions)
    cases = choose_cases(results, asked)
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
        "references": partial(draw_references, results, protocols[:MOST_PROTOCOLS], units),
    }
    if kind is STEPS and results.groups["reason"].eq("too-few-conditions").all():
        # Against one level of drive, these would show only the noise in its measurement.
        painters |= dict.fromkeys(("scaling", "gains", "references"), _nothing)
    page_only: set[str] = set()  # Files for print take longer than all the rest of a figure.
    for case in cases:
        own = {f"{case.stem}-{k}": v for k, v in _painters(results, case, units).items()}
        painters |= own
        if (case.subject or case.group) not in asked:
            page_only |= own.keys()
    figures = save_figures(painters, folder, workers, page_only)
    details = [_detail(results, case, figures) for case in cases]
    groups = results.groups.to_dict("records")
    in_short = answer(results)
    return write_page(
        "study.html",
        folder / REPORT,
        _users_names(results),
        title=shown.get("title") or results.provenance.get("name", "Study"),
        credit=shown.get("credit", ""),
        licence=shown.get("licence", ""),
        provenance=results.provenance,
        units=units,
        figures=figures,
        linked=any(each.source.startswith("figures/") for each in figures.values() if each),
        kind=kind,
        rules=CHECKS,
        condition_contrasts=condition_contrast_rows(results, units, kind.rate)[:MOST_CONTRASTS],
        answer=in_short,
        learners=ranked_learners(results).head(MOST_CONTRASTS).to_dict("records"),
        adaptation=results.adaptation.head(MOST_CONTRASTS).to_dict("records"),
        step_decays=results.step_decays.head(MOST_CONTRASTS).to_dict("records"),
        weights=_weights(results)[:MOST_CONTRASTS],
        slopes=results.covariates.head(MOST_CONTRASTS).to_dict("records"),
        effects=effect_rows(results),
        effects_sentence=effects_sentence(results),
        reading_of=reading,
        groups=groups,
        cards=cards_of(results, in_short) if len(groups) <= MOST_NAMED else [],
        explanation=explanation,
        subject_label=partial(subject_label, several_groups=len(groups) > 1),
        meanings=MEANINGS,
        subject_count=results.summary["subject"].nunique(),
        row_count=len(results.summary),
        subjects=results.summary.head(MOST_SUBJECTS).to_dict("records"),
        explained=len(results.summary) <= MOST_EXPLAINED,
        notes=caveats.notes_by_subject(results.checks),
        tallies=caveats.tallied(results.checks),
        contrast_count=len(contrasts),
        contrasts=contrasts[:MOST_CONTRASTS],
        contrast_sentence=contrast_sentence(contrasts),
        protocols=protocols,
        remarks=remarks_on(protocols[:MOST_PROTOCOLS]),
        most_protocols=MOST_PROTOCOLS,
        learner_names=LEARNER_NAMES,
        smoothness=asymptotic_smoothness,
        details=details,
        anchors={(each["case"].subject, each["case"].group): each["case"].stem for each in details},
        unknown=unknown_names(results, asked),
        dropped=dropped,
        methods=methods.methods_paragraph(results, units, dropped),
        citation=methods.CITATION,
    )


def _users_names(results: Results) -> set[str]:
    labels = [results.summary[column] for column in ("subject", "group", "animal")]
    labels += [results.conditions["condition"], results.covariates["covariate"]]
    return set(results.provenance.get("regressors", [])).union(*labels)


def _nothing() -> None:
    return None


def _weights(results: Results) -> list[Row]:
    """Of the regressors, under each group's best learner."""
    best = results.groups.assign(learner=results.groups["best_learner"].str.split(";").str[0])
    rows = results.parameters.merge(best[["group", "learner", "n_subjects"]])
    rows = rows[rows["parameter"].isin(results.provenance.get("regressors", []))]
    return rows[(rows["subject"] == "") | (rows["n_subjects"] == 1)].to_dict("records")


def _painters(results: Results, case: Case, units: Units) -> dict[str, Painter]:
    who = case.subject, case.group
    painters: dict[str, Painter] = {
        "trajectories": partial(draw_trajectories, case, results.trajectories(*who), units),
        "spectra": partial(draw_spectra, case, results.spectra, units),
    }
    if pd.isna(case.row["gain"]):
        painters["scaling"] = partial(draw_scaling, case, units)
        painters["dynamics"] = partial(draw_dynamics, case, results.errors(*who), units)
    return painters


def _detail(results: Results, case: Case, figures: dict[str, SavedFigure | None]) -> dict[str, Any]:
    kinds = ("scaling", "trajectories", "spectra", "dynamics")
    return {
        "case": case,
        "conditions": case.conditions.to_dict("records"),
        "cautions": caveats.own_cautions(case.checks),
        "noisy": is_mostly_noise(results.errors(case.subject, case.group)),
        **{kind: figures.get(f"{case.stem}-{kind}") for kind in kinds},
    }
