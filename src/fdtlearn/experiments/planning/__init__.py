"""What to record, and the chance that it settles the class."""
