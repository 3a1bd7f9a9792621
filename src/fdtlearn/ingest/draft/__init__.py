"""What `fdtlearn init` guesses."""
