from dataclasses import replace

import numpy as np
import pytest
import SimpleITK as sitk

from neuroct.aneurysm import measure_lumen
from neuroct.aneurysm.sac import View, with_calipers
from neuroct.caliper import Caliper
from neuroct.files import read_labels
from neuroct.files.meshes import read_mesh
from neuroct.files.nrrd import write_volume
from neuroct.phantoms.angiogram import aneurysm_phantom
from neuroct.results.aneurysm import SacNotes, write_aneurysm_result
from neuroct.runs import run_aneurysm
from Testing.Unit.files.dicom_writer import write_series
from Testing.Unit.files.results import Page, assert_names_no_patient, checked_result
from Testing.Unit.files.shapes import restored

CLICK_LPS = np.array([20.0, -35.0, 110.0])
LENGTHS = ("neck_mm", "width_mm", "depth_mm")


@pytest.fixture(scope="module")
def phantom():
    made = aneurysm_phantom(2.5, 1.5)
    scan, labels = (replace(volume, origin_lps=volume.origin_lps + CLICK_LPS) for volume in (made.scan, made.labels))
    return replace(made, scan=scan, labels=labels, click_lps=CLICK_LPS)


@pytest.fixture(scope="module")
def measured(phantom, tmp_path_factory):
    """A result folder, with the scan beside it."""
    folder = tmp_path_factory.mktemp("aneurysm")
    write_volume(folder / "scan.nrrd", restored(phantom.scan, [2, 0, 1], (1, -1, 1)))
    run_aneurysm(folder / "scan.nrrd", CLICK_LPS, folder / "out")
    return folder / "out"


def lengths(folder):
    return [checked_result(folder)["aneurysms"][0][key] for key in LENGTHS]


def test_the_files_agree_with_the_values(phantom, measured):
    sac = checked_result(measured)["aneurysms"][0]
    assert [sac["width_mm"], sac["depth_mm"]] == pytest.approx([phantom.width_mm, phantom.depth_mm], abs=0.5)
    for name in ("sac_1.vtp", "sac_1.stl"):
        first, second, third = (mesh := read_mesh(measured / name)).points_lps[mesh.triangles.T]
        assert np.vecdot(first, np.cross(second, third)).sum() / 6 == pytest.approx(sac["volume_mm3"], rel=0.01)
    labels = read_labels(measured / "segmentation.seg.nrrd")
    assert labels.sample([CLICK_LPS], order=0) == 2
    assert np.count_nonzero(labels.voxels == 2) * labels.voxel_mm3 == pytest.approx(sac["volume_mm3"], rel=0.1)
    assert f"Width {sac['width_mm']:.1f} mm 90 % interval" in Page(measured / "report.html").text


def test_the_segmentation_has_the_scans_own_grid(measured):
    scan, labels = (
        sitk.ReadImage(path) for path in (measured.parent / "scan.nrrd", measured / "segmentation.seg.nrrd")
    )
    assert labels.IsSameImageGeometryAs(scan)


def test_slicer_opens_the_segments_calipers_and_surfaces(measured):
    import slicer

    from Testing.Scene.scenes import new_scene

    scene, sac = new_scene(), checked_result(measured)["aneurysms"][0]

    def load(node_class, name):
        node = scene.AddNewNodeByClass(node_class)
        node.AddDefaultStorageNode(str(measured / name))
        assert node.GetStorageNode().ReadData(node)
        return node

    segment = load("vtkMRMLSegmentationNode", "segmentation.seg.nrrd").GetSegmentation().GetNthSegment(1)
    assert (segment.GetName(), segment.GetLabelValue()) == ("Aneurysm 1", 2)
    assert "SCT^85659009^Aneurysm" in segment.GetTerminology()
    for name in ("sac_1.vtp", "sac_1.stl"):
        assert load("vtkMRMLModelNode", name).GetPolyData().GetCenter() == pytest.approx(CLICK_LPS * (-1, -1, 1), abs=1)
    storage = scene.AddNode(slicer.vtkMRMLMarkupsJsonStorageNode())
    line = storage.AddNewMarkupsNodeFromFile(str(measured / "measurements.mrk.json"), None, 0)
    assert (line.GetName(), line.GetLineLengthWorld()) == ("Aneurysm 1 neck", pytest.approx(sac["neck_mm"], abs=1e-3))


def test_dicom_and_a_ras_click_give_the_same_values_and_name_no_patient(neuroct, phantom, measured, tmp_path):
    folder, out = write_series(tmp_path / "Quixote ZX90417", phantom.scan), tmp_path / "résultats 結果"
    run = neuroct("aneurysm", folder, "--ras", -20, 35, 110, "--coil", "0.254x100", "--coil", ".3 X 50", "--out", out)
    assert run.status == 0
    assert lengths(out) == pytest.approx(lengths(measured), abs=0.01)
    sac = checked_result(out)["aneurysms"][0]
    coils_mm3 = np.pi / 4 * (0.254**2 * 100 + 0.3**2 * 50)
    assert sac["packing_density"] == pytest.approx(coils_mm3 / sac["volume_mm3"], abs=1e-4)
    assert {"segmentation.dcm", "measurements.dcm"} <= set(checked_result(out)["files"])
    assert_names_no_patient(out, run.out, run.err)


def test_the_same_input_gives_the_same_files(measured, tmp_path):
    again, first = run_aneurysm(measured.parent / "scan.nrrd", CLICK_LPS, tmp_path), checked_result(measured)
    assert again | {"compute_seconds": 0} == first | {"compute_seconds": 0}
    for name in set(first["files"]) - {"result.json"}:
        assert (tmp_path / name).read_bytes() == (measured / name).read_bytes()


def test_a_mesh_and_a_point_file_need_no_scan(neuroct, measured, tmp_path):
    points = tmp_path / "clicks.fcsv"
    points.write_text("# CoordinateSystem = RAS\n1,-20,35,110\n")
    assert neuroct("aneurysm", measured / "lumen.stl", "--points", points, "--out", tmp_path / "out").status == 0
    assert lengths(tmp_path / "out") == pytest.approx(lengths(measured), abs=0.2)
    assert not (tmp_path / "out" / "segmentation.seg.nrrd").exists()


def test_a_mask_is_measured_without_the_segmentation_stages(neuroct, phantom, tmp_path):
    write_volume(tmp_path / "mask.nii.gz", phantom.labels.with_voxels((phantom.labels.voxels > 0) * np.uint8(255)))
    assert neuroct("aneurysm", tmp_path / "mask.nii.gz", "--lps", *CLICK_LPS, "--out", tmp_path / "out").status == 0
    assert lengths(tmp_path / "out")[1:] == pytest.approx([phantom.width_mm, phantom.depth_mm], abs=0.5)
    assert checked_result(tmp_path / "out")["parameters"] is None


def test_vessels_takes_the_method_options(neuroct, measured, tmp_path):
    run = neuroct("vessels", measured.parent / "scan.nrrd", "--classifier", "gaussian", "--out", tmp_path)
    record = checked_result(tmp_path)
    assert (run.status, record["aneurysms"], record["parameters"]["classifier"]) == (0, [], "gaussian")
    assert read_labels(tmp_path / "segmentation.seg.nrrd").sample([CLICK_LPS], order=0) == 1


def test_a_pinned_caliper_is_marked_with_its_view_and_projected_length(measured, tmp_path):
    result = measure_lumen(read_mesh(measured / "lumen.vtp"), [CLICK_LPS])
    pinned = with_calipers(result.aneurysms[0], {"width_mm": Caliper(CLICK_LPS, CLICK_LPS + (3, 4, 0))})  # noqa: RUF005
    result = replace(result.with_aneurysm(0, pinned), scan_warnings=("<b>stays text</b>",))
    notes = SacNotes(views={"width_mm": View(np.array([0.0, 1, 0]), np.array([0.0, 0, 1]))})
    write_aneurysm_result(tmp_path, result, notes=[notes])
    sac = checked_result(tmp_path)["aneurysms"][0]
    assert (sac["edited"], sac["width_mm"], sac["calipers"]["width_mm"]["projected_length_mm"]) == (["width_mm"], 5, 3)
    assert "Width edited" in (text := Page(tmp_path / "report.html").text)
    assert "(LAO 0°, cranial 0°): 3.0 mm" in text


def test_a_disk_that_fills_gets_one_line_and_leaves_nothing(neuroct, measured, tmp_path):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, limits[1]))
    try:
        run = neuroct("aneurysm", measured / "lumen.vtp", "--lps", *CLICK_LPS, "--out", tmp_path / "out")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (run.status, run.err.count("\n")) == (1, 1)
    assert not list(tmp_path.iterdir())
