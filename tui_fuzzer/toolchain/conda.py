"""Installing pinned programs from conda-forge, with no conda on the machine."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import rattler
from rattler.exceptions import SolverError

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.errors import FuzzerError, Stopped
from tui_fuzzer.text import one_line, shorten
from tui_fuzzer.toolchain.cache import install_once
from tui_fuzzer.toolchain.fetching import OnProgress, Progress
from tui_fuzzer.toolchain.waiting import wait_for

CHANNEL = "conda-forge"
_BYTES_BETWEEN_REPORTS = 500_000


def has_cuda() -> bool:
    return any(package.into_generic().name.normalized == "__cuda" for package in rattler.VirtualPackage.detect())


def install(name: str, specs: Sequence[str], folder: Path, cancel: CancelToken, on_progress: OnProgress) -> Path:
    """Install the first of `specs` that suits this machine, with its libraries, as the environment `folder`."""

    async def work(partial: Path, scratch: Path) -> None:
        records = await _solve(specs, rattler.Gateway(cache_dir=scratch / "index"))
        total = sum(record.size or 0 for record in records)
        await rattler.install(
            records,
            partial,
            alternative_target_prefix=folder,
            cache_dir=scratch / "packages",
            execute_link_scripts=False,
            show_progress=False,
            reporter=_Downloads(name, total, on_progress),  # type: ignore[abstract]
        )

    def fill(partial: Path) -> None:
        on_progress(Progress(name))
        with tempfile.TemporaryDirectory(dir=partial, ignore_cleanup_errors=True) as scratch:
            try:
                wait_for(work(partial, Path(scratch)), cancel)
            except Stopped:
                raise
            except Exception as error:  # rattler's errors have no common base.
                raise FuzzerError(
                    f"Cannot fetch {name} from conda-forge: {shorten(one_line(str(error)), 300)}",
                    f"Check the network and the free space, or install {name} yourself and put it on PATH.",
                ) from error

    return install_once(folder, fill, cancel)


async def _solve(specs: Sequence[str], gateway: rattler.Gateway) -> list[rattler.RepoDataRecord]:
    try:
        return await rattler.solve([CHANNEL], specs[:1], gateway, virtual_packages=rattler.VirtualPackage.detect())
    except SolverError:
        if len(specs) == 1:
            raise
        return await _solve(specs[1:], gateway)


class _Downloads(rattler.InstallerReporter):
    """Adds up downloads that run side by side. The other callbacks keep their empty defaults."""

    def __init__(self, label: str, total: int, on_progress: OnProgress) -> None:
        self._label, self._total, self._on_progress = label, total, on_progress
        self._done: dict[int, int] = {}

    def on_populate_cache_start(self, operation: int, package_name: str) -> int:
        return operation

    def on_download_start(self, cache_entry: int) -> int:
        return cache_entry

    def on_download_progress(self, download_idx: int, progress: int, total: int | None) -> None:
        if progress == total or progress >= self._done.get(download_idx, 0) + _BYTES_BETWEEN_REPORTS:
            self._done[download_idx] = progress
            self._on_progress(Progress(self._label, sum(self._done.values()), self._total))
