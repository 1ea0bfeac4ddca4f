"""The report on candidates for aneurysms. Its pictures show arteries and close-ups only, and so never the face."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from neuroct.aneurysm.detection import Detection, without_bone
from neuroct.report.aneurysm import sac_frame, sac_slices, sac_views, sac_window
from neuroct.report.camera import STANDARD_VIEWS, Camera
from neuroct.report.candidates import candidate_list, candidate_sizes
from neuroct.report.page import Report, render_page
from neuroct.report.picture import Outline, Picture
from neuroct.report.rendering import Solid, render
from neuroct.report.slices import grey_slice
from neuroct.segments import VESSELS, sac_segment
from neuroct.volume import Volume

MARGIN_MM, RING_MARGIN_MM = 5.0, 4.0
CIRCLE = np.exp(1j * np.linspace(0, 2 * np.pi, 33)).view(float).reshape(-1, 2)


def detection_report(detection: Detection, scan: Volume | None, record: Mapping[str, Any]) -> Report:
    candidates = []
    for number, (candidate, values) in enumerate(zip(detection.candidates, record["candidates"], strict=True), 1):
        colour, aneurysm = sac_segment(number).colour, candidate.aneurysm
        result, (centre_lps, size_mm) = replace(detection.vessels, aneurysms=(aneurysm,)), sac_frame(aneurysm)
        lumen = result.lumen.near(centre_lps, 0.75 * size_mm)
        views = sac_views(aneurysm, colour, lumen)
        slices = sac_slices(aneurysm, colour, lumen, scan, sac_window(result, scan)) if scan else []
        candidates.append(
            {"colour": colour, "record": values, "sizes": candidate_sizes(values, record), "pictures": views + slices}
        )
    is_mip = scan is not None and detection.vessels.lumen_hu is not None
    overviews = _projections(without_bone(scan, detection.vessels)) if scan and is_mip else _renderings(detection)
    overviews = [replace(picture, outlines=_rings(detection, picture.camera)) for picture in overviews]
    html = render_page(
        "detection.html",
        record=record,
        candidates=candidates,
        search=candidate_list(record),
        overviews=overviews,
        is_mip=is_mip,
    )
    return Report(html, overviews[0].thumbnail_png())


def _projections(arteries: Volume) -> list[Picture]:
    """Along the scan's own axes, so that no voxel is interpolated before the maximum is taken."""
    centre_lps, size_mm = arteries.ends_lps.mean(axis=0), float((arteries.spacing_mm * arteries.shape).max())
    pictures, grid_axes = [], arteries.axes_lps[::-1]
    for caption, (direction, up) in STANDARD_VIEWS.items():
        axis = 2 - int(np.abs(direction).argmax())
        brightest = arteries.voxels.max(axis=axis, keepdims=True)
        flat = arteries.with_voxels(brightest)
        flat = replace(flat, origin_lps=flat.origin_lps + centre_lps - flat.ends_lps.mean(axis=0))
        camera = Camera.looking(direction @ grid_axes, up @ grid_axes, centre_lps, size_mm)
        pictures.append(Picture(grey_slice(flat, camera, (brightest.min(), brightest.max())), camera, caption))
    return pictures


def _renderings(detection: Detection) -> list[Picture]:
    lumen = detection.vessels.lumen
    low, high, solid = lumen.points_lps.min(axis=0), lumen.points_lps.max(axis=0), Solid(lumen, VESSELS.colour)
    frame = (low + high) / 2, (high - low).max() + 2 * MARGIN_MM
    cameras = {caption: Camera.looking(*direction, *frame) for caption, direction in STANDARD_VIEWS.items()}
    return [Picture(render(camera, solid), camera, caption) for caption, camera in cameras.items()]


def _rings(detection: Detection, camera: Camera) -> list[Outline]:
    rings = []
    for number, candidate in enumerate(detection.candidates, 1):
        radius_mm = (candidate.aneurysm.values["max_size_mm"] or 0) / 2 + RING_MARGIN_MM
        ring = camera.project(candidate.centre_lps)[:2] + CIRCLE * radius_mm / camera.size_mm
        rings.append(Outline([ring], sac_segment(number).colour))
    return rings
