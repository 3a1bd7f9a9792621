import base64
import io

import matplotlib as mpl
import pandas as pd
import pytest
from PIL import Image

from fdtlearn.report.drawing.saving import save_figure
from fdtlearn.report.drawing.style import figure_style, new_figure, plain_log_axes
from fdtlearn.report.wording import fit_label


def save(folder):
    table = pd.DataFrame({"label": ["=1+1", "b"], "x": [0.01, 100]})
    with figure_style():
        figure, (panel,) = new_figure()
        panel.loglog(table["x"], table["x"])
        panel.set_title("$x^$ 細胞")
        return save_figure(figure, table, folder, "line"), panel


def test_a_figure_is_saved_with_its_table_and_labels_stay_text(tmp_path):
    before = dict(mpl.rcParams)
    saved, panel = save(tmp_path)
    assert (tmp_path / "figures/line.pdf").read_bytes().startswith(b"%PDF")
    assert (tmp_path / "figures/line.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "figures/line.tsv").read_text().splitlines()[1] == "'=1+1\t0.01"
    assert Image.open(io.BytesIO(base64.b64decode(saved.source.partition(",")[2]))).width > 1000
    assert not panel.title.get_parse_math()
    assert "0.1" in [label.get_text() for label in panel.get_xticklabels()]
    assert dict(mpl.rcParams) == before


def test_saving_twice_gives_the_same_bytes(tmp_path):
    assert save(tmp_path / "a")[0] == save(tmp_path / "b")[0]
    for name in ("line.pdf", "line.png"):
        first, second = ((tmp_path / run / "figures" / name).read_bytes() for run in "ab")
        assert first == second


def test_long_labels_keep_both_ends():
    label = fit_label("mouse " + "x" * 200 + " cell 17")
    assert label.startswith("mouse") and label.endswith("cell 17") and len(label) < 60


@pytest.mark.parametrize("ends", [(1.9, 2.1), (1.9995, 2.0005), (0.3, 40), (1e-6, 1e6)])
def test_ticks_never_repeat(ends):
    with figure_style():
        figure, (panel,) = new_figure()
        panel.loglog(ends, ends)
        plain_log_axes(figure)
        labels = [label.get_text() for label in panel.get_xticklabels()]
    assert len(set(labels)) == len(labels) > 1


def test_a_control_character_never_reaches_a_figure():
    assert fit_label("a\x0bb\x01c").isprintable()
