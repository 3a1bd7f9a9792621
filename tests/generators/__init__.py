"""Studies whose truth is known. They make their data with no code of the package.

A module's command line runs from `tests/`, as `python -m generators.NAME`.
"""
