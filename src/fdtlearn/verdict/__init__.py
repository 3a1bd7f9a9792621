"""From evidence to a verdict and its words. `judgement.judge` is the one function that judges."""
