"""The report on aneurysms."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from neuroct.aneurysm import AneurysmResult
from neuroct.aneurysm.planning import Planner
from neuroct.aneurysm.sac import Aneurysm
from neuroct.mesh import Mesh
from neuroct.numerics.threads import map_in_threads
from neuroct.quantity import SAC_QUANTITIES
from neuroct.report.camera import AXIAL, CORONAL, SAGITTAL, STANDARD_VIEWS, Camera
from neuroct.report.candidates import candidate_list
from neuroct.report.page import Report, render_page
from neuroct.report.picture import Outline, Picture, Ruler
from neuroct.report.planning import planning_section
from neuroct.report.rendering import Solid, mesh_outline, render
from neuroct.report.rows import aneurysm_rows
from neuroct.report.slices import Window, grey_slice, lumen_window
from neuroct.segments import NECK_COLOUR, VESSELS, Colour, sac_segment
from neuroct.volume import Volume

RULER_COLOURS = {
    "neck_mm": NECK_COLOUR,
    "width_mm": (1.0, 1.0, 1.0),
    "depth_mm": (0.6, 1.0, 0.6),
    "fusiform_diameter_mm": (1.0, 1.0, 1.0),
    "fusiform_length_mm": (0.6, 1.0, 0.6),
}
STANDARD_SLICES = {"Axial": AXIAL, "Coronal": CORONAL, "Sagittal": SAGITTAL}
MARGIN_MM, SAC_SHARE = 5.0, 0.6  # around a sac that fills at most this share of its picture
NO_SAC_VIEW_MM = 20.0
END_ON_SHARE = 0.6  # of its length that a caliper must show


def aneurysm_report(result: AneurysmResult, scan: Volume | None, record: Mapping[str, Any], planner: Planner) -> Report:
    sacs: list[dict[str, Any]] = []
    for number, aneurysm in result.shown.items():
        values = record["aneurysms"][number - 1]
        segment, (centre_lps, size_mm) = sac_segment(number), sac_frame(aneurysm)
        lumen = result.lumen.near(centre_lps, 0.75 * size_mm)  # vessels farther away would only hide the sac
        parent, sac = planner.plan(aneurysm).parent, aneurysm.sac
        sacs.append(
            {
                "segment": segment,
                "record": values,
                "rows": aneurysm_rows(values, record["edited"], record["warnings"]),
                "views": sac_views(aneurysm, segment.colour, lumen),
                "slices": sac_slices(aneurysm, segment.colour, lumen, scan, sac_window(result, scan)) if scan else [],
                "planning": planning_section(parent, result.lumen, sac, segment.colour) if parent and sac else None,
            }
        )
    html = render_page(
        "aneurysm.html",
        record=record,
        search=candidate_list(record),
        sacs=sacs,
        vessels=VESSELS,
        neck_colour=NECK_COLOUR,
    )
    return Report(html, sacs[0]["views"][0].thumbnail_png())


def sac_frame(aneurysm: Aneurysm) -> tuple[np.ndarray, float]:
    """The centre of its pictures, and their size in mm."""
    if not aneurysm.sac:
        return aneurysm.centre_lps, NO_SAC_VIEW_MM
    points = aneurysm.sac.points_lps
    centre_lps = (points.min(axis=0) + points.max(axis=0)) / 2
    return centre_lps, 2 * np.linalg.norm(points - centre_lps, axis=1).max() / SAC_SHARE + MARGIN_MM


def _directions(aneurysm: Aneurysm) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    if not (aneurysm.view and aneurysm.neck):
        return STANDARD_VIEWS
    view, dome = aneurysm.view, aneurysm.neck.normal_lps
    across = np.cross(dome, view.direction_lps)
    others = "; ".join(other.c_arm for other in aneurysm.other_views)
    best = f"Best view of the neck: {view.c_arm}" + (f". Next best: {others}" if others else "")
    return {
        best: (view.direction_lps, view.up_lps),
        "A quarter turn, dome up": (across, dome),
        "Onto the dome": (-dome, view.direction_lps),
    }


def sac_views(aneurysm: Aneurysm, colour: Colour, lumen: Mesh) -> list[Picture]:
    vessels, sac = Solid(lumen, VESSELS.colour), Solid(aneurysm.sac, colour) if aneurysm.sac else None
    directions = _directions(aneurysm)

    def view(caption: str) -> Picture:
        camera = Camera.looking(*directions[caption], *sac_frame(aneurysm))
        curves = [camera.project(aneurysm.neck.curve_lps)[:, :2]] if aneurysm.neck else []
        neck = Outline([np.r_[curve, curve[:1]] for curve in curves], NECK_COLOUR)
        return Picture(render(camera, vessels, sac), camera, caption, [neck], _rulers(aneurysm, camera))

    return map_in_threads(view, directions)


def _rulers(aneurysm: Aneurysm, camera: Camera) -> list[Ruler]:
    """The main calipers, but for those seen nearly end on."""
    rulers = []
    for key, caliper in aneurysm.calipers.items():
        if key in RULER_COLOURS and caliper.projected_length_mm(camera.axes_lps[2]) > END_ON_SHARE * caliper.length_mm:
            label = f"{SAC_QUANTITIES[key].label} {SAC_QUANTITIES[key].text(caliper.length_mm)}"
            rulers.append(Ruler.of(caliper, camera, label, RULER_COLOURS[key]))
    return rulers


def sac_slices(aneurysm: Aneurysm, colour: Colour, lumen: Mesh, scan: Volume, window: Window) -> list[Picture]:
    pictures = []
    for caption, direction in STANDARD_SLICES.items():
        camera = Camera.looking(*direction, *sac_frame(aneurysm))
        outlines = [mesh_outline(lumen, camera, VESSELS.colour)]
        outlines += [mesh_outline(aneurysm.sac, camera, colour)] if aneurysm.sac else []
        pictures.append(Picture(grey_slice(scan, camera, window), camera, caption, outlines))
    return pictures


def sac_window(result: AneurysmResult, scan: Volume) -> Window:
    """A mask has no density: its own value stands in."""
    centres_lps = [aneurysm.centre_lps for aneurysm in result.aneurysms]
    return lumen_window(result.lumen_hu or max(float(scan.sample(centres_lps, order=0).max()), 1))
