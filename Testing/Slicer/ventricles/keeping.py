"""Nothing is lost or left half done: cancelling, closing, saving and transforms."""

import numpy as np
import slicer

from neuroct.scene.markups import write_points
from neuroct.ventricles import Part
from Testing.Slicer.driver import SAVED_BY_0_2_0, Driver, assert_run_ends_with_its_scan, node_ids, number
from Testing.Slicer.ventricles.steps import (
    caliper,
    erase_in_segment_editor,
    load,
    lowest_ventricle,
    measure,
    middle_of,
    record,
)


def cancel_leaves_the_scene_as_it_was(driver: Driver) -> None:
    load(driver)
    before = node_ids()
    driver.click(driver.ui.applyButton, wait=False)
    driver.cancel()
    assert node_ids() == before
    assert driver.ui.applyButton.enabled


def deleting_the_scan_or_closing_the_scene_stops_the_run(driver: Driver) -> None:
    def load_and_start() -> None:
        load(driver)
        driver.click(driver.ui.applyButton, wait=False)

    assert_run_ends_with_its_scan(driver, load_and_start)
    assert not driver.ui.applyButton.enabled


def a_saved_scene_brings_everything_back(driver: Driver) -> None:
    load(driver, enlarge_mm=3)
    name = measure(driver).GetName()
    driver.click(driver.ui.ventricleButton)
    driver.click_in_slice(middle_of(driver, Part.THIRD))
    driver.click(driver.ui.ventricleButton)
    driver.ui.alphaSlider.value = 0.4
    driver.settle()
    line, horns = driver.panel.state.case.find("frontal_horns"), caliper(driver, "frontal_horns")
    write_points(line, np.array([horns.start_lps, horns.end_lps + np.array([5, 0, 0])]))
    erase_in_segment_editor(driver, lowest_ventricle(driver)[0])
    shown = driver.panel.results.volumes.text, driver.panel.results.indices.text
    driver.save_close_and_load()
    assert driver.ui.scanSelector.currentNode().GetName() == name
    assert (driver.panel.results.volumes.text, driver.panel.results.indices.text) == shown
    assert driver.ui.alphaSlider.value == 0.4
    assert driver.ui.ventricleButton.text.endswith("(1)")
    assert driver.panel.export.button.enabled, driver.panel.export.button.toolTip
    driver.click(driver.ui.fractionCheckBox)
    share = driver.panel.state.case.find("csf_share")
    summed_ml = slicer.util.arrayFromVolume(share).sum() * np.prod(share.GetSpacing()) / 1000
    assert abs(summed_ml / number(driver.panel.results.volumes, "All ventricles *") - 1) < 0.02


def a_scene_of_an_earlier_release_is_shown_and_corrected_without_a_run(driver: Driver) -> None:
    slicer.util.loadScene(str(SAVED_BY_0_2_0 / "ventricles.mrb"))
    driver.settle()
    results = driver.panel.results
    assert (number(results.volumes, "All ventricles"), number(results.indices, "Evans index *")) == (30.3, 0.261)
    driver.click_row(results.indices, "Evans index *")
    driver.click(driver.ui.resetCalipersButton)
    assert number(results.indices, "Evans index") < 0.25
    assert number(results.volumes, "All ventricles") == 30.3
    assert "no commissures" in driver.ui.frameButton.toolTip


def a_transformed_scan_measures_as_when_hardened(driver: Driver) -> None:
    measure(driver)
    driver.move_scan((8, -5, 12), (10, -20, 5))
    assert "has been moved" in driver.panel.results.warnings.sentences[0]
    assert not driver.panel.export.button.enabled
    assert_same_when_hardened(driver)


def assert_same_when_hardened(driver: Driver) -> None:
    driver.click(driver.ui.applyButton)
    under = record(driver)
    driver.panel.state.scan.HardenTransform()
    driver.settle()
    driver.click(driver.ui.applyButton)
    hardened = record(driver)
    np.testing.assert_allclose(under["volume_ml"]["total"], hardened["volume_ml"]["total"], rtol=0.02)
    np.testing.assert_allclose(under["third_ventricle_width_mm"], hardened["third_ventricle_width_mm"], atol=0.2)


SCENARIOS = (
    cancel_leaves_the_scene_as_it_was,
    deleting_the_scan_or_closing_the_scene_stops_the_run,
    a_saved_scene_brings_everything_back,
    a_scene_of_an_earlier_release_is_shown_and_corrected_without_a_run,
    a_transformed_scan_measures_as_when_hardened,
)
