"""Says why nothing deploys, and where to edit."""

from collections.abc import Mapping

from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.foundry.target import describe_errors
from tui_fuzzer.foundry.workspace import Workspace
from tui_fuzzer.harness.deploy.layout import Layout
from tui_fuzzer.text import one_line, shorten


class SetupIsSound(Exception):
    """The check failed although the setup runs by itself, so the fault lies in what was built on it."""


class DeploymentFailed(FuzzerError):
    """`files` is the best attempt, as generated. The line to edit is the first in `path` that holds `marker`."""

    def __init__(self, cause: str, files: Mapping[str, str], path: str, marker: str, saved: str | None = None) -> None:
        text = saved or files.get(path, "")
        line = text.count("\n", 0, max(text.find(marker), 0)) + 1
        super().__init__(cause, f"Edit {path}:{line} and run again, or name your own deployment with --fixture.")
        self.files = files
        self._path = path
        self._marker = marker

    def as_written(self, saved: Mapping[str, str]) -> "DeploymentFailed":
        """The same failure, with its line counted in the files as they were formatted, edited and saved."""
        return DeploymentFailed(self.cause, self.files, self._path, self._marker, saved.get(self._path))


def set_up_problem(workspace: Workspace, layout: Layout, files: Mapping[str, str], path: str, contract: str) -> str:
    """How the `setUp` of a contract among the files fails under forge. Empty if it runs."""
    attempt = layout.own("Attempts")
    text = layout.render("Attempt", attempt, {contract: path}, setup=contract)
    scratch, errors = workspace.compile("deploy", [attempt], {**files, attempt: text})
    if errors:
        return f"does not compile:\n{describe_errors(errors)}"
    reasons = [result.reason for result in scratch.test("FuzzAttempt", only=["test_setUp"]) if not result.passed]
    return f"reverts with {shorten(one_line(reasons[0]), 200)}" if reasons else ""
