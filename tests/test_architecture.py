import ast
from pathlib import Path

import tui_fuzzer

PACKAGE = Path(tui_fuzzer.__file__).parent
LAYERS = [
    "errors limits cancel text files failures templates settings results events commands signals",
    *"solidity toolchain foundry llm harness judge suite claims mutation agent session".split(),  # noqa: SIM905
    "config journal runs reports headless",
    "widgets",
    "app",
    "cli __main__ __init__",
]
RANK = {name: rank for rank, layer in enumerate(LAYERS) for name in layer.split()}


def imports():
    for file in PACKAGE.rglob("*.py"):
        importer = file.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                yield from ((file, importer, alias.name.split(".")) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((file, importer, f"{node.module}.{alias.name}".split(".")) for alias in node.names)


def test_each_package_imports_only_from_those_above_it():
    own = [(file, importer, parts[1]) for file, importer, parts in imports() if parts[0] == "tui_fuzzer"]
    assert len(own) > 100
    assert [(file.name, imported) for file, importer, imported in own if RANK[imported] > RANK[importer]] == []


def test_only_the_screen_imports_textual():
    assert {importer for _, importer, parts in imports() if parts[0] == "textual"} == {"widgets", "app"}
