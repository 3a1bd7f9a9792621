"""The look that every figure shares: colours, type, axes and legends."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import matplotlib as mpl
import matplotlib.style
import numpy as np
from matplotlib import font_manager
from matplotlib.artist import Artist, getp, setp
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import Collection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.rcsetup import cycler
from matplotlib.ticker import FuncFormatter, LogFormatter, LogLocator, NullLocator

from fdtlearn.report.wording import number

# A journal's one- and two-column widths, in inches.
NARROW, WIDE = 3.5, 7.2
PAGE_DPI, PRINT_DPI = 200, 300

# Okabe and Ito's colours, which colour-blind readers can tell apart. Shape repeats each.
BLUE, ORANGE, GREEN, VERMILION = "#0072b2", "#e69f00", "#009e73", "#d55e00"
PURPLE, SKY = "#cc79a7", "#56b4e9"
INK, GREY, FAINT = "#1c2430", "#6b7480", "#b9c0c9"
PALETTE = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY)
MARKERS = ("o", "s", "^", "D", "v", "P", "X")

VERDICT_COLOURS = {
    "fixed-rate": BLUE,
    "parametric-or-nested": ORANGE,
    "parametric": ORANGE,
    "nested": ORANGE,
    "qft": GREEN,
    "other": PURPLE,
    "mixed": INK,
    "undetermined": GREY,
}

_RC: dict[Any, Any] = {
    **dict.fromkeys(
        ("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"), INK
    ),
    "lines.linewidth": 1.2,
    # A user's label such as $x^$ is text, not TeX.
    "text.parse_math": False,
    # Hinted text has another width at each resolution, so no one layout would fit them all.
    "text.hinting": "none",
    "font.family": "DejaVu Sans",
    "font.size": 8,
    "axes.labelsize": 8,
    "axes.titlesize": 8,
    "xtick.labelsize": 7.5,
    "ytick.labelsize": 7.5,
    "legend.fontsize": 7.5,
    "legend.frameon": False,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # Or else every drawing measures the axes again to place each title.
    "axes.linewidth": 0.7,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(color=PALETTE),
    "lines.markersize": 4.5,
    **{f"{axis}tick.major.size": 3 for axis in "xy"},
    **{f"{axis}tick.minor.size": 1.6 for axis in "xy"},
    **{f"{axis}tick.major.width": 0.7 for axis in "xy"},
    **{f"{axis}tick.minor.width": 0.5 for axis in "xy"},
    # Journals want TrueType text that stays editable.
    "pdf.fonttype": 42,
}


_NOT_STYLE = ("text.parse_math", "text.usetex")


def fonts_for(labels: Iterable[str]) -> tuple[list[str], list[str]]:
    """Installed fonts that have the letters which ours lacks, and the letters that none has."""
    lacking, fonts = {ord(each) for label in labels for each in label if each.isprintable()}, []
    if lacking := lacking - set(range(128)):
        lacking -= (
            font_manager.get_font(font_manager.findfont(_RC["font.family"])).get_charmap().keys()
        )
    for path in sorted(font_manager.findSystemFonts()) if lacking else ():
        with suppress(RuntimeError, OSError):  # Not every file is a font that can be read.
            font = font_manager.get_font(path)
            if lacking & font.get_charmap().keys() and font.scalable:
                font_manager.fontManager.addfont(path)
                lacking -= font.get_charmap().keys()
                fonts.append(font.family_name)
    return fonts, sorted(map(chr, lacking))


def in_users_ink(figure: Figure) -> Figure:
    """Dark marks take the colour of the text, so that they show on a dark style too."""
    ink = mpl.rcParams["text.color"]
    for line in figure.findobj(Line2D):
        line.set_color(ink if line.get_color() == INK else line.get_color())
    for marks in figure.findobj(Collection):
        for name in ("facecolor", "edgecolor"):
            colours = np.array(getp(marks, name))
            colours[np.isclose(colours[:, :3], to_rgb(INK)).all(axis=1), :3] = to_rgb(ink)
            setp(marks, name, colours)
    return figure


@contextmanager
def figure_style(fonts: Sequence[str] = (), keeps_users: bool = False) -> Iterator[None]:
    """Draw and save inside this. It leaves the caller's matplotlib settings as they were.

    `fonts` stand in where the first lacks a letter. With `keeps_users`, ours is the look only of
    what the caller has not set.
    """
    users = (
        {k: v for k, v in mpl.rcParams.items() if k != "backend" and v != mpl.rcParamsDefault[k]}
        if keeps_users
        else {}
    )
    ours = {
        k: v
        for k, v in _RC.items()
        if not ("font.size" in users and k.endswith(("labelsize", "titlesize", "fontsize")))
    }
    look = ours | {k: v for k, v in users.items() if k in mpl.rcParams and k not in _NOT_STYLE}
    look["font.family"] = [*np.atleast_1d(look["font.family"]).tolist(), *fonts]
    with mpl.style.context("default"), mpl.rc_context(look), warnings.catch_warnings():
        # The page says which letters no font has.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def new_figure(
    rows: int = 1, columns: int = 1, *, width: float = WIDE, height: float = 2.6, **options: Any
) -> tuple[Figure, list[Axes]]:
    """A figure, in inches, and its panels row by row. `options` go to `Figure.subplots`."""
    figure = new_canvas(width, height)
    return figure, list(figure.subplots(rows, columns, squeeze=False, **options).flat)


def new_canvas(width: float, height: float) -> Figure:
    """With a canvas from the start, text is measured once and by one renderer."""
    return FigureCanvasAgg(Figure((width, height), PAGE_DPI, layout="constrained")).figure


def palette(count: int) -> list[Any]:
    """For levels that have an order, and so as to look like no verdict or reference."""
    import seaborn as sns

    return list(sns.color_palette("flare_r", as_cmap=True)(np.linspace(0, 0.85, count)))


def legend_below(figure: Figure, entries: Mapping[str, Artist], columns: int = 4) -> None:
    """In as many of `columns` as fit. The figure grows by the rows that this adds."""
    heights = []
    for count in range(min(columns, len(entries)), 0, -1):
        legend = figure.legend(entries.values(), entries, loc="outside lower center", ncols=count)
        box = legend.get_window_extent()
        heights.append(box.height / figure.dpi)
        if box.width <= figure.bbox.width or count == 1:
            figure.set_figheight(figure.get_figheight() + heights[-1] - heights[0])
            return
        legend.remove()


def plain_log_axes(figure: Figure) -> None:
    """Replace matplotlib's own log labels, which are TeX, since the style turns that off."""
    for panel in figure.axes:
        for axis in (panel.xaxis, panel.yaxis):
            if isinstance(axis.get_major_formatter(), LogFormatter):
                plain_log_ticks(axis)


def plain_log_ticks(axis: Axis) -> None:
    """Label a log axis with ordinary numbers, as densely as its span allows."""
    decades = float(np.ptp(np.log10(axis.get_view_interval())))
    if decades > 2.4:
        axis.set_major_locator(LogLocator(numticks=6))
    else:
        steps = (1, 3) if decades > 1.6 else (1, 2, 5) if decades > 0.7 else (1, 1.5, 2, 3, 5, 7)
        axis.set_major_locator(LogLocator(subs=steps, numticks=12))
    ticks = axis.get_major_locator()()
    digits = next((n for n in range(3, 12) if len({number(t, n) for t in ticks}) == len(ticks)), 12)
    axis.set_major_formatter(FuncFormatter(lambda value, _: number(value, digits)))
    # Minor ticks would take a third of the time that a figure takes to draw.
    axis.set_minor_locator(NullLocator())
