"""Opens a project that `benchmarks.projects` made."""

from contextlib import contextmanager

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.foundry.project import Project
from tui_fuzzer.foundry.root import split_target
from tui_fuzzer.foundry.target import load_target
from tui_fuzzer.foundry.workspace import Workspace


@contextmanager
def opened(root, target, compilers, timeout=120):
    """Yields the workspace and the target's contract."""
    cancel = CancelToken()
    with Workspace(Project.containing(root, cancel), target, compilers, cancel, timeout) as workspace:
        yield workspace, load_target(workspace, *split_target(target))
