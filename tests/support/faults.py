"""The small projects under tests/faults/, each of which once got a wrong result."""

import shutil
from pathlib import Path

FAULTS = Path(__file__).parent.parent / "faults"


def fault_project(root, name):
    shutil.copytree(FAULTS / name, root, dirs_exist_ok=True)
    return root
