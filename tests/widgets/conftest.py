import pytest

from tests.widgets import scripted


@pytest.fixture(autouse=True)
def _steady(monkeypatch):
    scripted.hold_steady(monkeypatch)


@pytest.fixture
def opening(tmp_path):
    return scripted.opening(tmp_path)
