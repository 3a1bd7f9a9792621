"""What study.yaml and the sample sheet say."""
