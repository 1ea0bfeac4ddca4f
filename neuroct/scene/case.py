"""What a module keeps in the scene about one scan: parameters, values, and the nodes that it made."""

import json
import uuid
from dataclasses import asdict, fields, replace
from enum import Enum
from typing import Any, TypeVar

import slicer

from neuroct.errors import InputError

FORMAT_VERSION = 1

_STATE_CLASS = "vtkMRMLScriptedModuleNode"
_FOLDER_UID = "NeuroCT"
_MODULE_ATTRIBUTE = "NeuroCT.Module"
_ROLE_ATTRIBUTE = "NeuroCT.Role"

Parameters = TypeVar("Parameters")


class Case:
    """A view of one parameter node. All state is in the node, so a saved scene restores it.

    Every scan has a case of its own in each module: measuring a follow-up scan leaves the earlier results alone.
    Nodes are known by a role, such as "segmentation", so a second run updates them instead of adding more.
    """

    def __init__(self, node: Any) -> None:
        self.node = node
        if self.get("format_version") > FORMAT_VERSION:
            raise InputError("This scene was saved by a newer NeuroCT. Update the extension to work on its results.")

    @classmethod
    def of(cls, module: str, scan_node: Any) -> "Case":
        """The scan's case, which is created if there is none."""
        scene = scan_node.GetScene()
        for node in _case_nodes(module, scene):
            if node.GetNodeReference("scan") is scan_node:
                return cls(node)
        # Complete before it is added: while a file loads, adding a node runs the event loop, and a panel asks again.
        node = slicer.vtkMRMLScriptedModuleNode()
        node.SetName(scene.GenerateUniqueName(f"{module} case"))
        node.SetAttribute(_MODULE_ATTRIBUTE, module)
        node.SetParameter("format_version", json.dumps(FORMAT_VERSION))
        node.SetNodeReferenceID("scan", scan_node.GetID())
        return cls(scene.AddNode(node))

    @classmethod
    def all(cls, module: str, scene: Any) -> list["Case"]:
        """The module's cases whose scan is still in the scene."""
        return [cls(node) for node in _case_nodes(module, scene) if node.GetNodeReference("scan")]

    @property
    def scene(self) -> Any:
        return self.node.GetScene()

    @property
    def scan_node(self) -> Any:
        return self.find("scan")

    def get(self, key: str, default: Any = None) -> Any:
        text = self.node.GetParameter(key)
        return json.loads(text) if text else default

    def set(self, key: str, value: Any) -> None:
        """Store anything that JSON can hold; arrays become lists, and enums their values."""
        self.node.SetParameter(key, json.dumps(value, default=_plain))

    def parameters(self, defaults: Parameters, key: str = "parameters") -> Parameters:
        """The stored parameter dataclass. A field that the scene does not know has its default."""
        stored, template = self.get(key, {}), defaults
        known = {field.name: getattr(template, field.name) for field in fields(template)}  # type: ignore[arg-type]
        values = {name: _like(default, stored[name]) for name, default in known.items() if name in stored}
        return replace(template, **values)  # type: ignore[type-var]

    def set_parameters(self, parameters: Any, key: str = "parameters") -> None:
        self.set(key, asdict(parameters))

    def find(self, role: str) -> Any:
        """The node in that role, or None."""
        return self.node.GetNodeReference(role)

    def assign(self, role: str, node: Any) -> None:
        """Remember one of the user's nodes, or None, in a role."""
        self.node.SetNodeReferenceID(role, node.GetID() if node else None)

    def ensure(self, role: str, class_name: str, name: str) -> Any:
        """The node in that role, which is created in the case's folder if there is none."""
        if node := self.find(role):
            return node
        node = self.scene.AddNewNodeByClass(class_name, name)
        node.SetAttribute(_ROLE_ATTRIBUTE, role)
        if node.IsA("vtkMRMLDisplayableNode"):
            node.CreateDefaultDisplayNodes()
        self.scene.GetSubjectHierarchyNode().CreateItem(self._folder(), node)
        self.assign(role, node)
        return node

    def remove(self, role: str) -> None:
        """Delete the node in that role, if there is one."""
        if node := self.find(role):
            self._clear_layers(node)  # or Slicer would lay some other volume over the scan in its place
            self.scene.RemoveNode(node)

    def roles(self) -> list[str]:
        """The roles that have a node."""
        roles = [self.node.GetNthNodeReferenceRole(index) for index in range(self.node.GetNumberOfNodeReferenceRoles())]
        return [role for role in roles if self.find(role)]

    def put_away(self) -> None:
        """Hide what the case shows, so that it is not read against another scan."""
        shown = [
            role for role in self.roles() if _is_overlay(self.find(role)) and self.find(role).GetDisplayVisibility()
        ]
        for role in shown:
            self.find(role).SetDisplayVisibility(False)
        self._clear_layers(*filter(is_output, map(self.find, self.roles())))
        self.set("put_away", self.get("put_away", []) + shown)

    def bring_back(self) -> None:
        """Show again what `put_away` hid."""
        for role in self.get("put_away", []):
            if node := self.find(role):
                node.SetDisplayVisibility(True)
        self.set("put_away", [])

    def _clear_layers(self, *nodes: Any) -> None:
        identifiers = {node.GetID() for node in nodes}
        for layers in _nodes_of_class(self.scene, "vtkMRMLSliceCompositeNode"):
            if layers.GetForegroundVolumeID() in identifiers:
                layers.SetForegroundVolumeID(None)
            if layers.GetLabelVolumeID() in identifiers:
                layers.SetLabelVolumeID(None)

    def _folder(self) -> int:
        hierarchy = self.scene.GetSubjectHierarchyNode()
        uid = self.get("folder_uid")
        if uid and (folder := hierarchy.GetItemByUID(_FOLDER_UID, uid)):
            return folder
        scan_item = hierarchy.GetItemByDataNode(self.scan_node)
        parent = hierarchy.GetItemParent(scan_item) if scan_item else hierarchy.GetSceneItemID()
        name = f"{self.scan_node.GetName()}: {self.node.GetAttribute(_MODULE_ATTRIBUTE)}"
        folder, uid = hierarchy.CreateFolderItem(parent, name), uuid.uuid4().hex
        hierarchy.SetItemUID(folder, _FOLDER_UID, uid)
        self.set("folder_uid", uid)
        return folder


def choose_scan(module: str, scan_node: Any) -> Case:
    """Make this the scan that the module works on, and the only one whose results it shows."""
    chosen = Case.of(module, scan_node)
    for case in Case.all(module, chosen.scene):
        case.set("chosen", case.node is chosen.node)
        if case.node is not chosen.node:
            case.put_away()
    chosen.bring_back()
    return chosen


def chosen_scan(module: str, scene: Any) -> Any:
    """The scan last chosen, or None. When a scene was added to another, that of the added scene."""
    nodes = [node for node in _case_nodes(module, scene) if node.GetParameter("chosen") == json.dumps(True)]
    return nodes[-1].GetNodeReference("scan") if nodes else None


def is_output(node: Any) -> bool:
    """Whether a case made the node."""
    return node.GetAttribute(_ROLE_ATTRIBUTE) is not None


def _case_nodes(module: str, scene: Any) -> list[Any]:
    return [node for node in _nodes_of_class(scene, _STATE_CLASS) if node.GetAttribute(_MODULE_ATTRIBUTE) == module]


def _nodes_of_class(scene: Any, name: str) -> list[Any]:
    return [scene.GetNthNodeByClass(index, name) for index in range(scene.GetNumberOfNodesByClass(name))]


def _is_overlay(node: Any) -> bool:
    return is_output(node) and node.IsA("vtkMRMLDisplayableNode") and not node.IsA("vtkMRMLVolumeNode")


def _plain(value: Any) -> Any:
    return value.value if isinstance(value, Enum) else value.tolist()


def _like(default: Any, stored: Any) -> Any:
    """A value from JSON, in the type of its default."""
    return type(default)(stored) if isinstance(default, Enum | tuple) else stored
