"""Running the product for a benchmark, and keeping each result so that an interrupted benchmark can go on."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from tui_fuzzer.files import write_atomically
from tui_fuzzer.toolchain.cache import cache_folder


class Results:
    def __init__(self, name, fresh=False):
        self.folder = cache_folder() / "benchmarks" / name
        if fresh:
            shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True, exist_ok=True)

    def once(self, key, measure):
        file = self.folder / f"{key}.json"
        if not file.exists():
            write_atomically(file, json.dumps(measure()))
        return json.loads(file.read_text())

    def project(self, key):
        """An empty folder."""
        shutil.rmtree(self.folder / key, ignore_errors=True)
        (self.folder / key).mkdir()
        return self.folder / key


def fuzz(root: Path, *arguments):
    """The report of one run of the command, plus its `exit_code`. The output is kept beside the project."""
    command = [sys.executable, "-m", "tui_fuzzer", *map(str, arguments), "--headless", "--json", "report.json"]
    with (root / "output.txt").open("a") as output:
        done = subprocess.run(command, cwd=root, stdout=output, stderr=output)
    return json.loads((root / "report.json").read_text()) | {"exit_code": done.returncode}


def named(report, *statuses):
    return [each["name"] for each in report["properties"] if each["status"] in statuses]
