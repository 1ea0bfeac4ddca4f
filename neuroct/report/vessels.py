"""The report on all vessels. Its slices end a little beyond them, so that none shows the face."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from neuroct.aneurysm import AneurysmResult
from neuroct.numerics.threads import map_in_threads
from neuroct.quantity import VESSEL_QUANTITIES
from neuroct.report.camera import AXIAL, STANDARD_VIEWS, Camera
from neuroct.report.candidates import candidate_list
from neuroct.report.page import Report, render_page
from neuroct.report.picture import Picture
from neuroct.report.rendering import Solid, render
from neuroct.report.rows import Row
from neuroct.report.slices import faded, grey_slice, label_outlines, lumen_window
from neuroct.segments import VESSELS
from neuroct.volume import Volume

MARGIN_MM = 5.0
NEAR_MM, FAR_MM = 12.0, 16.0  # from a vessel, between which a slice fades
SLICE_QUANTILES = (0.2, 0.5, 0.8)  # of the heights of the vessels' surface


def vessel_report(result: AneurysmResult, scan: Volume | None, record: Mapping[str, Any]) -> Report:
    points_lps, solid = result.lumen.points_lps, Solid(result.lumen, VESSELS.colour)
    bounds = np.array([points_lps.min(axis=0), points_lps.max(axis=0)]) if len(points_lps) else np.zeros((2, 3))
    centre_lps, size_mm = bounds.mean(axis=0), np.ptp(bounds, axis=0).max() + 2 * MARGIN_MM

    def view(caption: str) -> Picture:
        camera = Camera.looking(*STANDARD_VIEWS[caption], centre_lps, size_mm)
        return Picture(render(camera, solid), camera, caption)

    views, slices = map_in_threads(view, STANDARD_VIEWS), []
    if scan and result.labels and result.lumen_hu and len(points_lps):
        for height_mm in np.quantile(points_lps[:, 2], SLICE_QUANTILES):
            camera = Camera.looking(*AXIAL, np.r_[centre_lps[:2], height_mm], size_mm)
            grey = grey_slice(scan, camera, lumen_window(result.lumen_hu))
            grey, outlines = _near_only(points_lps, camera, grey), label_outlines(result.labels, camera, [VESSELS])
            slices.append(Picture(grey, camera, f"Axial at S {height_mm:z.0f} mm", outlines))
    rows = [Row(key, quantity, record[key]) for key, quantity in VESSEL_QUANTITIES.items()]
    html = render_page(
        "vessels.html", record=record, search=candidate_list(record), rows=rows, views=views, slices=slices
    )
    return Report(html, views[0].thumbnail_png())


def _near_only(wall_lps: np.ndarray, camera: Camera, grey: np.ndarray) -> np.ndarray:
    tree = KDTree(wall_lps[::10])
    return faded(grey, camera, lambda at_lps: -tree.query(at_lps, distance_upper_bound=FAR_MM)[0], (-FAR_MM, -NEAR_MM))
