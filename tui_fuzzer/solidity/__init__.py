"""Solidity as data: syntax trees, solc's AST and the ABI. Nothing here runs a program."""
