"""The stimulus's motion: its kind, size, time scale and drive."""
