"""The studies that `fdtlearn example` writes."""
