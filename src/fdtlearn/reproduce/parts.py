"""The parts of the reproduction, each one workflow job. Light, so that rules can import it."""

from typing import NamedTuple


class Section(NamedTuple):
    """`module`, in this package, has a `check` that takes a seed and returns `Findings`."""

    title: str
    module: str


PARTS: dict[str, Section] = {
    "curves": Section("Learning curves on a fixed target", "curves"),
    "mismatch": Section("Each learner on the others' targets", "mismatch"),
    "ridge": Section("The ridge in the density of models", "ridge"),
    "langevin": Section("The Langevin laws", "langevin"),
    "moving": Section("ν of the finite-set, parametric and nested learners", "moving"),
    "moving-qft": Section("ν of the QFT learner", "moving_qft"),
    "nested-test": Section("Nested or fixed?", "nested_test"),
    "retarded": Section("Retarded learning", "retarded"),
}
