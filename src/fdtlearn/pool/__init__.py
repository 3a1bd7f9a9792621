"""Pooling subjects into groups, and contrasts between them."""
