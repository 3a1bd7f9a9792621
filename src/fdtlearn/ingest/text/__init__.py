"""Names, numbers and values as people type them, and the faults found in them."""
