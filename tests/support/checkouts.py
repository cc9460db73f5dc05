"""Projects as users have them: copied from a folder, committed, cloned and edited."""

import shutil
from pathlib import Path

from tui_fuzzer.events import Notice


def clone(source, root):
    """Without what git ignores."""
    ignored = shutil.ignore_patterns(".tui-fuzzer", "out", "cache")
    return Path(shutil.copytree(source, root, ignore=ignored, symlinks=True, dirs_exist_ok=True))


def edit(file, old, new):
    text = file.read_bytes().decode()
    assert old in text, (file, old)
    file.write_bytes(text.replace(old, new, 1).encode())


def kept_files(root):
    return {file.relative_to(root).as_posix(): file.read_bytes() for file in (root / "test").rglob("*.sol")}


def said(ran):
    return "\n".join(each.text for each in ran.of(Notice))


def findings(ran):
    return {each.name: each.status for each in ran.report.properties if each.is_finding and each.file}
