"""The report of a study: report.html and its figures."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from fdtlearn.estimate.exponent.classes import MEANINGS
from fdtlearn.pipeline.store.layout import REPORT
from fdtlearn.pipeline.tables.results import Results
from fdtlearn.report.drawing.marks import Drawing
from fdtlearn.report.drawing.saving import SavedFigure, save_figure
from fdtlearn.report.drawing.style import figure_style
from fdtlearn.report.figures.dynamics import draw_dynamics, is_mostly_noise
from fdtlearn.report.figures.exponents import draw_exponents
from fdtlearn.report.figures.groups import draw_groups
from fdtlearn.report.figures.references import draw_references
from fdtlearn.report.figures.scaling import draw_scaling
from fdtlearn.report.figures.trajectories import draw_trajectories
from fdtlearn.report.page import write_page
from fdtlearn.report.prose import methods
from fdtlearn.report.prose.answer import answer, members_of, verdict_counts, without_empty_exponents
from fdtlearn.report.prose.contrasts import contrast_rows, contrast_sentence
from fdtlearn.report.prose.protocols import LEARNER_NAMES, asymptotic_smoothness, protocols_of
from fdtlearn.report.reading import caveats
from fdtlearn.report.reading.cases import Case, Row, choose_cases, unknown_names
from fdtlearn.report.reading.units import Units

# These keep the page readable, and under 10 MB. The result tables have every row.
MOST_CARDS, MOST_PROTOCOLS, MOST_CONTRASTS, MOST_SUBJECTS = 4, 3, 300, 5000
MOST_EXPLAINED = 1200
EMBEDDED_BYTES = 5_000_000


class _Gallery:
    """Saves figures. Once the page holds its share of them, it links to the PNG instead."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.size, self.linked = folder, 0, False

    def add(self, name: str, drawing: Drawing | None) -> SavedFigure | None:
        if drawing is None:
            return None
        saved = save_figure(*drawing, self.folder, name)
        if self.size + len(saved.source) > EMBEDDED_BYTES:
            self.linked = True
            return replace(saved, source=f"figures/{name}.png")
        self.size += len(saved.source)
        return saved


def write_report(results: Results, folder: Path) -> Path:
    """Write report.html and figures/ in `folder`, and return the page's path."""
    results = replace(
        results,
        summary=without_empty_exponents(results.summary),
        groups=without_empty_exponents(results.groups),
    )
    shown = results.provenance.get("presentation", {})
    units = Units(shown.get("time_unit", "s"), shown.get("stimulus_unit", ""))
    asked = shown.get("detail", [])
    protocols = protocols_of(results)
    contrasts = contrast_rows(results, units)
    dropped = caveats.dropped_data(results.conditions)
    gallery = _Gallery(folder)
    with figure_style():
        drawings = {
            "exponents": draw_exponents(results),
            "groups": draw_groups(results, units),
            "references": draw_references(results, protocols[:MOST_PROTOCOLS], units),
        }
        figures = {name: gallery.add(name, drawing) for name, drawing in drawings.items()}
        details = [_detail(results, case, units, gallery) for case in choose_cases(results, asked)]
    groups = results.groups.to_dict("records")
    return write_page(
        "study.html",
        folder / REPORT,
        title=shown.get("title") or results.provenance.get("name", "Study"),
        credit=shown.get("credit", ""),
        licence=shown.get("licence", ""),
        provenance=results.provenance,
        units=units,
        figures=figures,
        linked=gallery.linked,
        answer=answer(results),
        groups=groups,
        cards=[_card(results, row) for row in groups] if len(groups) <= MOST_CARDS else [],
        meanings=MEANINGS,
        subject_count=len(results.summary),
        subjects=results.summary.head(MOST_SUBJECTS).to_dict("records"),
        explained=len(results.summary) <= MOST_EXPLAINED,
        notes=caveats.notes_by_subject(results.checks),
        tallies=caveats.tallied(results.checks),
        contrast_count=len(contrasts),
        contrasts=contrasts[:MOST_CONTRASTS],
        contrast_sentence=contrast_sentence(contrasts),
        protocols=protocols,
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


def _card(results: Results, group: Row) -> Row:
    counts = verdict_counts(members_of(results, group["group"])["verdict"])
    return group | {"tally": counts, "warnings": caveats.group_cautions(results, group)}


def _detail(results: Results, case: Case, units: Units, gallery: _Gallery) -> dict[str, Any]:
    curves = results.trajectories(case.subject, case.group)
    errors = results.errors(case.subject, case.group)
    drawings = {
        "scaling": draw_scaling(case, units),
        "trajectories": draw_trajectories(case, curves, units),
        "dynamics": draw_dynamics(case, errors, units),
    }
    figures = {name: gallery.add(f"{case.stem}-{name}", each) for name, each in drawings.items()}
    conditions = case.conditions.to_dict("records")
    return {"case": case, "conditions": conditions, "noisy": is_mostly_noise(errors), **figures}
