"""The field's learners in plain Python, from their papers' equations, with a noise variance of 1.

Each yields its values before every outcome. Those for options are given (choice, reward) pairs.
"""

import numpy as np
from scipy.integrate import solve_ivp
from scipy.stats import norm


def delta_rule(outcomes, x, gain):
    for y in outcomes:
        yield x
        x += gain * (y - x)


def retuned(outcomes, x, gain, beta, relative_drive, **_):
    kappa = gain / np.sqrt(1 - gain) * np.exp(relative_drive) ** beta
    return delta_rule(outcomes, x, max(np.roots([1, kappa**2, -(kappa**2)])))


def kalman(outcomes, x, drive_factor, drive):
    variance = 1.0
    for _ in range(500):
        variance = 1 / (1 / (variance + drive_factor * drive) + 1)
    return delta_rule(outcomes, x, variance)


def power_law(outcomes, x, gain, m):
    rate = ((1 - gain) ** (2 - 2 * m) - 1) / (2 * m - 2)
    for y in outcomes:
        yield x
        left = solve_ivp(lambda _, e: -rate * e * abs(e) ** (2 * m - 2), (0, 1), [x - y], rtol=1e-9)
        x = y + left.y[0, -1]


def two_rates(outcomes, x, fast_gain, slow_gain, fast_weight):
    pairs = zip(delta_rule(outcomes, x, fast_gain), delta_rule(outcomes, x, slow_gain), strict=True)
    return (fast_weight * fast + (1 - fast_weight) * slow for fast, slow in pairs)


def pearce_hall(outcomes, x, gain, associability_rate):
    associability = 1.0
    for y in outcomes:
        yield x
        x, error = x + min(gain * associability, 1) * (y - x), y - x
        associability = associability_rate * abs(error) + (1 - associability_rate) * associability


def volatile_kalman(outcomes, m, volatility_rate, first_volatility, noise_factor):
    w, v = 0.5 * noise_factor, first_volatility * noise_factor
    for y in outcomes:
        yield m
        k = (w + v) / (w + v + noise_factor)
        new_m, new_w, covariance = m + k * (y - m), (1 - k) * (w + v), (1 - k) * w
        v += volatility_rate * ((new_m - m) ** 2 + w + new_w - 2 * covariance - v)
        m, w = new_m, new_w


def change_point(outcomes, x, hazard, noise_factor, span, **_):
    tau = 0.5
    for y in outcomes:
        yield x
        stays = norm.pdf(y, x, np.sqrt(noise_factor / (1 - tau))) * (1 - hazard)
        omega = hazard / span / (hazard / span + stays)
        apart = omega * (1 - omega) * ((y - x) * (1 - tau)) ** 2
        variance = omega * noise_factor + (1 - omega) * tau * noise_factor + apart
        x, tau = x + (omega + (1 - omega) * tau) * (y - x), variance / (variance + noise_factor)


def binary_change_point(outcomes, hazard):
    """By run lengths, with a flat Beta prior (Adams and MacKay 2007)."""
    runs = np.array([[1.0], [1.0], [1.0]])  # Each one's probability, wins and losses
    for y in outcomes:
        means = runs[1] / (runs[1] + runs[2])
        yield runs[0] @ means
        weights = runs[0] * (means if y else 1 - means)
        grown = [(1 - hazard) * weights / weights.sum(), runs[1] + y, runs[2] + 1 - y]
        runs = np.column_stack([grown, [hazard, 1, 1]])


def forgetting(steps, options, gain, fading):
    q = np.full(options, 0.5)
    for c, r in steps:
        yield q[c]
        q = np.where(np.arange(options) == c, q + gain * (r - q), (1 - fading) * q)


def counterfactual(steps, options, gain):
    q = np.full(options, 0.5)
    for c, r in steps:
        yield q[c]
        q += gain * (np.where(np.arange(options) == c, r, 1 - r) - q)


def win_and_loss(steps, options, win_gain, loss_gain):
    q = np.full(options, 0.5)
    for c, r in steps:
        yield q[c]
        q[c] += win_gain * max(r - q[c], 0) + loss_gain * min(r - q[c], 0)


def win_stay(steps, options):
    last = None, None
    for c, r in steps:
        yield last[1] if c == last[0] else 0.5
        last = c, r


def hidden_state(steps, options, hazard, reliability):
    belief = np.full(options, 1 / options)
    moves = np.where(np.eye(options), 1 - hazard, hazard / (options - 1))
    for number, (c, r) in enumerate(steps):
        yield belief[c] if number else 0.5
        pays = np.where(np.arange(options) == c, reliability, 1 - reliability)
        belief = belief * (pays if r else 1 - pays)
        belief = moves @ belief / belief.sum()


def bandit_kalman(steps, options, drive_factor, drive):
    q, variances = np.full(options, 0.5), np.ones(options)
    for c, r in steps:
        yield q[c]
        variances += drive_factor * drive
        k = variances[c] / (variances[c] + 1)
        q[c], variances[c] = q[c] + k * (r - q[c]), (1 - k) * variances[c]


def two_state(outcomes, x, fast_gain, fast_retention, slow_gain, slow_retention):
    rest, fast, slow = outcomes[0], 0.0, x - outcomes[0]
    for y in outcomes:
        yield rest + fast + slow
        error = y - (rest + fast + slow)
        fast = fast_retention * fast + fast_gain * error
        slow = slow_retention * slow + slow_gain * error
