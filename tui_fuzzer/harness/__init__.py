"""Generates the Solidity that deploys the target, calls it and checks the built-in properties."""
