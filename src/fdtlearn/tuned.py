"""Constants that were tuned on simulations, each under the benchmark that set it.

Change one only together with a new run of that benchmark.
"""

# benchmarks/calibration.py

# The fewest degrees of freedom of the rates' scatter about their line. A scatter is known to be
# small, so one or two spare conditions need not give it a Cauchy's tails.
LEAST_SCATTER_FREEDOM = 4

# The error of 1/ν, relative, for logging noise as large as the tracking error. The bias is far
# smaller while a law is linear and the noise passes its check.
LOGGING_NOISE_BIAS, LOGGING_NOISE_BIAS_IF_LINEAR = 0.5, 0.1

# benchmarks/step_kinds.py

# Relative, in 1/ν: what learners that are not quite the fitted one leave
LEAST_STEP_ERROR = 0.015
# In errors of the raw gain: from a gap to the fit that is chance, to one that is sure
RAW_GAIN_DISAGREES = (1.5, 3.5)
# A β that no class has
HALFWAY_BETA = (0.1, 0.42)

# How far a reporter is weighed by its own covariance. In blocks of 60 steps, a true β of 0.5 reads
# 0.53 with none, and 0.48 with all.
OWN_COVARIANCE = 0.4

# In steps. A chooser's slow habit takes up some of the difference between its gains, so a group's β
# reads low by about this over the steps in a condition: 0.43 for 0.5, with 200.
FLATTENED_BY_HABIT = 25

# benchmarks/weak_cells.py

# Fitting each subject's own parameters leaves a bias that no number of them removes. It is under
# this share of a subject's variance, and for 1/ν larger far from ν = 2.
FITTING_BIAS = 0.5

# No benchmark is on record for this.

# The error of a fractional order, since such a filter never forgets what came before a trial.
UNKNOWN_PAST_ERROR = 0.003
