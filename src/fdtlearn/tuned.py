"""Constants that were tuned on simulations, each under the benchmark that set it.

Change one only together with a new run of that benchmark.
"""
