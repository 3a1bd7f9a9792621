"""The generators and recordings in FDTLEARN_SHARED, which share no code with this package."""

import os
import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType

SHARED = Path(os.environ.get("FDTLEARN_SHARED", Path(__file__).parents[2] / "shared"))
# Benchmarks share the tests' plain implementations and public studies.
sys.path.append(str(Path(__file__).parents[1] / "tests"))


def generator(name: str) -> ModuleType:
    sys.dont_write_bytecode = True
    sys.path.append(str(SHARED))
    return import_module(name)
