"""The plot of `fdtlearn check`: each condition's stimulus and response, as they were read."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from fdtlearn.files import atomic_path
from fdtlearn.ingest.study.schema import Presentation
from fdtlearn.report.drawing.layout import lay_out
from fdtlearn.report.drawing.style import BLUE, INK, figure_style, new_figure
from fdtlearn.report.wording import fit_label
from fdtlearn.traces import Condition, Subject

MOST_CONDITIONS = 8
MOST_POINTS = 1000


def save_quick_look(subjects: Sequence[Subject], units: Presentation, path: Path) -> None:
    """A column for each subject, and a row for each of its first conditions."""
    subjects = [subject for subject in subjects if subject.conditions]
    rows = min(max(len(subject.conditions) for subject in subjects), MOST_CONDITIONS)
    with figure_style():
        width = 3 + 3.5 * len(subjects)
        figure, panels = new_figure(rows, len(subjects), width=width, height=0.8 + 1.3 * rows)
        for column, subject in enumerate(subjects):
            own = panels[column :: len(subjects)]
            for panel, condition in zip(own, subject.conditions, strict=False):
                _draw(panel, condition, units)
                group = "" if subject.group == "all" else f", {subject.group}"
                panel.set_title(fit_label(f"{subject.name}{group}: {condition.name}", 60))
            for panel in own[len(subject.conditions) :]:
                panel.set_visible(False)
        figure.supxlabel(f"Time ({units.time_unit})", fontsize=8)
        figure.suptitle(
            "Stimulus (black) and response (blue), averaged over the repeats of the first trial",
            fontsize=8,
        )
        lay_out(figure)
        with atomic_path(path) as partial:
            figure.savefig(partial, dpi=120)


def _draw(panel: Axes, condition: Condition, units: Presentation) -> None:
    stimulus = condition.trials[0].stimulus
    repeats = [t.response for t in condition.trials if np.array_equal(t.stimulus, stimulus)]
    traces = pd.DataFrame(
        {
            "time": condition.step * np.arange(len(stimulus)),
            "stimulus": stimulus,
            "response": pd.DataFrame(np.transpose(repeats)).mean(axis=1),
        }
    )
    # Means of neighbouring samples, since single bins of spikes show nothing.
    shown = traces.groupby(traces.index // (1 + len(traces) // MOST_POINTS)).mean()
    twin = panel.twinx()
    twin.spines["right"].set_visible(True)
    twin.plot(shown["time"], shown["response"], color=BLUE, linewidth=0.6, alpha=0.7)
    twin.set_ylabel(fit_label(units.response_unit or "response", 18), color=BLUE)
    twin.tick_params(axis="y", colors=BLUE)
    panel.plot(shown["time"], shown["stimulus"], color=INK, linewidth=0.8)
    panel.set_ylabel(fit_label(units.stimulus_unit or "stimulus", 18))
    panel.set_zorder(twin.get_zorder() + 1)
    panel.patch.set_visible(False)
