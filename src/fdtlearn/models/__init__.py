"""What can be fitted or simulated: learners, their answers, and the terms of a trace."""
