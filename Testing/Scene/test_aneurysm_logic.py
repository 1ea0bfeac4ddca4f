"""The aneurysm module's scripting interface, on real MRML."""

import csv
import json

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from AneurysmSegmentationLib import stored
from AneurysmSegmentationLib.logic import AneurysmSegmentationLogic
from AneurysmSegmentationLib.sacs import CALIPER_KEYS, CURVE, PLANE
from AneurysmSegmentationLib.sample import BONE_LPS, SACS_LPS, VEIN_LPS, WIDTHS_MM, add_aneurysm_phantom
from neuroct.aneurysm import AneurysmParameters, Classifier, Tissue, measure_aneurysms
from neuroct.aneurysm.sac import Coil, View
from neuroct.errors import InputError
from neuroct.files.training import read_training_set
from neuroct.progress import Cancelled, silent
from neuroct.scene.frames import lps_to_ras
from neuroct.scene.markups import read_caliper, read_points, write_points
from neuroct.scene.models import read_mesh, write_mesh
from neuroct.scene.segmentations import snapshot_segments, write_segments
from neuroct.scene.volumes import snapshot_volume
from neuroct.segments import aneurysm_segments
from Testing.Scene.scenes import put_under_matrix, put_under_warp, saved_and_loaded

FROM_THE_FRONT = View(np.array([0.0, 1.0, 0.0]), np.array([0.0, 0.0, 1.0]))
ACROSS_THE_DOME_LPS = np.array([(3.0, 3.0, 0.0), (-3.0, -3.0, 0.0)])  # just outside the first sac


@pytest.fixture
def logic(scene):
    return AneurysmSegmentationLogic(scene)


@pytest.fixture
def scan(scene, logic):
    """The phantom, with its first sac measured."""
    node = add_aneurysm_phantom(scene)
    click(logic, node, SACS_LPS[0])
    return node


def click(logic, scan, point_lps):
    logic.clicks(scan).AddControlPointWorld(lps_to_ras(point_lps))
    return logic.measure(scan).run()


def first(logic, scan):
    return logic.record(scan)["aneurysms"][0]


def sizes(entry):
    return [entry[key] for key in (*CALIPER_KEYS, "volume_mm3")]


def labels_of(logic, scan):
    return snapshot_segments(logic.case(scan).find("segmentation"), {"NeuroCT_1": 1, "NeuroCT_2": 2}).volume


def paint(logic, scan, change):
    """Edit the segments as Segment Editor would: `change` maps the labels and their heights to new labels."""
    labels = labels_of(logic, scan)
    heights_mm = labels.index_to_lps(np.moveaxis(np.indices(labels.shape), 0, -1))[..., 2]
    edited = labels.with_voxels(change(labels.voxels, heights_mm).astype(np.uint8))
    write_segments(logic.case(scan).find("segmentation"), edited, aneurysm_segments(1), snapshot_volume(scan).volume)
    return edited


def raise_plane(logic, scan, by_mm):
    plane = logic.select(scan, 1, PLANE).run()
    plane.SetOriginWorld(np.add(plane.GetOriginWorld(), (0, 0, by_mm)))
    return logic.follow_markups(scan).run()["aneurysms"][0]


def table_rows(logic, scan):
    table = logic.case(scan).find("table")
    cells = [[table.GetCellText(row, column) for column in range(8)] for row in range(table.GetNumberOfRows())]
    return {row[1]: row for row in cells}


def test_a_click_gives_the_workflows_values_as_lines_models_and_a_table(logic, scan):
    expected = measure_aneurysms(snapshot_volume(scan).volume, SACS_LPS[0]).aneurysms[0]
    assert sizes(first(logic, scan)) == pytest.approx(sizes(expected.values), abs=1e-3)
    assert first(logic, scan)["width_mm"] == pytest.approx(WIDTHS_MM[0], abs=0.4)
    for key in CALIPER_KEYS:
        assert logic.node(scan, 1, key).GetLineLengthWorld() == pytest.approx(expected.values[key], abs=1e-3)
    assert len(read_mesh(logic.node(scan, 1, "sac")).triangles) > 100
    assert table_rows(logic, scan)["Width"][3] == f"{expected.values['width_mm']:.1f}"
    assert {row[-1] for row in table_rows(logic, scan).values()} == {"automatic"}


def test_measuring_again_adds_no_nodes_and_cancelling_changes_nothing(scene, logic, scan):
    def cancel(_stage, _done):
        raise Cancelled

    count, record = scene.GetNumberOfNodes(), logic.measure(scan).run()
    with pytest.raises(Cancelled):
        logic.measure(scan).run(cancel)
    assert (scene.GetNumberOfNodes(), logic.record(scan)) == (count, record)


def test_corrections_stay_with_their_aneurysm_when_another_is_removed(logic, scan):
    record = click(logic, scan, SACS_LPS[1])
    assert [one["width_mm"] for one in record["aneurysms"]] == pytest.approx(WIDTHS_MM, abs=0.4)
    pinned = logic.pin(scan, 2, "neck_mm", lps_to_ras(SACS_LPS[1] + ACROSS_THE_DOME_LPS / 2)).run()["aneurysms"][1]
    logic.remove_aneurysm(scan, 1)
    assert logic.outdated(scan) == stored.REQUEST_CHANGED
    (left,) = logic.measure(scan).run()["aneurysms"]
    assert (left["neck_mm"], left["edited"]) == (pytest.approx(pinned["neck_mm"]), ["neck_mm"])
    assert logic.node(scan, 1, "sac").GetName() == "Aneurysm 1"
    logic.remove_aneurysm(scan, 1)
    assert logic.measure(scan).run() is None
    assert not logic.scene.GetNumberOfNodesByClass("vtkMRMLMarkupsLineNode")


def test_pinned_ends_stick_to_the_wall_and_keep_their_view(logic, scan):
    logic.pin(scan, 1, "width_mm", lps_to_ras(ACROSS_THE_DOME_LPS), FROM_THE_FRONT).run()
    ends, entry = read_points(logic.node(scan, 1, "width_mm")), first(logic, scan)
    assert np.linalg.norm(ends, axis=1) == pytest.approx([WIDTHS_MM[0] / 2] * 2, abs=0.2)
    assert entry["calipers"]["width_mm"]["projected_length_mm"] == pytest.approx(WIDTHS_MM[0] / np.sqrt(2), abs=0.4)
    assert entry["calipers"]["width_mm"]["view"]["c_arm"] == "LAO 0°, cranial 0°"
    sources = {name: row[-1] for name, row in table_rows(logic, scan).items()}
    assert (sources["Width"], sources["Dome-to-neck ratio"], sources["Neck"]) == ("edited", "edited", "automatic")


def test_dragging_an_end_leaves_the_other_and_reset_undoes_it(logic, scan):
    line, before = logic.node(scan, 1, "depth_mm"), first(logic, scan)
    start = read_caliper(line).start_lps
    line.SetNthControlPointPositionWorld(1, lps_to_ras((5, 0, 0)))
    assert logic.outdated(scan) == stored.MARKUPS_MOVED
    logic.follow_markups(scan, held=line).run()
    assert read_caliper(line).end_lps == pytest.approx((5, 0, 0))
    logic.follow_markups(scan).run()
    assert read_points(line) == pytest.approx(np.array([start, (WIDTHS_MM[0] / 2, 0, 0)]), abs=0.35)
    assert first(logic, scan)["depth_mm"] == pytest.approx(line.GetLineLengthWorld(), abs=1e-3)
    assert logic.reset(scan, 1).run()["aneurysms"][0] == before


def test_a_neck_plane_through_the_centre_leaves_a_hemisphere(logic, scan):
    plane, radius_mm = logic.select(scan, 1, PLANE).run(), WIDTHS_MM[0] / 2
    plane.SetOriginWorld(0, 0, 0)
    entry = logic.follow_markups(scan).run()["aneurysms"][0]
    assert sizes(entry) == pytest.approx([2 * radius_mm, 2 * radius_mm, radius_mm, 2.094 * radius_mm**3], rel=0.08)
    labels = labels_of(logic, scan)
    assert np.count_nonzero(labels.voxels == 2) * labels.voxel_mm3 == pytest.approx(entry["volume_mm3"], rel=0.15)
    assert np.abs(read_points(logic.node(scan, 1, CURVE))[:, 2]).max() < 0.5


def test_the_sac_follows_the_neck_curve(logic, scan):
    curve, before = logic.select(scan, 1, CURVE).run(), first(logic, scan)
    turns = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    write_points(curve, 4 * np.column_stack([np.cos(turns), np.sin(turns), 0 * turns]))
    entry = logic.follow_markups(scan).run()["aneurysms"][0]
    assert entry["depth_mm"] == pytest.approx(before["width_mm"] / 2, abs=0.3)
    assert np.linalg.norm(read_points(curve), axis=1) == pytest.approx([WIDTHS_MM[0] / 2] * 12, abs=0.25)


def test_a_neck_that_misses_the_sac_is_refused_and_springs_back(logic, scan):
    before = first(logic, scan)
    with pytest.raises(InputError, match="neck"):
        raise_plane(logic, scan, 20)
    assert (logic.outdated(scan), first(logic, scan)) == (None, before)


def test_a_background_point_removes_a_vein_without_new_features(scene, logic):
    scan = add_aneurysm_phantom(scene, vein=True)
    in_vein_lps = np.add(VEIN_LPS, [(0, 4, 0), (0, -4, 0)])
    click(logic, scan, SACS_LPS[0])
    assert labels_of(logic, scan).sample(in_vein_lps, order=0).all()
    computations = logic.session.features.computations
    write_points(logic.points(scan, Tissue.BACKGROUND), in_vein_lps)
    assert logic.measure(scan).run()["edited"] == ["points"]
    assert read_mesh(logic.case(scan).find("lumen")).points_lps[:, 1].min() > -8
    assert first(logic, scan)["width_mm"] == pytest.approx(WIDTHS_MM[0], abs=0.4)
    assert logic.session.features.computations == computations


@pytest.mark.parametrize("name", ["set.json", "set.csv"])
def test_a_set_collects_points_over_scans_and_can_replace_the_bundled_one(scene, logic, scan, tmp_path, name):
    places = {Tissue.VESSEL: SACS_LPS, Tissue.BACKGROUND: [(0, -12, 0), (9, 9, 9)], Tissue.BONE: [BONE_LPS]}
    other = add_aneurysm_phantom(scene, vein=True)
    for node in (scan, other, scan):
        for tissue, points in places.items():
            write_points(logic.points(node, tissue), np.array(points))
        logic.save_training_set(node, tmp_path / name).run()
    saved = read_training_set(tmp_path / name)
    assert (len(saved), len(set(saved.scans))) == (10, 2)
    assert "Phantom" not in (tmp_path / name).read_text()
    logic.load_training_set(scan, tmp_path / name)
    logic.set_bundled_training(scan, False)
    (tmp_path / name).unlink()
    assert logic.measure(scan).run()["edited"] == ["points", "training_set"]
    assert first(logic, scan)["width_mm"] == pytest.approx(WIDTHS_MM[0], abs=0.6)


def test_the_probability_maps_sum_to_one_and_name_the_sac_vessel(logic, scan):
    nodes = logic.tissue_maps(scan).run()
    labels, *probabilities = (snapshot_volume(node).volume for node in reversed(nodes.values()))
    assert np.sum([one.voxels for one in probabilities], axis=0) == pytest.approx(1, abs=1e-3)
    assert list(labels.sample([SACS_LPS[0], (0, -8, 0)], order=0)) == [Tissue.VESSEL + 1, Tissue.BACKGROUND + 1]


def test_all_vessels_leave_the_values_alone_and_a_region_limits_them(scene, logic, scan):
    before = sizes(first(logic, scan))
    logic.set_all_vessels(scan, True)
    assert sizes(logic.measure(scan).run()["aneurysms"][0]) == before
    assert np.ptp(read_mesh(logic.case(scan).find("lumen")).points_lps[:, 0]) > 44
    roi = scene.AddNewNodeByClass("vtkMRMLMarkupsROINode")
    roi.SetCenter(0, 0, 0)
    roi.SetSize(20, 30, 30)
    logic.set_region(scan, roi)
    logic.remove_aneurysm(scan, 1)
    assert logic.measure(scan).run()["workflow"] == "vessels"
    assert np.ptp(read_mesh(logic.case(scan).find("lumen")).points_lps[:, 0]) == pytest.approx(20, abs=1.5)


def test_edited_segments_are_measured_as_they_are_and_kept_until_discarded(logic, scan):
    before = first(logic, scan)
    edited = paint(logic, scan, lambda labels, heights_mm: labels * (heights_mm < 2))
    assert logic.outdated(scan) == stored.SEGMENTS_CHANGED
    with pytest.raises(InputError, match="edited"):
        logic.reset(scan, 1)
    assert logic.measure(scan).run()["edited"] == ["segmentation"]
    assert first(logic, scan)["depth_mm"] == pytest.approx(before["depth_mm"] - 1.5, abs=0.6)
    raise_plane(logic, scan, 1)
    logic.measure(scan).run()
    assert np.count_nonzero(labels_of(logic, scan).voxels) == np.count_nonzero(edited.voxels)
    logic.reset(scan, 1).run()
    assert logic.measure(scan, discard_edits=True).run()["aneurysms"][0] == before


def test_all_vessels_can_be_cleaned_up_before_the_first_click(scene, logic):
    scan = add_aneurysm_phantom(scene)
    logic.set_all_vessels(scan, True)
    logic.measure(scan).run()
    paint(logic, scan, lambda labels, heights_mm: labels * (heights_mm < 5))
    assert logic.measure(scan).run()["edited"] == ["segmentation"]
    assert click(logic, scan, SACS_LPS[0])["aneurysms"][0]["width_mm"] == pytest.approx(WIDTHS_MM[0], abs=0.5)
    assert read_mesh(logic.case(scan).find("lumen")).points_lps[:, 2].max() < 5.5


def test_repainting_sac_as_vessel_moves_the_neck(logic, scan):
    paint(logic, scan, lambda labels, heights_mm: np.where(heights_mm < 0, labels > 0, labels))
    entry = logic.measure(scan).run()["aneurysms"][0]
    assert entry["depth_mm"] == pytest.approx(WIDTHS_MM[0] / 2, abs=0.5)


def test_an_edit_during_a_run_is_not_overwritten(logic, scan):
    task = logic.measure(scan)
    outcome = task.compute(silent)
    edited = paint(logic, scan, lambda labels, heights_mm: labels * (heights_mm < 2))
    with pytest.raises(InputError, match="edited"):
        task.commit(outcome)
    assert np.count_nonzero(labels_of(logic, scan).voxels) == np.count_nonzero(edited.voxels)


@pytest.mark.parametrize("kind", ["vtkMRMLModelNode", "vtkMRMLSegmentationNode"])
def test_a_lumen_from_elsewhere_is_measured_and_survives_saving(scene, logic, scan, kind, tmp_path):
    node = scene.AddNewNodeByClass(kind, "Elsewhere")
    if kind == "vtkMRMLModelNode":
        write_mesh(node, read_mesh(logic.case(scan).find("lumen")))
    else:
        write_segments(node, labels_of(logic, scan), aneurysm_segments(1), snapshot_volume(scan).volume)
    (entry,) = click(logic, node, SACS_LPS[0])["aneurysms"]
    assert sizes(entry) == pytest.approx(sizes(first(logic, scan)), rel=0.1)
    loaded = AneurysmSegmentationLogic(saved_and_loaded(scene, tmp_path))
    assert raise_plane(loaded, loaded.scene.GetFirstNodeByName("Elsewhere"), 1)["depth_mm"] < entry["depth_mm"] - 0.8


def test_clicks_and_points_go_along_when_the_scan_is_put_under_a_transform(logic, scan):
    write_points(logic.points(scan, Tissue.BONE), BONE_LPS)
    before, matrix = sizes(logic.measure(scan).run()["aneurysms"][0]), np.eye(4)
    matrix[2, 3] = 30
    put_under_matrix(scan, matrix)
    assert sizes(logic.measure(scan).run()["aneurysms"][0]) == pytest.approx(before, rel=0.02)
    assert read_points(logic.points(scan, Tissue.BONE))[0] == pytest.approx(np.add(BONE_LPS, (0, 0, 30)))


def test_on_a_normal_artery_nothing_is_drawn_until_the_user_pins(scene, logic):
    scan, artery_lps = add_aneurysm_phantom(scene), np.array([-7.5, 0.6, -5.2])
    record = click(logic, scan, artery_lps)
    assert (record["aneurysms"][0]["width_mm"], logic.node(scan, 1, "width_mm")) == (None, None)
    assert record["warnings"]
    assert logic.select(scan, 1, PLANE).run().GetIsPlaneValid()
    logic.pin(scan, 1, "width_mm", lps_to_ras(np.add(artery_lps, [(0, 2, 0), (0, -2, 0)]))).run()
    assert first(logic, scan)["width_mm"] == pytest.approx(3.6, abs=0.4)
    assert table_rows(logic, scan)["Width"][-1] == "edited"


def test_a_moved_scan_is_out_of_date_and_its_corrections_go_only_when_asked(logic, scan, tmp_path):
    logic.pin(scan, 1, "width_mm", lps_to_ras(ACROSS_THE_DOME_LPS)).run()
    put_under_matrix(scan, np.diag([1.2, 1.2, 1.2, 1]))
    assert logic.record(scan)["warnings"][0] == stored.SCAN_CHANGED
    with pytest.raises(InputError, match="moved"):
        logic.export(scan, tmp_path)
    with pytest.raises(InputError, match="discard"):
        logic.measure(scan)
    entry = logic.measure(scan, discard_edits=True).run()["aneurysms"][0]
    assert (entry["width_mm"], entry["edited"]) == (pytest.approx(1.2 * WIDTHS_MM[0], abs=0.4), [])


@pytest.mark.parametrize("kind", ["linear", "grid"])
def test_a_scan_and_click_under_a_transform_measure_as_when_hardened(scene, logic, kind):
    scan, matrix = add_aneurysm_phantom(scene), np.eye(4)
    matrix[:3] = np.column_stack([Rotation.from_euler("xyz", (20, -10, 35), degrees=True).as_matrix(), (30, -20, 10)])
    if kind == "linear":
        transform = put_under_matrix(scan, matrix)
    else:
        transform = put_under_warp(scan, lambda points: np.outer(points[:, 2], (0, 0.25, 0)) + 2, reach_mm=60)
    logic.clicks(scan).AddControlPoint(lps_to_ras(SACS_LPS[0]))
    logic.clicks(scan).SetAndObserveTransformNodeID(transform.GetID())
    under = sizes(logic.measure(scan).run()["aneurysms"][0])
    scan.HardenTransform()
    logic.clicks(scan).HardenTransform()
    hardened = sizes(logic.measure(scan).run()["aneurysms"][0])
    assert under[:3] == pytest.approx(hardened[:3], abs=0.2)
    assert under[3] == pytest.approx(hardened[3], rel=0.02)


def test_a_saved_scene_has_everything_and_exports_what_it_shows(scene, logic, scan, tmp_path):
    logic.set_parameters(scan, AneurysmParameters(classifier=Classifier.GAUSSIAN))
    write_points(logic.points(scan, Tissue.BONE), np.array([BONE_LPS]))
    logic.measure(scan).run()
    raise_plane(logic, scan, 1)
    logic.pin(scan, 1, "width_mm", lps_to_ras(ACROSS_THE_DOME_LPS), FROM_THE_FRONT).run()
    record = logic.set_coils(scan, 1, [Coil(0.25, 200), Coil(0.25, 100)]).run()
    entry = record["aneurysms"][0]
    assert entry["packing_density"] == pytest.approx(np.pi * 0.25**2 / 4 * 300 / entry["volume_mm3"], abs=1e-4)

    loaded = AneurysmSegmentationLogic(saved_and_loaded(scene, tmp_path))
    scan = loaded.scene.GetFirstNodeByName(scan.GetName())
    assert (loaded.outdated(scan), loaded.record(scan)) == (None, record)
    assert loaded.parameters(scan).classifier is Classifier.GAUSSIAN
    loaded.export(scan, tmp_path / "out").run()
    exported = json.loads((tmp_path / "out/result.json").read_text())
    assert sizes(exported["aneurysms"][0]) == pytest.approx(sizes(entry), abs=1e-3)
    assert (exported["edited"], exported["aneurysms"][0]["edited"]) == (["points"], ["neck_curve", "width_mm"])
    assert {"report.html", "segmentation.seg.nrrd", "sac_1.vtp", "measurements.mrk.json"} <= set(exported["files"])


def test_a_rating_holds_the_pinned_length_and_the_unedited_automatic_ones(logic, scan, tmp_path):
    automatic, table = first(logic, scan), tmp_path / "ratings.csv"
    raise_plane(logic, scan, 1)
    logic.pin(scan, 1, "neck_mm", lps_to_ras(ACROSS_THE_DOME_LPS), FROM_THE_FRONT).run()
    logic.append_ratings(scan, 1, table, case="A", rater="R", session="1")
    logic.append_ratings(scan, 1, table, case="A", rater="R", session="2", projected=True)
    with table.open(encoding="utf-8-sig") as file:
        rows = {(row["rater"], row["session"], row["measure"]): float(row["value"]) for row in csv.DictReader(file)}
    assert rows["R", "1", "neck_mm"] == pytest.approx(first(logic, scan)["neck_mm"], abs=0.01)
    assert rows["R", "2", "neck_mm"] == pytest.approx(rows["R", "1", "neck_mm"] / np.sqrt(2), abs=0.3)
    assert [rows["automatic", "1", key] for key in CALIPER_KEYS] == pytest.approx(sizes(automatic)[:3], abs=0.01)
