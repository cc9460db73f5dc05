"""Decides each property's status by running it."""
