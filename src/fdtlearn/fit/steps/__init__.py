"""Tasks in steps: the likelihood of each subject's answers, and of a population of subjects."""
