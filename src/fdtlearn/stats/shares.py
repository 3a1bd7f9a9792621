"""The learner as a random effect over subjects (Stephan and others 2009), and which is best."""

from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np
from scipy.special import logsumexp, softmax

from fdtlearn.traces import Array

_PRIOR_COUNT = 0.25  # Of the Dirichlet prior, for each learner
_CHAINS, _SWEEPS, _SETTLING = 40, 70, 20
DECISIVE_LOG_BAYES_FACTOR = 3.0  # 20 to 1
_STRAYS = 0.05  # The share of a group that may follow any learner, so that no one subject decides
_LEAST_SHARE = 0.25  # Of each part of a mixture
_MIXTURES = np.linspace(0.05, 0.95, 19)


@dataclass(frozen=True, eq=False)
class Shares:
    """`probabilities` has a row for each learner and a column for each subject."""

    mean: Array
    low: Array
    high: Array
    probabilities: Array


@dataclass(frozen=True)
class Best:
    """`learners` are indices, the likeliest first."""

    learners: tuple[int, ...]
    kind: Literal["one", "tie", "mixture"]


def shares_of(log_evidence: Array, counted: np.ndarray, rng: np.random.Generator) -> Shares:
    """By Gibbs sampling. `log_evidence` has a row for each learner."""
    likelihood, count = softmax(log_evidence, axis=0), len(log_evidence)
    shares, draws, belongs = np.full((_CHAINS, count), 1 / count), [], np.zeros_like(likelihood)
    for sweep in range(_SWEEPS):
        chances = shares[:, :, None] * likelihood + 1e-300
        chances /= chances.sum(axis=1, keepdims=True)
        picks = (chances.cumsum(axis=1) < rng.random((_CHAINS, 1, likelihood.shape[1]))).sum(axis=1)
        shares = rng.gamma(
            _PRIOR_COUNT + (picks[:, None, counted] == np.arange(count)[:, None]).sum(axis=2)
        )
        shares /= shares.sum(axis=1, keepdims=True)
        if sweep >= _SETTLING:
            draws.append(shares)
            belongs += chances.mean(axis=0) / (_SWEEPS - _SETTLING)
    joined = np.vstack(draws)
    low, high = np.quantile(joined, [0.025, 0.975], axis=0)
    return Shares(joined.mean(axis=0), low, high, belongs)


def support(log_evidence: Array) -> Array:
    """For each learner, the log likelihood that the group follows it, but for a few strays."""
    return np.log(_with_strays(log_evidence)).sum(axis=1)


def some_follow(log_ratios: Array) -> bool:
    """Whether a group with some share of one learner decisively beats one with only the other."""
    shares = _MIXTURES[:, None]
    logs = np.logaddexp(np.log(shares) + log_ratios, np.log1p(-shares)).sum(axis=1)
    return bool(logs.max() > DECISIVE_LOG_BAYES_FACTOR)


def _with_strays(log_evidence: Array) -> Array:
    likelihood = softmax(log_evidence, axis=0)
    return np.asarray((1 - _STRAYS) * likelihood + _STRAYS / len(likelihood))


def best_of(log_evidence: Array, shares: Array) -> Best:
    """A mixture of two must beat every one learner decisively, and one learner every other."""
    alone, likelihood = support(log_evidence), _with_strays(log_evidence)
    mixtures = {}
    for pair in combinations(range(len(alone)), 2):
        first, second = likelihood[list(pair)]
        logs = np.log(np.outer(_MIXTURES, first) + np.outer(1 - _MIXTURES, second)).sum(axis=1)
        mixtures[pair] = logsumexp(logs) - np.log(len(logs))
    if mixtures:
        pair = max(mixtures, key=mixtures.__getitem__)
        if (
            mixtures[pair] > alone.max() + DECISIVE_LOG_BAYES_FACTOR
            and shares[list(pair)].min() >= _LEAST_SHARE
        ):
            return Best(tuple(sorted(pair, key=lambda n: -shares[n])), "mixture")
    by_share, count = np.argsort(-shares).tolist(), likelihood.shape[1]
    # A share holds the prior's too, which in a small group is most of it.
    half = (count / 2 + _PRIOR_COUNT) / (count + _PRIOR_COUNT * len(shares))
    named = [n for n in by_share if alone[n] > alone.max() - DECISIVE_LOG_BAYES_FACTOR]
    # Those that are named must hold the commonest learner, and half of the subjects.
    for n in by_share:
        if n not in named and (n == by_share[0] or shares[named].sum() < half):
            named.append(n)
    named.sort(key=by_share.index)
    # Where each of several has subjects who are surely its own, they are no tie.
    blend = np.log(np.average(likelihood[named], axis=0, weights=shares[named])).sum()
    if blend > alone.max() + DECISIVE_LOG_BAYES_FACTOR:
        return Best(tuple(named), "mixture")
    return Best(tuple(named), "one" if len(named) == 1 else "tie")
