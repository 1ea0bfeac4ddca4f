"""Labels that keep clear of each other in every view, however it is turned. A markup's own label cannot be moved."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import qt
import slicer
from scipy.optimize import isotonic_regression
from vtkmodules.vtkRenderingAnnotation import vtkLeaderActor2D
from vtkmodules.vtkRenderingCore import vtkTextActor

from neuroct.scene.frames import lps_to_ras
from neuroct.scene.markups import LABEL_BACKING
from neuroct.segments import Colour

_NEAR_SLICE_MM = 0.5  # as far as a slice view shows a markup's point
_ROW_IN_FONT_SIZES, _MARGIN_PIXELS = 1.5, 4
_LEADER_OPACITY = 0.6


@dataclass(frozen=True)
class Callout:
    """A leader runs from the text to whichever of the points lies farthest to its side."""

    text: str
    colour: Colour
    points_lps: tuple[tuple[float, ...], ...]


class Callouts:
    """They are no nodes, so a saved scene has none."""

    def __init__(self) -> None:
        self.shown: tuple[Callout, ...] = ()
        self.views: dict[str, ViewCallouts] = {}

    def show(self, callouts: Sequence[Callout]) -> None:
        if tuple(callouts) == self.shown:
            return
        for view in self.views.values():
            view.remove()
        self.shown, layouts = tuple(callouts), slicer.app.layoutManager()
        slices = map(layouts.sliceWidget, layouts.sliceViewNames())
        views = {one.mrmlSliceNode(): one.sliceView() for one in slices}
        views |= {
            one.mrmlViewNode(): one.threeDView() for one in map(layouts.threeDWidget, range(layouts.threeDViewCount))
        }
        self.views = {
            node.GetLayoutName(): ViewCallouts(view, node, self.shown) for node, view in views.items() if callouts
        }


class ViewCallouts:
    """The labels stand along the left and right edges, where they hide least, and are laid out at each rendering."""

    def __init__(self, view: Any, node: Any, callouts: Sequence[Callout]) -> None:
        self._view, self._node, self._callouts = view, node, callouts
        self.renderer = view.renderWindow().GetRenderers().GetFirstRenderer()
        self._font_size = round(0.9 * qt.QFontMetrics(view.font).height() * view.devicePixelRatioF())
        self.texts = [_text(callout, self._font_size) for callout in callouts]
        self._leaders = [_leader(callout) for callout in callouts]
        for actor in (*self._leaders, *self.texts):
            actor.PickableOff()
            self.renderer.AddViewProp(actor)
        self._tag = self.renderer.AddObserver("StartEvent", lambda *_arguments: self._lay_out())
        view.scheduleRender()

    def remove(self) -> None:
        self.renderer.RemoveObserver(self._tag)
        for actor in (*self._leaders, *self.texts):
            self.renderer.RemoveViewProp(actor)
        self._view.scheduleRender()

    def _lay_out(self) -> None:
        in_sight = {}
        for index, callout in enumerate(self._callouts):
            pixels = self._pixels_in_sight(lps_to_ras(callout.points_lps))
            for actor in (self.texts[index], self._leaders[index]):
                actor.SetVisibility(len(pixels) > 0)
            if len(pixels):
                in_sight[index] = pixels
        from_the_left = sorted(in_sight, key=lambda index: in_sight[index][:, 0].mean())
        half = len(from_the_left) // 2
        for side, column in ((-1, from_the_left[:half]), (1, from_the_left[half:])):
            if column:
                self._place({index: max(in_sight[index], key=lambda at: side * at[0]) for index in column}, side)

    def _place(self, anchors: dict[int, np.ndarray], side: int) -> None:
        """One column. `side` is -1 for the left."""
        (width, height), size = self.renderer.GetSize(), [0.0, 0.0]
        order = sorted(anchors, key=lambda index: anchors[index][1])
        rows_y = _spread([anchors[index][1] for index in order], _ROW_IN_FONT_SIZES * self._font_size, height)
        for index, y in zip(order, rows_y, strict=True):
            self.texts[index].GetSize(self.renderer, size)
            left_x = _MARGIN_PIXELS if side < 0 else width - _MARGIN_PIXELS - size[0]
            self.texts[index].SetPosition(left_x, round(y))
            self._leaders[index].GetPositionCoordinate().SetValue(left_x + size[0] if side < 0 else left_x, y)
            self._leaders[index].GetPosition2Coordinate().SetValue(*anchors[index])

    def _pixels_in_sight(self, points_ras: np.ndarray) -> np.ndarray:
        size, points = np.array(self.renderer.GetSize()), np.column_stack([points_ras, np.ones(len(points_ras))])
        if self._node.IsA("vtkMRMLSliceNode"):
            pixels, on_plane = (
                points @ np.linalg.inv(slicer.util.arrayFromVTKMatrix(to_ras)).T
                for to_ras in (self._node.GetXYToRAS(), self._node.GetSliceToRAS())
            )
            pixels = pixels[np.abs(on_plane[:, 2]) < _NEAR_SLICE_MM, :2]
        else:
            matrix = self.renderer.GetActiveCamera().GetCompositeProjectionTransformMatrix(size[0] / size[1], -1, 1)
            projected = points @ slicer.util.arrayFromVTKMatrix(matrix).T
            in_front = projected[projected[:, 3] > 0]
            pixels = (in_front[:, :2] / in_front[:, 3:] + 1) / 2 * size
        return pixels[((pixels >= 0) & (pixels < size)).all(axis=1)]


def _spread(wanted: Sequence[float], apart: float, height: float) -> np.ndarray:
    """The heights nearest to these ascending ones that lie that far `apart`, within the view."""
    steps = apart * np.arange(len(wanted))
    lowest = isotonic_regression(np.subtract(wanted, steps)).x
    return np.clip(lowest, apart / 2, height - apart / 2 - steps[-1]) + steps


def _text(callout: Callout, font_size: int) -> vtkTextActor:
    text = vtkTextActor()
    text.SetInput(callout.text)
    look = text.GetTextProperty()
    look.SetFontSize(font_size)
    look.SetColor(callout.colour)
    look.SetBackgroundOpacity(LABEL_BACKING)
    look.SetVerticalJustificationToCentered()
    return text


def _leader(callout: Callout) -> vtkLeaderActor2D:
    leader = vtkLeaderActor2D()
    leader.SetArrowPlacementToNone()
    leader.GetProperty().SetColor(callout.colour)
    leader.GetProperty().SetOpacity(_LEADER_OPACITY)
    leader.GetPositionCoordinate().SetCoordinateSystemToViewport()
    leader.GetPosition2Coordinate().SetCoordinateSystemToViewport()
    return leader
