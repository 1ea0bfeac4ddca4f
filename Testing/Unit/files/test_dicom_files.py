import os
import shutil
import sys
from copy import deepcopy
from dataclasses import replace
from threading import current_thread

import numpy as np
import pytest
import SimpleITK as sitk
from pydicom import Dataset
from pydicom.encaps import encapsulate, generate_frames
from pydicom.fileset import FileSet
from pydicom.uid import (
    DeflatedExplicitVRLittleEndian,
    EnhancedXAImageStorage,
    ImplicitVRLittleEndian,
    RLELossless,
    generate_uid,
)

from neuroct.errors import InputError
from neuroct.files import read_scan
from neuroct.volume import Volume
from Testing.Unit.files.dicom_writer import as_enhanced, compressed, ct_slices, save, stack_of, write_series
from Testing.Unit.files.shapes import assert_same, noise_scan

SCAN, OTHER = noise_scan((6, 40, 48)), noise_scan((4, 40, 48), seed=1)


def slices_of(scan=SCAN, **options):
    return ct_slices(scan.voxels, stack_of(scan), **options)


def assert_reads_clean(path, **options):
    scan = read_scan(path, **options)
    assert_same(scan.volume, SCAN)
    assert scan.warnings == ()


@pytest.mark.parametrize("compressor", ["JPEG", "JPEG2000"])
@pytest.mark.parametrize(
    "storage",
    [
        {},
        {"intercept": -1024, "unsigned": True},
        {"intercept": -1024, "unsigned": True, "PhotometricInterpretation": "MONOCHROME1"},
        {"BitsStored": 12, "HighBit": 11},
    ],
)
def test_compressed_pixels_give_the_same_scan(tmp_path, compressor, storage):
    assert_reads_clean(save(tmp_path, [compressed(one, compressor, tmp_path) for one in slices_of(**storage)]))


def test_the_first_compressed_slice_is_decoded_before_any_thread_starts(tmp_path, monkeypatch):
    """Two threads that start GDCM at once crash about one process in 200."""
    plain, *others = slices_of()
    save(tmp_path, [plain, *(compressed(one, "JPEG", tmp_path) for one in others)])
    threads, read = [], sitk.ReadImage
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    monkeypatch.setattr(sitk, "ReadImage", lambda *args, **kw: threads.append(current_thread()) or read(*args, **kw))
    assert_reads_clean(tmp_path)
    assert threads[0] is current_thread() is not threads[1]


@pytest.mark.parametrize("syntax", [ImplicitVRLittleEndian, DeflatedExplicitVRLittleEndian, RLELossless])
def test_other_transfer_syntaxes_give_the_same_scan(tmp_path, syntax):
    slices = slices_of(intercept=-1024)
    for dataset in slices:
        if syntax.is_compressed:
            dataset.compress(syntax)
        dataset.file_meta.TransferSyntaxUID = syntax
    assert_reads_clean(save(tmp_path, slices))


@pytest.mark.parametrize("implicit_vr", [True, False])
def test_bare_data_sets_give_the_same_scan(tmp_path, implicit_vr):
    for number, dataset in enumerate(slices_of()):
        del dataset.file_meta
        dataset.save_as(tmp_path / str(number), implicit_vr=implicit_vr)
    assert_reads_clean(tmp_path / "0")


def test_names_duplicates_and_stray_files_change_nothing(tmp_path):
    folder = save(tmp_path / "Tête 頭部 (2)", slices_of(InstanceNumber=1), ["IM10", "IM2", "é", "a b", "1.2.3", "0"])
    shutil.copy(folder / "IM2", folder / "IM2 - Copy")
    (folder / "notes.txt").write_text("not an image")
    (folder / "empty").touch()
    assert_reads_clean(folder)
    assert_reads_clean(folder / "IM2 - Copy")


def test_a_disc_is_read_from_its_folder_or_its_dicomdir(tmp_path):
    disc = FileSet()
    for dataset in slices_of():
        disc.add(dataset)
    disc.write(tmp_path)
    assert_reads_clean(tmp_path)
    assert_reads_clean(tmp_path / "DICOMDIR")


def test_the_one_axial_ct_series_is_found_among_others(tmp_path):
    write_series(tmp_path, SCAN)
    write_series(tmp_path, OTHER, SeriesNumber=1, ImageType=["ORIGINAL", "PRIMARY", "LOCALIZER"])
    write_series(tmp_path, OTHER, SeriesNumber=5, Modality="MR")
    write_series(tmp_path, Volume(OTHER.voxels, OTHER.spacing_mm, axes_lps=np.eye(3)[[1, 2, 0]]), SeriesNumber=300)
    dose_report = slices_of(OTHER, SeriesNumber=999)
    for dataset in dose_report:
        del dataset.ImagePositionPatient, dataset.ImageOrientationPatient
    assert_reads_clean(save(tmp_path, dose_report))


def test_several_series_are_listed_and_one_can_be_picked(tmp_path):
    save(tmp_path, slices_of(SeriesNumber=3, SeriesDescription="Brain"), names="abcdef")
    write_series(tmp_path, OTHER, SeriesNumber=4, SeriesDescription="Bone")
    with pytest.raises(InputError, match=r"--series: 3 \(Brain, 6 slices 2.5 mm apart\); 4 \(Bone, 4 slices"):
        read_scan(tmp_path)
    with pytest.raises(InputError, match="no series 7"):
        read_scan(tmp_path, series="7")
    assert_reads_clean(tmp_path, series="3")
    assert_reads_clean(tmp_path / "c")


def test_two_phases_in_one_series_are_never_mixed(tmp_path):
    first = slices_of(AcquisitionNumber=1)
    second = slices_of(noise_scan(SCAN.shape, 2), AcquisitionNumber=2, SeriesInstanceUID=first[0].SeriesInstanceUID)
    with pytest.raises(InputError, match=r"2\.1 .* 2\.2 "):
        read_scan(save(tmp_path, first + second))
    assert_reads_clean(tmp_path, series="2.1")


@pytest.mark.parametrize("syntax", [None, RLELossless])
def test_an_enhanced_file_gives_the_same_as_its_slices(tmp_path, syntax):
    slices = slices_of(intercept=-1024)[:3] + slices_of(intercept=-2000)[3:]
    enhanced = as_enhanced([slices[number] for number in (4, 0, 5, 2, 1, 3)])
    if syntax:
        enhanced.compress(syntax)
    assert_reads_clean(save(tmp_path, [enhanced], ["head"]) / "head")


@pytest.mark.parametrize(
    ("padding", "options"), [*[(hu, {}) for hu in (-1500, -2000, -3024, -10000)], (30000, {"PixelPaddingValue": 30000})]
)
def test_padding_becomes_air(tmp_path, padding, options):
    padded, expected = SCAN.voxels.copy(), SCAN.voxels.copy()
    padded[:, :3], expected[:, :3] = padding, -1024
    slices = slices_of(SCAN.with_voxels(padded))
    for dataset in slices:
        for keyword, value in options.items():
            dataset.add_new(keyword, "SS", value)
    assert_same(read_scan(save(tmp_path, slices)).volume, SCAN.with_voxels(expected))


def test_values_beyond_16_signed_bits_and_fractional_slopes_survive(tmp_path):
    bright = SCAN.with_voxels(SCAN.voxels.astype(int) + 60000)
    assert_same(read_scan(write_series(tmp_path / "bright", bright, unsigned=True)).volume, bright)
    assert_same(
        read_scan(write_series(tmp_path / "half", SCAN, RescaleSlope=0.5)).volume, SCAN.with_voxels(SCAN.voxels / 2)
    )


@pytest.mark.parametrize("compressor", [None, "JPEG", "JPEG2000"])
def test_a_slice_that_is_cut_short_is_named_in_one_line(tmp_path, capfd, compressor):
    slices = [compressed(one, compressor, tmp_path) if compressor else one for one in slices_of()]
    cut = save(tmp_path, slices, names="abcdef") / "c"
    cut.write_bytes(cut.read_bytes()[:-700])
    with pytest.raises(InputError, match=r"^c is cut short"):
        read_scan(tmp_path)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("kept_bytes", [150, 400, 700])
def test_a_last_slice_with_half_a_header_draws_a_warning(tmp_path, kept_bytes):
    cut = save(tmp_path, slices_of(), names="abcdef") / "f"
    cut.write_bytes(cut.read_bytes()[:kept_bytes])
    assert "Damaged DICOM files" in read_scan(tmp_path).warnings[0]


@pytest.mark.parametrize(
    ("tags", "message"),
    [
        ({"PixelSpacing": [0, 0]}, "spacing"),
        ({"Rows": 60000, "Columns": 60000}, "limit is 2,000,000,000"),
        ({"ImagePositionPatient": [0, 0, 0]}, "two or more slices"),
    ],
)
def test_unusable_headers_are_refused_with_the_cause(tmp_path, tags, message):
    with pytest.raises(InputError, match=message):
        read_scan(write_series(tmp_path, SCAN, **tags))


def test_a_folder_without_dicom_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no DICOM series"):
        read_scan(tmp_path)


@pytest.mark.parametrize("compressor", ["JPEG", "JPEG2000"])
@pytest.mark.parametrize("end", [b"", b"\xff\xd9"])
def test_a_compressed_image_that_is_cut_short_inside_a_whole_file_is_refused(tmp_path, compressor, end):
    slices = [compressed(one, compressor, tmp_path) for one in slices_of()]
    slices[2].PixelData = encapsulate([next(generate_frames(slices[2].PixelData, number_of_frames=1))[:-700] + end])
    with pytest.raises(InputError, match="is cut short"):
        read_scan(save(tmp_path, slices, names="abcdef"))


@pytest.mark.parametrize("compressor", [None, "JPEG"])
def test_a_modality_lut_is_applied(tmp_path, compressor):
    slices, lut = slices_of(intercept=-1100, unsigned=True), Dataset()
    table = (np.arange(3000) ** 2 // 500).astype("<u2")
    lut.add_new("LUTDescriptor", "US", [len(table), 100, 16])
    lut.add_new("LUTData", "OW", table.tobytes())
    for dataset in slices:
        del dataset.RescaleSlope, dataset.RescaleIntercept
        dataset.ModalityLUTSequence = [lut]
    slices = [compressed(one, compressor, tmp_path) if compressor else one for one in slices]
    assert_same(read_scan(save(tmp_path, slices)).volume, SCAN.with_voxels(table[SCAN.voxels + 1000]))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems take Unicode names only")
def test_a_path_need_not_be_utf_8(tmp_path):
    slices = [compressed(one, "JPEG", tmp_path) for one in slices_of()]
    assert_reads_clean(save(tmp_path / os.fsdecode(b"T\xeate"), slices))


@pytest.mark.parametrize(
    "told_by", ["AcquisitionNumber", "AcquisitionTime", "TemporalPositionIdentifier", "order", "restart"]
)
@pytest.mark.parametrize("shift_mm", [0.1, 1.25, -0.8])
def test_phases_that_lie_a_fraction_of_a_slice_apart_are_never_woven_together(tmp_path, told_by, shift_mm):
    later = replace(noise_scan(SCAN.shape, 2), origin_lps=np.add(SCAN.origin_lps, (0, 0, shift_mm)))
    first = slices_of()
    second = slices_of(later, **{key: first[0].get(key) for key in ("SeriesInstanceUID", "StudyInstanceUID")})
    for number, dataset in enumerate(first + second):
        phase = str(11 + number // 6)
        by_numbers = {"order": {"InstanceNumber": number}, "restart": {}}
        dataset.update(by_numbers.get(told_by, {told_by: phase, "InstanceNumber": 1}))
    with pytest.raises(InputError, match=r"2\.1 \(no description, 6 slices 2.5 mm apart\); 2\.2 \("):
        read_scan(save(tmp_path, first + second))
    in_order = (later, SCAN) if told_by == "restart" and shift_mm < 0 else (SCAN, later)  # or else the lower first
    for number, scan in zip(("2.1", "2.2"), in_order, strict=True):
        assert_same(read_scan(tmp_path, series=number).volume, scan)


@pytest.mark.parametrize(
    "change",
    [
        lambda n: {"SeriesInstanceUID": generate_uid()},
        lambda n: {"SeriesInstanceUID": generate_uid(), "FrameOfReferenceUID": generate_uid(), "SeriesNumber": n},
        lambda n: {"SeriesInstanceUID": f"2.25.{n // 2}", "SeriesNumber": n // 2},
        lambda n: {"PixelSpacing": [0.6, 0.5004]} if n > 2 else {},
        lambda n: {"ImageOrientationPatient": [1, 1e-6 * n, 0, 0, 1, 0]},
        lambda n: {"AcquisitionNumber": n // 2, "InstanceNumber": n ^ 1},
        lambda n: {"InstanceNumber": (0, 3, 1, 4, 2, 5)[n] if n else 9},
    ],
)
def test_a_scan_in_pieces_is_read_whole(tmp_path, change):
    slices = slices_of()
    for number, dataset in enumerate(slices):
        dataset.update(change(number))
    assert_reads_clean(save(tmp_path, slices, names="abcdef"))
    assert_reads_clean(tmp_path / "e")


def base_and_top(first_of_top, **tags):
    slices = slices_of(ConvolutionKernel="SOFT")
    top = deepcopy(slices[first_of_top:])
    for dataset in top:
        dataset.update({"SeriesInstanceUID": "2.25.3", "SeriesNumber": 3, "SOPInstanceUID": generate_uid()} | tags)
    return slices[:3] + top


def test_base_and_top_that_share_a_slice_are_joined_unless_one_is_picked(tmp_path):
    assert_reads_clean(save(tmp_path, base_and_top(2)))
    assert_reads_clean(tmp_path, series="2+3")
    assert_same(read_scan(tmp_path, series="3").volume, SCAN.crop(np.s_[2:, :, :]))


@pytest.mark.parametrize(
    "tags", [{"StudyInstanceUID": "2.25.9"}, {"FrameOfReferenceUID": "2.25.9"}, {"ConvolutionKernel": "BONE"}]
)
def test_series_of_another_study_position_or_kernel_are_not_joined(tmp_path, tags):
    with pytest.raises(InputError, match="several series"):
        read_scan(save(tmp_path, base_and_top(3, **tags)))


@pytest.mark.parametrize(
    "tags",
    [
        {"ImageType": ["DERIVED", "SECONDARY", "AXIAL", "CT_SOM5 MIP"]},
        {"VolumeBasedCalculationTechnique": "MAX_IP"},
        {"SeriesDescription": "Ax_MIP 10/2"},
    ],
)
def test_slab_mips_are_refused_alone_and_passed_over_beside_the_scan(tmp_path, tags):
    with pytest.raises(InputError, match="slab projections"):
        read_scan(write_series(tmp_path, OTHER, SeriesNumber=9, **tags))
    assert_reads_clean(write_series(tmp_path, SCAN, SliceThickness=1.9, SeriesDescription="Source of MIP"))
    with pytest.raises(InputError, match="slab projections"):
        read_scan(tmp_path, series="9")


def test_a_run_of_projections_is_named_as_such_and_is_no_damage(tmp_path):
    run = as_enhanced(slices_of(OTHER, Modality="XA"))
    run.SOPClassUID = EnhancedXAImageStorage
    for frame in run.PerFrameFunctionalGroupsSequence:
        del frame.PlanePositionSequence
    with pytest.raises(InputError, match="X-ray projections"):
        read_scan(save(tmp_path, [run]))
    assert_reads_clean(write_series(tmp_path, SCAN))


def test_phases_with_uneven_gaps_and_an_acquisition_number_for_each_turn_are_told_apart(tmp_path):
    scan, kept = noise_scan((12, 8, 8)), [0, 1, 2, 3, 4, 5, 7, 9, 11]
    later = replace(scan, origin_lps=np.add(scan.origin_lps, (0, 0, 1)))
    shared = {"SeriesInstanceUID": "2.25.2", "StudyInstanceUID": "2.25.1"}
    slices = [phase[number] for phase in (slices_of(scan, **shared), slices_of(later, **shared)) for number in kept]
    for number, dataset in enumerate(slices):
        dataset.InstanceNumber, dataset.AcquisitionNumber = number, number % len(kept) // 2
    with pytest.raises(InputError, match=r"2\.1 \(no description, 9 slices .* 2\.2 \(no description, 9 slices"):
        read_scan(save(tmp_path, slices))


def test_slices_that_were_renumbered_in_the_order_of_their_names_stay_one_scan(tmp_path):
    scan = noise_scan((130, 4, 4))
    slices = slices_of(scan)
    for number, index in enumerate(sorted(range(len(slices)), key=str)):
        slices[index].InstanceNumber = number
    assert_same(read_scan(save(tmp_path, slices)).volume, scan)
