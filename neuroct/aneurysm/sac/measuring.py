"""From a piece of wall to the measured aneurysm."""

import numpy as np

from neuroct.aneurysm.sac.clipping import Dome
from neuroct.aneurysm.sac.fusiform import Dilation
from neuroct.aneurysm.sac.morphometry import (
    derived_values,
    longest_chord,
    main_calipers,
    neck_of,
    shape_values,
    volume_mm3,
)
from neuroct.aneurysm.sac.parent import artery_calipers, caliper_across, cap_hub, usual_node
from neuroct.aneurysm.sac.quality import FUSIFORM, NO_SAC, dome_warnings
from neuroct.aneurysm.sac.result import Aneurysm, Search
from neuroct.aneurysm.sac.uncertainty import intervals
from neuroct.aneurysm.sac.working_view import working_views
from neuroct.caliper import Caliper
from neuroct.quantity import SAC_QUANTITIES

SACCULAR_KEYS = [key for key in SAC_QUANTITIES if not key.startswith("fusiform")]

NO_PARENT = "No stretch of artery beside the aneurysm is long enough to measure."
NO_NECK = "A fusiform dilation has no neck."


def saccular(search: Search, dome: Dome, in_sac: np.ndarray, changes: np.ndarray) -> Aneurysm:
    """`changes` are those of the main values under other plausible cuts, and widen the intervals."""
    cut, neck = search.cut, neck_of(dome.neck_curve_lps)
    sac = dome.closed(cap_hub(neck, cut.arteries))
    calipers = main_calipers(dome.mesh, neck) | {"max_size_mm": longest_chord(dome.mesh.points_lps)}
    shape = shape_values(dome, sac, neck)
    if arteries := artery_calipers(cut.patch, cut.arteries, neck.centre_lps, calipers["neck_mm"].length_mm / 2):
        calipers["parent_diameter_mm"] = arteries[0]
        shape["mean_artery_diameter_mm"] = float(np.mean([artery.length_mm for artery in arteries]))
    shape |= _lengths(calipers)
    values = _in_order(shape | derived_values(shape, sac, neck))
    view, *other_views = working_views(neck, cut.patch.spheres[~in_sac])
    return Aneurysm(
        centre_lps=cut.seed.centre_lps if cut.in_sac.any() else cut.seed.inside_lps,
        sac=sac,
        neck=neck,
        values=values,
        calipers=calipers,
        intervals=intervals(shape, dome.opening_mm2(dome.cuts[0]), search.wall_sd_mm, changes),
        reasons=_reasons(values, NO_PARENT),
        view=view,
        other_views=tuple(other_views),
        warnings=dome_warnings(dome, shape),
        search=search,
    )


def fusiform(search: Search, dilation: Dilation) -> Aneurysm:
    calipers = {"fusiform_diameter_mm": dilation.diameter, "fusiform_length_mm": dilation.length}
    patch, arteries, length = search.cut.patch, search.cut.arteries, dilation.length
    if parents := artery_calipers(patch, arteries, (length.start_lps + length.end_lps) / 2, length.length_mm / 2):
        calipers["parent_diameter_mm"] = parents[0]
    values = _in_order(_lengths(calipers) | {"volume_mm3": volume_mm3(dilation.segment)})
    centre_lps, reasons = search.cut.seed.inside_lps, _reasons(values, NO_NECK)
    return Aneurysm(
        centre_lps, dilation.segment, None, values, calipers, reasons=reasons, warnings=(FUSIFORM,), search=search
    )


def normal_vessel(search: Search) -> Aneurysm:
    patch, centre_lps = search.cut.patch, search.cut.seed.inside_lps
    distances = patch.medial_distances(centre_lps)
    around = np.flatnonzero(distances <= distances.min() + 0.5)
    calipers = {"parent_diameter_mm": caliper_across(patch, usual_node(patch, around))}
    values = _in_order(_lengths(calipers))
    return Aneurysm(
        centre_lps, None, None, values, calipers, reasons=_reasons(values, NO_SAC), warnings=(NO_SAC,), search=search
    )


def _lengths(calipers: dict[str, Caliper]) -> dict[str, float]:
    return {key: caliper.length_mm for key, caliper in calipers.items()}


def _in_order(values: dict[str, float]) -> dict[str, float | None]:
    return {key: values.get(key) for key in SAC_QUANTITIES if key in values or key in SACCULAR_KEYS}


def _reasons(values: dict[str, float | None], why: str) -> dict[str, str]:
    return {key: NO_PARENT if key == "parent_diameter_mm" else why for key, value in values.items() if value is None}
