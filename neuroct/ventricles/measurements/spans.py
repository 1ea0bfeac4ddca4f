"""Where the calipers of the ventricles end. Each function gives two points in the head's frame, or None."""

import numpy as np
from scipy import ndimage

from neuroct.ventricles.measurements.reformat import Reformat, deblurred_edge, outer_edge

TIP = 0.35  # a horn's tip is thinner than the scan's blur, so its wall lies where less than half a voxel is ventricle
SLIT_WITHIN_MM, FAINTEST = (5, 3), 0.5  # where its peak is sought, up and along; the least that it is taken to fill
SKEW_MM = 2  # each end of a span may lie this far before or behind its middle
ALL_BUT_MM = 0.25
LEAST_WIDTH_MM = 0.5
STEADY_MM = (3, 7)  # the third ventricle's width must hold this far: up and down, and front to back
ATRIUM = 1.6  # behind the anterior commissure, in commissure distances
TEMPORAL_HORN_BELOW, TEMPORAL_HORN_BEFORE = -0.2, 0.8  # likewise
CHORD_MM, CHORD_ANGLES = np.arange(-25, 25.1, 0.25), np.radians(np.arange(-90, 90, 7.5))
SEPTUM_BEFORE, SEPTUM_ABOVE = 0.4, 0.2  # likewise
NARROWEST_PERCENTILE, SEPTUM_WITHIN_MM, SEPTUM_BLUR_MM = 10, 1.5, 3.0
HORN_BLUR_MM = (0.5, 2.5, 2.5)


def frontal_horns(ventricles: Reformat) -> np.ndarray | None:
    """They are what lies before and above the anterior commissure."""
    return _across_both(ventricles, (ventricles.z[:, None] >= 0) & (ventricles.y <= 0))


def occipital_horns(ventricles: Reformat) -> np.ndarray | None:
    return _across_both(ventricles, ventricles.y[None] >= ATRIUM * ventricles.commissure_distance_mm)


def _across_both(ventricles: Reformat, rows: np.ndarray) -> np.ndarray | None:
    """The widest span of both lateral ventricles on one axial plane, from wall to wall."""
    x, y, z = ventricles.x, ventricles.y, ventricles.z
    outwards = (ventricles.right[..., ::-1], -x[::-1]), (ventricles.left, x)
    sides = [outer_edge(side, places_mm, _tip_level(side)) for side, places_mm in outwards]
    reaches = np.where(rows, sides, -np.inf)
    widths = ndimage.maximum_filter1d(reaches, 2 * SKEW_MM + 1, axis=2).sum(axis=0)
    if not np.isfinite(widths.max()):
        return None
    # Of the lines that are all but as long, the one that runs through most ventricle is the one to show.
    filled = (ventricles.left + ventricles.right).sum(axis=2)
    plane, middle = np.unravel_index(np.where(widths >= widths.max() - ALL_BUT_MM, filled, -1).argmax(), widths.shape)
    near = np.where(np.abs(y - y[middle]) <= SKEW_MM, reaches[:, plane], -np.inf)
    return np.c_[near.max(axis=1) * (-1, 1), y[near.argmax(axis=1)], np.full(2, z[plane])]


def _tip_level(side: np.ndarray) -> np.ndarray:
    """For each row, since a slit fills no voxel, and its wall lies that much lower."""
    return TIP * ndimage.maximum_filter(side.max(axis=-1), SLIT_WITHIN_MM).clip(FAINTEST, 1)


def frontal_horn_height(ventricles: Reformat) -> np.ndarray | None:
    """From floor to roof of the taller horn, on the coronal plane through the anterior commissure."""
    z = ventricles.z
    horns = np.array(ventricles.coronal(0.0)) * (z[:, None] > TEMPORAL_HORN_BELOW * ventricles.commissure_distance_mm)
    columns = horns.transpose(0, 2, 1)
    roofs, floors = deblurred_edge(columns, z), deblurred_edge(columns[..., ::-1], -z[::-1])
    side = np.argmax(roofs.max(axis=1) + floors.max(axis=1))
    if not np.isfinite(roofs[side].max()):
        return None
    x = np.average(ventricles.x, weights=horns[side].clip(0).sum(axis=0))
    return np.array([[x, 0, -floors[side].max()], [x, 0, roofs[side].max()]])


def third_ventricle(ventricles: Reformat) -> np.ndarray | None:
    """Blur leaves the sum of fractions along a row as it is, so that sum is the width even of a slit."""
    widths = ventricles.third.sum(axis=2)
    steady = np.minimum(widths, ndimage.median_filter(widths, STEADY_MM))
    plane, row = np.unravel_index((steady - 0.01 * widths).argmax(), steady.shape)  # of equals, the least bulging
    if steady[plane, row] < LEAST_WIDTH_MM:
        return None
    x = np.average(ventricles.x, weights=ventricles.third[plane, row].clip(0))
    return np.array([[x + half * steady[plane, row], ventricles.y[row], ventricles.z[plane]] for half in (-0.5, 0.5)])


def temporal_horn(ventricles: Reformat, side: np.ndarray) -> np.ndarray | None:
    """The shortest chord, on its axial plane, through the place where the horn is fullest: it is square to the horn."""
    size_mm = ventricles.commissure_distance_mm
    z, y = ventricles.z <= TEMPORAL_HORN_BELOW * size_mm, ventricles.y <= TEMPORAL_HORN_BEFORE * size_mm
    if not side[z][:, y].any():
        return None
    planes = side[z]
    fullness = ndimage.gaussian_filter(planes, HORN_BLUR_MM)[:, y]
    plane, row, column = np.unravel_index(fullness.argmax(), fullness.shape)
    directions = np.c_[np.cos(CHORD_ANGLES), np.sin(CHORD_ANGLES)]
    chords = np.array([column, row]) + directions[:, None] * CHORD_MM[:, None]
    profiles = ndimage.map_coordinates(planes[plane], chords.T[::-1], order=1).T
    widths = profiles.sum(axis=1) * (CHORD_MM[1] - CHORD_MM[0])
    shortest = widths.argmin()
    if widths[shortest] < LEAST_WIDTH_MM:
        return None
    ends_mm = np.average(CHORD_MM, weights=profiles[shortest].clip(0)) + widths[shortest] * np.array([-0.5, 0.5])
    ends = np.array([ventricles.x[column], ventricles.y[row]]) + np.outer(ends_mm, directions[shortest])
    return np.c_[ends, np.full(2, ventricles.z[plane])]


def midline_shift(ventricles: Reformat) -> np.ndarray | None:
    """From the midplane to the septum pellucidum, which lies where the frontal horns come nearest to each other."""
    x, y, z, size_mm = ventricles.x, ventricles.y, ventricles.z, ventricles.commissure_distance_mm
    left_wall = -outer_edge(ventricles.left[..., ::-1], -x[::-1], TIP)
    right_wall = outer_edge(ventricles.right, x, TIP)
    gaps_mm = left_wall - right_wall
    between = np.isfinite(gaps_mm) & (z[:, None] > SEPTUM_ABOVE * size_mm) & (y < SEPTUM_BEFORE * size_mm)
    if not between.any():
        return None
    septum = between & (gaps_mm <= np.percentile(gaps_mm[between], NARROWEST_PERCENTILE) + SEPTUM_WITHIN_MM)
    middles_mm = (np.where(septum, left_wall, 0) + np.where(septum, right_wall, 0)) / 2
    sums, support = (ndimage.gaussian_filter(one, SEPTUM_BLUR_MM, output=float) for one in (middles_mm, septum))
    planes, rows = np.nonzero(septum & (support > support[septum].max() / 2))  # its ragged edge must not set the shift
    offsets_mm = sums[planes, rows] / support[planes, rows]
    farthest = np.abs(offsets_mm).argmax()
    return np.array([[across, y[rows[farthest]], z[planes[farthest]]] for across in (0, offsets_mm[farthest])])
