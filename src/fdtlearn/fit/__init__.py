"""From recordings to numbers, and a record of what was fitted. Nothing here gives a verdict."""
