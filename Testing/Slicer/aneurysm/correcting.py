"""Calipers, the neck, and Segment Editor."""

import numpy as np
import qt
import slicer
from vtkmodules.vtkRenderingCore import vtkCellPicker

from AneurysmSegmentationLib.sample import SACS_LPS, WIDTHS_MM
from AneurysmSegmentationLib.sections.views import camera_view
from neuroct.panel.views import aim_camera
from neuroct.scene.markups import read_points
from Testing.Slicer.aneurysm.steps import (
    PROJECTED_COLUMN,
    SAC_RADIUS_MM,
    click_in_3d,
    cut_dome_in_segment_editor,
    cut_plane_at,
    drag_in_3d,
    look_from_the_front,
    measure,
    node,
    pin_width,
    release_in_3d,
    shown,
    source,
)
from Testing.Slicer.driver import Driver


def a_caliper_is_pinned_in_3d_with_both_lengths_and_its_view(driver: Driver) -> None:
    measure(driver)
    automatic = driver.panel.results.values.text
    pin_width(driver)
    assert np.allclose(np.linalg.norm(read_points(node(driver, "width_mm")), axis=1), SAC_RADIUS_MM, atol=0.25)
    assert abs(shown(driver, "Width") - np.hypot(2.8, 1.4)) < 0.3
    assert abs(shown(driver, "Width", PROJECTED_COLUMN) - 2.8) < 0.15
    assert (source(driver, "Width"), source(driver, "Neck")) == ("edited", "automatic")
    assert source(driver, "Dome-to-neck ratio") == "edited"
    aim_camera((0, 0, 0), (1, 0, 0), (0, 0, 1), 10)
    driver.click_row(driver.panel.results.values, "Width")
    assert camera_view().c_arm == "LAO 0°, cranial 0°"
    driver.click(driver.ui.resetCalipersButton)
    assert driver.panel.results.values.text == automatic


def giving_up_a_pin_halfway_keeps_the_caliper(driver: Driver) -> None:
    measure(driver)
    automatic = driver.panel.results.values.text
    driver.click(driver.ui.pinNeckButton)
    click_in_3d(driver, (0, 0, 0))
    driver.click(driver.ui.pinNeckButton)
    assert driver.panel.results.values.text == automatic
    assert node(driver, "neck_mm").GetDisplayVisibility()


def a_refused_pin_moves_no_button_and_is_forgotten_with_the_next(driver: Driver) -> None:
    measure(driver)
    look_from_the_front(driver)
    button, message = driver.ui.pinWidthButton, driver.panel.actions.message
    place = button.mapTo(driver.panel.parent, qt.QPoint(0, 0))
    driver.click(button)
    click_in_3d(driver, (0, -3.5, 0))
    click_in_3d(driver, (-8, -1, -5.4))
    assert "does not lie on this aneurysm" in message.sentences[0]
    assert button.mapTo(driver.panel.parent, qt.QPoint(0, 0)) == place
    pin_width(driver)
    assert (message.sentences, source(driver, "Width")) == ((), "edited")


def vessels_in_front_of_the_sac_are_cut_away_until_the_view_is_zoomed_out(driver: Driver) -> None:
    """The second sac, which is not clicked, is part of the vessels."""
    measure(driver)
    driver.click(driver.ui.allVesselsCheckBox)
    view = slicer.app.layoutManager().threeDWidget(0).threeDView()
    renderer, picker = view.renderWindow().GetRenderers().GetFirstRenderer(), vtkCellPicker()
    for radius_mm, nearest_mm in ((8, SAC_RADIUS_MM), (30, np.linalg.norm(SACS_LPS[1]) + WIDTHS_MM[1] / 2)):
        aim_camera(SACS_LPS[0], -SACS_LPS[1], (0, 0, 1), radius_mm)
        driver.settle()
        view.forceRender()
        assert picker.Pick(*renderer.GetCenter(), 0, renderer)
        assert abs(np.linalg.norm(picker.GetPickPosition()) - nearest_mm) < 0.5, picker.GetPickPosition()


def the_table_follows_a_dragged_end_that_sticks_to_the_wall(driver: Driver) -> None:
    measure(driver)
    look_from_the_front(driver)
    line, before = node(driver, "depth_mm"), shown(driver, "Depth")
    base, top = read_points(line)
    drag_in_3d(driver, top, (2, -2.9, 0), release=False)
    assert shown(driver, "Depth") < before - 1
    release_in_3d(driver)
    assert np.allclose(read_points(line)[0], base)
    assert abs(np.linalg.norm(read_points(line)[1]) - SAC_RADIUS_MM) < 0.25
    assert abs(line.GetLineLengthWorld() - shown(driver, "Depth")) < 0.051
    assert line.GetNthControlPointLabel(1) == f"Depth {shown(driver, 'Depth'):.1f} mm"


def everything_follows_the_neck_plane(driver: Driver) -> None:
    measure(driver)
    automatic = driver.panel.results.values.text
    cut_plane_at(driver, 0)
    assert abs(shown(driver, "Depth") - SAC_RADIUS_MM) < 0.35
    assert abs(shown(driver, "Volume") / (2 / 3 * np.pi * SAC_RADIUS_MM**3) - 1) < 0.1
    assert source(driver, "Volume") == "edited"
    half = driver.panel.results.values.text
    node(driver, "neck_plane").SetOriginWorld(0, 0, 20)
    driver.settle()
    assert "neck" in driver.panel.actions.message.sentences[0]
    assert driver.panel.results.values.text == half
    assert abs(node(driver, "neck_plane").GetOriginWorld()[2]) < 0.01
    driver.click(driver.ui.resetNeckButton)
    assert driver.panel.results.values.text == automatic


def everything_follows_the_neck_curve(driver: Driver) -> None:
    measure(driver)
    look_from_the_front(driver)
    before = shown(driver, "Volume")
    driver.click(driver.ui.curveButton)
    points = read_points(node(driver, "neck_curve"))
    drag_in_3d(driver, points[points[:, 1].argmin()], (0, -3.5, -0.3))
    assert shown(driver, "Volume") < before
    assert source(driver, "Neck") == "edited"
    assert read_points(node(driver, "neck_curve"))[:, 2].max() > -0.6


def corrections_are_undone_and_redone_one_by_one(driver: Driver) -> None:
    measure(driver)
    values, ui = driver.panel.results.values, driver.ui
    seen = [values.text]
    for correct in (
        pin_width,
        lambda driver: cut_plane_at(driver, 0),
        lambda driver: driver.click(ui.resetCalipersButton),
    ):
        correct(driver)
        seen.append(values.text)
    for text in seen[-2::-1]:
        driver.click(ui.undoButton)
        assert values.text == text
    assert not ui.undoButton.enabled
    for text in seen[1:]:
        driver.click(ui.redoButton)
        assert values.text == text
    assert not ui.redoButton.enabled


def an_edit_in_segment_editor_is_measured_and_kept(driver: Driver) -> None:
    measure(driver)
    before = shown(driver, "Depth")
    cut_dome_in_segment_editor(driver)
    edited = shown(driver, "Depth")
    assert abs(before - edited - 1.5) < 0.6
    assert source(driver, "Depth") == "edited"
    assert "edited segments" in driver.ui.boneButton.toolTip
    driver.click(driver.ui.measureButton)
    assert shown(driver, "Depth") == edited
    with driver.agreeing():
        driver.click(driver.ui.discardEditsButton)
    assert shown(driver, "Depth") == before


SCENARIOS = (
    a_caliper_is_pinned_in_3d_with_both_lengths_and_its_view,
    giving_up_a_pin_halfway_keeps_the_caliper,
    a_refused_pin_moves_no_button_and_is_forgotten_with_the_next,
    vessels_in_front_of_the_sac_are_cut_away_until_the_view_is_zoomed_out,
    the_table_follows_a_dragged_end_that_sticks_to_the_wall,
    everything_follows_the_neck_plane,
    everything_follows_the_neck_curve,
    corrections_are_undone_and_redone_one_by_one,
    an_edit_in_segment_editor_is_measured_and_kept,
)
