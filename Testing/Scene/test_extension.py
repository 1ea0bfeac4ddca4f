"""The extension's files agree with each other. None of this needs the application."""

import json
import re
from fnmatch import fnmatch
from pathlib import Path
from xml.etree import ElementTree

import pytest
import slicer

from neuroct.segments import VENTRICLES, aneurysm_segments

ROOT = Path(__file__).parents[2]
MODULES = ("AneurysmSegmentation", "VentriclePVE")
CONTROLS = re.compile("Button|CheckBox|ComboBox|SpinBox|Slider|Selector|LineEdit")


def files_in(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return [path for path in found if path.name != "CMakeLists.txt" and not path.name.startswith(".")]


def names_in_code(*folders):
    code = "".join(path.read_text(encoding="utf-8") for folder in folders for path in folder.rglob("*.py"))
    return set(re.findall(r"(?:\b|_)ui\.(\w+)", code))


@pytest.mark.parametrize(("lists", "folder"), [(".", "neuroct"), *((module, module) for module in MODULES)])
def test_the_build_installs_every_file(lists, folder):
    (call,) = re.findall(
        r"^neuroct_add_files\((.*?)\)", (ROOT / lists / "CMakeLists.txt").read_text(encoding="utf-8"), re.S | re.M
    )
    patterns = [word for word in call.split() if "." in word]
    names = [path.relative_to(ROOT / lists).as_posix() for path in files_in(ROOT / folder)]
    assert len(names) > 3
    assert [name for name in names if not any(fnmatch(name, pattern) for pattern in patterns)] == []


@pytest.mark.parametrize("module", MODULES)
def test_the_code_and_the_ui_file_name_the_same_controls(module):
    widgets = list(ElementTree.parse(ROOT / module / "Resources/UI" / f"{module}.ui").iter("widget"))
    used = names_in_code(ROOT / module, ROOT / "neuroct/panel")
    assert used - {widget.get("name") for widget in widgets} == set()
    controls = [one for one in widgets if CONTROLS.search(one.get("class")) and "Collapsible" not in one.get("class")]
    assert {control.get("name") for control in controls} - used == set()
    assert [control.get("name") for control in controls if control.find("property[@name='toolTip']") is None] == []


@pytest.mark.parametrize("module", MODULES)
def test_a_module_has_its_icon_and_its_samples_thumbnails(module):
    resources = ROOT / module / "Resources"
    assert list(resources.glob(f"Icons/{module}.*"))
    named = re.findall(r'resourcePath\("(.*?)"\)', (ROOT / module / f"{module}.py").read_text(encoding="utf-8"))
    assert [name for name in named if not (resources / name).is_file()] == []


@pytest.mark.parametrize("segment", [*VENTRICLES, *aneurysm_segments(1)], ids=lambda segment: segment.name)
def test_slicer_finds_each_segments_terms_in_our_terminology(segment):
    logic, entry = slicer.vtkSlicerTerminologiesModuleLogic(), slicer.vtkSlicerTerminologyEntry()
    context = logic.LoadTerminologyFromFile(str(ROOT / "Resources/NeuroCT.term.json"))
    assert logic.DeserializeTerminologyEntry(segment.terminology, entry)
    assert logic.UpdateEntryFromLoadedTerminologies(entry, [], [])
    assert entry.GetTerminologyContextName() == context
    term = entry.GetTypeModifierObject() if segment.modifier else entry.GetTypeObject()
    assert term.GetRecommendedDisplayRGBValue() == tuple(round(255 * part) for part in segment.colour)


def test_the_index_entry_and_the_build_point_to_the_same_place_and_to_real_pictures():
    lists = (ROOT / "CMakeLists.txt").read_text(encoding="utf-8")
    homepage = json.loads((ROOT / "Resources/NeuroCT.json").read_text(encoding="utf-8"))["scm_url"].removesuffix(".git")
    assert f'set(EXTENSION_HOMEPAGE "{homepage}")' in lists
    pictures = re.findall(r'/raw/main/([^\s"]+)', lists)
    assert pictures
    assert [picture for picture in pictures if not (ROOT / picture).is_file()] == []
