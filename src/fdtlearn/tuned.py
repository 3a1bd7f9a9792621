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

# What learners that are not quite the fitted one leave in 1/ν: at ν = 1, and as a share of its
# distance from 1, since a misread gain scales the differences between gains.
LEAST_STEP_ERROR, MISREAD_SHARE = 0.004, 0.025
# In its errors: from a gap between the raw gain and the fit that is chance, to one that is sure
RAW_GAIN_DISAGREES = (1.5, 3.5)
# A β that no class has
HALFWAY_BETA = (0.1, 0.42)

# How far a reporter is weighed by its own covariance. In blocks of 60 steps, a true β of 0.5 reads
# 0.53 with none, and 0.48 with all.
OWN_COVARIANCE = 0.4

# benchmarks/step_intervals.py

# Fitting each subject's own habits leaves a bias in log κ that no number of subjects removes. Its
# sign depends on the habits, and its size is about this many times the variance that they add.
HABIT_BIAS = 3.0

# benchmarks/weak_cells.py

# Fitting each subject's own parameters leaves a bias that no number of them removes. It is under
# this share of a subject's variance, and for 1/ν larger far from ν = 2.
FITTING_BIAS = 0.5

# No benchmark is on record for this.

# The error of a fractional order, since such a filter never forgets what came before a trial.
UNKNOWN_PAST_ERROR = 0.003
