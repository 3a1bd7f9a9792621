"""The report of a study: report.html and its figures."""

from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

from fdtlearn.fit.law.classes import MEANINGS
from fdtlearn.models.learners import LEARNERS
from fdtlearn.pipeline.results import Results
from fdtlearn.pipeline.store.layout import REPORT
from fdtlearn.report.drawing.style import fonts_for
from fdtlearn.report.figures.dynamics import is_mostly_noise
from fdtlearn.report.gallery import Figures, save_figures, within_page_size
from fdtlearn.report.page import write_page
from fdtlearn.report.painters import every_painter, users_names
from fdtlearn.report.prose import glossary, methods
from fdtlearn.report.prose.cards import cards_of, explanation
from fdtlearn.report.prose.contrasts import (
    condition_contrast_rows,
    contrast_rows,
    contrast_sentence,
)
from fdtlearn.report.prose.effects import effect_rows, effects_sentence, reading
from fdtlearn.report.prose.first_screen import first_screen
from fdtlearn.report.prose.learners import named_learners, ranked_learners
from fdtlearn.report.prose.once import sentences
from fdtlearn.report.prose.protocols import (
    LEARNER_NAMES,
    asymptotic_smoothness,
    protocols_of,
    remarks_on,
)
from fdtlearn.report.reading import caveats
from fdtlearn.report.reading.cases import Case, Row, choose_cases, subject_label, unknown_names
from fdtlearn.report.reading.kinds import kind_of, units_of
from fdtlearn.report.wording import MOST_NAMED
from fdtlearn.verdict.checks import CHECKS

# These keep the page readable, and under 10 MB. The result tables have every row.
MOST_PROTOCOLS, MOST_CONTRASTS, MOST_SUBJECTS = MOST_NAMED, 300, 5000
MOST_EXPLAINED = 1200


def figures_of(results: Results, folder: Path, workers: int, drawn: Figures) -> Figures:
    """Every figure, in order. Those that are not yet `drawn` are saved in `folder`/figures."""
    asked = results.provenance.get("presentation", {}).get("detail", [])
    cases = choose_cases(results, asked)
    painters = every_painter(results, cases)
    # Files for print take longer than all the rest of a figure.
    unasked = tuple(f"{c.stem}-" for c in cases if (c.subject or c.group) not in asked)
    page_only = {name for name in painters if name.startswith(unasked)}
    left = {name: painter for name, painter in painters.items() if name not in drawn}
    saved = save_figures(left, folder, workers, page_only, fonts_for(users_names(results))[0])
    return {name: (drawn if name in drawn else saved).get(name) for name in painters}


def write_report(
    results: Results, folder: Path, workers: int = 1, drawn: Figures | None = None
) -> Path:
    """Write report.html and figures/ in `folder`, and return the page's path."""
    shown = results.provenance.get("presentation", {})
    kind = kind_of(results)
    units = units_of(results, kind)
    asked = shown.get("detail", [])
    protocols = protocols_of(results)
    contrasts = contrast_rows(results, units)
    dropped = caveats.dropped_data(results.conditions)
    cases = choose_cases(results, asked)
    names, screen = users_names(results), first_screen(results)
    figures = within_page_size(figures_of(results, folder, workers, drawn or {}), folder)
    candidates = [*screen.figures, *(f"{case.stem}-trajectories" for case in cases)]
    details = [_detail(results, case, figures) for case in cases]
    groups = results.groups.to_dict("records")
    best = dict.fromkeys(n for row in groups for n in named_learners(results, row))
    own_parameters = _best_parameters(results)
    return write_page(
        "study.html",
        folder / REPORT,
        names,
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
        screen=screen,
        lead_figure=next(filter(None, map(figures.get, candidates)), None),
        unprintable=fonts_for(names)[1],
        terms=glossary.TERMS,
        descriptions={name: each.description for name, each in LEARNERS.items()},
        named_first={name: LEARNERS[name].description for name in best if name in LEARNERS},
        slight=caveats.SLIGHT,
        parameter_words=glossary.PARAMETERS,
        parameters=[row for (who, _), own in own_parameters.items() for row in own if not who][
            :MOST_CONTRASTS
        ],
        own_parameters=own_parameters,
        learners=ranked_learners(results).head(MOST_CONTRASTS).to_dict("records"),
        adaptation=results.adaptation.head(MOST_CONTRASTS).to_dict("records"),
        step_decays=results.step_decays.head(MOST_CONTRASTS).to_dict("records"),
        weights=_weights(results)[:MOST_CONTRASTS],
        slopes=results.covariates.head(MOST_CONTRASTS).to_dict("records"),
        effects=effect_rows(results),
        effects_sentence=effects_sentence(results),
        reading_of=reading,
        groups=groups,
        cards=cards_of(results, sentences(screen.headline)) if len(groups) <= MOST_NAMED else [],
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


def _best_parameters(results: Results) -> dict[tuple[str, str], list[Row]]:
    """By subject and group: under the group's best learners, or else the subject's own."""
    best = {row["group"]: named_learners(results, row) for row in results.groups.to_dict("records")}
    rows = results.summary.head(MOST_EXPLAINED).to_dict("records")
    shown = {("", group): names for group, names in best.items()}
    for row in rows:
        own = row["best_learner"].split(";")
        shared = [name for name in own if name in best.get(row["group"], ())]
        shown[row["subject"], row["group"]] = (shared or best.get(row["group"]) or own)[:1]
    found: dict[tuple[str, str], list[Row]] = defaultdict(list)
    named = results.parameters["learner"].isin({n for names in shown.values() for n in names})
    for row in results.parameters[named].to_dict("records"):
        if row["learner"] in shown.get(who := (row["subject"], row["group"]), ()):
            found[who].append(row)
    lone = results.summary.drop_duplicates("group", keep=False)[["subject", "group"]].to_numpy()
    return dict(found) | {("", group): found[subject, group] for subject, group in lone}


def _weights(results: Results) -> list[Row]:
    """Of the regressors, under each group's best learner."""
    best = results.groups.assign(learner=results.groups["best_learner"].str.split(";").str[0])
    rows = results.parameters.merge(best[["group", "learner", "n_subjects"]])
    rows = rows[rows["parameter"].isin(results.provenance.get("regressors", []))]
    return rows[(rows["subject"] == "") | (rows["n_subjects"] == 1)].to_dict("records")


def _detail(results: Results, case: Case, figures: Figures) -> dict[str, Any]:
    kinds = ("scaling", "trajectories", "spectra", "dynamics")
    return {
        "case": case,
        "conditions": case.conditions.to_dict("records"),
        "cautions": caveats.own_cautions(case.checks),
        "noisy": is_mostly_noise(results.errors(case.subject, case.group)),
        **{kind: figures.get(f"{case.stem}-{kind}") for kind in kinds},
    }
