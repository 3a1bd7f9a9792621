"""The checks and cautions that stand between an exponent and a verdict."""
