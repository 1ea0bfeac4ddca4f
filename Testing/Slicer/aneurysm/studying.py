"""Coils, follow-up, and the table of an agreement study."""

import re

import numpy as np

from AneurysmSegmentationLib.sample import SACS_LPS
from neuroct.studies.ratings import read_ratings
from Testing.Slicer.aneurysm.steps import click_sac, load, measure, node, pin_width, shown
from Testing.Slicer.driver import Driver, number


def coils_give_the_packing_density(driver: Driver) -> None:
    measure(driver)
    driver.ui.wireSpinBox.value = 0.3
    for length_cm in (20, 10, 6):
        driver.ui.coilLengthSpinBox.value = length_cm
        driver.click(driver.ui.addCoilButton)
    driver.click(driver.ui.removeCoilButton)
    expected = 100 * np.pi * 0.3**2 / 4 * 300 / shown(driver, "Volume")
    assert abs(shown(driver, "Packing density") - expected) < 0.1
    assert number(driver.panel.coils.table, "Coil 2", 3) == shown(driver, "Packing density")


def sacs_are_paired_by_position_and_their_growth_is_drawn_beside_the_earlier_scan(driver: Driver) -> None:
    earlier = load(driver)
    click_sac(driver, SACS_LPS[1])
    click_sac(driver, SACS_LPS[0])
    measure(driver, growth_mm=2)
    comparison = driver.panel.follow_up
    driver.pick(comparison.selector, earlier.GetName())
    assert abs(number(comparison.table, "Width", 3) - 2) < 0.3
    assert next(row.bold for row in comparison.table.rows if row.cells[0] == "Width")
    assert "Vanished" in " ".join(comparison.summary.sentences)
    assert not driver.ui.pairArea.visible
    driver.click(comparison.views_button)
    assert driver.panel.state.case.find("growth_0").GetDisplayNode().GetScalarVisibility()
    assert driver.panel.logic.outdated(earlier) is None
    driver.click(comparison.views_button)
    assert not driver.panel.state.case.find("growth_0")


def a_blinded_rater_sees_only_what_they_have_pinned(driver: Driver) -> None:
    load(driver)
    driver.click(driver.ui.blindCheckBox)
    click_sac(driver)
    results = driver.panel.results
    assert not re.search(r"\d mm", results.aneurysms.text + results.values.text + results.indices.text)
    assert not any(node(driver, part).GetDisplayVisibility() for part in ("width_mm", "neck_curve"))
    pin_width(driver)
    assert re.findall(r"(\w+)\t[\d.]+ mm", results.values.text) == ["Width"]
    assert not any(control.enabled for control in (driver.panel.export.copy_button, driver.panel.follow_up.selector))
    driver.click(driver.ui.blindCheckBox)
    assert node(driver, "depth_mm").GetDisplayVisibility()


def pinned_lengths_go_into_an_agreement_table_once(driver: Driver) -> None:
    measure(driver)
    ui, table, automatic = driver.ui, driver.folder / "study.csv", shown(driver, "Width")
    assert "Pin the neck" in ui.appendButton.toolTip
    pin_width(driver)
    ui.caseLineEdit.insert("case 7")
    ui.raterLineEdit.insert("rater A")
    driver.settle()
    for _attempt in range(2):
        with driver.choosing(table):
            driver.click(ui.appendButton)
    assert "already has" in driver.panel.actions.message.sentences[0]
    widths = {
        one.rater: one.value or 0 for one in read_ratings(table) if one.measure == "width_mm" and one.case == "case 7"
    }
    assert np.allclose([widths["rater A"], widths["automatic"]], [shown(driver, "Width"), automatic], atol=0.06)
    ui.raterLineEdit.clear()


SCENARIOS = (
    coils_give_the_packing_density,
    sacs_are_paired_by_position_and_their_growth_is_drawn_beside_the_earlier_scan,
    a_blinded_rater_sees_only_what_they_have_pinned,
    pinned_lengths_go_into_an_agreement_table_once,
)
