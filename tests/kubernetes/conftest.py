import pytest

from tests.kubernetes.builders import World


@pytest.fixture
def world():
    return World()
