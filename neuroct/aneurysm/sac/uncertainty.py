"""How far the main values may be off, because of where the wall lies and where the neck is cut."""

import numpy as np

from neuroct.aneurysm.sac.closing import Dome, enclosed_area_vector
from neuroct.aneurysm.sac.shape import Neck, main_calipers, neck_of, volume_mm3
from neuroct.aneurysm.sac.triangles import lengths

MAIN_KEYS = ("neck_mm", "width_mm", "depth_mm", "volume_mm3")
SDS_FOR_90_PERCENT = 1.645
SHIFT_MM, SHIFT_PER_NECK = 0.1, 0.03  # the SD of where along the wall a reader draws the neck
RIVAL_SHARE = 0.5
WIDTH_SHARE = 0.5


def main_values(dome: Dome) -> np.ndarray:
    calipers = main_calipers(dome.mesh, neck_of(dome.mesh.points_lps[dome.cuts[0]]))
    return np.array([*(caliper.length_mm for caliper in calipers.values()), volume_mm3(dome.closed())])


def standard_deviations(
    main: np.ndarray, area_mm2: float, neck: Neck, wall_sd_mm: float, rivals: list[np.ndarray]
) -> np.ndarray:
    """Three independent parts: the whole wall moves along its normal, the neck slides along it, or is cut elsewhere."""
    from_wall = wall_sd_mm * np.array([2, 2, 1, area_mm2])
    neck_mm, width_mm = main[:2]
    width_follows = WIDTH_SHARE + (1 - WIDTH_SHARE) * (neck_mm / width_mm) ** 4
    opening_mm2 = lengths(enclosed_area_vector(neck.curve_lps))
    from_sliding = (SHIFT_MM + SHIFT_PER_NECK * neck_mm) * np.array([1, width_follows, 1, opening_mm2])
    from_rivals = RIVAL_SHARE * np.max([np.abs(rival - main) for rival in rivals] or [0 * main], axis=0)
    return np.sqrt(from_wall**2 + from_sliding**2 + from_rivals**2)


def intervals_of(main: np.ndarray, sds: np.ndarray) -> dict[str, tuple[float, float]]:
    lows, highs = np.maximum(main - SDS_FOR_90_PERCENT * sds, 0), main + SDS_FOR_90_PERCENT * sds
    return {key: (float(low), float(high)) for key, low, high in zip(MAIN_KEYS, lows, highs, strict=True)}
