from functools import cache

import numpy as np
import pytest

from neuroct.aneurysm import measure_aneurysms, measure_lumen
from neuroct.aneurysm.planning import Planner
from neuroct.aneurysm.sac.clipping import dome_where
from neuroct.aneurysm.tree import Branch
from neuroct.phantoms.scanner import Scanner
from neuroct.phantoms.solids import balls, empty_cube, fill
from neuroct.results.aneurysm import SacNotes, write_aneurysm_result
from Testing.Unit.sac.shapes import ORIGIN, artery, ball, lumen, sidewall, spindle, tube
from Testing.Unit.tree.circle_of_willis import circle_of_willis


def planned(mesh, click=ORIGIN):
    result = measure_lumen(mesh, click)
    return Planner(result).plan(result.aneurysms[0])


def diameters(parent):
    return [one.caliper.length_mm for one in parent.arteries]


@cache
def tapering():
    """4 mm before the neck and 3 mm beyond it."""
    x = np.arange(-20, 20, 0.25)
    return planned(lumen(ball(3), np.c_[x, 0 * x, 0 * x - 3.8, np.interp(x, (-2, 2), (2, 1.5))], size_mm=34))


@cache
def terminal():
    trunk = tube(1.7, (0, 0, -20), (0, 0, -3.6))
    daughters = tube(1.3, (0, 0, -3.6), (-20, 0, -6)), tube(1.0, (0, 0, -3.6), (20, 0, -6))
    return planned(lumen(ball(3), trunk, *daughters, size_mm=34))


def test_each_diameter_is_drawn_across_its_artery_beside_the_neck():
    parent = tapering().parent
    assert diameters(parent) == pytest.approx([4, 3], abs=0.08)
    assert parent.labels == ["Proximal diameter", "Distal diameter"]
    assert not parent.flow_is_known
    for one, sign in zip(parent.arteries, (-1, 1), strict=True):
        assert 3.5 < sign * one.caliper.middle_lps[0] < 10.5
        assert one.caliper.middle_lps[1:] == pytest.approx([0, -3.8], abs=0.1)
        assert one.caliper.start_lps[0] == pytest.approx(one.caliper.end_lps[0], abs=0.3)


def test_a_line_that_cuts_across_a_fused_bend_comes_with_a_warning(tmp_path):
    hairpin = tube(2.0, (-17, 0, -4.2), (21, 0, -4.2), (21, -1, -4.2), (9, -1, -4.2), (5, -16, -8))
    result = measure_lumen(lumen(ball(3), hairpin, size_mm=50, voxel_mm=0.5), ORIGIN)
    assert "fused_bend" in write_aneurysm_result(tmp_path, result)["warning_codes"]
    assert tapering().parent.warnings == terminal().parent.warnings == ()


@pytest.mark.parametrize("lift", [0.7, 0.1])
def test_the_profile_leaves_the_sac_out_however_wide_its_neck(lift):
    mesh, truth = sidewall(lift=lift)
    parent = planned(mesh).parent
    (profile,) = parent.profiles
    assert profile.line.diameter_range_mm == pytest.approx((3.2, 3.2), abs=0.25)
    assert parent.neck_span.length_mm == pytest.approx(truth["neck_mm"], abs=0.8)
    assert np.ptp(profile.neck_mm) == pytest.approx(parent.neck_span.length_mm, abs=0.2)


def test_a_bifurcation_has_one_proximal_and_two_distal_arteries():
    parent = terminal().parent
    assert diameters(parent) == pytest.approx([3.4, 2.6, 2.0], abs=0.1)
    assert [one.role for one in parent.arteries] == ["proximal", "distal", "distal"]
    assert [np.sign(profile.line.points_lps[-1, 0]) for profile in parent.profiles] == [-1, 1]


def test_a_fusiform_dilation_stays_in_its_profile():
    parent = planned(lumen(spindle(3.2, 1.4, 14), size_mm=36)).parent
    assert parent.profiles[0].line.diameter_range_mm == pytest.approx((2.8, 6.4), abs=0.3)


def test_a_normal_artery_has_no_plan():
    plan = planned(lumen(artery(1.6, 0)))
    assert (plan.parent, plan.flow_surface) == (None, None)


def test_two_handles_give_a_length_and_a_range_of_diameters():
    line = tapering().parent.profiles[0].line
    between = line.part(line.place_of((6, 1, 0)), line.place_of((-5, 0, -9)))
    assert between.length_mm == pytest.approx(11, abs=0.1)
    assert between.diameter_range_mm == pytest.approx((3, 4), abs=0.15)


def test_sections_are_square_to_the_line_and_do_not_spin():
    angles = np.linspace(0, 2 * np.pi, 100)
    line = Branch(8 * np.c_[np.cos(angles), angles / 10, np.sin(angles)], np.ones(100))
    sections = [line.section_at(along_mm) for along_mm in line.along_mm[3:-3]]
    steps = line.points_lps[4:-2] - line.points_lps[2:-4]
    assert np.abs(np.cross([one.normal_lps for one in sections], steps)).max() < 0.01
    assert max(abs(one.up_lps @ one.normal_lps) for one in sections) < 1e-9
    assert np.linalg.norm(np.diff([one.up_lps for one in sections], axis=0), axis=1).max() < 0.08


def test_the_flow_surface_holds_the_sac_and_is_cut_square_at_each_artery():
    surface = terminal().flow_surface
    opened = dome_where(surface, np.ones(len(surface.points_lps)))
    rims = sorted((opened.mesh.points_lps[rim] for rim in opened.holes), key=lambda rim: rim[:, 0].mean())
    assert surface.points_lps[:, 2].max() == pytest.approx(3, abs=0.1)
    for rim, axis in zip(rims, [(-20, 0, -2.4), (0, 0, 1), (20, 0, -2.4)], strict=True):
        assert np.ptp(rim @ axis) / np.linalg.norm(axis) < 0.15
        assert np.linalg.norm(rim.mean(axis=0)) > 10


SACS = {
    (-37, -5, -1.4): "right middle cerebral artery, at a bifurcation",
    (14, -10.3, -14): "left internal carotid artery",
    (1, 14, 5.5): "basilar artery, at a bifurcation",
    (0, -11.3, 0.7): "anterior communicating artery",
}


def head_solids():
    lines = [np.c_[branch.points_lps, branch.radii_mm] for branch in circle_of_willis()]
    return np.vstack([*lines, *(ball(2.8, centre) for centre in SACS)])


def test_each_sac_of_a_tree_gets_its_location_and_the_user_can_change_one(tmp_path):
    result = measure_lumen(lumen(head_solids(), size_mm=92, voxel_mm=0.5), list(SACS))
    notes = [SacNotes()] * 3 + [SacNotes(location="left A1 <b>")]
    record = write_aneurysm_result(tmp_path, result, notes=notes)
    entries, page = record["aneurysms"], (tmp_path / "report.html").read_text(encoding="utf-8")
    assert Planner(result).location(result.aneurysms[3]) == "anterior communicating artery"
    assert [one["location"] for one in entries] == [*list(SACS.values())[:3], "left A1 <b>"]
    assert [one["edited"] for one in entries] == [[], [], [], ["location"]]
    assert "left A1 &lt;b&gt;" in page
    assert "Proximal diameter" in page
    assert {"centerlines.vtp", "flow_1.stl"} <= set(record["files"])
    proximal, *distal = entries[2]["planning"]["arteries"]
    assert entries[2]["planning"]["flow_is_known"]
    assert proximal["artery"] == "basilar"
    assert {one["artery"] for one in distal} >= {"left posterior cerebral", "right posterior cerebral"}


def test_a_click_is_named_from_the_scan_around_it():
    grid, solids = empty_cube(92, 0.5), head_solids()
    anatomy = fill(grid.with_voxels(np.full(grid.shape, 35, np.float32)), balls(grid, solids[:, :3], solids[:, 3]), 350)
    scan, click = Scanner().acquire(anatomy, np.random.default_rng(0)), next(iter(SACS))
    result = measure_aneurysms(scan, click)
    planner = Planner(result, scan)
    assert Planner(result).location(result.aneurysms[0]) == ""
    assert planner.location(result.aneurysms[0]) == SACS[click]
    assert "right middle cerebral" in {branch.artery for branch in planner.centerlines}
