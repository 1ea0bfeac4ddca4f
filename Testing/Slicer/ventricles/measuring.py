"""From a scan to values, and what lies behind them."""

import numpy as np
import slicer

from neuroct.panel.views import centre_slices
from neuroct.scene.segmentations import counts_and_centres, segment_id
from neuroct.segments import VENTRICLES
from neuroct.ventricles import Part, Stage
from Testing.Slicer.driver import Driver, cell, node_ids, number
from Testing.Slicer.ventricles.steps import load, lowest_ventricle, measure, middle_of, phantom, record


def disabled_buttons_say_why(driver: Driver) -> None:
    ui, export = driver.ui, driver.panel.export.button
    assert not ui.applyButton.enabled
    assert "Load a scan" in ui.applyButton.toolTip
    assert "Load a scan" in ui.hintLabel.text
    load(driver)
    assert ui.applyButton.enabled
    for button in (ui.editButton, ui.frameButton, ui.histogramCheckBox, export):
        assert not button.enabled
        assert "Press Apply" in button.toolTip


def the_sample_is_measured_with_no_click(driver: Driver) -> None:
    driver.load_sample("HeadCTPhantom")
    driver.click(driver.ui.applyButton)
    table, case, truth = driver.panel.results.volumes, driver.panel.state.case, phantom()
    assert abs(number(table, "All ventricles") / truth.volume_ml["total"] - 1) < 0.1
    assert abs(number(driver.panel.results.indices, "Evans index") - truth.evans_index) < 0.02
    segmentation = case.find("segmentation").GetSegmentation()
    for index, expected in enumerate(VENTRICLES):
        segment = segmentation.GetNthSegment(index)
        assert (segment.GetName(), segment.GetTerminology()) == (expected.name, expected.terminology)
        assert segment.GetRepresentation("Closed surface").GetNumberOfPolys() > 0
    before = node_ids()
    driver.click(driver.ui.applyButton)
    assert node_ids() == before


def a_scan_that_is_not_a_head_ct_is_refused_in_the_panel(driver: Driver) -> None:
    scan = load(driver)
    slicer.util.updateVolumeFromArray(scan, (phantom().labels.voxels > 0).astype(np.uint8))
    driver.click(driver.ui.applyButton)
    assert driver.panel.actions.message.sentences
    assert record(driver) is None


def the_histogram_follows_the_slice(driver: Driver) -> None:
    measure(driver)
    layout = slicer.app.layoutManager().layout
    driver.click(driver.ui.histogramCheckBox)
    chart = slicer.app.layoutManager().plotWidget(0).mrmlPlotViewNode().GetPlotChartNode()
    names = [chart.GetNthPlotSeriesNode(index).GetName() for index in range(chart.GetNumberOfPlotSeriesNodes())]
    assert len(names) == 7
    assert {"Histogram", "Sum", "Partial volume", "Threshold"} < set(names)
    dark_pixels = []
    for part in (Part.LEFT_LATERAL, lowest_ventricle(driver)[0]):
        centre_slices(middle_of(driver, part))
        driver.settle()
        hu, counts = (
            slicer.util.arrayFromTableColumn(driver.panel.state.case.find("histogram_table"), name)
            for name in ("HU", "Histogram")
        )
        dark_pixels.append(counts[hu < 15].sum())
    assert dark_pixels[0] > 1.2 * dark_pixels[1], dark_pixels
    driver.click(driver.ui.histogramCheckBox)
    assert slicer.app.layoutManager().layout == layout


def stages_and_the_fractions_are_shown_on_request(driver: Driver) -> None:
    measure(driver)
    case, counts = driver.panel.state.case, set()
    for stage in Stage:
        driver.pick(driver.ui.stageComboBox, stage)
        counts.add(counts_and_centres(case.find("stage"))[segment_id(1)][0])
    assert len(counts) > 1
    assert min(counts) > 0
    driver.pick(driver.ui.stageComboBox, "None")
    assert not case.find("stage")
    driver.click(driver.ui.fractionCheckBox)
    share = case.find("csf_share")
    summed_ml = slicer.util.arrayFromVolume(share).sum() * np.prod(share.GetSpacing()) / 1000
    assert abs(summed_ml / record(driver)["volume_ml"]["total"] - 1) < 0.02
    assert driver.ui.fractionCheckBox.checked
    assert driver.ui.scanSelector.nodeCount() == 1
    driver.click(driver.ui.fractionCheckBox)
    assert slicer.app.layoutManager().sliceWidget("Red").mrmlSliceCompositeNode().GetForegroundVolumeID() is None


def a_later_scan_is_compared_with_an_earlier_one(driver: Driver) -> None:
    earlier = measure(driver)
    earlier_text, earlier_case = cell(driver.panel.results.volumes, "All ventricles"), driver.panel.state.case
    driver.click(driver.ui.fractionCheckBox)
    driver.click(driver.ui.histogramCheckBox)
    measure(driver, enlarge_mm=3)
    layouts = slicer.app.layoutManager()
    assert layouts.layout != slicer.vtkMRMLLayoutNode.SlicerLayoutFourUpPlotView
    assert layouts.sliceWidget("Red").mrmlSliceCompositeNode().GetForegroundVolumeID() is None
    assert not earlier_case.find("segmentation").GetDisplayVisibility()
    comparison = driver.panel.comparison
    driver.pick(comparison.selector, earlier.GetName())
    assert cell(comparison.table, "All ventricles", 1) == earlier_text
    grown_ml = phantom(3).volume_ml["total"] - phantom().volume_ml["total"]
    assert abs(number(comparison.table, "All ventricles", 3) / grown_ml - 1) < 0.15
    assert "Changed: all ventricles +" in comparison.summary.sentences[0]
    driver.click(comparison.views_button)
    red, other = (layouts.sliceWidget(name).sliceLogic() for name in ("Red", "Earlier"))
    red.SetSliceOffset(offset_mm := red.GetSliceOffset() + 7)
    assert abs(other.GetSliceOffset() - offset_mm) < 1e-3
    assert other.GetBackgroundLayer().GetVolumeNode().GetName() == "Earlier scan, aligned"
    driver.ui.scanSelector.setCurrentNode(earlier)
    driver.settle()
    assert cell(driver.panel.results.volumes, "All ventricles") == earlier_text
    assert earlier_case.find("segmentation").GetDisplayVisibility()


SCENARIOS = (
    disabled_buttons_say_why,
    the_sample_is_measured_with_no_click,
    a_scan_that_is_not_a_head_ct_is_refused_in_the_panel,
    the_histogram_follows_the_slice,
    stages_and_the_fractions_are_shown_on_request,
    a_later_scan_is_compared_with_an_earlier_one,
)
