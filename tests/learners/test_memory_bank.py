import numpy as np
import pytest
from scipy.stats import chisquare

from fdtlearn.learners import FiniteSetLearner, NestedLearner, ParametricLearner, QFTLearner
from fdtlearn.learners.learner import start
from fdtlearn.learners.model import State
from fdtlearn.learners.targets import STATIC_MODES, draw_samples, shifted_cosines
from fdtlearn.learners.updates import feed_counts
from fdtlearn.theory.fourier import density_of, fourier_phi

LEARNERS = [
    FiniteSetLearner(shifted_cosines(4, 16)),
    ParametricLearner(2, grid=16),
    NestedLearner(3, grid=16),
    QFTLearner(grid=16),
]


@pytest.mark.parametrize("learner", LEARNERS)
def test_one_memory_equals_a_fit_to_discounted_counts(learner):
    samples = np.random.default_rng(0).beta(2, 4, 60)
    track = learner.track(samples, memories=12, every=7)
    assert track.seen.tolist() == list(range(0, 60, 7))
    for seen, density in zip(track.seen, track.density, strict=True):
        weights = np.exp(-np.arange(seen)[::-1] / 12)
        counts, _ = np.histogram(samples[:seen], 16, (0, 1), weights=weights)
        assert density == pytest.approx(learner.fit_counts(counts).density, rel=0.01)


@pytest.mark.parametrize("learner", LEARNERS)
def test_histograms_are_scored_before_they_are_learned(learner):
    counts = np.random.default_rng(1).poisson(np.linspace(0.1, 1.4, 16), (20, 16)).astype(float)
    coefficients, loss = feed_counts(*start(learner), counts, 3.0)
    fits = [learner.fit_counts(np.exp(-np.arange(i)[::-1] / 3) @ counts[:i]) for i in range(20)]
    phi = -np.log([fit.density for fit in fits])
    assert loss == pytest.approx(np.sum(phi * counts), abs=0.1)
    assert coefficients == pytest.approx(phi @ fourier_phi([1.0], 16) / 8, abs=0.003)


@pytest.mark.parametrize("learner", LEARNERS)
def test_no_bit_depends_on_where_the_arrays_lie_in_memory(learner):
    rng = np.random.default_rng(5)
    counts, found = rng.poisson(3, (50, 16)).astype(float), set()
    for gap in (1000, *[0] * 60):
        model, state = start(learner)
        parts, memory, at = list(state), np.zeros(50_000), 0
        for n in rng.permutation(len(parts)):
            moved = memory[at : at + parts[n].size].reshape(parts[n].shape)
            moved[:], parts[n], at = parts[n], moved, at + moved.size + gap
        coefficients, loss = feed_counts(model, State(*parts), counts, 5.0)
        found.add((coefficients.tobytes(), loss))
    assert len(found) == 1


def test_the_learner_never_sees_the_future():
    samples = np.random.default_rng(2).random(5000)
    other = np.concatenate([samples[:3000], samples[3000:] / 4])
    first, second = (LEARNERS[1].track(s, every=100) for s in (samples, other))
    assert np.array_equal(first.density[:31], second.density[:31])
    assert not np.allclose(first.density[31], second.density[31])


@pytest.mark.parametrize("period", [2_000, 60_000])
def test_the_chosen_memory_is_the_best_one_for_the_drive(period):
    driven = np.sin(2 * np.pi * np.arange(300_000) / period)[:, None]
    samples = draw_samples(fourier_phi(STATIC_MODES, 16), driven, np.random.default_rng(3))
    # KL ≈ K/4T + (ωT)²/8 is least at T³ = K/ω².
    best = (4 * (period / (2 * np.pi)) ** 2) ** (1 / 3)
    assert best / 2 < LEARNERS[1].track(samples).memory[-1] < best * 2


def test_samples_follow_the_driven_density():
    driven = np.tile([0.8, -0.5], (50_000, 1))
    samples = draw_samples(fourier_phi(STATIC_MODES, 16), driven, np.random.default_rng(4))
    expected = density_of(fourier_phi([0.8, -0.1, 0.4, -0.3], 16)) * 50_000 / 16
    assert chisquare(np.histogram(samples, 16, (0, 1))[0], expected).pvalue > 0.001
