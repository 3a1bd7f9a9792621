"""From a learner's values to the likelihood of its answers, or to simulated answers."""
