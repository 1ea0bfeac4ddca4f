"""Nothing is lost, left half done or shown out of date: cancelling, closing, saving and transforms."""

from functools import partial

import slicer

from AneurysmSegmentationLib.sample import BONE_LPS, SACS_LPS
from neuroct.aneurysm import AneurysmParameters
from neuroct.panel.table import BLANK
from Testing.Slicer.aneurysm.steps import click_sac, cut_plane_at, load, measure, pin_width, shown, source
from Testing.Slicer.driver import SAVED_BY_0_2_0, Driver, assert_run_ends_with_its_scan, cell, node_ids


def _start_all_vessels(driver: Driver) -> None:
    driver.click(driver.ui.allVesselsCheckBox, wait=False)
    driver.panel.refresh()
    assert driver.panel.actions.job.running


def cancel_leaves_the_scene_as_it_was_and_no_stale_value(driver: Driver) -> None:
    measure(driver)
    before, lumen = node_ids(), driver.panel.state.case.find("lumen").GetPolyData()
    width = shown(driver, "Width")
    _start_all_vessels(driver)
    driver.cancel()
    assert (driver.ui.allVesselsCheckBox.checked, shown(driver, "Width")) == (False, width)
    driver.panel.logic.set_parameters(driver.panel.state.scan, AneurysmParameters(boundary_weight=1.01))
    driver.panel.refresh()
    driver.cancel()
    assert node_ids() == before
    assert driver.panel.state.case.find("lumen").GetPolyData() is lumen
    assert cell(driver.panel.results.values, "Width") == BLANK
    assert "Measure again" in driver.panel.results.warnings.sentences[0]
    driver.click(driver.ui.measureButton)
    assert shown(driver, "Width") == width


def a_cancelled_click_is_taken_back(driver: Driver) -> None:
    clicks = driver.panel.logic.clicks(load(driver))
    for start in (driver.panel.refresh, partial(_start_all_vessels, driver)):
        clicks.AddControlPointWorld(0, 0, 0)
        start()
        driver.cancel()
        assert (clicks.GetNumberOfControlPoints(), driver.panel.state.record) == (0, None)


def deleting_the_scan_or_closing_the_scene_stops_the_run(driver: Driver) -> None:
    def load_and_start() -> None:
        load(driver)
        _start_all_vessels(driver)

    assert_run_ends_with_its_scan(driver, load_and_start)
    assert not driver.ui.clickButton.enabled


def a_saved_scene_brings_everything_back(driver: Driver) -> None:
    load(driver, growth_mm=2)
    name, ui, results = measure(driver).GetName(), driver.ui, driver.panel.results
    click_sac(driver, SACS_LPS[1])
    driver.click_row(results.aneurysms, "Aneurysm 1")
    driver.click(ui.boneButton)
    driver.click_in_slice(BONE_LPS)
    ui.neighboursSpinBox.value = 15
    driver.settle()
    cut_plane_at(driver, -1)
    pin_width(driver)
    driver.click(ui.addCoilButton)
    tables = (results.aneurysms, results.values, results.indices, driver.panel.coils.table)
    before = [table.text for table in tables]
    driver.save_close_and_load()
    assert ui.scanSelector.currentNode().GetName() == name
    assert [table.text for table in tables] == before
    assert (ui.neighboursSpinBox.value, ui.boneButton.text) == (15, "Bone (1)")
    assert driver.panel.export.button.enabled, driver.panel.export.button.toolTip
    depth = shown(driver, "Depth")
    cut_plane_at(driver, 0)
    assert abs(depth - shown(driver, "Depth") - 1) < 0.15
    assert source(driver, "Width") == "edited"


def a_scene_of_an_earlier_release_is_shown_as_saved_and_corrected(driver: Driver) -> None:
    slicer.util.loadScene(str(SAVED_BY_0_2_0 / "aneurysm.mrb"))
    driver.settle()
    assert [shown(driver, name) for name in ("Neck", "Depth", "Volume")] == [6.1, 5.4, 154]
    pin_width(driver)
    assert shown(driver, "Width") < 4
    assert [shown(driver, name) for name in ("Neck", "Depth", "Volume")] == [6.1, 5.4, 154]


def a_transformed_scan_measures_as_when_hardened(driver: Driver) -> None:
    scan = measure(driver)
    driver.move_scan((20, -10, 35))
    assert "has been moved" in driver.panel.results.warnings.sentences[0]
    assert cell(driver.panel.results.values, "Width") == BLANK
    assert not driver.panel.export.button.enabled
    driver.click(driver.ui.measureButton)
    under = driver.panel.state.entry
    scan.HardenTransform()
    driver.settle()
    driver.click(driver.ui.measureButton)
    hardened = driver.panel.state.entry
    assert all(abs(under[key] - hardened[key]) < 0.2 for key in ("neck_mm", "width_mm", "depth_mm"))
    assert abs(under["volume_mm3"] / hardened["volume_mm3"] - 1) < 0.02


SCENARIOS = (
    cancel_leaves_the_scene_as_it_was_and_no_stale_value,
    a_cancelled_click_is_taken_back,
    deleting_the_scan_or_closing_the_scene_stops_the_run,
    a_saved_scene_brings_everything_back,
    a_scene_of_an_earlier_release_is_shown_as_saved_and_corrected,
    a_transformed_scan_measures_as_when_hardened,
)
