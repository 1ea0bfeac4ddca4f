"""Keeps text readable, and news in sight, in Slicer's scrolling module panel."""

import qt


class _HeightKeeper(qt.QObject):
    def __init__(self, label: qt.QLabel) -> None:
        qt.QObject.__init__(self, label)
        self._fitted: tuple[int, str] | None = None

    def eventFilter(self, label: qt.QLabel, event: qt.QEvent) -> bool:
        if event.type() == qt.QEvent.Paint and self._fitted != (label.width, label.text):
            self._fitted = label.width, label.text
            label.setMinimumHeight(0)
            label.setMinimumHeight(max(label.heightForWidth(label.width), 0))
        return False


def keep_whole(label: qt.QLabel) -> qt.QObject:
    """The panel allows a wrapped label one line, and overlaps its neighbours for the rest. Keep what is returned.

    The width that a long text asks for would also widen the panel for good, at the cost of the views.
    """
    policy = label.sizePolicy
    policy.setHorizontalPolicy(qt.QSizePolicy.Ignored)
    label.setSizePolicy(policy)
    keeper = _HeightKeeper(label)
    label.installEventFilter(keeper)
    return keeper


def reveal(widget: qt.QWidget) -> None:
    """Scroll the panel, if need be, to a widget that has just been shown."""
    area = widget.parent()
    while area is not None and not area.inherits("QScrollArea"):
        area = area.parent()
    if area is not None:
        qt.QTimer.singleShot(0, lambda: area.ensureWidgetVisible(widget, 0, 0))
