"""How any figure is laid out, styled and saved."""
