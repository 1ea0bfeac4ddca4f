"""The diameter along the parent artery, as a chart in the panel."""

from typing import Any

import ctk
import numpy as np
import qt
from numpy.typing import ArrayLike
from slicer.i18n import tr as _
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkChartsCore import vtkAxis, vtkChart
from vtkmodules.vtkCommonDataModel import vtkTable

from neuroct.aneurysm.planning import Profile
from neuroct.segments import Colour

_LEAST_HEIGHT = 100
_HEADROOM, _MOST_TICKS = 1.25, 5
_ARTERY, _NECK, _HANDLE, _SLICE = (0.75, 0.15, 0.15), (0.1, 0.65, 0.85), (0.1, 0.65, 0.1), (0.85, 0.7, 0.0)


class DiameterPlot:
    """The stretch beneath the neck is blue. Upright lines stand for the handles and the slice that follows."""

    def __init__(self, area: qt.QWidget) -> None:
        self.view = ctk.ctkVTKChartView()
        self.view.setMinimumHeight(_LEAST_HEIGHT)
        layout = qt.QVBoxLayout(area)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.view)
        self.chart = self.view.chart()
        self.chart.SetInteractive(False)
        self._shown: Any = None

    def show(self, profile: Profile, handles_mm: list[float], slice_mm: float | None) -> None:
        if self._shown == (shown := (profile, handles_mm, slice_mm)):
            return
        self._shown, line = shown, profile.line
        top_mm, neck = _HEADROOM * line.diameter_range_mm[1], line.part(*profile.neck_mm)
        self.chart.ClearPlots()
        self._add(line.along_mm, 2 * line.radii_mm, _ARTERY, 2)
        self._add(profile.neck_mm[0] + neck.along_mm, 2 * neck.radii_mm, _NECK, 5)
        for along_mm in handles_mm:
            self._add([along_mm] * 2, [0, top_mm], _HANDLE, 2)
        if slice_mm is not None:
            self._add([slice_mm] * 2, [0, top_mm], _SLICE, 2)
        self._set_axis(vtkAxis.BOTTOM, _("From proximal to distal (mm)"), line.length_mm)
        self._set_axis(vtkAxis.LEFT, _("Diameter (mm)"), top_mm)
        ticks_mm = np.arange(0, top_mm, np.ceil(top_mm / _MOST_TICKS))  # on so short an axis, VTK labels only 0
        self.chart.GetAxis(vtkAxis.LEFT).SetCustomTickPositions(numpy_to_vtk(ticks_mm, deep=True))
        self.chart.GetScene().SetDirty(True)

    def _add(self, xs: ArrayLike, ys: ArrayLike, colour: Colour, width: float) -> None:
        table = vtkTable()
        for name, values in (("Along", xs), ("Diameter", ys)):
            column = numpy_to_vtk(np.array(values, float), deep=True)
            column.SetName(name)
            table.AddColumn(column)
        plot = self.chart.AddPlot(vtkChart.LINE)
        plot.SetInputData(table, 0, 1)
        plot.SetColorF(*colour)
        plot.SetWidth(width)

    def _set_axis(self, side: int, title: str, end_mm: float) -> None:
        axis = self.chart.GetAxis(side)
        axis.SetTitle(title)
        axis.GetTitleProperties().SetBold(False)
        axis.SetBehavior(vtkAxis.FIXED)
        axis.SetRange(0, end_mm)
