"""Small changes to the text of a Solidity file that leave the rest of it as it is."""

from collections.abc import Collection, Iterable, Mapping

from tui_fuzzer.solidity.members import Member, top_level
from tui_fuzzer.solidity.syntax import Edit, apply_edits, imported_paths, parse
from tui_fuzzer.solidity.tokens import tokenize


def like(original: str, text: str) -> str:
    """`text` with the line ends of `original`."""
    return text.replace("\r\n", "\n").replace("\n", "\r\n" if "\r\n" in original else "\n")


def imports_of(source: str) -> list[Member]:
    return [each for each in top_level(source) if each.node.type == "import_directive"]


def with_imports(source: str, directives: Iterable[str]) -> str:
    """Adds those that bring a name which the file does not import yet."""
    known = {name for each in imports_of(source) for name in each.identifiers}
    missing = [each for each in directives if top_level(each)[0].identifiers - known]
    end = max((each.end for each in top_level(source) if each.node.type.endswith("_directive")), default=0)
    return apply_edits(source, [Edit(end, end, f"\n{each}") for each in missing])


def without_unused_imports(source: str, names: Collection[str]) -> str:
    """Drops the imports of just these names, if nothing uses them."""
    used = {name for each in top_level(source) if each.node.type != "import_directive" for name in each.identifiers}
    spare, data, edits = set(names) - used, source.encode(), []
    for each in imports_of(source):
        if each.identifiers and each.identifiers <= spare:
            line_end = len(data) - len(data[each.node.end_byte :].removeprefix(b"\r").removeprefix(b"\n"))
            edits.append(Edit(each.node.start_byte, line_end, ""))
    return apply_edits(source, edits)


def with_import_paths(source: str, paths: Mapping[str, str]) -> str:
    """`paths` gives a new spelling for some of those that it imports."""
    literals = (
        each.child_by_field_name("source") for each in parse(source).children if each.type == "import_directive"
    )
    pairs = zip(literals, imported_paths(source), strict=True)
    edits = (
        Edit(node.start_byte + 1, node.end_byte - 1, paths[path]) for node, path in pairs if node and path in paths
    )
    return apply_edits(source, edits)


def with_names(source: str, names: Mapping[str, str]) -> str:
    """Renames identifiers, but not in comments or strings, nor the members of anything but `this`."""
    tokens = tokenize(source)
    for index, token in reversed(list(enumerate(tokens))):
        is_member = index > 1 and tokens[index - 1].text == "." and tokens[index - 2].text != "this"
        if token.text in names and not is_member:
            source = source[: token.start] + names[token.text] + source[token.end :]
    return source
