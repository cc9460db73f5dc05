"""Fetching one npm package's files through npm itself, which knows the user's registry and proxy."""

import base64
import hashlib
import os
import tempfile
from pathlib import Path

# Python 3.11.2, which Debian 12 ships, has no extraction filters of its own.
from backports import tarfile  # type: ignore[import-untyped]

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.toolchain.fetching import OnProgress, Progress, bytes_in, quietly
from tui_fuzzer.toolchain.node import find_node
from tui_fuzzer.toolchain.pins import NpmPackage
from tui_fuzzer.toolchain.process import run_process

_TIMEOUT_SECONDS = 1800


def unpack_package(package: NpmPackage, into: Path, cancel: CancelToken, on_progress: OnProgress = quietly) -> None:
    """Put the package's files in `into`. Its dependencies are not fetched and none of its scripts run."""
    path = os.pathsep.join([str(find_node().parent), os.environ.get("PATH", os.defpath)])
    with tempfile.TemporaryDirectory(dir=into) as name:
        scratch = Path(name)

        def report() -> None:
            done = bytes_in(scratch / "cache")
            on_progress(Progress(str(package), min(done, package.size or done), package.size))

        # The prefix keeps npm from looking for a project, and its settings, in the folders above.
        options = ["--ignore-scripts", "--no-update-notifier", "--loglevel=error", "--fetch-retries=1", "--prefix=."]
        result = run_process(
            ["npm", "pack", str(package), "--cache=cache", *options],
            cwd=scratch,
            env={**os.environ, "PATH": path},
            timeout=_TIMEOUT_SECONDS,
            cancel=cancel,
            while_waiting=report,
        )
        archive = next(scratch.glob("*.tgz"), None)
        if result.returncode or archive is None:
            raise FuzzerError(
                f"npm could not fetch {package}:\n{result.complaint}", "Check the network and npm's settings."
            )
        _verify(package, archive)
        with tarfile.open(archive) as tar:
            tar.extractall(scratch, filter="data")
        for entry in (scratch / "package").iterdir():
            entry.rename(into / entry.name)


def _verify(package: NpmPackage, archive: Path) -> None:
    integrity = "sha512-" + base64.b64encode(hashlib.sha512(archive.read_bytes()).digest()).decode()
    if package.integrity not in (None, integrity):
        raise FuzzerError(
            f"The download of {package} does not match its pinned checksum, and was discarded.",
            "Check which registry npm uses (`npm config get registry`).",
        )
