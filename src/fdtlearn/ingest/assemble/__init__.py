"""From runs to subjects, conditions and trials."""
