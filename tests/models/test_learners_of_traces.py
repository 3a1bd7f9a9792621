"""What every learner of traces must do, and that a new one is one file."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import fdtlearn
from fdtlearn.models.learners import ADAPTING, LEARNERS
from fdtlearn.stats.measured import UNKNOWN, Measured

ECHO = """
import numpy as np

from fdtlearn.models.learners.learner_model import InTraces, LearnerModel, Stage


def echoed(signals, share, time):
    index = np.arange(signals.shape[1])
    return signals - share * np.array([np.interp(index - time, index, r, 0) for r in signals])


LEARNER = LearnerModel(
    "echo",
    "Nobody",
    "It subtracts a delayed copy of its estimate.",
    in_traces=InTraces(stage=Stage(echoed, lambda share: 1 - share, "share")),
    simpler="adapting",
)
"""
SIMULATE_AND_ANALYSE = """
import pandas as pd

import fdtlearn
from fdtlearn.cli.app import app

app("simulate --out sim --learner echo --drive switching".split(), standalone_mode=False)
results = fdtlearn.analyse(pd.read_csv("sim/recordings.csv"))
for name in ("summary", "learners", "parameters"):
    getattr(results, name).to_csv(f"{name}.csv")
"""


@pytest.mark.parametrize("name", ADAPTING)
def test_a_stage_is_linear_and_causal_and_sustains_what_it_says(name):
    stage, (first, second) = ADAPTING[name].stage, np.random.default_rng(0).normal(size=(2, 200))
    late = second * (np.arange(200) >= 100)
    one, other, both = stage.respond(np.array([first, late, first + 2 * late]), 0.6, 5.0)
    assert both == pytest.approx(one + 2 * other)
    assert other[:100] == pytest.approx(0, abs=1e-9)
    last = stage.respond(np.ones((1, 50_000)), 0.6, 5.0)[0, -1]
    assert last == pytest.approx(stage.sustained(0.6), abs=0.01)


@pytest.mark.parametrize(
    ("name", "parameters", "value", "error"),
    [
        ("delta-rule", {}, 1, 0),
        ("retuned", {"beta": Measured(0.6, 0.1)}, 0.4, 0.1),
        ("power-law", {"m": Measured(2.0, 0.2)}, 0.5, 0.05),
        ("power-law", {}, np.nan, np.nan),
        ("adapting", {"strength": Measured(0.4, 0.1)}, np.nan, np.nan),
    ],
)
def test_a_learner_gives_its_own_nu(name, parameters, value, error):
    found = LEARNERS[name].trace_inverse_nu(parameters)
    assert (found.value, found.error) == pytest.approx((value, error), nan_ok=True)


def test_a_learner_says_only_what_was_measured():
    own = dict.fromkeys(("strength", "log_time_constant", "fractional_order"), Measured(0.4, 0.1))
    for learner in ADAPTING.values():
        words = learner.in_words(own | {"gamma": UNKNOWN, "gain_power": UNKNOWN})
        assert not any(word in words for word in ("nan", "retun", "gain"))
        assert learner.in_words(dict.fromkeys(own, UNKNOWN)) == ""
    assert "γ = 0.90" in LEARNERS["rescaling"].in_words(own | {"gamma": Measured(0.9, 0.1)})


def test_one_new_file_is_simulated_fitted_and_compared(tmp_path):
    # Python looks for the package in its own folder first, so it finds this copy.
    package = shutil.copytree(Path(fdtlearn.__file__).parent, tmp_path / "fdtlearn")
    (package / "models" / "learners" / "echo.py").write_text(ECHO, encoding="utf-8")
    subprocess.run([sys.executable, "-c", SIMULATE_AND_ANALYSE], cwd=tmp_path, check=True)
    assert pd.read_csv(tmp_path / "summary.csv")["best_learner"].item() == "echo"
    assert pd.read_csv(tmp_path / "learners.csv").set_index("learner")["source"]["echo"] == "Nobody"
    own = pd.read_csv(tmp_path / "parameters.csv").query("learner == 'echo'").set_index("parameter")
    assert own["value"][["share", "time_constant"]].tolist() == pytest.approx([0.45, 1.6], rel=0.15)
