"""The result tables: their columns, how rows are made, and reading them back."""
