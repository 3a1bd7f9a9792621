"""The results in sentences, for the page and the terminal."""
