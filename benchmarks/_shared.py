"""Lets a benchmark import the tests' generators, plain implementations and public studies."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))
