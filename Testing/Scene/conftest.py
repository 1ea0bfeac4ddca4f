import pytest

from Testing.Scene.scenes import new_scene


@pytest.fixture
def scene():
    return new_scene()
