"""A results folder: its layout, the digests that name work, and publishing."""
