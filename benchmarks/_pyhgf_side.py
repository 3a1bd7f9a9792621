"""pyhgf's side of other_programs.py. It pins an old JAX, so it runs in an environment of its own.

Prints JSON: its estimates for the first outcomes, and the seconds that one fit takes.
"""

import json
import sys
import time

import jax
import jax.numpy as jnp
import numpy as np
from pyhgf.model import HGF
from scipy.optimize import minimize

jax.config.update("jax_enable_x64", True)
outcomes, reports = np.array(json.load(sys.stdin))


def estimates(log_volatility: float, log_meta_volatility: float, log_noise: float) -> jax.Array:
    noise = jnp.exp(log_noise)
    network = HGF(
        update_type="standard",
        initial_mean={"1": reports[0], "2": 0.0},
        initial_precision={"1": 2 / noise, "2": 2.0},
        continuous_precision=1 / noise,
        tonic_volatility={"1": log_volatility + log_noise, "2": log_meta_volatility},
    )
    return network.input_data(outcomes).node_trajectories[1]["expected_mean"]


def loss(p: jax.Array) -> jax.Array:
    """Its own answer model has one parameter where ours has sixteen."""
    misses = (reports - estimates(*p[:3])) / jnp.exp(p[3])
    return jnp.sum(misses**2 / 2 + p[3]) + jnp.sum(((p - START) / 1.5) ** 2) / 2


START = np.array([-1.5, np.log(0.2), 0.0, np.log(0.3)])
compiled, seconds = jax.jit(jax.value_and_grad(loss)), []
for _ in range(6):
    began = time.perf_counter()
    found = minimize(
        lambda p: tuple(map(np.asarray, compiled(p))), START, jac=True, method="L-BFGS-B"
    )
    seconds.append(time.perf_counter() - began)
known = estimates(-1.5, np.log(0.2), np.log(1.3)).tolist()
json.dump(
    {"estimates": known, "seconds": min(seconds), "converged": bool(found.success)}, sys.stdout
)
