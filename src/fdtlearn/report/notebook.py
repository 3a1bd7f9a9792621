"""The report's figures and its answer, for `Results` in a notebook."""

import io
from functools import partial
from html import escape

import pandas as pd
from matplotlib.figure import Figure

from fdtlearn.errors import InputError
from fdtlearn.ingest.text.names import listing, suggestion
from fdtlearn.pipeline.results import Results
from fdtlearn.report.drawing.layout import lay_out
from fdtlearn.report.drawing.style import figure_style, fonts_for, in_users_ink
from fdtlearn.report.painters import case_painters, every_painter, users_names
from fdtlearn.report.prose.first_screen import first_screen
from fdtlearn.report.reading.cases import case_of, choose_cases

_SHOWN = "group n_subjects nu nu_low nu_high verdict gain best_learner".split()


def plot(results: Results, name: str, subject: str | None, group: str | None) -> Figure:
    if subject is None and group is not None:
        results = results.of_group(group)
    if subject is not None:
        painters = case_painters(results, case_of(results, *results.who(subject, group)), True)
    else:
        cases = choose_cases(results, [])
        painters = every_painter(results, cases)
        if len(results.summary) == 1:
            painters = case_painters(results, cases[-1], True) | painters
    if name not in painters:
        whose = "a subject" if subject is not None else "the study; a `subject` has others"
        raise InputError(
            f"`{name}` is no figure of {whose}. Give one of {listing(painters, 40)}."
            + suggestion(name, painters)
        )
    with figure_style(fonts_for(users_names(results))[0], keeps_users=True):
        if not (drawing := painters[name]()):
            drawn = [each for each, paint in painters.items() if paint()]
            raise InputError(
                f"These results have nothing to draw as `{name}`. Try {listing(drawn, 40)}."
            )
        figure = in_users_ink(drawing[0])
        lay_out(figure)
    figure.set_layout_engine("constrained")  # So that it makes room for what the user changes
    figure.set_dpi(100)
    vars(figure)["_repr_png_"] = partial(_png, figure)  # Jupyter shows it without pyplot.
    return figure


def _png(figure: Figure) -> bytes:
    figure.savefig(picture := io.BytesIO(), format="png", dpi=130)
    return picture.getvalue()


def as_html(results: Results) -> str:
    screen = first_screen(results)
    lines = [f"<b>{escape(screen.headline)}</b>"]
    lines += [f"<i>{label}:</i> {escape(text)}" for label, text in screen.points.items()]
    table: pd.DataFrame = results.groups[_SHOWN].dropna(axis=1, how="all")
    shown = table.to_html(index=False, max_rows=20, float_format="{:.2f}".format, na_rep="")
    return "".join(f"<p>{line}</p>" for line in lines).replace("`", "") + shown
