"""The parts of the reproduction, each one workflow job. Light, so that rules can import it."""

from importlib import import_module
from typing import Any

PARTS = {
    "curves": "Learning curves on a fixed target",
    "mismatch": "Each learner on the others' targets",
    "ridge": "The ridge in the density of models",
    "langevin": "The Langevin laws",
    "moving": "ν of the finite-set, parametric and nested learners",
    "moving-qft": "ν of the QFT learner",
    "nested-test": "Nested or fixed?",
    "retarded": "Retarded learning",
}


def check(part: str, seed: int) -> Any:
    """The part's `Findings`, from the module of its name."""
    return import_module(f"fdtlearn.reproduce.{part.replace('-', '_')}").check(seed)
