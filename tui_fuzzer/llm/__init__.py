"""Talks to Ollama."""
