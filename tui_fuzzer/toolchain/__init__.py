"""Finds or fetches forge, solc, Ollama and the model."""
