"""Pinning, moving the neck, and editing the segments."""

import numpy as np
import pytest
from jsonschema import validate
from scipy.spatial import KDTree

from AneurysmSegmentationLib.sacs import NeckTool
from AneurysmSegmentationLib.sample import BONE_LPS, SACS_LPS, WIDTHS_MM, add_aneurysm_phantom
from neuroct.aneurysm import Tissue
from neuroct.errors import InputError
from neuroct.progress import silent
from neuroct.scene.frames import lps_to_ras
from neuroct.scene.logic import Status
from neuroct.scene.markups import read_caliper, read_points, write_points
from neuroct.scene.models import read_mesh
from Testing.Scene.aneurysm.steps import (
    ACROSS_THE_DOME_LPS,
    FROM_THE_FRONT,
    click,
    first,
    labels_of,
    paint,
    raise_plane,
    sizes,
    table_rows,
)
from Testing.Unit.files.results import SCHEMA


def test_corrections_stay_with_their_aneurysm_when_another_is_removed(logic, scan):
    record = click(logic, scan, SACS_LPS[1])
    assert [one["width_mm"] for one in record["aneurysms"]] == pytest.approx(WIDTHS_MM, abs=0.4)
    pinned = logic.pin(scan, 2, "neck_mm", lps_to_ras(SACS_LPS[1] + ACROSS_THE_DOME_LPS / 2)).run()["aneurysms"][1]
    logic.remove_aneurysm(scan, 1)
    assert logic.status(scan) is Status.INPUTS_CHANGED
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
    assert logic.status(scan) is Status.MARKUPS_MOVED
    logic.follow_markups(scan, held=line).run()
    assert read_caliper(line).end_lps == pytest.approx((5, 0, 0))
    logic.follow_markups(scan).run()
    assert read_points(line) == pytest.approx(np.array([start, (WIDTHS_MM[0] / 2, 0, 0)]), abs=0.35)
    assert first(logic, scan)["depth_mm"] == pytest.approx(line.GetLineLengthWorld(), abs=1e-3)
    assert logic.reset(scan, 1).run()["aneurysms"][0] == before


def test_a_neck_plane_through_the_centre_leaves_a_hemisphere(logic, scan):
    plane, radius_mm = logic.select(scan, 1, NeckTool.PLANE).run(), WIDTHS_MM[0] / 2
    plane.SetOriginWorld(0, 0, 0)
    entry = logic.follow_markups(scan).run()["aneurysms"][0]
    assert sizes(entry) == pytest.approx([2 * radius_mm, 2 * radius_mm, radius_mm, 2.094 * radius_mm**3], rel=0.08)
    labels = labels_of(logic, scan)
    assert np.count_nonzero(labels.voxels == 2) * labels.voxel_mm3 == pytest.approx(entry["volume_mm3"], rel=0.15)
    assert np.abs(read_points(logic.node(scan, 1, NeckTool.CURVE))[:, 2]).max() < 0.5


def test_while_the_neck_is_held_the_values_follow_and_the_calipers_wait_unseen(logic, scan):
    plane, depth = logic.select(scan, 1, NeckTool.PLANE).run(), logic.node(scan, 1, "depth_mm")
    plane.SetOriginWorld(0, 0, 0)
    entry = logic.follow_markups(scan, held=plane).run()["aneurysms"][0]
    assert entry["depth_mm"] == pytest.approx(WIDTHS_MM[0] / 2, abs=0.3)
    assert not depth.GetDisplayVisibility()
    assert logic.follow_markups(scan).run()["aneurysms"][0] == entry
    assert depth.GetDisplayVisibility()
    assert depth.GetLineLengthWorld() == pytest.approx(entry["depth_mm"], abs=1e-3)


def test_the_sac_follows_the_neck_curve(logic, scan):
    curve, before = logic.select(scan, 1, NeckTool.CURVE).run(), first(logic, scan)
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


def test_edited_segments_are_measured_as_they_are_and_kept_until_discarded(logic, scan):
    before = first(logic, scan)
    edited = paint(logic, scan, lambda labels, heights_mm: labels * (heights_mm < 2))
    assert logic.status(scan) is Status.SEGMENTS_CHANGED
    with pytest.raises(InputError, match="edited"):
        logic.reset(scan, 1)
    assert logic.measure(scan).run()["edited"] == ["segmentation"]
    assert first(logic, scan)["depth_mm"] == pytest.approx(before["depth_mm"] - 1.5, abs=0.6)
    assert table_rows(logic, scan)["Depth"][-1] == "edited"
    raise_plane(logic, scan, 1)
    logic.measure(scan).run()
    assert np.count_nonzero(labels_of(logic, scan).voxels) == np.count_nonzero(edited.voxels)
    logic.reset(scan, 1).run()
    assert logic.measure(scan, discard_edits=True).run()["aneurysms"][0] == before


def test_an_edit_leaves_the_wall_alone_elsewhere(logic, scan, tmp_path):
    before, wall = first(logic, scan), read_mesh(logic.case(scan).find("lumen"))
    labels = labels_of(logic, scan)
    erased = labels.index_to_lps(np.moveaxis(np.indices(labels.shape), 0, -1))[..., 0] < -9
    paint(logic, scan, lambda labels, _heights_mm: labels * ~erased)
    assert sizes(logic.measure(scan).run()["aneurysms"][0]) == sizes(before)
    assert "edited" not in {row[-1] for row in table_rows(logic, scan).values()}
    validate(logic.export(scan, tmp_path / "out", with_report=False).run(), SCHEMA)
    edited = read_mesh(logic.case(scan).find("lumen"))
    assert wall.points_lps[:, 0].min() < -11 < -9.5 < edited.points_lps[:, 0].min()
    assert KDTree(edited.points_lps).query(wall.points_lps[wall.points_lps[:, 0] > -7])[0].max() < 1e-4
    edges = np.sort(np.column_stack([edited.triangles.ravel(), np.roll(edited.triangles, 1, axis=1).ravel()]))
    assert (np.unique(edges, axis=0, return_counts=True)[1] % 2 == 0).all()  # it is closed


def test_an_end_on_another_vessel_is_refused_and_springs_back(logic, scan):
    before, line = first(logic, scan), logic.node(scan, 1, "width_mm")
    line.SetNthControlPointPositionWorld(1, lps_to_ras((-10, 0, -4)))
    with pytest.raises(InputError, match="does not lie on this aneurysm"):
        logic.follow_markups(scan).run()
    assert (logic.outdated(scan), first(logic, scan)) == (None, before)


def test_no_pinned_length_exceeds_the_maximum_size(logic, scan):
    before = first(logic, scan)
    entry = logic.pin(scan, 1, "width_mm", lps_to_ras([(3, 0, 3), (-3.5, 0, -3)])).run()["aneurysms"][0]
    assert entry["max_size_mm"] == entry["width_mm"] > before["max_size_mm"]
    entry = logic.pin(scan, 1, "width_mm", lps_to_ras(ACROSS_THE_DOME_LPS)).run()["aneurysms"][0]
    assert entry["max_size_mm"] == before["max_size_mm"]


def test_corrections_can_be_set_back_one_by_one(logic, scan):
    pinned = logic.pin(scan, 1, "width_mm", lps_to_ras(ACROSS_THE_DOME_LPS), FROM_THE_FRONT).run()
    kept = logic.corrections(scan)
    raise_plane(logic, scan, 1)
    write_points(logic.points(scan, Tissue.BONE), BONE_LPS[None])
    logic.measure(scan).run()
    logic.set_corrections(scan, kept).run()
    assert logic.measure(scan).run()["aneurysms"] == pinned["aneurysms"]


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


def test_on_a_normal_artery_nothing_is_drawn_until_the_user_pins(scene, logic):
    scan, artery_lps = add_aneurysm_phantom(scene), np.array([-7.5, 0.6, -5.2])
    record = click(logic, scan, artery_lps)
    assert (record["aneurysms"][0]["width_mm"], logic.node(scan, 1, "width_mm")) == (None, None)
    assert record["warnings"]
    assert logic.select(scan, 1, NeckTool.PLANE).run().GetIsPlaneValid()
    logic.pin(scan, 1, "width_mm", lps_to_ras(np.add(artery_lps, [(0, 2, 0), (0, -2, 0)]))).run()
    assert first(logic, scan)["width_mm"] == pytest.approx(3.6, abs=0.4)
    assert table_rows(logic, scan)["Width"][-1] == "edited"
