"""Training points as markups, and the sets that they join."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np

from neuroct.aneurysm import Tissue, TrainingSet, collect_points
from neuroct.files.training import read_training_set, write_training_set
from neuroct.scene.case import Case
from neuroct.scene.markups import read_points, style_markups
from neuroct.volume import Volume

COLOURS = {Tissue.VESSEL: (1.0, 0.3, 0.3), Tissue.BACKGROUND: (0.3, 0.55, 1.0), Tissue.BONE: (0.95, 0.9, 0.6)}


def role_of(tissue: Tissue) -> str:
    return f"{tissue.name.lower()}_points"


def point_list(case: Case, tissue: Tissue) -> Any:
    if not case.find(role_of(tissue)):
        node = case.ensure(role_of(tissue), "vtkMRMLMarkupsFiducialNode", f"{tissue.name.capitalize()} points")
        style_markups(node, COLOURS[tissue])
    return case.find(role_of(tissue))


def placed_points(case: Case) -> dict[Tissue, np.ndarray]:
    return {tissue: read_points(case.find(role_of(tissue))) for tissue in Tissue}


def choice(case: Case) -> dict[str, Any]:
    """Which sets are in use: "loaded" is None, or the name, size and digest of the set that was loaded."""
    return {"bundled": case.get("use_bundled", True), "loaded": case.get("loaded_training")}


def load(case: Case, path: Path | None) -> None:
    """The set goes into the scene, which then gives the same result without the file."""
    if path is None:
        case.set("loaded_training", None)
        case.set("training_set", None)
        return
    loaded = read_training_set(path)
    case.set("training_set", vars(loaded))
    digest = hashlib.sha256(case.node.GetParameter("training_set").encode()).hexdigest()
    scans = len(np.unique(loaded.scans))
    case.set("loaded_training", {"name": path.name, "points": len(loaded), "scans": scans, "digest": digest})


def loaded_set(case: Case) -> TrainingSet:
    if not (stored := case.get("training_set")):
        return TrainingSet()
    return TrainingSet(np.array(stored["features"], np.float32), np.array(stored["tissues"]), np.array(stored["scans"]))


def set_in_use(case: Case) -> TrainingSet:
    """All but this scan's own points."""
    return TrainingSet.bundled() + loaded_set(case) if choice(case)["bundled"] else loaded_set(case)


def add_to_file(path: Path, scan: Volume, points: dict[Tissue, np.ndarray], loaded: TrainingSet) -> TrainingSet:
    """The file keeps what it has of other scans. Saving a scan again replaces its points, so none counts twice."""
    collected = read_training_set(path) if path.exists() else TrainingSet()
    collected = loaded.updated(collected).updated(collect_points(scan, points))
    write_training_set(collected, path)
    return collected
