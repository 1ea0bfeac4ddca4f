"""How far the main values may be off, because of where the wall lies and where the neck is cut."""

import numpy as np

from neuroct.aneurysm.sac.morphometry import longest_chord
from neuroct.aneurysm.sac.neck_cut import Cut
from neuroct.numerics.statistics import SDS_IN_90_PERCENT
from neuroct.numerics.vectors import dots

MAIN_KEYS = ("neck_mm", "width_mm", "depth_mm", "volume_mm3")
SLIDE_MM, SLIDE_PER_NECK = 0.09, 0.028  # the SD of where along the wall a reader draws the neck
# A chord meets the wall twice and the depth once. Each is a maximum, so it also picks up the wall's local errors.
WALLS_PER_LENGTH = (4.0, 5.0, 4.5)
RIVAL_SDS = 2.0  # how many SDs off the farther rival cut is taken to be
LARGEST_RIVAL_CHANGE = 0.5  # of the value, for a rival may vanish altogether
WIDTH_FOLLOWS = 0.5  # a wide dome's width changes only as the neck plane tilts


def rival_changes(cut: Cut) -> np.ndarray:
    """How far the main values move, at most, under a stricter and a more generous cut."""
    return np.abs([_rough_values(rival) for rival in cut.rivals] - _rough_values(cut)).max(axis=0)


def _rough_values(cut: Cut) -> np.ndarray:
    """On the nodes alone, in the order of `MAIN_KEYS`."""
    graph, in_sac = cut.patch.graph, cut.in_sac
    if not (rims := graph.groups_of(graph.border_of(in_sac))):
        return np.zeros(len(MAIN_KEYS))
    neck_lps = graph.points_lps[max(rims, key=len)]
    rim, dome = (points_lps - neck_lps.mean(axis=0) for points_lps in (neck_lps, graph.points_lps[in_sac]))
    axes = np.linalg.eigh(rim.T @ rim)[1]  # the first is square to the neck
    neck_mm, width_mm = (longest_chord(offsets @ axes[:, 1:]).length_mm for offsets in (rim, dome))
    volume_mm3 = graph.areas_mm2[in_sac] @ dots(dome, graph.normals[in_sac]) / 3
    return np.array([neck_mm, width_mm, np.abs(dome @ axes[:, 0]).max(), volume_mm3])


def intervals(
    values: dict[str, float], opening_mm2: float, wall_sd_mm: float, changes: np.ndarray
) -> dict[str, tuple[float, float]]:
    """90 % intervals from three independent causes of error.

    The whole wall moves along its normal; the neck slides along the wall; the neck is cut elsewhere altogether,
    which would bring those `changes`.
    """
    main = np.array([values[key] for key in MAIN_KEYS])
    neck_mm, width_mm = main[:2]
    from_wall = wall_sd_mm * np.array([*WALLS_PER_LENGTH, values["area_mm2"]])
    width_follows = WIDTH_FOLLOWS + (1 - WIDTH_FOLLOWS) * (neck_mm / width_mm) ** 4
    from_sliding = (SLIDE_MM + SLIDE_PER_NECK * neck_mm) * np.array([1, width_follows, 1, opening_mm2])
    from_rivals = np.minimum(changes, LARGEST_RIVAL_CHANGE * main) / RIVAL_SDS
    margins = SDS_IN_90_PERCENT * np.sqrt(from_wall**2 + from_sliding**2 + from_rivals**2)
    return {
        key: (float(max(value - margin, 0)), float(value + margin))
        for key, value, margin in zip(MAIN_KEYS, main, margins, strict=True)
    }
