import pytest

from tests.agents.conftest import solved, unsolved
from tests.model.fakes import FakeModels

__all__ = ["solved", "unsolved"]


@pytest.fixture
def fake(monkeypatch):
    monkeypatch.setattr("agents.models.switchboard.RETRY_WAITS", (0.01, 0.01))
    with FakeModels() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server
