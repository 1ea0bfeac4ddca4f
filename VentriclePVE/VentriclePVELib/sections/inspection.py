"""The panel's section that shows how the result came about: histogram, stages and share map."""

from typing import TYPE_CHECKING, Any

import slicer
from slicer.i18n import tr as _

from neuroct.panel.controls import allow
from neuroct.panel.views import red_centre_ras, red_slice, slice_layers
from neuroct.scene.case import is_output
from neuroct.ventricles import Stage
from VentriclePVELib import overlays
from VentriclePVELib.sections import views

if TYPE_CHECKING:
    from VentriclePVELib.widget import VentriclePVEWidget

_SHARE_OPACITY = 0.8
_PLOT_DELAY_MS = 30


class Inspection:
    """What is on show is read from the scene, so the controls are right after a scene is loaded."""

    def __init__(self, panel: "VentriclePVEWidget") -> None:
        self._panel, self._ui, self._logic = panel, panel.ui, panel.logic
        self._layout_before_plot = slicer.vtkMRMLLayoutNode.SlicerLayoutFourUpView
        self._plot_timer = panel.single_shot(_PLOT_DELAY_MS, self._plot)
        self._ui.stageComboBox.addItems([_("None"), *map(str, Stage)])
        self._ui.stageComboBox.connect("activated(int)", lambda index: panel.act(lambda: self._show_stage(index)))
        panel.on_click(self._ui.shareCheckBox, self._toggle_share)
        panel.on_click(self._ui.histogramCheckBox, self._toggle_histogram)

    def refresh(self, obstacle: str | None) -> None:
        case, ui = self._panel.case, self._ui
        for control in (ui.histogramCheckBox, ui.shareCheckBox, ui.stageComboBox):
            allow(control, obstacle)
        if self._panel.job.running:
            return
        stage, share = (overlays.shown_stage(case), case.find("csf_share")) if case else (None, None)
        ui.stageComboBox.currentIndex = [None, *Stage].index(stage)
        ui.shareCheckBox.checked = share is not None and _foreground() is share
        chart = _chart_on_show()
        if chart and is_output(chart) and not (case and chart is case.find("chart")):
            self._close_histogram()  # it is another scan's
        ui.histogramCheckBox.checked = bool(case and case.find("chart") and _chart_on_show() is case.find("chart"))
        self._panel.watch(slicer.app.layoutManager().layoutLogic().GetLayoutNode(), "ModifiedEvent")
        if ui.histogramCheckBox.checked and not obstacle:
            self._panel.watch(red_slice(), "ModifiedEvent", then=self.follow_slice)

    def follow_slice(self) -> None:
        if self._ui.histogramCheckBox.checked and not self._plot_timer.isActive():
            self._plot_timer.start()

    def _plot(self) -> None:
        panel = self._panel
        if panel.case and not panel.job.running and panel.parent.isEntered:
            with panel.reporting():
                panel.run_soon(self._logic.plot_slice(panel.scan_node, red_centre_ras()), _show_chart)

    def _toggle_histogram(self) -> None:
        if not self._ui.histogramCheckBox.checked:
            self._close_histogram()
            return
        self._layout_before_plot = slicer.app.layoutManager().layout
        slicer.app.layoutManager().setLayout(slicer.vtkMRMLLayoutNode.SlicerLayoutFourUpPlotView)
        views.show_scan_slices(self._panel.chosen)
        self._plot()

    def _close_histogram(self) -> None:
        _show_chart(None)
        slicer.app.layoutManager().setLayout(self._layout_before_plot)

    def _toggle_share(self) -> None:
        if self._ui.shareCheckBox.checked:
            self._panel.run_soon(self._logic.show_csf_share(self._panel.scan_node), _show_share)
        else:
            self._panel.chosen.remove("csf_share")

    def _show_stage(self, index: int) -> None:
        if stage := [None, *Stage][index]:
            self._panel.run_soon(self._logic.show_stage(self._panel.scan_node, stage))
        else:
            self._panel.chosen.remove("stage")


def _foreground() -> Any:
    return slicer.mrmlScene.GetNodeByID(slice_layers().GetForegroundVolumeID() or "")


def _show_share(node: Any) -> None:
    slicer.util.setSliceViewerLayers(foreground=node, foregroundOpacity=_SHARE_OPACITY)


def _chart_on_show() -> Any:
    view = slicer.mrmlScene.GetFirstNodeByClass("vtkMRMLPlotViewNode")
    return view.GetPlotChartNode() if view and view.IsMappedInLayout() else None


def _show_chart(chart: Any) -> None:
    if view := slicer.mrmlScene.GetFirstNodeByClass("vtkMRMLPlotViewNode"):
        view.SetPlotChartNodeID(chart.GetID() if chart else None)
