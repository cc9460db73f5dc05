import os
import random
import signal

import pytest
from hypothesis import HealthCheck, settings

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.toolchain.forge import fetch_forge, installed_forge
from tui_fuzzer.toolchain.solc import Compilers

os.environ["TUI_FUZZER_REGISTRIES_ONLY"] = "1"
os.environ["OLLAMA_NO_CLOUD"] = "1"
# Under nohup the children would inherit an ignored hang-up, which some tests send.
signal.signal(signal.SIGHUP, signal.SIG_DFL)

SLOW_SAMPLE = 6
settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--sample", type=int, metavar="SEED", help="run only a seeded sample of the slow tests")


def pytest_collection_modifyitems(config, items):
    seed = config.getoption("--sample")
    if seed is not None:
        slow = [item for item in items if item.get_closest_marker("slow")]
        chosen = random.Random(seed).sample(slow, min(SLOW_SAMPLE, len(slow)))
        skipped = [item for item in slow if item not in chosen]
        config.hook.pytest_deselected(items=skipped)
        items[:] = [item for item in items if item not in skipped]


@pytest.fixture(scope="session")
def forge():
    found = installed_forge()
    return found.path if found else fetch_forge(CancelToken())


@pytest.fixture(scope="session")
def compilers(forge):
    """Shared by all tests, so that solc stays warm."""
    with Compilers(CancelToken()) as shared:
        yield shared
