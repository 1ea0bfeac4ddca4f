"""What the classifier saw: the three probability maps, and the MAP labels."""

from typing import Any

from AneurysmSegmentationLib.training import COLOURS
from neuroct.aneurysm import AneurysmResult, Tissue
from neuroct.errors import InputError
from neuroct.scene.case import Case
from neuroct.scene.volumes import show_as_fraction, write_volume

ROLES = {tissue: f"{tissue.name.lower()}_probability" for tissue in Tissue}
LABELS = "map_labels"
_LEAST_PROBABILITY_SHOWN = 0.02


def write_maps(case: Case, result: AneurysmResult) -> dict[str, Any]:
    """The nodes by their role."""
    if not (maps := result.tissue_maps()):
        raise InputError("These vessels were not segmented by the classifier, so there are no probability maps.")
    for tissue, probability in maps.probabilities.items():
        write_volume(_probability_node(case, tissue), probability)
    write_volume(_labels_node(case), maps.labels)
    return {role: case.find(role) for role in (*ROLES.values(), LABELS)}


def update_maps(case: Case, result: AneurysmResult) -> None:
    """Maps that were asked for follow each run."""
    if not result.regions:
        remove_maps(case)
    elif any(map(case.find, (*ROLES.values(), LABELS))):
        write_maps(case, result)


def remove_maps(case: Case) -> None:
    for role in (*ROLES.values(), LABELS, "map_colours"):
        case.remove(role)


def _probability_node(case: Case, tissue: Tissue) -> Any:
    if not case.find(ROLES[tissue]):
        node = case.ensure(ROLES[tissue], "vtkMRMLScalarVolumeNode", f"{tissue.name.capitalize()} probability")
        show_as_fraction(node, _LEAST_PROBABILITY_SHOWN)
    return case.find(ROLES[tissue])


def _labels_node(case: Case) -> Any:
    if not case.find(LABELS):
        colours = case.ensure("map_colours", "vtkMRMLColorTableNode", "Tissues")
        colours.SetTypeToUser()
        colours.SetNumberOfColors(len(Tissue) + 1)
        colours.SetColor(0, "not classified", 0, 0, 0, 0)
        for tissue in Tissue:
            colours.SetColor(tissue + 1, tissue.name.lower(), *COLOURS[tissue], 1)
        labels = case.ensure(LABELS, "vtkMRMLLabelMapVolumeNode", "MAP labels")
        labels.GetDisplayNode().SetAndObserveColorNodeID(colours.GetID())
    return case.find(LABELS)
