"""Import paths, resolved as forge and solc resolve them."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Remapping:
    context: str
    prefix: str
    target: str

    @classmethod
    def parse(cls, text: str) -> "Remapping":
        left, _, target = text.partition("=")
        context, _, prefix = left.rpartition(":")
        return cls(context, prefix, target)

    def __str__(self) -> str:
        return f"{self.context}:{self.prefix}={self.target}".removeprefix(":")


def is_relative(imported: str) -> bool:
    return imported.startswith(("./", "../"))


def candidates(importer: str, imported: str, remappings: Sequence[Remapping], libraries: Sequence[str]) -> list[str]:
    """Where the imported file may be, from the project root, in the order in which to look."""
    if is_relative(imported):
        return [posixpath.normpath(posixpath.join(posixpath.dirname(importer), imported))]
    fitting = [r for r in remappings if importer.startswith(r.context) and imported.startswith(r.prefix)]
    if fitting:
        best = max(fitting, key=lambda remapping: (len(remapping.context), len(remapping.prefix)))
        return [posixpath.normpath(best.target + imported.removeprefix(best.prefix))]
    return [posixpath.normpath(posixpath.join(folder, imported)) for folder in (".", *libraries)]


def relative_import(importer: str, path: str) -> str:
    root = "/_" * (path.count("../") + 1)  # Deep enough for a path that climbs out of the project.
    relative = posixpath.relpath(f"{root}/{path}", f"{root}/{posixpath.dirname(importer)}")
    return relative if is_relative(relative) else f"./{relative}"
