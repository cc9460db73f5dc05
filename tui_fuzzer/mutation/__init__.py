"""Plants small faults in the target, to see which of them the properties catch."""
