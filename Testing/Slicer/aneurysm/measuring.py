"""From a click to the values on screen."""

import numpy as np
import slicer

from AneurysmSegmentationLib.sample import BONE_LPS, SACS_LPS, WIDTHS_MM, aneurysm_phantom
from AneurysmSegmentationLib.sections.rendering import Technique
from AneurysmSegmentationLib.sections.views import camera_view
from neuroct.panel.views import red_centre_ras
from neuroct.quantity import SAC_QUANTITIES
from neuroct.scene.frames import ras_to_lps
from neuroct.scene.markups import read_points
from neuroct.scene.models import read_mesh, write_mesh
from neuroct.scene.volumes import snapshot_volume
from Testing.Slicer.aneurysm.steps import (
    click_in_3d,
    click_sac,
    load,
    look_from_the_front,
    measure,
    node,
    shown,
    source,
)
from Testing.Slicer.driver import Driver, cell, node_ids, number


def a_click_in_a_slice_gives_every_value(driver: Driver) -> None:
    assert not driver.ui.clickButton.enabled
    assert "Load a scan" in driver.ui.clickButton.toolTip
    driver.load_sample("AneurysmPhantom")
    click_sac(driver)
    results = driver.panel.results
    assert abs(shown(driver, "Width") - WIDTHS_MM[0]) < 0.4
    for name, key in (("Neck", "neck_mm"), ("Width", "width_mm"), ("Depth", "depth_mm")):
        low, high = map(float, cell(results.values, name, 2).split(" to "))
        assert low <= shown(driver, name) <= high
        assert abs(node(driver, key).GetLineLengthWorld() - shown(driver, name)) < 0.051
        assert source(driver, name) == "automatic"
    names = {row.cells[0] for row in (*results.values.rows, *results.indices.rows)}
    elsewhere = ("fusiform", "parent_diameter", "dome_least", "dome_mean")  # the Plan step has the last three
    assert names == {quantity.label for key, quantity in SAC_QUANTITIES.items() if not key.startswith(elsewhere)}
    assert abs(number(results.indices, "Mean diameter of the arteries at the neck") - 3.6) < 0.5
    before = node_ids()
    driver.click(driver.ui.measureButton)
    assert node_ids() == before


def a_file_that_is_loaded_with_the_panel_open_can_be_clicked(driver: Driver) -> None:
    path = str(driver.folder / "scan.nrrd")
    assert slicer.util.exportNode(load(driver), path)
    slicer.mrmlScene.Clear()
    slicer.util.loadVolume(path)
    driver.settle()
    assert not driver.panel.actions.message.sentences
    click_sac(driver)
    assert abs(shown(driver, "Width") - WIDTHS_MM[0]) < 0.4


def each_aneurysm_has_a_row_that_centres_the_views(driver: Driver) -> None:
    measure(driver)
    click_sac(driver, SACS_LPS[1])
    table = driver.panel.results.aneurysms
    for name, centre_lps, width_mm in zip(("Aneurysm 1", "Aneurysm 2"), SACS_LPS, WIDTHS_MM, strict=True):
        driver.click_row(table, name)
        assert abs(shown(driver, "Width") - width_mm) < 0.4
        assert shown(driver, "Maximum size") == number(table, name)
        assert np.linalg.norm(ras_to_lps(red_centre_ras()) - centre_lps) < 2
    driver.click_row(table, "Aneurysm 1")
    driver.click(driver.ui.removeButton)
    assert len(table.rows) == 1
    assert abs(shown(driver, "Width") - WIDTHS_MM[1]) < 0.4


def a_click_in_brain_is_refused_and_taken_back(driver: Driver) -> None:
    scan = measure(driver)
    click_sac(driver, (0, -12, 5))
    assert "HU" in driver.panel.actions.message.sentences[0]
    assert len(read_points(driver.panel.logic.clicks(scan))) == 1
    assert abs(shown(driver, "Width") - WIDTHS_MM[0]) < 0.4


def a_normal_artery_shows_its_diameter_and_is_no_aneurysm(driver: Driver) -> None:
    load(driver)
    click_sac(driver, (-7.5, 0.6, -5.2))
    results = driver.panel.results
    assert [row.cells[0] for row in (*results.aneurysms.rows, *results.values.rows)] == [
        "No aneurysm",
        "Vessel diameter",
    ]
    assert abs(shown(driver, "Vessel diameter") - 3.6) < 0.4
    assert node(driver, "sac") is None


def a_placeholder_voxel_size_is_said_beside_every_length(driver: Driver) -> None:
    scan = load(driver)
    scan.SetSpacing(1, 1, 1)
    scan.SetOrigin(0, 0, 0)
    click_sac(driver, snapshot_volume(scan).volume.index_to_lps(aneurysm_phantom().lps_to_index(SACS_LPS[0])))
    results = driver.panel.results
    lengths = [
        cell
        for table in (results.aneurysms, results.values, results.indices)
        for row in table.rows
        for cell in row.cells
        if " mm" in cell
    ]
    assert len(lengths) >= 8
    assert all("voxel size unknown" in length for length in lengths)
    assert any("voxel size" in warning for warning in results.warnings.sentences)


def a_sac_is_clicked_on_the_volume_rendering(driver: Driver) -> None:
    load(driver)
    driver.click(driver.ui.renderingButton)
    look_from_the_front(driver)
    driver.click(driver.ui.clickButton)
    click_in_3d(driver, SACS_LPS[0])
    assert abs(shown(driver, "Width") - WIDTHS_MM[0]) < 0.4


def a_sac_is_clicked_on_all_vessels_within_a_region(driver: Driver) -> None:
    load(driver)
    driver.click(driver.ui.allVesselsCheckBox)
    assert np.ptp(read_mesh(driver.panel.state.case.find("lumen")).points_lps[:, 0]) > 44
    driver.click(driver.ui.newRegionButton)
    driver.ui.regionSelector.currentNode().SetSize(22, 40, 40)
    driver.settle()
    assert abs(np.ptp(read_mesh(driver.panel.state.case.find("lumen")).points_lps[:, 0]) - 22) < 1.5
    look_from_the_front(driver)
    driver.click(driver.ui.clickButton)
    click_in_3d(driver, SACS_LPS[0])
    assert abs(shown(driver, "Width") - WIDTHS_MM[0]) < 0.4


def the_best_view_is_given_as_c_arm_angles_and_a_mip_replaces_the_surfaces(driver: Driver) -> None:
    measure(driver)
    look_from_the_front(driver)
    assert camera_view().c_arm == "LAO 0°, cranial 0°"
    driver.click(driver.ui.neckViewButton)
    assert camera_view().c_arm == driver.ui.neckViewButton.text
    assert abs(camera_view().cranial_degrees) < 15  # the neck's plane is axial
    lumen = driver.panel.state.case.find("lumen").GetDisplayNode()
    view = slicer.mrmlScene.GetFirstNodeByClass("vtkMRMLViewNode")
    for on in (True, False):
        driver.click(driver.ui.mipButton)
        assert (view.GetRaycastTechnique() == view.MaximumIntensityProjection) == on
        assert bool(driver.panel.state.case.find(Technique.MIP.role).GetVisibility()) == on
        assert bool(lumen.GetVisibility3D()) != on


def the_mip_has_no_bone_and_follows_the_selected_aneurysm(driver: Driver) -> None:
    measure(driver)
    driver.click(driver.ui.mipButton)
    rendered = driver.panel.state.case.find(Technique.MIP.role)
    first = snapshot_volume(rendered.GetVolumeNode()).volume
    assert first.sample(BONE_LPS) < 100 < 300 < first.sample(SACS_LPS[0])
    click_sac(driver, SACS_LPS[1])
    second = snapshot_volume(rendered.GetVolumeNode()).volume
    assert rendered.GetVisibility()
    assert second.contains(SACS_LPS[1] + (5, 0, 0))
    assert not first.contains(SACS_LPS[1] + (5, 0, 0))
    driver.move_scan((0, 0, 20))
    assert not rendered.GetVisibility()


def a_model_and_a_segmentation_from_elsewhere_are_measured(driver: Driver) -> None:
    measure(driver)
    scene, case = slicer.mrmlScene, driver.panel.state.case
    model, segmentation = (scene.AddNewNodeByClass(f"vtkMRML{kind}Node") for kind in ("Model", "Segmentation"))
    write_mesh(model, read_mesh(case.find("lumen")))
    segmentation.GetSegmentation().DeepCopy(case.find("segmentation").GetSegmentation())
    for lumen in (model, segmentation):
        lumen.CreateDefaultDisplayNodes()
        driver.ui.scanSelector.setCurrentNode(lumen)
        driver.settle()
        assert not driver.panel.results.values.rows
        assert "already segmented" in driver.ui.boneButton.toolTip
        click_sac(driver)
        assert abs(shown(driver, "Width") - WIDTHS_MM[0]) < 0.5


SCENARIOS = (
    a_click_in_a_slice_gives_every_value,
    a_file_that_is_loaded_with_the_panel_open_can_be_clicked,
    each_aneurysm_has_a_row_that_centres_the_views,
    a_click_in_brain_is_refused_and_taken_back,
    a_normal_artery_shows_its_diameter_and_is_no_aneurysm,
    a_placeholder_voxel_size_is_said_beside_every_length,
    a_sac_is_clicked_on_the_volume_rendering,
    a_sac_is_clicked_on_all_vessels_within_a_region,
    the_best_view_is_given_as_c_arm_angles_and_a_mip_replaces_the_surfaces,
    the_mip_has_no_bone_and_follows_the_selected_aneurysm,
    a_model_and_a_segmentation_from_elsewhere_are_measured,
)
