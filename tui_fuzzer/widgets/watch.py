"""Notices when the user saves one of the run's files."""

import threading
from collections.abc import Callable, Iterable
from pathlib import Path


class Watcher:
    """Watches folders, not files: a watch on a file goes silent once an editor saves by renaming."""

    def __init__(
        self, root: Path, files: Iterable[str], on_saved: Callable[[str], object], on_error: Callable[[str], object]
    ) -> None:
        self._files = {(root / file).resolve(): file for file in files}
        self._on_saved = on_saved
        self._on_error = on_error
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="watcher")
        self._thread.start()

    def stop(self) -> None:
        self._stop.set()

    def _watch(self) -> None:
        import watchfiles  # Slow to import, so not on the screen's thread.

        folders = {path.parent for path in self._files if path.parent.is_dir()}
        try:
            # The default filter would drop a target under node_modules/.
            for changes in watchfiles.watch(*folders, watch_filter=None, recursive=False, stop_event=self._stop):
                for path in self._files.keys() & {Path(changed) for _, changed in changes}:
                    self._on_saved(self._files[path])
        except (OSError, RuntimeError) as error:
            self._on_error(f"Cannot watch for saves: {error}. Press Ctrl+R after each edit.")
