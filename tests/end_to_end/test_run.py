import hashlib

import numpy as np
import pandas as pd
import pytest
from support.runs import cells, execute, tables

import fdtlearn


def test_the_verdicts_are_printed_and_written(clean):
    summary = fdtlearn.read_results(clean.out).summary.set_index("subject")
    assert summary["verdict"].to_dict() == {
        "001": "fixed-rate",
        "NA": "parametric-or-nested",
        "=1+1": "qft",
        "<script>{x}": "parametric-or-nested",
    }
    rows = {line.split()[0]: line for line in clean.printed.splitlines() if line.strip()}
    assert all(verdict in rows[name] for name, verdict in summary["verdict"].items())
    assert "mixed" in rows["all"]
    assert str(clean.out / "summary.tsv") in clean.printed
    assert "\n'=1+1\t" in (clean.out / "summary.tsv").read_text(encoding="utf-8")
    assert not {"report.html", "figures", "references.tsv"} & {p.name for p in clean.out.iterdir()}


def test_the_provenance_vouches_for_input_and_output(clean):
    provenance = fdtlearn.read_results(clean.out).provenance
    assert provenance["format_version"] == 1
    assert provenance["settings"]["seed"] == 0
    assert provenance["versions"]["fdtlearn"] == fdtlearn.__version__
    for path, hashes in ((clean.table, "inputs"), (clean.out / "summary.tsv", "outputs")):
        assert provenance[hashes][path.name] == hashlib.sha256(path.read_bytes()).hexdigest()


def test_analyse_gives_the_same_numbers(clean):
    options = {"dtype": {"subject": str}, "keep_default_na": False}
    here = fdtlearn.analyse(pd.read_csv(clean.table, **options))
    stored = fdtlearn.read_results(clean.out)
    for name in ("summary", "conditions", "groups", "contrasts", "checks"):
        pd.testing.assert_frame_equal(getattr(here, name), getattr(stored, name), rtol=1e-6)
    for curve in ("trajectories", "errors"):
        rows = getattr(stored, curve)("=1+1")
        assert len(rows)
        pd.testing.assert_frame_equal(getattr(here, curve)("=1+1"), rows, rtol=1e-6)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"table": "cells.csv"}, "does not exist"),
        ({"table": 3}, "a pandas DataFrame"),
        ({"table": pd.DataFrame(), "sed": 1}, "seed"),
    ],
)
def test_analyse_explains_a_wrong_call(arguments, message):
    with pytest.raises(fdtlearn.InputError, match=message):
        fdtlearn.analyse(**arguments)


def test_a_fault_found_by_a_job_exits_2_and_withdraws_the_old_results(copied):
    table, out = copied
    with table.open("a") as file:
        file.write("001,all,late,1,0,1,1\n001,all,late,1,1,oops,1\n")
    error = execute("fdtlearn", "run", table, "--out", out, "--tables-only", status=2).stderr
    assert all(part in error for part in (table.name, "oops", "stimulus", ".fdtlearn/previous"))
    assert "Traceback" not in error
    assert not list(out.glob("*.tsv"))
    with pytest.raises(fdtlearn.InputError, match="no finished results"):
        fdtlearn.read_results(out)
    assert len(fdtlearn.read_results(out / ".fdtlearn/previous").summary) == 4


def test_a_mistyped_path_leaves_the_old_results(clean, copied):
    table, out = copied
    said = execute("fdtlearn", "run", table.with_name("typo.csv"), "--out", out, status=2).stderr
    assert "does not exist" in said and tables(out) == clean.tables


def test_a_full_run_compares_with_the_references_and_writes_the_report(tmp_path):
    cells({"cell": 2}, duration=12).to_csv(tmp_path / "cell.csv", index=False)
    printed = execute("fdtlearn", "run", "cell.csv", cwd=tmp_path).stdout
    assert "Report: results/cell/report.html" in printed
    references = fdtlearn.read_results(tmp_path / "results/cell").references.set_index("learner")
    assert set(references.index) == {"nested", "qft", "kalman", "delta-rule"}
    assert references["nearest"][["kalman", "delta-rule"]].tolist() == [True, False]
    page = (tmp_path / "results/cell/report.html").read_text(encoding="utf-8")
    assert all(part in page for part in ("parametric-or-nested", "Reference learners", "Methods"))


def test_the_demos_scaling_figure_has_each_line_with_the_slope_of_its_class(tmp_path):
    execute("fdtlearn", "example", "demo", "demo", cwd=tmp_path)
    execute("fdtlearn", "run", "demo", cwd=tmp_path)
    points = pd.read_csv(tmp_path / "results/demo/figures/scaling.tsv", sep="\t")
    nus = {"nu1": 1, "delta-rule": 1, "qft": 3, "nested": 2, "kalman": 2}
    nus |= {f"nu{nu}-{how}": nu for nu in (2, 3) for how in ("error", "context")}
    lines = points.groupby([points["subject"].fillna(points["series"]), "along"])
    assert set(lines.groups) == {(name, axis) for name in nus for axis in ("sigma", "tau")}
    tolerances = []
    for (name, axis), rows in lines:
        assert rows["level"].nunique() == {"sigma": 2, "tau": 3}[axis]
        x = np.log(rows["x"]) - np.log(rows["x"]).groupby(rows["level"]).transform("mean")
        weights = x / (x @ x) / {"sigma": 1, "tau": -0.5}[axis]  # Equation 4.6, with Ω = 2Σ²/τ
        errors = np.log(rows["delta_rms_high"] / rows["delta_rms"]).fillna(0) / 2
        # The law is for continuous time. A sample's lag adds up to 0.1 to the slope at ν = 3.
        allowed = 0.1 + 2 * np.linalg.norm(weights * errors)
        assert weights @ np.log(rows["delta_rms"]) == pytest.approx(1 / nus[name], abs=allowed)
        tolerances.append(allowed)
    assert np.median(tolerances) < 0.25  # Or the test could not tell one class from the next
