"""Owns the test file: nothing else writes it."""
