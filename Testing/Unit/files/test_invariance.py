"""A phantom's measurements do not depend on how its scan is stored, or on where the patient lies."""

from functools import cache

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from neuroct.aneurysm import measure_aneurysms
from neuroct.files import read_scan
from neuroct.files.nrrd import write_volume
from neuroct.phantoms.angiogram import aneurysm_phantom
from neuroct.phantoms.head import head_phantom
from neuroct.ventricles import measure_ventricles
from neuroct.volume import Volume
from Testing.Unit.files.dicom_writer import ct_slices, gantry_scan, save, write_series
from Testing.Unit.files.shapes import poses, restored

formats = st.sampled_from([".nrrd", ".nii.gz", ".mha", "DICOM"])
shifts_mm = st.tuples(*[st.integers(-300, 300)] * 3)


def seeded(examples):
    phases, checks = [Phase.generate], list(HealthCheck)
    return settings(max_examples=examples, derandomize=True, deadline=None, phases=phases, suppress_health_check=checks)


def turns(limit_degrees):
    return st.tuples(*[st.integers(-limit_degrees, limit_degrees)] * 3)


def moved(scan, turn_degrees, shift_mm):
    turn = Rotation.from_euler("xyz", turn_degrees, degrees=True)
    return Volume(scan.voxels, scan.spacing_mm, turn.apply(scan.origin_lps) + shift_mm, turn.apply(scan.axes_lps))


def through_file(folder, scan, kind):
    if kind == "DICOM":
        return read_scan(write_series(folder, scan)).volume
    write_volume(folder / f"scan{kind}", scan)
    return read_scan(folder / f"scan{kind}").volume


def sac_values(scan, click_lps):
    values = measure_aneurysms(scan, [click_lps]).aneurysms[0].values
    return [values["neck_mm"], values["width_mm"], values["depth_mm"], np.cbrt(values["volume_mm3"])]


@cache
def aneurysm():
    scan = aneurysm_phantom().scan
    return scan, sac_values(scan, (0, 0, 0))


@cache
def head():
    scan = head_phantom(slice_mm=2.5, pixel_mm=1.0, enlarge_mm=2).scan
    return scan, measure_ventricles(scan)


@seeded(8)
@given(pose=poses, turn=turns(180), shift=shifts_mm, kind=formats)
def test_an_aneurysm_measures_the_same(tmp_path_factory, pose, turn, shift, kind):
    scan, expected = aneurysm()
    stored = through_file(tmp_path_factory.mktemp("cta"), restored(moved(scan, turn, shift), *pose), kind)
    assert sac_values(stored, shift) == pytest.approx(expected, abs=0.02)


@seeded(4)
@given(pose=poses, turn=turns(15), shift=shifts_mm, kind=formats)
def test_ventricles_measure_the_same(tmp_path_factory, pose, turn, shift, kind):
    scan, expected = head()
    stored = through_file(tmp_path_factory.mktemp("ct"), restored(moved(scan, turn, shift), *pose), kind)
    result = measure_ventricles(stored)
    assert result.volume_ml == pytest.approx(expected.volume_ml, rel=0.01, abs=0.05)
    assert result.indices.evans_index == pytest.approx(expected.indices.evans_index, abs=0.005)


@pytest.mark.xfail(strict=True, reason="With gaps of 7 mm the volume reads 5 % lower than at 2.5 mm")
def test_ventricles_measure_the_same_in_a_tilted_series_with_changing_gaps(tmp_path):
    scan, expected = head()
    heights_mm = np.cumsum([-10, *[4] * 23, 1.08, *[7] * 13])
    result = measure_ventricles(read_scan(save(tmp_path, ct_slices(*gantry_scan(scan, 18.5, heights_mm)))).volume)
    assert result.volume_ml["total"] == pytest.approx(expected.volume_ml["total"], rel=0.02)
