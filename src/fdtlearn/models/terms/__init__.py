"""One file for each addition to the plain model. models/trace/registry.py lists them."""
