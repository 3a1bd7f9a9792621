"""One subject, from its traces to its estimate."""
