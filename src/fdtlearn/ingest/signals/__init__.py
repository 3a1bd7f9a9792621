"""From a file's signals to evenly sampled runs: clocks, cleaning, spikes and choices."""
