"""The workflow's jobs, one module for each rule."""
