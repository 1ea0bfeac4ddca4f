import numpy as np
import pytest

from neuroct.errors import InputError
from neuroct.studies.batch import Case, Workflow, read_cohort, usual_workflow
from neuroct.volume import Volume
from Testing.Unit.files.dicom_writer import write_series

TINY = Volume(np.zeros((2, 4, 4), np.int16), np.ones(3))


def cohort_of(tmp_path, text):
    (tmp_path / "cohort.csv").write_text(text, encoding="utf-8")
    return read_cohort(tmp_path / "cohort.csv")


def test_a_folder_gives_a_case_for_each_image_file_and_dicom_folder(tmp_path):
    write_series(tmp_path / "dicom/study/series", TINY)
    scans = ["a.nii.gz", "b.mhd", "c.nii", "c.nrrd", "sub-1/anat/ct.NRRD"]
    for name in [*scans, "b.raw", "a.seg.nrrd", "._a.nrrd", "notes.txt", "empty/readme.txt", "earlier/lumen.vtp"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    earlier = '{"format_version": 1, "workflow": "vessels", "files": ["result.json", "lumen.vtp"]}'
    (tmp_path / "earlier/result.json").write_text(earlier)
    cases = read_cohort(tmp_path)
    assert [case.name for case in cases] == ["a", "b", "c.nii", "c.nrrd", "dicom", "empty", "sub-1/anat/ct"]
    assert usual_workflow(cases) is Workflow.VENTRICLES


def test_a_point_file_named_like_a_scan_holds_its_clicks(tmp_path):
    for name in ("a.nii.gz", "a.mrk.json", "b.nrrd"):
        (tmp_path / name).touch()
    cases = read_cohort(tmp_path)
    assert [case.points for case in cases] == [tmp_path / "a.mrk.json", None]
    assert usual_workflow(cases) is Workflow.ANEURYSM


def test_one_scans_own_folder_is_not_taken_for_a_cohort(tmp_path):
    with pytest.raises(InputError, match="loose DICOM files"):
        read_cohort(write_series(tmp_path, TINY))


@pytest.mark.parametrize(
    "text",
    [
        "scan,l,p,s\na.nrrd,1.5,2,3\nb.nrrd,0,0,1\na.nrrd,4,5,6\n",
        "Cohort 2026\nCase;Scan;R;A;S\na;a.nrrd;-1,5;-2;3\n;;;;\nA;a.nrrd;-4;-5;6\nb;b.nrrd;0;0;1\n",
        "scan,LPS x,LPS y,LPS z\na.nrrd,1.5,2,3\na.nrrd,4,5,6\na.nrrd,4,5,6\nb.nrrd,0,0,1\n",
    ],
)
def test_rows_of_one_case_give_it_several_clicks_in_lps(tmp_path, text):
    assert cohort_of(tmp_path, text) == [
        Case("a", tmp_path / "a.nrrd", ((1.5, 2, 3), (4, 5, 6))),
        Case("b", tmp_path / "b.nrrd", ((0, 0, 1),)),
    ]


def test_a_no_break_space_makes_no_new_case(tmp_path):
    (case,) = cohort_of(tmp_path, "case,scan,l,p,s\ncase 1,a.nrrd,1,2,3\ncase\xa01,a.nrrd,4,5,6\n")
    assert len(case.clicks_lps) == 2


def test_scans_of_one_name_in_different_folders_stay_different_cases(tmp_path):
    cases = cohort_of(tmp_path, "scan\n1/ct.nrrd\n2/ct.nrrd\n")
    assert [case.name for case in cases] == ["1/ct.nrrd", "2/ct.nrrd"]


@pytest.mark.parametrize("headings", ["scan,x,y,z", "scan,l,p", "scan,l,p,s,r,a"])
def test_clicks_in_no_clear_coordinate_system_are_refused(tmp_path, headings):
    with pytest.raises(InputError, match="LPS or RAS"):
        cohort_of(tmp_path, f"{headings}\na.nrrd\n")


def test_a_bad_row_spoils_its_own_case_alone(tmp_path):
    cases = cohort_of(
        tmp_path, "case,scan,l,p,s\na,a.nrrd,1,2,?\nb,b.nrrd,1,2,3\nb,c.nrrd,1,2,3\nc,,1,2,3\nd,d.nrrd,1,2,3"
    )
    for case, words in zip(
        cases, ["line 2, column s", "line 4 gives this case another scan", "names no scan"], strict=False
    ):
        assert words in case.problem
    assert cases[3].problem is None


def test_every_name_gets_its_own_folder_inside_the_results(tmp_path):
    folders = [Case(name, tmp_path).folder for name in ("../a", "a", "a/", "CON", "脳", "頭", "<b>", "x" * 300)]
    assert len(set(folders)) == len(folders)
    assert all(folder.count("/") == 1 and "." not in folder and len(folder) < 70 for folder in folders)
    assert "cases/CON" not in folders
