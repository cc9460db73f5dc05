"""Says why nothing deploys, and where to edit."""

from collections.abc import Mapping

from tui_fuzzer.errors import FuzzerError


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
