import pytest

from tui_fuzzer.toolchain.sandbox import SANDBOXES


@pytest.fixture(params=SANDBOXES, ids=lambda sandbox: sandbox.name)
def sandbox(request, monkeypatch):
    """Each sandbox that works here, as the one that forge runs in."""
    if not request.param.works():
        pytest.skip(f"{request.param.name} does not work on this system")
    monkeypatch.setattr("tui_fuzzer.foundry.confined.active_sandbox", lambda: request.param)
    return request.param
