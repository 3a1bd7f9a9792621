"""What a study's design is, settled once and with no model."""
