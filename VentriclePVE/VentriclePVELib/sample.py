"""The scan behind the Sample Data entry."""

from typing import Any

from neuroct.phantoms.head import head_phantom
from neuroct.scene.volumes import add_volume, set_window

BRAIN_WINDOW_HU = (0.0, 80.0)


def add_head_phantom(scene: Any) -> Any:
    node = add_volume(scene, "HeadCTPhantom", head_phantom().scan)
    set_window(node, *BRAIN_WINDOW_HU)
    return node
