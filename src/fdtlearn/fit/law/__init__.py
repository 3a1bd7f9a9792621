"""From a fit to m, β and ν, and from ν to a class."""
