"""What can be fitted to a continuous recording: dynamics, read-out terms and noise."""
