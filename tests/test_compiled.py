"""Compiled code is kept between runs, until any source that it was built from changes."""

import os
import subprocess
import sys

import pytest
from support.runs import execute

from fdtlearn import compiled

FILES = {
    "__init__.py": "",
    "deep/__init__.py": "",
    "deep/constants.py": "FACTOR = 2\n",
    "deep/inner.py": """
from fdtlearn.compiled import compiled
from . import (
    constants,
)

@compiled
def scale(x):
    return constants.FACTOR * x
""",
    "outer.py": """
from fdtlearn.compiled import compiled
from lab.deep.inner import scale

@compiled
def total(x):
    return scale(x) + 1
""",
    "unrelated.py": "from lab.outer import total\n",
}
CALL = "from lab.unrelated import total; print(total(10), sum(total.stats.cache_hits.values()))"


@pytest.fixture
def package(tmp_path):
    for name, text in FILES.items():
        (tmp_path / "lab" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "lab" / name).write_text(text)
    return tmp_path / "lab"


def result_and_hits(package, **environment):
    inherited = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    printed = subprocess.check_output(
        [sys.executable, "-B", "-c", CALL], cwd=package.parent, env=inherited | environment
    )
    return tuple(map(int, printed.split()))


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_cache_that_was_cut_short_is_rebuilt(pattern, package):
    result_and_hits(package)
    for path in package.rglob(pattern):
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert [result_and_hits(package) for _ in range(2)] == [(21, 0), (21, 1)]


def test_only_an_edit_that_the_function_can_reach_compiles_it_again(package):
    assert result_and_hits(package) == (21, 0)
    (package / "unrelated.py").write_text(FILES["unrelated.py"] + "CHANGED = True\n")
    assert result_and_hits(package) == (21, 1)
    (package / "deep/constants.py").write_text("FACTOR = 3\n")
    assert result_and_hits(package) == (31, 0)


def test_it_runs_with_nowhere_to_keep_a_cache(package):
    # A file in the folder's place stops even root.
    for folder in (package, package / "deep"):
        (folder / "__pycache__").touch()
    nowhere = str(package / "__pycache__" / "home")
    assert result_and_hits(package, HOME=nowhere, XDG_CACHE_HOME=nowhere) == (21, 0)


@pytest.mark.parametrize(
    "statement",
    [
        "import lab.deep.constants",
        "import os, lab.deep.constants as c",
        "from lab.deep import constants",
        "from lab.deep.constants import FACTOR as F",
        "from .deep.constants import *",
        "if True:\n    from lab.deep import (\n  inner,  # why\n  constants,\n)",
    ],
)
def test_every_way_to_import_is_followed(package, statement):
    (package / "outer.py").write_text(statement)
    _, imports = compiled._read_module("lab.outer", str(package))
    assert "lab.deep.constants" in imports


def test_the_run_that_compiles_gives_the_same_bits_as_one_that_loads(tmp_path):
    program = (
        "import numpy as np\n"
        "from fdtlearn.experiments.simulate.driven_density import DrivenDensity\n"
        "density = DrivenDensity('qft', 1, (0.0,), 416, 900.0)\n"
        "print(density.follow(np.sin(np.arange(200) / 9), 8.0, None).tolist())"
    )
    first, second = (
        execute(sys.executable, "-c", program, NUMBA_CACHE_DIR=str(tmp_path)).stdout
        for _ in range(2)
    )
    assert first == second and len(first) > 2000
