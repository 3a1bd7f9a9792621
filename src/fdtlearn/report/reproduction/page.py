"""The page of `fdtlearn reproduce`: every claim, part by part, with its figures."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from fdtlearn.pipeline.store.layout import REPORT
from fdtlearn.report.drawing.saving import SavedFigure, save_figure
from fdtlearn.report.drawing.style import figure_style
from fdtlearn.report.page import write_page
from fdtlearn.report.reproduction import learners, retarded
from fdtlearn.reproduce.claims import Findings
from fdtlearn.reproduce.parts import PARTS


class Drawing(NamedTuple):
    draw: Callable[[pd.DataFrame], Figure]
    title: str
    caption: str


_THEORY = "Points are measured, and lines are theory."
_MOVING = Drawing(
    learners.draw_moving,
    "Error behind a moving target",
    "The drive is Ω, or the rate of hops. Points average five seeds. Lines have the slope 1/ν of "
    "theory, at a fitted height.",
)
FIGURES: dict[str, Drawing] = {
    "curves": Drawing(
        learners.draw_learning_curves,
        "Learning curves",
        f"{_THEORY} The finite set's line falls at the Chernoff rate, from the first point.",
    ),
    "mismatch": Drawing(
        learners.draw_learning_curves,
        "Learners on the others' targets",
        f"{_THEORY} A family that lacks the target's modes levels off at a floor.",
    ),
    "orders": Drawing(
        learners.draw_orders,
        "The nested learner's order on QFT targets",
        f"{_THEORY} The theory (C.2) gives the power of N, and its prefactor only roughly.",
    ),
    "ridge": Drawing(
        learners.draw_ridge,
        "The density of models",
        "How much of each prior lies within ε = 0.01 of a target. The nested prior has a ridge "
        "where the target needs one mode only.",
    ),
    "langevin": Drawing(learners.draw_langevin, "Equations 4.6, 4.5 and 4.9", _THEORY),
    "moving": _MOVING,
    "moving-qft": _MOVING,
    "nested-test": Drawing(
        learners.draw_nested_test,
        "Adding parameters that stay still",
        "Two coefficients diffuse. Only the nested learner lengthens its memory.",
    ),
    "retarded-bounds": Drawing(
        retarded.draw_bounds,
        "The bound for two Gaussians of sd 0.5 at ±ρ",
        "The insets show G(q) at α₁, and 5% to either side.",
    ),
    "retarded-finite-size": Drawing(
        retarded.draw_finite_size,
        "Overlap at finite size",
        "At ρ = 1. Bars are standard errors over data sets.",
    ),
}


def write_reproduction(findings: Mapping[str, Findings], seed: int, folder: Path) -> Path:
    """Write report.html and figures/ in `folder`, and return the page's path."""

    def saved(name: str, table: pd.DataFrame) -> tuple[SavedFigure, Drawing]:
        return save_figure(FIGURES[name].draw(table), table, folder, name), FIGURES[name]

    with figure_style():
        parts = [
            {
                "name": name,
                "title": PARTS[name],
                "claims": found.claims,
                "figures": [saved(*curve) for curve in found.curves.items()],
            }
            for name, found in findings.items()
        ]
    claims = [claim for found in findings.values() for claim in found.claims]
    context = {"title": "The papers, recomputed", "parts": parts, "claims": claims, "seed": seed}
    return write_page("reproduction.html", folder / REPORT, **context)
