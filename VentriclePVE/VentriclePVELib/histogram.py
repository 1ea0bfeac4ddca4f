"""A slice's histogram and its model, as a plot chart."""

import re
from typing import Any

import numpy as np
import slicer

from neuroct.scene.case import Case
from neuroct.segments import Colour
from neuroct.ventricles import SliceFit

_GAUSSIAN_COLOURS = ((0.1, 0.45, 0.9), (0.15, 0.65, 0.3), (0.6, 0.4, 0.75))
_COUNTS_COLOUR, _SUM_COLOUR = (0.6, 0.6, 0.6), (0.0, 0.0, 0.0)
_PARTIAL_VOLUME_COLOUR, _THRESHOLD_COLOUR = (0.95, 0.55, 0.0), (0.85, 0.1, 0.1)


def write_histogram(case: Case, fit: SliceFit) -> Any:
    """Returns the chart. Counts are on a logarithmic axis, where a little CSF shows beside a lot of brain."""
    curves = {"Histogram": fit.counts, **fit.gaussians, "Sum": fit.total, "Partial volume": fit.partial_volume}
    colours = (_COUNTS_COLOUR, *_GAUSSIAN_COLOURS, _SUM_COLOUR, _PARTIAL_VOLUME_COLOUR)
    floor, top = 0.5, 2 * max(fit.counts.max(), fit.total.max(), 1)  # a logarithmic axis cannot take 0
    table = case.ensure("histogram_table", "vtkMRMLTableNode", "Slice histogram")
    columns = [fit.hu.astype(float), *(np.maximum(values, floor).astype(float) for values in curves.values())]
    marker = case.ensure("threshold_table", "vtkMRMLTableNode", "Slice threshold")
    chart = case.ensure("chart", "vtkMRMLPlotChartNode", "Slice histogram")
    with slicer.util.NodeModify(table), slicer.util.NodeModify(marker), slicer.util.NodeModify(chart):
        slicer.util.updateTableFromArray(table, columns, ["HU", *curves])
        ends = [np.full(2, fit.threshold_hu), np.array([floor, top])]
        slicer.util.updateTableFromArray(marker, ends, ["HU", "Threshold"])
        for name, colour in zip(curves, colours, strict=True):
            _plot(case, chart, table, name, colour)
        _plot(case, chart, marker, "Threshold", _THRESHOLD_COLOUR)
        chart.SetTitle(f"This slice: threshold {fit.threshold_hu:.1f} HU")
        chart.SetYAxisRange(1, top)
        chart.SetXAxisRange(fit.hu[0], fit.hu[-1])
        _style(chart)
    return chart


def _style(chart: Any) -> None:
    chart.SetXAxisTitle("HU")
    chart.SetYAxisTitle("Pixels per HU")
    chart.SetYAxisLogScale(True)
    chart.SetXAxisRangeAuto(False)
    chart.SetYAxisRangeAuto(False)
    chart.SetTitleFontSize(14)
    chart.SetLegendFontSize(11)
    chart.SetAxisTitleFontSize(12)
    chart.SetAxisLabelFontSize(11)


def _plot(case: Case, chart: Any, table: Any, column: str, colour: Colour) -> None:
    series = case.ensure("series_" + re.sub(r"\W", "", column), "vtkMRMLPlotSeriesNode", column)
    with slicer.util.NodeModify(series):
        series.SetAndObserveTableNodeID(table.GetID())
        series.SetXColumnName("HU")
        series.SetYColumnName(column)
        series.SetPlotType(series.PlotTypeScatter)
        series.SetColor(colour)
        series.SetMarkerStyle(series.MarkerStyleCircle if column == "Histogram" else series.MarkerStyleNone)
        series.SetMarkerSize(5)
        series.SetLineStyle(series.LineStyleNone if column == "Histogram" else series.LineStyleSolid)
    if not chart.HasPlotSeriesNodeID(series.GetID()):
        chart.AddAndObservePlotSeriesNodeID(series.GetID())
