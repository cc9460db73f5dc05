"""The harness on disk. A file is either as we wrote it, and may be replaced, or the user's, and stands."""

from collections.abc import Mapping
from functools import cached_property

from tui_fuzzer.files import write_atomically
from tui_fuzzer.harness.deploy.layout import Layout
from tui_fuzzer.harness.stamps import content_digest, is_pristine, stamped
from tui_fuzzer.harness.upgrade import on_generated_calls, with_todays_members
from tui_fuzzer.solidity.names import unused
from tui_fuzzer.solidity.syntax import imported_paths

_EDITS_ARE_KEPT = "Edits to this file are kept; delete it to have it generated afresh."
_DO_NOT_EDIT = "It is rewritten as the contract changes, so make your changes in the handler beside it."


class Store:
    """It reads the project once, so `save` leaves it out of date."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._project = layout.project

    @cached_property
    def own(self) -> dict[str, str]:
        """The Solidity in the target's folder."""
        root = self._project.root
        paths = (file.relative_to(root).as_posix() for file in sorted((root / self._layout.folder).glob("*.sol")))
        return {path: self._project.read(path) for path in paths}

    @cached_property
    def _saved(self) -> dict[str, str]:
        shared = (path for path in self._layout.copies() if (self._project.root / path).exists())
        return {path: self._project.read(path) for path in shared} | self.own

    def edited(self) -> dict[str, str]:
        return self.standing({path: text for path, text in self._saved.items() if not is_pristine(text)})

    def standing(self, texts: Mapping[str, str]) -> dict[str, str]:
        """Saved files that are not to be generated again, with what they need to work beside today's other files."""
        layout, copies = self._layout, self._layout.copies()
        found = {path: text for path, text in texts.items() if path != layout.calls}
        found |= {path: with_todays_members(text, copies[path]) for path, text in found.items() if path in copies}
        if layout.handler in found:
            found[layout.handler] = on_generated_calls(layout, found[layout.handler])
        return found

    def reconciled(self, generated: Mapping[str, str], kept: Mapping[str, str]) -> dict[str, str]:
        """What each file should hold. One that would only be formatted differently stays as it is."""
        texts = {}
        for path, text in generated.items():
            fresh = stamped(text, _DO_NOT_EDIT if path == self._layout.calls else _EDITS_ARE_KEPT)
            is_same = path in self._saved and content_digest(self._saved[path]) == content_digest(fresh)
            texts[path] = kept.get(path) or (self._saved[path] if is_same else fresh)
        return texts

    def save(self, texts: Mapping[str, str]) -> list[str]:
        """`texts` lists each file after those that it imports. Returns what the user should be told."""
        notes = []
        for path, text in texts.items():
            saved = self._saved.get(path)
            if saved and saved != text and path == self._layout.calls and not is_pristine(saved):
                notes.append(self._set_aside(path, saved))
            if saved != text:
                write_atomically(self._project.writable(path), text)
        return notes

    def remove_unused(self, files: Mapping[str, str]) -> None:
        """A stub that we wrote for an earlier setup would break the build once the types that it names are gone."""
        unused_paths = [path for path, text in self.own.items() if path not in files and is_pristine(text)]
        if not unused_paths:
            return
        texts = {**self.own, **files, **{path: self._project.read(path) for path in self._layout.dependants()}}
        imported = {self._project.resolve_import(path, each) for path in texts for each in imported_paths(texts[path])}
        for path in set(unused_paths) - imported:
            self._project.writable(path).unlink()

    def _set_aside(self, path: str, text: str) -> str:
        root = self._project.root
        copy = unused(
            f"{path}.edited", {f"{self._layout.folder}/{file.name}" for file in (root / path).parent.iterdir()}
        )
        write_atomically(self._project.writable(copy), text)
        return f"{path} is generated, so your version is now {copy}. Move your changes to {self._layout.handler}."
