"""Constants that were tuned on simulations, each under the benchmark that set it.

Change one only together with a new run of that benchmark.
"""

# benchmarks/calibration.py

# The fewest degrees of freedom of the rates' scatter about their line. A scatter is known to be
# small, so one or two spare conditions need not give it a Cauchy's tails.
LEAST_SCATTER_FREEDOM = 4

# No benchmark is on record for these.

# What each kind of response bias must gain, on the scale of χ². Two parameters gain 4 by chance in
# one subject of seven.
BIAS_PRICES = {"none": 0.0, "leak": 4.0, "anchoring": 5.0, "inertia": 5.0}
# The error of a fractional order, since such a filter never forgets what came before a trial.
UNKNOWN_PAST_ERROR = 0.003
