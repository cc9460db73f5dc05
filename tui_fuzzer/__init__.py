"""A local model writes Foundry fuzz tests for one contract, and execution decides."""
