"""One file for each addition to the plain model. models/registry.py lists them."""
