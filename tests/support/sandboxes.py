"""Machines with other sandboxes than this one's."""

import sys
import threading

import pytest

from tui_fuzzer.cli import installing
from tui_fuzzer.foundry import confined
from tui_fuzzer.suite import opening
from tui_fuzzer.toolchain import doctor
from tui_fuzzer.toolchain import sandbox as sandboxes

WSL2_ABI = 1
"""Linux 5.15's Landlock: rules for files only. This kernel enforces such a ruleset as that one would."""


def old_landlock(monkeypatch):
    if sys.platform != "linux" or not sandboxes._landlocks():
        pytest.skip("This system has no Landlock")
    monkeypatch.setattr("landlockpy._syscall.abi_version", lambda: WSL2_ABI)
    monkeypatch.setattr("tui_fuzzer.toolchain.landlock.abi_version", lambda: WSL2_ABI)


def only(monkeypatch, sandbox):
    """As in a new process on a machine where this is the best sandbox."""
    for module in (sandboxes, doctor, confined, installing, opening):
        monkeypatch.setattr(module, "active_sandbox", lambda: sandbox)
    monkeypatch.setattr(sandboxes, "_no_sandbox_is_permitted", threading.Event())


@pytest.fixture(params=["bubblewrap", "Landlock", "Landlock (IPC open)", "Landlock (net open)", "Seatbelt"])
def sandbox(request, monkeypatch):
    """Each sandbox that works here, as the one that forge runs in."""
    if "open" in request.param:
        old_landlock(monkeypatch)
    found = next((each for each in sandboxes.known_sandboxes() if each.name == request.param), None)
    if not (found and found.works()):
        pytest.skip(f"{request.param} does not work on this system")
    only(monkeypatch, found)
    return found


@pytest.fixture
def no_sandbox(monkeypatch):
    only(monkeypatch, sandboxes.NO_SANDBOX)
    sandboxes.permit_no_sandbox()
