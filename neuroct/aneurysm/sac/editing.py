"""A user's corrections: another neck, or calipers pinned anew."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from neuroct.aneurysm.sac.indices import ratios
from neuroct.aneurysm.sac.measuring import measured
from neuroct.aneurysm.sac.result import Aneurysm
from neuroct.aneurysm.sac.shape import neck_of
from neuroct.caliper import Caliper


def with_calipers(aneurysm: Aneurysm, pinned: Mapping[str, Caliper]) -> Aneurysm:
    values = aneurysm.values | {key: caliper.length_mm for key, caliper in pinned.items()}
    if aneurysm.sac and aneurysm.neck:
        values |= ratios(values, aneurysm.sac, aneurysm.neck)
    intervals = {key: interval for key, interval in aneurysm.intervals.items() if key not in pinned}
    return replace(
        aneurysm,
        values=values,
        calipers=aneurysm.calipers | dict(pinned),
        intervals=intervals,
        edited=aneurysm.edited | set(pinned),
    )


def recut_at_plane(aneurysm: Aneurysm, origin_lps: ArrayLike, normal_lps: ArrayLike) -> Aneurysm:
    site = aneurysm.site
    normal = np.asarray(normal_lps, float)
    normal = normal * np.sign(normal @ aneurysm.neck.normal_lps)
    heights = (site.net.points_lps - origin_lps) @ normal
    piece = site.net.pieces_of(heights > 0)
    sac = aneurysm.sac.points_lps
    top = KDTree(site.net.points_lps).query(sac[(sac @ normal).argmax()])[1]
    near = site.net.smoothed((piece == piece[top]) * 1.0)[site.net.node_of] > 0
    field = np.where(near, (site.wall.points_lps - origin_lps) @ normal, -1)
    return replace(measured(site, field), edited=frozenset({"neck_curve"}))


def recut_at_curve(aneurysm: Aneurysm, points_lps: ArrayLike) -> Aneurysm:
    neck = neck_of(np.asarray(points_lps, float))
    return recut_at_plane(aneurysm, neck.centre_lps, neck.normal_lps)
