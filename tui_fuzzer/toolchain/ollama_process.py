"""The Ollama program: finding it, fetching it, and running a private server."""

import os
import shutil
import socket
import subprocess
import tempfile
import threading
from contextlib import ExitStack
from pathlib import Path

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.text import printable
from tui_fuzzer.toolchain import conda
from tui_fuzzer.toolchain.cache import cache_folder, exclusively
from tui_fuzzer.toolchain.fetching import OnProgress, quietly
from tui_fuzzer.toolchain.pins import OLLAMA_BYTES, OLLAMA_CUDA_SPEC, OLLAMA_SPEC
from tui_fuzzer.toolchain.process import tethered

_LIBRARIES = "lib/ollama"
_BASE_LIBRARY = "libggml-base.so"


def installed_ollama() -> Path | None:
    found = shutil.which("ollama") or shutil.which(_installation() / "bin/ollama")
    return Path(found).absolute() if found else None


def ollama_download_bytes() -> int | None:
    """The CUDA build's size depends on the driver."""
    return None if conda.has_cuda() else OLLAMA_BYTES


def fetch_ollama(cancel: CancelToken, on_progress: OnProgress = quietly) -> Path:
    specs = [OLLAMA_CUDA_SPEC, OLLAMA_SPEC] if conda.has_cuda() else [OLLAMA_SPEC]
    conda.install("Ollama", specs, _installation(), cancel, on_progress)
    fetch_cpu_libraries(cancel, on_progress)
    return _installation() / "bin/ollama"


def lacks_cpu_libraries() -> bool:
    """conda-forge's CUDA build holds only the CUDA backend, which cannot load without the CPU build's libraries."""
    libraries = _installation() / _LIBRARIES
    return any(libraries.glob("cuda_*")) and not (libraries / _BASE_LIBRARY).exists()


def fetch_cpu_libraries(cancel: CancelToken, on_progress: OnProgress = quietly) -> None:
    with exclusively(_installation(), cancel):
        if lacks_cpu_libraries():
            donor = conda.install("Ollama", [OLLAMA_SPEC], cache_folder() / "ollama-cpu", cancel, on_progress)
            # The one that says that all are there goes last.
            for library in sorted((donor / _LIBRARIES).iterdir(), key=lambda file: file.name == _BASE_LIBRARY):
                library.replace(_installation() / _LIBRARIES / library.name)
            shutil.rmtree(donor)


def server_environment(address: str) -> dict[str, str]:
    # Ollama writes a key pair into its home, and keeps models there unless told otherwise.
    environment = {**os.environ, "HOME": str(_home()), "OLLAMA_HOST": address, "OLLAMA_NO_CLOUD": "1"}
    environment.pop("OLLAMA_ORIGINS", None)
    chosen = environment.pop("OLLAMA_MODELS", None)
    users_models = Path(chosen or Path.home() / ".ollama/models").absolute()
    if not os.environ.get("TUI_FUZZER_CACHE") and os.access(users_models, os.W_OK):
        # A starting server deletes the files that it thinks unused. That is left to the user's own.
        environment |= {"OLLAMA_MODELS": str(users_models), "OLLAMA_NOPRUNE": "1"}
    return environment


class OllamaProcess:
    """`ollama serve` on a free loopback port. It and its model runners end on `close`, or with us."""

    def __init__(self, program: Path) -> None:
        self._program = program
        self._lock = threading.RLock()
        self._running = ExitStack()
        try:
            _home().mkdir(parents=True, exist_ok=True)
            self._log = tempfile.TemporaryFile(dir=_home())  # noqa: SIM115
            with socket.create_server(("127.0.0.1", 0)) as probe:
                self.url = f"http://127.0.0.1:{probe.getsockname()[1]}"
        except OSError as error:
            remedy = f"Check that {_home()} can be written, or set TUI_FUZZER_CACHE to another folder."
            raise FuzzerError(f"Cannot start Ollama: {error.strerror}.", remedy) from error
        self._process = self._start()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def last_words(self) -> str:
        size = os.fstat(self._log.fileno()).st_size
        tail = os.pread(self._log.fileno(), 600, max(0, size - 600)).decode(errors="replace")
        return "\n".join(printable(tail).strip().splitlines()[-3:])

    def restart(self) -> None:
        with self._lock:
            if not self._log.closed:
                self._running.close()
                self._process = self._start()

    def close(self) -> None:
        with self._lock:
            self._log.close()
            self._running.close()

    def _start(self) -> subprocess.Popen[bytes]:
        serve = tethered([self._program, "serve"], cwd=_home(), env=server_environment(self.url), output=self._log)
        return self._running.enter_context(serve)


def _installation() -> Path:
    return cache_folder() / "ollama"


def _home() -> Path:
    return cache_folder() / "ollama-home"
