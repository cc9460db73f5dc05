"""Reads from the AST what a contract's functions do, so that rules and arguments can fit it."""
