"""The three-tool loop."""
