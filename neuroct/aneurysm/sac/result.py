"""A measured aneurysm, and the names of its values."""

from dataclasses import dataclass, field

import numpy as np

from neuroct.aneurysm.sac.shape import Neck
from neuroct.aneurysm.sac.site import Site
from neuroct.aneurysm.sac.viewing import View
from neuroct.caliper import Caliper
from neuroct.mesh import Mesh
from neuroct.quantity import Quantity

QUANTITIES = {
    "neck_mm": Quantity("Neck", "mm", 1),
    "width_mm": Quantity("Width", "mm", 1),
    "depth_mm": Quantity("Depth", "mm", 1),
    "volume_mm3": Quantity("Volume", "mm³", 0),
    "max_size_mm": Quantity("Maximum size", "mm", 1),
    "neck_mean_diameter_mm": Quantity("Mean neck diameter", "mm", 1),
    "parent_diameter_mm": Quantity("Parent vessel diameter", "mm", 1),
    "area_mm2": Quantity("Surface area", "mm²", 0),
    "aspect_ratio": Quantity("Aspect ratio", "", 2),
    "dome_to_neck_ratio": Quantity("Dome-to-neck ratio", "", 2),
    "size_ratio": Quantity("Size ratio", "", 2),
    "undulation": Quantity("Undulation index", "", 2),
    "ellipticity": Quantity("Ellipticity index", "", 2),
    "non_sphericity": Quantity("Non-sphericity index", "", 2),
    "fusiform_diameter_mm": Quantity("Fusiform diameter", "mm", 1),
    "fusiform_length_mm": Quantity("Fusiform length", "mm", 1),
}
"""Every value's key, in the order in which to show them."""


@dataclass(frozen=True, eq=False)
class Search:
    """What a recut needs of the first search: the wall around the click, and which nodes were found to be sac."""

    site: Site
    in_sac: np.ndarray
    wall_sd_mm: float


@dataclass(frozen=True, eq=False)
class Aneurysm:
    """What one click gives.

    `values` has the keys of `QUANTITIES`, the two fusiform ones only for a fusiform dilation. A value that cannot be
    measured is None, and `reasons` says why under the same key. `intervals` (90 %) and `calipers` use those keys too.
    `sac` is closed; it is the dilated segment of a fusiform aneurysm, and None on a normal artery. Without a neck,
    `neck` and `view` are None. `edited` names the calipers that the user pinned, and "neck_curve" after a recut.
    `centre_lps` is a point well inside the lumen: the middle of a sac, or else the click moved off the wall.
    """

    centre_lps: np.ndarray
    sac: Mesh | None
    neck: Neck | None
    values: dict[str, float | None]
    calipers: dict[str, Caliper]
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)
    view: View | None = None
    warnings: tuple[str, ...] = ()
    edited: frozenset[str] = frozenset()
    search: Search | None = field(default=None, repr=False)
