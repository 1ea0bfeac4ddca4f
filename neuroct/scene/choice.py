"""The scan that a module works on. Only its results are shown, so that none is read against another scan."""

import json
from typing import Any

from neuroct.scene.case import Case, case_nodes, is_output
from neuroct.scene.nodes import take_off_slices


def choose_scan(module: str, scan_node: Any) -> Case:
    chosen = Case.of(module, scan_node)
    for case in Case.all(module, chosen.scene):
        case.set("chosen", case.node is chosen.node)
        if case.node is not chosen.node:
            _put_away(case)
    _bring_back(chosen)
    return chosen


def chosen_scan(module: str, scene: Any) -> Any:
    """The scan last chosen, or None. When a scene was added to another, that of the added scene."""
    nodes = [node for node in case_nodes(module, scene) if node.GetParameter("chosen") == json.dumps(True)]
    return nodes[-1].GetNodeReference("scan") if nodes else None


def _put_away(case: Case) -> None:
    hidden = case.get("put_away", [])
    for role in case.roles():
        node = case.find(role)
        if not (is_output(node) and node.IsA("vtkMRMLDisplayableNode")):
            continue
        if node.IsA("vtkMRMLVolumeNode"):
            take_off_slices(node)
        elif node.GetDisplayVisibility():
            node.SetDisplayVisibility(False)
            hidden.append(role)
    case.set("put_away", hidden)


def _bring_back(case: Case) -> None:
    for role in case.get("put_away", []):
        if node := case.find(role):
            node.SetDisplayVisibility(True)
    case.set("put_away", [])
