"""Rows of text as table nodes."""

from collections.abc import Sequence
from typing import Any

from vtkmodules.vtkCommonCore import vtkStringArray
from vtkmodules.vtkCommonDataModel import vtkTable


def write_table(table_node: Any, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Replace the table's content, and lock it: its values are changed by measuring, not by typing."""
    table = vtkTable()
    for index, name in enumerate(header):
        column = vtkStringArray()
        column.SetName(name)
        for row in rows:
            column.InsertNextValue(row[index])
        table.AddColumn(column)
    table_node.SetAndObserveTable(table)
    table_node.SetUseColumnTitleAsColumnHeader(True)
    table_node.SetLocked(True)
