"""Numbers with errors, and the methods that give them. Nothing here knows of a subject."""
