"""The angle between the roofs of the lateral ventricles, on the coronal plane through the posterior commissure."""

import numpy as np

from neuroct.ventricles.measurements.reformat import Reformat, deblurred_edge

OFF_MEDIAL_END_MM, TOWARDS_APEX, LEAST_ROOF_MM = 2.0, 0.7, 4.0
APEX_WITHIN_MM = 0.8  # of the highest point, which noise raises
ABOVE_MM = 10.0  # the commissures; the temporal horns cross this plane too
STEP_MM = 0.25
PLANE_SD_MM = 2.0  # of where the atlas puts the plane, at the height of the roofs
SLOPE_SD = 1.0  # times the wall's SD over a roof's length; calibrated on simulated scans
MOST_SD_DEGREES = 25.0  # beyond it, the angle could not tell a normal head from hydrocephalus


def callosal_angle(ventricles: Reformat, wall_sd_mm: float) -> tuple[np.ndarray | None, float | None]:
    """A point on the right roof, the vertex and one on the left roof, in the head's frame; and the SD in degrees."""
    behind_mm = ventricles.commissure_distance_mm
    planes = [_roofs(ventricles, behind_mm + by_mm) for by_mm in (0, -PLANE_SD_MM, PLANE_SD_MM)]
    if planes[0] is None:
        return None, None
    seen = sorted((one for one in planes if one is not None), key=lambda one: _rises(one).sum())
    roofs = seen[len(seen) // 2]  # the median, since one plane alone is noisy
    rises = _rises(roofs)
    # A ventricle that fills no voxel could lie anywhere within its slices.
    fullest = np.minimum([side.max() for side in ventricles.coronal(behind_mm)], 1)
    from_walls = SLOPE_SD * wall_sd_mm / fullest * np.cos(rises) ** 2 / np.ptp(roofs[..., 0], axis=1)
    from_plane = np.std([_rises(one).sum() for one in seen])
    sd_degrees = float(np.degrees(np.linalg.norm([*from_walls, from_plane])))
    return (
        (np.insert(_corners(roofs), 1, behind_mm, axis=1), sd_degrees) if sd_degrees < MOST_SD_DEGREES else (None, None)
    )


def _roofs(ventricles: Reformat, behind_mm: float) -> np.ndarray | None:
    """For the right roof and the left, the medial and the lateral end of its line, as x and z."""
    x, above = ventricles.x, ventricles.z > ABOVE_MM
    if above.sum() < 2:
        return None
    right, left = (side[above] for side in ventricles.coronal(behind_mm))
    right_roof, left_roof = _roof(right[:, ::-1], -x[::-1], ventricles.z[above]), _roof(left, x, ventricles.z[above])
    return None if right_roof is None or left_roof is None else np.array([right_roof * (-1, 1), left_roof])


def _roof(section: np.ndarray, outwards_mm: np.ndarray, z: np.ndarray) -> np.ndarray | None:
    """The two ends of the least-squares line through one roof, as distance outwards and height."""
    heights_mm = deblurred_edge(section.T, z)
    seen = np.isfinite(heights_mm) & (section.max(axis=0) > min(section.max(), 1) / 2)
    if seen.sum() < OFF_MEDIAL_END_MM + LEAST_ROOF_MM:
        return None
    along = np.arange(outwards_mm[seen][0], outwards_mm[seen][-1], STEP_MM)
    roof_mm = np.interp(along, outwards_mm[seen], heights_mm[seen])
    apex_mm = along[np.argmax(roof_mm >= roof_mm.max() - APEX_WITHIN_MM)] - along[0]
    ends = along[0] + np.array([OFF_MEDIAL_END_MM, max(TOWARDS_APEX * apex_mm, OFF_MEDIAL_END_MM + LEAST_ROOF_MM)])
    fitted = (along >= ends[0]) & (along <= ends[1])
    return np.c_[ends, np.polyval(np.polyfit(along[fitted], roof_mm[fitted], 1), ends)]


def _rises(roofs: np.ndarray) -> np.ndarray:
    """Each roof's angle above the horizontal, in radians."""
    across, up = (roofs[:, 1] - roofs[:, 0]).T
    return np.arctan2(up, np.abs(across))


def _corners(roofs: np.ndarray) -> np.ndarray:
    """The arms are parallel to the roofs and meet between them. Nearly flat roofs would themselves meet far away."""
    arms, lateral = roofs[:, 1] - roofs[:, 0], roofs[:, 1]
    arms *= ((lateral[:, 0] - roofs[:, 0, 0].mean()) / arms[:, 0])[:, None]
    vertex = (lateral - arms).mean(axis=0)
    return np.array([vertex + arms[0], vertex, vertex + arms[1]])
