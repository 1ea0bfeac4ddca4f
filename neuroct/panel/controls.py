"""Buttons that say why they are disabled, and buttons that place markups."""

from collections.abc import Callable
from typing import Any

import qt
import slicer

from neuroct.scene.case import is_output
from neuroct.segments import Colour


def allow(control: qt.QWidget, obstacle: str | None, label: qt.QLabel | None = None) -> None:
    """Enable a control, or disable it with the obstacle as its tooltip and, if given, as the text of a label."""
    if control.property("purpose") is None:
        control.setProperty("purpose", control.toolTip)
    control.setEnabled(not obstacle)
    control.setToolTip(obstacle or control.property("purpose"))
    if label is not None:
        label.setText(obstacle or "")
        label.setVisible(bool(obstacle))


def unless(is_ready: Any, obstacle: str) -> str | None:
    return None if is_ready else obstacle


def offer_users_nodes(selector: Any) -> list[Any]:
    """Keep the nodes that NeuroCT made out of a node selector, and return what is left in it."""
    made = [node.GetID() for node in slicer.mrmlScene.GetNodes() if is_output(node)]
    if tuple(made) != tuple(selector.sortFilterProxyModel().hiddenNodeIDs):
        selector.sortFilterProxyModel().hiddenNodeIDs = made
    return [selector.nodeFromIndex(index) for index in range(selector.nodeCount())]


def colour_icon(colour: Colour) -> qt.QIcon:
    swatch = qt.QPixmap(12, 12)
    swatch.fill(qt.QColor.fromRgbF(*colour))
    return qt.QIcon(swatch)


def start_placing(node: Any, *, many: bool) -> None:
    """Clicks in the views now add points to the markups node: until it is complete or, with `many`, until told."""
    interaction = slicer.app.applicationLogic().GetInteractionNode()
    interaction.SwitchToViewTransformMode()  # takes another list's preview point away
    node.SetDisplayVisibility(True)
    slicer.modules.markups.logic().SetActiveList(node)
    interaction.SetPlaceModePersistence(many)
    interaction.SetCurrentInteractionMode(interaction.Place)


class PlaceButton:
    """A checkable button that stays down while clicks in the views add points to its node.

    `find` returns the node or None; `ensure` creates it if need be. The owner calls `refresh` when the scene's
    interaction mode changes, which `CasePanel` does.
    """

    def __init__(
        self, button: qt.QAbstractButton, find: Callable[[], Any], ensure: Callable[[], Any], *, many: bool = True
    ) -> None:
        self.button, self._find, self._ensure, self._many = button, find, ensure, many
        button.setCheckable(True)
        button.clicked.connect(self._toggle)

    @property
    def placing(self) -> bool:
        logic, node = slicer.app.applicationLogic(), self._find()
        active = node is not None and logic.GetSelectionNode().GetActivePlaceNodeID() == node.GetID()
        return active and logic.GetInteractionNode().GetCurrentInteractionMode() == slicer.vtkMRMLInteractionNode.Place

    def refresh(self) -> None:
        self.button.setChecked(self.placing)

    def stop(self) -> None:
        if self.placing:
            slicer.app.applicationLogic().GetInteractionNode().SwitchToViewTransformMode()

    def _toggle(self, down: bool) -> None:
        if down:
            start_placing(self._ensure(), many=self._many)
        else:
            self.stop()
