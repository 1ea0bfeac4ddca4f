"""DICOM in, and the result folder out."""

import numpy as np
import pydicom
import slicer
from scipy import ndimage

from neuroct.panel.export import REPORT_PACKAGES
from neuroct.phantoms.head import head_phantom
from neuroct.results.record import read_result
from neuroct.runs import run_ventricles
from Testing.Slicer.driver import cell, export
from Testing.Slicer.ventricles.keeping import assert_same_when_hardened
from Testing.Slicer.ventricles.steps import caliper, measure, record
from Testing.Unit.files.dicom_writer import ct_slices, gantry_scan, save


def write_tilted_series(driver, **tags):
    """Its gaps are uneven."""
    heights_mm = np.concatenate([np.arange(0, 60, 3.0), np.arange(60, 166, 5.0)])
    head = head_phantom(slice_mm=1.0).scan
    thickened = head.with_voxels(ndimage.uniform_filter1d(head.voxels, 3, axis=0))
    folder = driver.folder / f"series {len(slicer.dicomDatabase.patients())}"
    return save(folder, ct_slices(*gantry_scan(thickened, 15, heights_mm), **tags))


def load_tilted_series(driver, **tags):
    """Slicer loads uneven gaps under a grid transform. A real series with even ones may come as a shear instead."""
    series = driver.series or write_tilted_series(driver, **tags)
    scan, axes = driver.load_dicom(series), np.eye(3)
    scan.GetIJKToRASDirections(axes)
    is_sheared = driver.series and not np.allclose(axes @ axes.T, np.eye(3), atol=0.01)
    assert is_sheared or not scan.GetParentTransformNode().IsLinear()
    return series


def a_tilted_dicom_series_exports_what_the_command_line_writes(driver):
    series = load_tilted_series(driver)
    driver.click(driver.ui.applyButton)
    folder = export(driver)
    exported, expected = read_result(folder), run_ventricles(series, driver.folder / "command line")
    assert exported["files"] == expected["files"]
    assert exported["warnings"] == expected["warnings"]
    assert pydicom.dcmread(folder / "segmentation.dcm").Modality == "SEG"
    assert pydicom.dcmread(folder / "measurements.dcm").Modality == "SR"
    np.testing.assert_allclose(*([*one["volume_ml"].values()] for one in (exported, expected)), rtol=0.002)
    assert abs(exported["evans_index"] - expected["evans_index"]) < 0.001
    driver.save_close_and_load()
    assert driver.panel.export.button.enabled, driver.panel.export.button.toolTip
    assert_same_when_hardened(driver)


def calipers_and_the_wheel_work_on_a_tilted_series(driver):
    load_tilted_series(driver)
    driver.click(driver.ui.applyButton)
    red, results = slicer.app.layoutManager().sliceWidget("Red"), driver.panel.results
    for table, name in ((results.volumes, "Third ventricle"), (results.indices, "Evans index")):
        driver.click_row(table, name)
        before_mm = red.sliceLogic().GetSliceOffset()
        red.interactorStyle().GetInteractor().MouseWheelForwardEvent()
        assert abs(red.sliceLogic().GetSliceOffset() - before_mm) > 0.99
    driver.click_row(results.indices, "Evans index")
    horns = caliper(driver, "frontal_horns")
    for end_lps, other_lps in ((horns.start_lps, horns.end_lps), (horns.end_lps, horns.start_lps)):
        driver.drag_in_slice(end_lps, end_lps + 5 * (end_lps - other_lps) / horns.length_mm)
    assert abs(caliper(driver, "frontal_horns").length_mm - horns.length_mm - 10) < 1.5


def an_export_holds_the_dragged_caliper_and_serves_as_the_earlier_result(driver):
    measure(driver)
    driver.panel.state.case.find("frontal_horns").SetNthControlPointPositionWorld(1, -30, 25, 10)
    driver.settle()
    folder, evans = export(driver), cell(driver.panel.results.indices, "Evans index *")
    assert read_result(folder)["edited"] == ["frontal_horns"]
    assert abs(read_result(folder)["evans_index"] - record(driver)["evans_index"]) < 1e-4
    measure(driver, enlarge_mm=3)
    with driver.choosing(folder / "result.json"):
        driver.pick(driver.panel.comparison.selector, "Exported result…")
    assert cell(driver.panel.comparison.table, "Evans index") == evans
    assert (export(driver) / "comparison/report.html").is_file()


def two_patients_are_not_compared_and_a_report_is_named_only_on_request(driver):
    export_box, comparison = driver.panel.export, driver.panel.comparison
    load_tilted_series(driver)
    driver.click(driver.ui.applyButton)
    earlier, unnamed = driver.panel.state.scan, export(driver)
    assert "Quixote" not in (unnamed / "report.html").read_text(encoding="utf-8")
    load_tilted_series(driver, PatientID="OTHER", PatientName="Panza^Sancho", SeriesNumber=3)
    driver.click(driver.ui.applyButton)
    for choice in (earlier.GetName(), "Exported result…"):
        with driver.choosing(unnamed / "result.json"):
            driver.pick(comparison.selector, choice)
        assert "different patient IDs" in comparison.summary.sentences[0]
        assert not comparison.table.rows
    driver.click(comparison.same_patient_box)
    assert cell(comparison.table, "All ventricles", 1) == cell(comparison.table, "All ventricles", 2)
    assert "different patient IDs" in comparison.warnings.sentences[0]
    driver.click(export_box.name_box)
    assert "Panza Sancho, 2021-03-16" in (export(driver) / "report.html").read_text(encoding="utf-8")


def the_summary_is_copied_and_all_but_the_report_is_exported_without_its_packages(driver):
    """Under `--testing`, Slicer installs nothing, as if the user had said no."""
    measure(driver)
    driver.click(driver.panel.export.copy_button)
    assert f"hold {cell(driver.panel.results.volumes, 'All ventricles')} of CSF" in slicer.app.clipboard().text()
    REPORT_PACKAGES.insert(0, "jinja2<0")
    try:
        files = read_result(export(driver))["files"]
    finally:
        REPORT_PACKAGES.pop(0)
    assert "segmentation.seg.nrrd" in files
    assert "report.html" not in files
    assert "There is no report" in driver.panel.export.notice.sentences[-1]


SCENARIOS = (
    two_patients_are_not_compared_and_a_report_is_named_only_on_request,
    the_summary_is_copied_and_all_but_the_report_is_exported_without_its_packages,
    calipers_and_the_wheel_work_on_a_tilted_series,
    a_tilted_dicom_series_exports_what_the_command_line_writes,
    an_export_holds_the_dragged_caliper_and_serves_as_the_earlier_result,
)
