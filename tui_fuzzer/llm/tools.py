"""The three tools that a model is offered. Each word here is read before every run's first reply."""

from tui_fuzzer.llm.messages import Tool

READ, WRITE, RUN = "read_file", "write_fuzz_test", "run_forge_test"

TOOLS = (
    Tool(READ, "Read a Solidity file.", ("path",)),
    Tool(WRITE, "Add test functions, or a whole file, and run them.", ("content",)),
    Tool(RUN, "Run the tests again."),
)
