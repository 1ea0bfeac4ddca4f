"""From a lumen surface and a click to a measured aneurysm."""

from neuroct.aneurysm.sac.editing import recut_at_curve, recut_at_plane, with_calipers
from neuroct.aneurysm.sac.finding import find_aneurysm
from neuroct.aneurysm.sac.packing import Coil, packing_density
from neuroct.aneurysm.sac.result import QUANTITIES, Aneurysm, Neck, Quantity
from neuroct.aneurysm.sac.viewing import View

__all__ = [
    "QUANTITIES",
    "Aneurysm",
    "Coil",
    "Neck",
    "Quantity",
    "View",
    "find_aneurysm",
    "packing_density",
    "recut_at_curve",
    "recut_at_plane",
    "with_calipers",
]
