"""The ways in which a user overrules the result."""

import numpy as np
import slicer

from neuroct.panel.views import red_slice, zoom_slices
from neuroct.scene.frames import lps_to_ras
from neuroct.scene.markups import read_points
from neuroct.scene.segmentations import segment_id, write_segments
from neuroct.segments import VENTRICLES
from neuroct.ventricles import Part, VentricleParameters
from neuroct.ventricles.parts import BLOOD
from Testing.Slicer.driver import Driver, cell, number
from Testing.Slicer.ventricles.steps import (
    caliper,
    erase_in_segment_editor,
    label_at,
    lowest_ventricle,
    measure,
    middle_of,
    phantom,
    record,
)
from VentriclePVELib.calipers import automatic_indices

VOXELS_COLUMN = 3
_CLOSE_UP_MM = 50  # the mouse lands on whole pixels, which in a small window are a millimetre wide


def a_point_takes_a_part_away_until_it_is_cleared(driver: Driver) -> None:
    measure(driver)
    ui, table = driver.ui, driver.panel.results.volumes
    part, name = lowest_ventricle(driver)
    before_ml, point_lps = number(table, name), middle_of(driver, part)
    driver.click(ui.notVentricleButton)
    driver.click_in_slice(point_lps)
    assert ui.notVentricleButton.checked
    assert ui.notVentricleButton.text.endswith("(1)")
    assert number(table, name) < before_ml
    assert label_at(driver, point_lps) == 0
    driver.click(ui.ventricleButton)
    assert not ui.notVentricleButton.checked
    driver.click_in_slice(middle_of(driver, Part.LEFT_LATERAL))
    assert ui.ventricleButton.text.endswith("(1)")
    driver.click(ui.clearPointsButton)
    assert not ui.ventricleButton.checked
    assert number(table, name) == before_ml
    assert label_at(driver, point_lps) == part


def the_outline_follows_alpha_and_reset_restores_it(driver: Driver) -> None:
    measure(driver)
    ui, table = driver.ui, driver.panel.results.volumes
    default_ml, sizes_ml = number(table, "All ventricles", VOXELS_COLUMN), []
    for alpha in (0.3, 0.4, 0.6, 0.7):
        ui.alphaSlider.value = alpha
        driver.settle()
        sizes_ml.append(number(table, "All ventricles", VOXELS_COLUMN))
    assert sizes_ml[0] > sizes_ml[1] > default_ml > sizes_ml[2] > sizes_ml[3]
    assert driver.panel.state.case.find("segmentation").GetSegmentation().ContainsRepresentation("Closed surface")
    driver.click(ui.resetButton)
    assert ui.alphaSlider.value == VentricleParameters().alpha
    assert number(table, "All ventricles", VOXELS_COLUMN) == default_ml


def alpha_is_estimated_from_a_drawn_segment(driver: Driver) -> None:
    measure(driver)
    share, drawn = phantom().csf_share, slicer.mrmlScene.AddNewNodeByClass("vtkMRMLSegmentationNode")
    write_segments(drawn, share.with_voxels((share.voxels >= 0.35).astype(np.uint8)), VENTRICLES[:1], share)
    driver.ui.outlineSelector.setCurrentNode(drawn)
    driver.ui.outlineSelector.setCurrentSegmentID(segment_id(1))
    driver.settle()
    driver.click(driver.ui.estimateButton)
    assert abs(driver.ui.alphaSlider.value - 0.35) <= 0.05, driver.ui.alphaSlider.value
    assert record(driver)["parameters"]["alpha"] == driver.ui.alphaSlider.value


def a_dragged_caliper_changes_its_index_and_outlasts_apply(driver: Driver) -> None:
    measure(driver)
    table = driver.panel.results.indices
    evans = number(table, "Evans index")
    horns, skull = (caliper(driver, role) for role in ("frontal_horns", "skull_at_frontal_horns"))
    zoom_slices(_CLOSE_UP_MM)
    driver.drag_in_slice(horns.end_lps, horns.end_lps + (horns.end_lps - horns.start_lps) * 10 / horns.length_mm)
    dragged = number(table, "Evans index *")
    assert abs(dragged - (horns.length_mm + 10) / skull.length_mm) < 0.01
    line = driver.panel.state.case.find("frontal_horns")
    assert {line.GetNthControlPointLabel(end) for end in (0, 1)} == {"", f"{line.GetLineLengthWorld():.1f} mm"}
    driver.click(driver.ui.applyButton)
    assert number(table, "Evans index *") == dragged
    driver.click(driver.ui.resetCalipersButton)
    assert number(table, "Evans index") == evans


def _draw_anew(driver: Driver, name: str) -> None:
    next(one for one in driver.ui.redrawCaliperButton.menu().actions() if one.text == name).trigger()


def a_caliper_is_drawn_anew_on_its_plane(driver: Driver) -> None:
    measure(driver)
    table, line = driver.panel.results.indices, driver.panel.state.case.find("third_ventricle")
    assert not line.GetDisplayVisibility()
    driver.click_row(table, "Third ventricle width")
    start_lps = caliper(driver, "third_ventricle").start_lps
    to_slice = np.linalg.inv(slicer.util.arrayFromVTKMatrix(red_slice().GetSliceToRAS()))
    assert line.GetDisplayVisibility()
    assert abs((to_slice @ [*line.GetNthControlPointPositionWorld(1), 1])[2]) < 0.01
    zoom_slices(_CLOSE_UP_MM)
    _draw_anew(driver, "Third ventricle")
    driver.click_in_slice(start_lps)
    driver.click_in_slice(start_lps + np.array([20, 0, 0]))
    np.testing.assert_allclose(number(table, "Third ventricle width *"), 20, atol=1)


def the_callosal_angle_is_dragged_on_its_coronal_plane(driver: Driver) -> None:
    measure(driver)
    table, name = driver.panel.results.indices, "Callosal angle"
    driver.click_row(table, name)
    if driver.series and record(driver)["callosal_angle_degrees"] is None:  # a real head may not show both roofs
        _draw_anew(driver, name)
        frame, name = automatic_indices(driver.panel.state.case).frame, f"{name} *"
        for left_mm, up_mm in ((-15, 40), (0, 25), (15, 40)):
            point_lps = frame.posterior_commissure_lps + left_mm * frame.left_lps + up_mm * frame.superior_lps
            driver.click_in_slice(point_lps, view="Green")
        assert abs(float(cell(table, name).rstrip("°")) - 90) < 6
    angle = driver.panel.state.case.find("callosal_angle")
    before, vertex_lps = cell(table, name), read_points(angle)[1]
    assert "90°" in driver.ui.limitsLabel.text
    zoom_slices(_CLOSE_UP_MM)
    driver.drag_in_slice(vertex_lps, vertex_lps - (0, 0, 6), view="Green")
    assert cell(table, "Callosal angle *") == f"{angle.GetAngleDegrees():.0f}°" != before
    assert cell(table, "Callosal angle *", 2) == ""


def the_midline_shift_follows_its_end_and_the_midplane(driver: Driver) -> None:
    measure(driver)
    table, case = driver.panel.results.indices, driver.panel.state.case
    before, left_lps = number(table, "Midline shift"), np.array(record(driver)["frame"]["left_lps"])
    left_lps /= np.linalg.norm(left_lps)  # the record rounds it
    driver.click_row(table, "Midline shift")
    zoom_slices(_CLOSE_UP_MM)
    septum_lps = caliper(driver, "midline_shift").end_lps
    driver.drag_in_slice(septum_lps, septum_lps + 6 * left_lps + 5 * np.cross((0, 0, 1), left_lps))
    assert abs(number(table, "Midline shift *") - before - 6) < 0.4
    assert abs(caliper(driver, "midline_shift").length_mm - number(table, "Midline shift *")) < 0.06
    driver.click(driver.ui.resetCalipersButton)
    driver.click(driver.ui.frameButton)
    assert abs(slicer.util.arrayFromVTKMatrix(red_slice().GetSliceToRAS())[:3, 0] @ lps_to_ras(left_lps)) > 1 - 1e-6
    front_lps = read_points(case.find("midplane"))[0]
    driver.drag_in_slice(front_lps, front_lps - 5 * left_lps)
    assert number(table, "Midline shift *") > before + 1
    moved = table.text
    driver.click(driver.ui.undoButton)
    assert number(table, "Midline shift") == before
    driver.click(driver.ui.redoButton)
    assert table.text == moved
    driver.click(driver.ui.resetFrameButton)
    assert number(table, "Midline shift") == before


def edits_are_measured_and_kept_until_apply(driver: Driver) -> None:
    measure(driver)
    automatic, (part, name) = record(driver)["volume_ml"], lowest_ventricle(driver)
    if record(driver)["blood_ml"]:  # the CSF among a clot counts for as long as the clot is outlined
        erase_in_segment_editor(driver, BLOOD)
    before = record(driver)["volume_ml"]
    erase_in_segment_editor(driver, part)
    table, ui = driver.panel.results.volumes, driver.ui
    assert number(table, f"{name} *") == 0
    assert abs(number(table, "All ventricles *") - (before["total"] - before[part.key])) < 0.3
    assert not ui.alphaSlider.enabled
    assert "edited segments" in ui.alphaSlider.toolTip
    with driver.agreeing():
        driver.click(ui.applyButton)
    assert record(driver)["volume_ml"] == automatic
    assert ui.alphaSlider.enabled


SCENARIOS = (
    a_point_takes_a_part_away_until_it_is_cleared,
    the_outline_follows_alpha_and_reset_restores_it,
    alpha_is_estimated_from_a_drawn_segment,
    a_dragged_caliper_changes_its_index_and_outlasts_apply,
    a_caliper_is_drawn_anew_on_its_plane,
    the_callosal_angle_is_dragged_on_its_coronal_plane,
    the_midline_shift_follows_its_end_and_the_midplane,
    edits_are_measured_and_kept_until_apply,
)
