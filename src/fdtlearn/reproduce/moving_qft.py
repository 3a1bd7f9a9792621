"""ν of the QFT learner behind a diffusing target, measured as in `moving`."""

from functools import partial

from fdtlearn.learners import QFTLearner
from fdtlearn.learners.targets import qft_phi
from fdtlearn.reproduce.claims import Findings, gathered
from fdtlearn.reproduce.moving import MovingCase, diffusing
from fdtlearn.theory import qft_exponent


def check(seed: int) -> Findings:
    cases = [
        MovingCase(
            "QFT, η = 1, on its own draws",
            QFTLearner(grid=512),
            length=lambda diffusion: 200 * diffusion ** (-2 / 3),
            nu=qft_exponent(1),
            tolerance=0.25,
            coefficient=2.98,
            background=partial(qft_phi, 1, 0.5),
        ),
        MovingCase(
            "QFT, η = 1, on a finite target",
            QFTLearner(grid=512),
            length=lambda diffusion: 100 * diffusion ** (-2 / 3),
            nu=qft_exponent(1),
            tolerance=0.25,
            coefficient=2.68,
            diffusions=(1e-5, 1e-6, 1e-7, 1e-8),
        ),
        MovingCase(
            "QFT, η = 2, on its own draws",
            QFTLearner(2, 0.1, grid=128, modes=20),
            length=lambda diffusion: 400 * diffusion ** (-4 / 7),
            nu=qft_exponent(2),
            tolerance=0.25,
            coefficient=qft_exponent(2),
            background=partial(qft_phi, 2, 0.1),
        ),
    ]
    return gathered([diffusing(case, seed, "moving-qft") for case in cases])
