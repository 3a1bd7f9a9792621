"""Points that obey a law exactly must lie on that law's guide, and on no other."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from support.reports import copies, results_of

from fdtlearn.report.figures.dynamics import draw_dynamics, is_mostly_noise
from fdtlearn.report.figures.scaling import draw_scaling
from fdtlearn.report.reading.cases import choose_cases
from fdtlearn.report.reading.units import Units
from fdtlearn.theory import diffusion_error, ramp_error


def exact_case(kind, nu, sizes=(0.25, 0.5, 1), times=(2, 8)):
    size, time = np.array(list(product(sizes, times)), dtype=float).T
    if kind == "diffusing":
        drive = 2 * size**2 / time
        design, error = {"sigma": size, "tau": time, "diffusion": drive}, diffusion_error(nu, drive)
    else:
        drive = np.sqrt(2) * np.pi * size / time
        design = {"amplitude": size, "frequency": 1 / time, "speed": drive}
        error = -ramp_error(nu, drive)
    (case,) = choose_cases(results_of(copies(["a"])), [])
    rows = pd.DataFrame(design).assign(
        condition=[f"c{n}" for n in range(len(size))],
        kind=kind,
        drive=drive,
        drive_name=list(design)[-1],
        delta_rms=error,
        learning_rate=error ** (2 * nu - 2),
    )
    return replace(case, conditions=rows.reindex(columns=case.conditions.columns))


def joins(panel):
    return [line for line in panel.lines if line.get_linestyle() != "None"]


def slope(line):
    return np.polyfit(*np.log(line.get_xydata()).T, 1)[0]


@pytest.mark.parametrize(("kind", "nu"), list(product(["diffusing", "sine"], [1, 2, 3])))
def test_guides_have_the_slopes_of_the_laws(kind, nu):
    case = exact_case(kind, nu)
    scaling, _ = draw_scaling(case, Units())
    rates, _ = draw_dynamics(case, pd.DataFrame(columns=["error", "density"]), Units())
    assert len(scaling.axes) == 3
    for panel in (scaling.axes[-1], *rates.axes):
        *_, one, two, three = map(slope, panel.lines)
        points = case.conditions["delta_rms" if panel in scaling.axes else "learning_rate"]
        own = np.polyfit(np.log(case.conditions["drive"]), np.log(points), 1)[0]
        assert [text.get_text() for text in panel.texts][-3:] == ["ν = 1", "ν = 2", "ν = 3"]
        assert list(np.isclose([one, two, three], own)) == [nu == 1, nu == 2, nu == 3]


def test_lines_join_only_conditions_that_are_known_to_share_a_level():
    case = exact_case("diffusing", 2)
    by_size, by_time, _ = draw_scaling(case, Units())[0].axes
    assert list(map(slope, joins(by_size))) == pytest.approx([0.5] * 2)
    assert list(map(slope, joins(by_time))) == pytest.approx([-0.25] * 3)
    measured = replace(case, conditions=case.conditions.assign(sigma_error=0.1, tau_error=0.3))
    by_size, by_time, _ = draw_scaling(measured, Units())[0].axes
    assert not joins(by_size) and not joins(by_time)
    assert sorted(text.get_text() for text in by_size.texts) == list("123456")


def test_a_rate_that_follows_the_error_is_drawn_without_guides():
    case = exact_case("diffusing", 3)
    case = replace(case, row=case.row | {"m": 3})
    rates, _ = draw_dynamics(case, pd.DataFrame(columns=["error", "density"]), Units())
    assert not rates.axes[0].texts


def test_an_axis_that_was_not_varied_has_no_panel():
    figure, _ = draw_scaling(exact_case("diffusing", 2, times=[2]), Units("s", "deg"))
    assert [panel.get_xlabel() for panel in figure.axes] == ["Spread Σ (deg)", "Drive Ω (deg²/s)"]


@pytest.mark.parametrize(("width", "expected"), [(1.1, False), (3, True)])
def test_a_histogram_that_is_mostly_noise_is_noticed(width, expected):
    error = np.linspace(-4, 4, 41) * width
    histogram = pd.DataFrame({"error": error, "density": np.exp(-((error / width) ** 2) / 2)})
    assert is_mostly_noise(histogram) is expected
