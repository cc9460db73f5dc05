"""The properties pane."""
