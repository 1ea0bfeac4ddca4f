"""What sizing a device takes, on the phantom's artery, which is 3.6 mm wide."""

from itertools import combinations, product

import numpy as np
import slicer

from AneurysmSegmentationLib.plan_markups import HANDLES
from AneurysmSegmentationLib.sample import SACS_LPS, WIDTHS_MM
from AneurysmSegmentationLib.sections.views import camera_view, view_named
from neuroct.results.record import read_result
from neuroct.scene.markups import read_points
from Testing.Slicer.aneurysm.steps import click_sac, cut_plane_at, drag_in_3d, look_from_the_front, measure, node
from Testing.Slicer.driver import Driver, cell, export, number

ARTERY_MM = 3.6
NECK, BETWEEN = "Neck length along the artery", "Length between the handles"


def _plan(driver: Driver) -> None:
    measure(driver)
    driver.open_tab_of(driver.ui.planTable)


def _value(driver: Driver, name: str) -> float:
    return number(driver.panel.planning.table, name)


def each_length_is_drawn_where_it_was_taken_and_exported_as_shown(driver: Driver) -> None:
    _plan(driver)
    case = driver.panel.state.case
    for role in ("Proximal", "Distal"):
        assert abs(_value(driver, f"{role} diameter") - ARTERY_MM) < 0.3
        assert abs(case.find(f"plan_{role}").GetLineLengthWorld() - _value(driver, f"{role} diameter")) < 0.051
    assert abs(case.find("plan_Neck length").GetCurveLengthWorld() - _value(driver, NECK)) < 0.1
    assert all(abs(_value(driver, f"{one} dome width") - WIDTHS_MM[0]) < 0.5 for one in ("Least", "Mean", "Greatest"))
    assert "direction of flow is not known" in driver.panel.planning.notice.sentences[0]
    neck_mm = _value(driver, NECK)
    assert abs(read_result(export(driver))["aneurysms"][0]["planning"]["neck_length_mm"] - neck_mm) < 0.051
    assert not case.find("plan_Proximal")
    cut_plane_at(driver, 2.5)
    driver.open_tab_of(driver.ui.planTable)
    assert not driver.ui.planeButton.checked
    assert _value(driver, "Greatest dome width") < WIDTHS_MM[0] - 1
    assert _value(driver, NECK) != neck_mm
    driver.move_scan((0, 0, 20))
    assert (driver.panel.planning.table.rows, case.find("plan_Proximal")) == ((), None)


def _label_boxes(driver: Driver) -> dict[str, np.ndarray]:
    """The lower left and upper right pixel of each label in the 3D view, by its text."""
    slicer.app.layoutManager().threeDWidget(0).threeDView().forceRender()
    view, boxes = driver.panel.planning.callouts.views["1"], {}
    for text in (one for one in view.texts if one.GetVisibility()):
        text.GetBoundingBox(view.renderer, bounds := [0.0] * 4)
        boxes[text.GetInput()] = np.reshape(bounds, (2, 2)).T + text.GetPosition()
    assert all((low >= 0).all() and (high <= view.renderer.GetSize()).all() for low, high in boxes.values())
    return boxes


def labels_keep_clear_of_each_other_from_every_side(driver: Driver) -> None:
    _plan(driver)
    table, ui = driver.panel.planning.table, driver.ui
    rows = {"Least width": "Least dome width", "Width": "Greatest dome width", "Neck length": NECK}
    rows |= {role: f"{role} diameter" for role in ("Proximal", "Distal")}
    for ui.laoSpinBox.value, ui.cranialSpinBox.value in product((0, 45, 90), (0, 40, 85)):
        boxes = _label_boxes(driver)
        assert boxes.keys() == {f"{name}: {cell(table, row)}" for name, row in rows.items()}
        for (low, high), (other_low, other_high) in combinations(boxes.values(), 2):
            assert (high < other_low).any() or (other_high < low).any(), boxes
    driver.open_tab_of(ui.valuesTable)
    assert not driver.panel.planning.callouts.views
    assert node(driver, "width_mm").GetDisplayNode().GetPointLabelsVisibility()


def handles_stay_on_the_centerline_and_with_their_aneurysm(driver: Driver) -> None:
    _plan(driver)
    look_from_the_front(driver)
    before_mm, line = _value(driver, BETWEEN), driver.panel.planning.profile.line
    start_lps = read_points(driver.panel.state.case.find(HANDLES))[0]
    drag_in_3d(driver, start_lps, line.section_at(line.place_of(start_lps) + 4).centre_lps)
    dropped_lps, after_mm = read_points(driver.panel.state.case.find(HANDLES))[0], _value(driver, BETWEEN)
    assert abs(before_mm - after_mm - 4) < 0.7
    assert np.linalg.norm(line.section_at(line.place_of(dropped_lps)).centre_lps - dropped_lps) < 0.01
    least, _to, greatest, _unit = cell(driver.panel.planning.table, "Diameter between the handles").split()
    assert ARTERY_MM - 0.6 < float(least) <= float(greatest) < ARTERY_MM + 0.6
    click_sac(driver, SACS_LPS[1])
    assert _value(driver, BETWEEN) != after_mm
    driver.save_close_and_load()
    driver.pick(driver.ui.planSacComboBox, "Aneurysm 1")
    assert abs(_value(driver, BETWEEN) - after_mm) < 0.25


def a_slice_follows_the_centerline_square_to_it(driver: Driver) -> None:
    _plan(driver)
    slider, line = driver.ui.alongSlider, driver.panel.planning.profile.line
    yellow = slicer.app.layoutManager().sliceWidget("Yellow").mrmlSliceNode()
    driver.click(driver.ui.followButton)
    slider.value = 4
    driver.settle()
    assert view_named("Yellow").direction_lps @ line.section_at(4).normal_lps > 0.9999
    yellow.SetSliceOffset(yellow.GetSliceOffset() + 2)
    driver.settle()
    assert abs(abs(slider.value - 4) - 2) < 0.2
    assert view_named("Yellow").direction_lps @ line.section_at(slider.value).normal_lps > 0.9999
    driver.open_tab_of(driver.ui.valuesTable)
    assert yellow.GetOrientation() == "Sagittal"


def three_projections_and_typed_angles_are_head_up(driver: Driver) -> None:
    _plan(driver)
    ui = driver.ui
    buttons = ui.neckViewButton, ui.secondViewButton, ui.thirdViewButton
    assert len({button.text for button in buttons}) == 3
    for button in buttons:
        driver.click(button)
        assert camera_view().c_arm == button.text == ui.anglesLabel.text
        assert camera_view().up_lps[2] > 0.7
    ui.laoSpinBox.value, ui.cranialSpinBox.value = -30, 15
    assert camera_view().c_arm == "RAO 30°, cranial 15°"
    assert camera_view().up_lps[2] > 0.96


SCENARIOS = (
    each_length_is_drawn_where_it_was_taken_and_exported_as_shown,
    labels_keep_clear_of_each_other_from_every_side,
    handles_stay_on_the_centerline_and_with_their_aneurysm,
    a_slice_follows_the_centerline_square_to_it,
    three_projections_and_typed_angles_are_head_up,
)
