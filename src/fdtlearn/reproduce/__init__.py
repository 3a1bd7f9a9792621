"""The results of the source papers, recomputed and checked one figure at a time."""
