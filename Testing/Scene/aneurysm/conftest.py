"""The aneurysm module's logic on real MRML."""

import pytest

from AneurysmSegmentationLib.logic import AneurysmSegmentationLogic
from AneurysmSegmentationLib.sample import SACS_LPS, add_aneurysm_phantom
from Testing.Scene.aneurysm.steps import click


@pytest.fixture
def logic(scene):
    return AneurysmSegmentationLogic(scene)


@pytest.fixture
def scan(scene, logic):
    """The phantom, with its first sac measured."""
    node = add_aneurysm_phantom(scene)
    click(logic, node, SACS_LPS[0])
    return node
