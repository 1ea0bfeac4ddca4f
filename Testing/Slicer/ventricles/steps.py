"""Steps that several scenarios take."""

from functools import cache
from typing import Any

import numpy as np
import slicer

from neuroct.caliper import Caliper
from neuroct.phantoms.head import HeadPhantom, head_phantom
from neuroct.scene import edits
from neuroct.scene.markups import read_caliper
from neuroct.scene.segmentations import segment_id
from neuroct.scene.volumes import add_volume
from neuroct.ventricles import Part
from Testing.Slicer.driver import Driver


@cache
def phantom(enlarge_mm: float = 0.0) -> HeadPhantom:
    return head_phantom(enlarge_mm=enlarge_mm)


def load(driver: Driver, enlarge_mm: float = 0.0) -> Any:
    if driver.series and not enlarge_mm:
        return driver.load_dicom(driver.series)
    return driver.show(add_volume(slicer.mrmlScene, f"Head {enlarge_mm:g}", phantom(enlarge_mm).scan))


def measure(driver: Driver, enlarge_mm: float = 0.0) -> Any:
    scan = load(driver, enlarge_mm)
    driver.click(driver.ui.applyButton)
    assert not driver.panel.actions.message.sentences, driver.panel.actions.message.sentences
    return scan


def record(driver: Driver) -> dict[str, Any]:
    return driver.panel.logic.record(driver.panel.state.scan)


def middle_of(driver: Driver, part: Part) -> np.ndarray:
    """The voxel of a ventricle that is nearest its centre. Of a real head, the segments have to say where that is."""
    labels = edits.snapshot(driver.panel.state.case).volume if driver.series else phantom().labels
    points = labels.index_to_lps(np.argwhere(labels.voxels == part))
    return points[np.linalg.norm(points - points.mean(axis=0), axis=1).argmin()]


def lowest_ventricle(driver: Driver) -> tuple[Part, str]:
    """With the name of its row. In a real head, blood may fill the fourth."""
    has_fourth = not driver.series or record(driver)["mask_volume_ml"]["fourth"] > 0
    return (Part.FOURTH, "Fourth ventricle") if has_fourth else (Part.THIRD, "Third ventricle")


def caliper(driver: Driver, role: str) -> Caliper:
    drawn = read_caliper(driver.panel.state.case.find(role))
    assert drawn, f"The caliper {role} is missing."
    return drawn


def label_at(driver: Driver, point_lps: np.ndarray) -> int:
    labels = edits.snapshot(driver.panel.state.case).volume
    return int(labels.sample(point_lps, order=0))


def erase_in_segment_editor(driver: Driver, label: int) -> None:
    """Press Edit, clear a segment with the editor's own effect, and come back."""
    driver.click(driver.ui.editButton)
    assert slicer.util.selectedModule() == "SegmentEditor"
    editor = slicer.util.getModuleWidget("SegmentEditor").editor
    editor.setCurrentSegmentID(segment_id(label))
    editor.setActiveEffectByName("Logical operators")
    editor.activeEffect().setParameter("Operation", "CLEAR")
    editor.activeEffect().self().onApply()
    editor.setActiveEffectByName("")
    slicer.util.selectModule(driver.module)
    driver.settle()
