"""The report on the ventricles."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from neuroct.caliper import Caliper
from neuroct.report.camera import Camera
from neuroct.report.head_slices import HeadSlices
from neuroct.report.page import Report, render_page
from neuroct.report.picture import Picture, Ruler
from neuroct.report.plots import ACCENT, ALERT, FAINT, INK, MUTED, figure_uri, new_figure
from neuroct.report.rows import ventricle_rows
from neuroct.segments import CALIPER_COLOUR, VENTRICLES
from neuroct.ventricles import Indices, SliceFit, Span, VentricleResult
from neuroct.volume import Volume

SAME_PLANE_MM = 1.0
SKULL_COLOUR = (1.0, 1.0, 1.0)
SKULL_LABEL_ALONG = 0.13  # of its caliper, clear of the horns in the middle
SKULL_SPANS = (Span.SKULL_AT_FRONTAL_HORNS, Span.WIDEST_SKULL)


def ventricle_report(result: VentricleResult, scan: Volume, record: Mapping[str, Any]) -> Report:
    head = HeadSlices(scan, result.labels, VENTRICLES)
    fullest = head.slice(head.fullest)
    html = render_page(
        "ventricles.html",
        record=record,
        rows={row.key: row for row in ventricle_rows(record)},
        segments=VENTRICLES,
        slices=head.through_labels(),
        calipers=_caliper_planes(head, result.indices),
        histogram=_histogram(result.slice_fit(fullest.camera.centre_lps)),
        histogram_of=fullest.caption,
    )
    return Report(html, fullest.thumbnail_png())


def _caliper_planes(head: HeadSlices, indices: Indices) -> list[Picture]:
    """One picture for each plane on which a caliper was taken."""
    normal_lps, planes = indices.plane_normal_lps, dict[float, dict[Span, Caliper]]()
    for span, caliper in indices.calipers.items():
        height_mm = (caliper.start_lps + caliper.end_lps) @ normal_lps / 2
        plane_mm = next((known_mm for known_mm in planes if abs(known_mm - height_mm) < SAME_PLANE_MM), height_mm)
        planes.setdefault(plane_mm, {})[span] = caliper
    pictures = []
    for plane_mm, calipers in planes.items():
        caption = ", ".join(f"{span} {caliper.length_mm:.1f} mm" for span, caliper in calipers.items()).capitalize()
        picture = head.plane(plane_mm * normal_lps, normal_lps, caption)
        pictures.append(replace(picture, rulers=[_ruler(*one, picture.camera) for one in calipers.items()]))
    return pictures


def _ruler(span: Span, caliper: Caliper, camera: Camera) -> Ruler:
    colour, along = (SKULL_COLOUR, SKULL_LABEL_ALONG) if span in SKULL_SPANS else (CALIPER_COLOUR, 0.5)
    return Ruler.of(caliper, camera, f"{caliper.length_mm:.1f}", colour, along)


def _histogram(fit: SliceFit) -> str:
    figure, axes = new_figure(8.4, 2.9)
    axes.fill_between(fit.hu, fit.counts, step="mid", color=FAINT, linewidth=0, label="Pixels")
    for (name, curve), colour in zip(fit.gaussians.items(), (ACCENT, MUTED, "#8e6bb0"), strict=True):
        axes.plot(fit.hu, curve, color=colour, linewidth=1.2, label=name)
    axes.plot(fit.hu, fit.total, color=INK, linewidth=1.2, linestyle=":", label="Sum")
    axes.plot(fit.hu, fit.partial_volume, color=ALERT, linewidth=1.2, label="Partial volume")
    axes.axvline(
        fit.threshold_hu, color=ALERT, linewidth=1, linestyle="--", label=f"Threshold {fit.threshold_hu:.1f} HU"
    )
    axes.set(xlabel="HU", ylabel="Pixels per HU", xlim=(fit.hu[0], fit.hu[-1]), ylim=(0, None))
    axes.legend(frameon=False, fontsize=9, loc="upper right")
    return figure_uri(figure)
