"""The Solidity team's WebAssembly build of solc, made to look like the native one."""
