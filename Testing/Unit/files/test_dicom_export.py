import shutil
import subprocess
from dataclasses import replace

import highdicom as hd
import numpy as np
import pydicom
import pytest

from neuroct.files import read_labels, read_scan
from neuroct.files.dicom.export import write_dicom
from neuroct.segments import VENTRICLES, VENTRICLES_AND_BLOOD, aneurysm_segments
from neuroct.slice_stack import SliceStack
from Testing.Unit.files.dicom_writer import PATIENT, as_enhanced, ct_slices, save
from Testing.Unit.files.results import PLANNING

SHAPE = (9, 30, 27)
EVEN_MM, UNEVEN_MM = 2.0 * np.arange(9), [0, 1, 2, 3, 4, 6, 8, 12, 16]
CALIPER = {"start_lps": [1.0, 2.0, 3.0], "end_lps": [1.0, 5.0, 7.0]}
SAC = {
    "neck_mm": 5.0,
    "neck_mm_interval": [4.5, 5.75],
    "width_mm": 6.125,
    "volume_mm3": 87.5,
    "neck_mean_diameter_mm": 4.25,
    "size_ratio": None,
    "packing_density": 0.25,
    "location": "basilar",
    "unmeasured": {"size_ratio": "No parent vessel was found."},
    "edited": ["neck_mm"],
    "calipers": {"neck_mm": CALIPER},
}
ANEURYSMS = {"workflow": "aneurysm", "warnings": ["Bone touches the sac over 30°."], "aneurysms": [SAC, SAC, SAC]}
VOLUMES = {"total": 31.5, "left_lateral": 15.0, "right_lateral": 14.0, "third": 2.5, "fourth": 0.0}
HEAD = {
    "workflow": "ventricles",
    "warnings": [],
    "volume_ml": VOLUMES,
    "mask_volume_ml": {part: 0.9 * ml for part, ml in VOLUMES.items()},
    "evans_index": 0.3125,
    "evans_index_interval": [0.3, 0.325],
    "volume_ml_interval": {"total": [30.0, 33.0]},
    "blood_ml": 4.5,
    "callosal_angle_degrees": 72.0,
    "callosal_angle": CALIPER | {"vertex_lps": [0.0, 1.0, 2.0]},
    "midline_shift_mm": -3.5,
    "intracranial_share": 0.021,
    "unmeasured": {},
    "edited": [],
    "calipers": {"frontal_horns": CALIPER, "skull_at_frontal_horns": CALIPER},
}


def drawn_labels():
    """Speckle, so that a shift of one pixel or slice shows. Label 4 is left empty."""
    labels = np.zeros(SHAPE, np.uint8)
    labels[1:8, 5:22, 9:20] = np.random.default_rng(0).integers(0, 4, (7, 17, 11))
    return labels


def drawn_slices(tilt_degrees=0.0, heights_mm=EVEN_MM, **tags):
    """A series whose pixel values are its labels, so that reading it puts the labels on the even grid."""
    tilt = np.radians(tilt_degrees)
    steps = np.array([(0, 0.8 * np.cos(tilt), -0.8 * np.sin(tilt)), (0.7, 0, 0)])
    return ct_slices(drawn_labels(), SliceStack(np.add((-9, 4, 20), np.outer(heights_mm, (0, 0, 1))), steps), **tags)


def export(folder, slices, record=ANEURYSMS, shift_mm=0.0):
    scan = read_scan(save(folder / "scan", slices))
    volume = replace(scan.volume, origin_lps=scan.volume.origin_lps + shift_mm)
    labels = volume.crop(volume.box_around(volume.index_to_lps(np.argwhere(volume.voxels)))).in_axial_order()
    segments = VENTRICLES_AND_BLOOD if record is HEAD else aneurysm_segments(len(record["aneurysms"]) or 3)
    return write_dicom(folder, scan.dicom, volume, labels.with_voxels(labels.voxels.astype(np.uint8)), segments, record)


def labels_by_position(folder, slices):
    """Read with pydicom alone. Each frame must lie exactly where the source image that it names does."""
    segmentation, labels = pydicom.dcmread(folder / "segmentation.dcm"), np.zeros(SHAPE, np.uint8)
    positions = [list(one.ImagePositionPatient) for one in slices]
    for frame, pixels in zip(segmentation.PerFrameFunctionalGroupsSequence, segmentation.pixel_array, strict=True):
        index = positions.index(list(frame.PlanePositionSequence[0].ImagePositionPatient))
        source = frame.DerivationImageSequence[0].SourceImageSequence[0]
        number = source.get("ReferencedFrameNumber")
        assert number == index + 1 if number else source.ReferencedSOPInstanceUID == slices[index].SOPInstanceUID
        labels[index][pixels > 0] = frame.SegmentIdentificationSequence[0].ReferencedSegmentNumber
    return labels


def groups_in(folder):
    report = hd.sr.srread(folder / "measurements.dcm").content
    groups = [*report.get_volumetric_roi_measurement_groups(), *report.get_image_measurement_groups()]
    return {group.tracking_identifier: group for group in groups}


def values_of(group):
    return {one.name.meaning: (one.value, one.unit.value) for one in group.get_measurements()}


@pytest.mark.parametrize(("tilt_degrees", "heights_mm"), [(0, EVEN_MM), (27, EVEN_MM), (-18, UNEVEN_MM)])
def test_the_segmentation_reads_back_to_the_same_pixels_of_the_source(tmp_path, tilt_degrees, heights_mm):
    slices = drawn_slices(tilt_degrees, heights_mm)
    assert export(tmp_path, slices) == ()
    np.testing.assert_array_equal(labels_by_position(tmp_path, slices), drawn_labels())


@pytest.mark.parametrize(("heights_mm", "spacing_mm"), [(EVEN_MM, pytest.approx(3**0.5)), (UNEVEN_MM, None)])
def test_the_slice_spacing_is_the_true_one_whatever_the_source_says(tmp_path, heights_mm, spacing_mm):
    export(tmp_path, drawn_slices(30, heights_mm, SpacingBetweenSlices=20, SliceThickness=None))
    (measures,) = pydicom.dcmread(tmp_path / "segmentation.dcm").SharedFunctionalGroupsSequence[0].PixelMeasuresSequence
    assert measures.get("SpacingBetweenSlices") == spacing_mm
    assert measures.SliceThickness > 0


def test_the_segmentation_refers_to_the_frames_of_an_enhanced_file(tmp_path):
    slices = drawn_slices(15)
    assert export(tmp_path, [as_enhanced(slices[::-1])]) == ()
    np.testing.assert_array_equal(labels_by_position(tmp_path, slices[::-1]), drawn_labels()[::-1])


def test_a_sacs_values_calipers_and_warnings_read_back(tmp_path):
    slices = drawn_slices(20)
    export(tmp_path, slices)
    groups = groups_in(tmp_path)
    assert (
        values_of(groups["Aneurysm 3"])
        == values_of(groups["Aneurysm 1"])
        == {
            "Neck": (5.0, "mm"),
            "Neck, low end of the 90 % interval": (4.5, "mm"),
            "Neck, high end of the 90 % interval": (5.75, "mm"),
            "Width": (6.125, "mm"),
            "Volume": (87.5, "mm3"),
            "Mean neck diameter": (4.25, "mm"),
            "Packing density": (25, "%"),
        }
    )
    sac, segmentation = groups["Aneurysm 2"], pydicom.dcmread(tmp_path / "segmentation.dcm")
    assert sac.referenced_segment.referenced_sop_instance_uid == segmentation.SOPInstanceUID
    assert sac.referenced_segment.referenced_segment_numbers == [3]
    assert sac.tracking_uid == segmentation.SegmentSequence[2].TrackingUID
    (neck,) = groups["Aneurysm 2 calipers"].get_measurements()
    (line,) = neck.referenced_coordinates
    np.testing.assert_array_equal(line.value, list(CALIPER.values()))
    assert line.frame_of_reference_uid == slices[0].FrameOfReferenceUID
    comments = " ".join(item.get("TextValue", "") for item in sac[0].ContentSequence)
    for words in (
        "Warning: Bone touches the sac over 30°.",
        "Location: basilar",
        "No parent vessel",
        "Edited by the user: neck_mm",
    ):
        assert words in comments


def test_the_arteries_at_the_neck_read_back_in_place_of_the_parent_diameter(tmp_path):
    sac = ANEURYSMS["aneurysms"][0] | {"parent_diameter_mm": 3.4, "planning": PLANNING}
    export(tmp_path, drawn_slices(), ANEURYSMS | {"aneurysms": [sac] * 3})
    groups = groups_in(tmp_path)
    assert values_of(groups["Aneurysm 1 arteries"]) == {
        "Proximal diameter": (3.5, "mm"),
        "Distal diameter 1": (2.5, "mm"),
        "Distal diameter 2": (1.75, "mm"),
        "Neck length along the artery": (4.5, "mm"),
    }
    (line,) = groups["Aneurysm 1 arteries"].get_measurements()[-1].referenced_coordinates
    np.testing.assert_array_equal(line.value, PLANNING["neck_span_lps"])
    assert "Parent vessel diameter" not in values_of(groups["Aneurysm 1"])


def test_ventricle_values_read_back_with_their_side(tmp_path):
    export(tmp_path, drawn_slices(20), HEAD)
    groups = groups_in(tmp_path)
    assert values_of(groups["All ventricles"]) == {
        "Volume": (31.5, "ml"),
        "Volume of the mask's voxels": (28.35, "ml"),
        "Volume, low end of the 90 % interval": (30, "ml"),
        "Volume, high end of the 90 % interval": (33, "ml"),
        "Evans index": (0.3125, "1"),
        "Evans index, low end of the 90 % interval": (0.3, "1"),
        "Evans index, high end of the 90 % interval": (0.325, "1"),
        "Ventricular blood": (4.5, "ml"),
        "Callosal angle": (72, "deg"),
        "Midline shift (+ is to the left)": (-3.5, "mm"),
        "Ventricles' share of intracranial volume": (2.1, "%"),
    }
    assert [values_of(groups[segment.name])["Volume"][0] for segment in VENTRICLES] == [15, 14, 2.5, 0]
    assert groups["Left lateral ventricle"].finding_sites[0].laterality.meaning == "Left"
    (angle,) = (one for one in groups["All ventricles"].get_measurements() if one.name.meaning == "Callosal angle")
    assert angle.referenced_coordinates[0].value.tolist() == [[1, 2, 3], [0, 1, 2], [1, 5, 7]]


def test_blood_is_the_fifth_segment_and_its_volume_is_tied_to_it(tmp_path):
    slices = drawn_slices()
    for dataset in slices:
        dataset.PixelData = np.where(dataset.pixel_array == 3, 5, dataset.pixel_array).tobytes()
    export(tmp_path, slices, HEAD)
    np.testing.assert_array_equal(labels_by_position(tmp_path, slices) == 5, drawn_labels() == 3)
    blood = groups_in(tmp_path)["Ventricular blood"]
    assert (values_of(blood)["Volume"], blood.referenced_segment.referenced_segment_numbers) == ((4.5, "ml"), [5])


@pytest.mark.skipif(not shutil.which("dciodvfy"), reason="needs dicom3tools")
@pytest.mark.parametrize(("record", "enhanced"), [(ANEURYSMS, False), (HEAD, False), (HEAD, True)])
def test_dciodvfy_finds_no_error(tmp_path, record, enhanced):
    slices = drawn_slices(20, UNEVEN_MM)
    export(tmp_path, [as_enhanced(slices)] if enhanced else slices, record)
    for name, kind in (("segmentation.dcm", "Segmentation"), ("measurements.dcm", "Comprehensive3DSR")):
        lines = subprocess.run(["dciodvfy", tmp_path / name], capture_output=True, text=True).stderr.splitlines()
        assert kind in lines
        assert not [line for line in lines if "Error" in line]


@pytest.mark.parametrize(
    "tags",
    [
        {"SpecificCharacterSet": "ISO_IR 100", "PatientName": "Müller^Zoë", "StudyDescription": "Schädel"},
        {
            "SpecificCharacterSet": ["", "ISO 2022 IR 87"],
            "PatientName": "Yamada^Tarou=山田^太郎",
            "StudyDescription": "頭",
        },
        {"PatientName": "anonymous", "PatientSex": "U", "PatientBirthDate": "00000000", "FrameOfReferenceUID": ""},
    ],
)
@pytest.mark.filterwarnings("ignore:Invalid value")
def test_both_objects_keep_the_patient_and_the_study_however_they_are_written(tmp_path, tags):
    slices = drawn_slices(**tags)
    assert export(tmp_path, slices) == ()
    expected = PATIENT | tags | {"StudyInstanceUID": slices[0].StudyInstanceUID}
    for name in ("segmentation.dcm", "measurements.dcm"):
        written = pydicom.dcmread(tmp_path / name)
        for keyword in expected.keys() - {"SpecificCharacterSet", "FrameOfReferenceUID"}:
            assert str(written.get(keyword)) == expected[keyword]


def test_vessels_alone_get_a_segmentation_and_no_report(tmp_path):
    export(tmp_path, drawn_slices(), {"workflow": "vessels", "warnings": [], "aneurysms": []})
    assert [path.name for path in tmp_path.glob("*.dcm")] == ["segmentation.dcm"]


def test_a_scan_that_was_moved_gets_a_warning_instead_of_misplaced_objects(tmp_path):
    (warning,) = export(tmp_path, drawn_slices(), shift_mm=1.5)
    assert "moved" in warning
    assert not list(tmp_path.glob("*.dcm"))


@pytest.mark.parametrize(
    "change",
    [
        lambda n, one: one.pop("SliceThickness"),
        lambda n, one: one.update({"ImageOrientationPatient": [1, 1e-6 * n, 0, 0, 1, 0]}),
        lambda n, one: one.update({"PixelSpacing": [0.8, 0.7 + n // 5 * 1e-4]}),
        lambda n, one: one.update({"SeriesInstanceUID": f"2.25.{n // 5}"}),
        lambda n, one: one.update({"SeriesInstanceUID": f"2.25.{n}"}),
    ],
)
def test_any_scan_that_is_read_whole_is_exported_and_each_image_is_cited_in_its_own_series(tmp_path, change):
    slices = drawn_slices()
    for number, dataset in enumerate(slices):
        change(number, dataset)
    assert export(tmp_path, slices) == ()
    np.testing.assert_array_equal(labels_by_position(tmp_path, slices), drawn_labels())
    cited = {
        (series.SeriesInstanceUID, image.ReferencedSOPInstanceUID)
        for series in pydicom.dcmread(tmp_path / "segmentation.dcm").ReferencedSeriesSequence
        for image in series.ReferencedInstanceSequence
    }
    assert cited == {(one.SeriesInstanceUID, one.SOPInstanceUID) for one in slices[1:8]}


def test_the_report_names_the_sources_procedure_and_every_frame_of_a_segment(tmp_path):
    export(tmp_path, [as_enhanced(drawn_slices(Modality="XA"))])
    report = hd.sr.srread(tmp_path / "measurements.dcm")
    (procedure,) = hd.sr.utils.find_content_items(report, hd.sr.CodedConcept("121058", "DCM", "Procedure reported"))
    assert procedure.value.meaning == "Angiography"
    (image,) = groups_in(tmp_path)["Aneurysm 1"].referenced_segment.source_images_for_segmentation
    assert image.referenced_frame_numbers == list(range(2, 9))


@pytest.mark.parametrize(
    ("tilt_degrees", "heights_mm", "empty"),
    [(0, EVEN_MM, []), (27, EVEN_MM, [3, 4]), (27, EVEN_MM, [1, 2, 3, 4, 5, 6]), (-18, UNEVEN_MM, [3])],
)
def test_our_segmentation_is_read_as_labels_with_its_empty_slices(tmp_path, tilt_degrees, heights_mm, empty):
    slices = drawn_slices(tilt_degrees, heights_mm)
    for number in empty:
        slices[number].PixelData = bytes(len(slices[number].PixelData))
    export(tmp_path, slices)
    source, labels = read_scan(tmp_path / "scan"), read_labels(tmp_path / "segmentation.dcm")
    steps_lps, origins_lps = source.dicom.stack.pixel_steps_lps, source.dicom.stack.origins_lps
    for origin_lps, dataset in zip(origins_lps, slices, strict=True):
        pixels_lps = origin_lps + np.moveaxis(np.indices(SHAPE[1:]), 0, -1) @ steps_lps
        found = labels.sample(pixels_lps, order=0) * labels.contains(pixels_lps)
        np.testing.assert_array_equal(found, dataset.pixel_array)


def test_a_sac_that_was_clicked_twice_is_reported_once(tmp_path):
    export(tmp_path, drawn_slices(), ANEURYSMS | {"aneurysms": [SAC, SAC | {"same_sac_as": 1}, SAC]})
    assert {name.removesuffix(" calipers") for name in groups_in(tmp_path)} == {"Aneurysm 1", "Aneurysm 3"}
