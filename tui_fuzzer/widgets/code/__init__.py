"""The code pane."""
