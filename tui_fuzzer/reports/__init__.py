"""A run's report, for people and for other programs."""
