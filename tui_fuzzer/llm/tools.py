"""The three tools that a model is offered."""

from tui_fuzzer.llm.messages import Tool

READ, WRITE, RUN = "read_file", "write_fuzz_test", "run_forge_test"

TOOLS = (
    Tool(READ, "Read one Solidity file of the project.", {"path": "Its path from the project root"}),
    Tool(WRITE, "Write the test file. Forge then runs it.", {"content": "The whole file, or just the new functions"}),
    Tool(RUN, "Run the test file again."),
)
