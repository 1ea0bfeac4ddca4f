"""Warnings, refusals and news, shown in the panel rather than in a dialog."""

import html
from collections.abc import Iterable
from enum import Enum

import qt

from neuroct.panel.layout import reveal


class Tone(Enum):
    """Border colours that read on Slicer's light and dark styles."""

    NEWS = (60, 140, 220)
    WARNING = (235, 160, 0)
    ERROR = (220, 60, 60)


class Notice:
    """A tinted box of sentences in a label of the `.ui` file, hidden while there are none."""

    def __init__(self, label: qt.QLabel) -> None:
        self.label = label
        self.sentences: tuple[str, ...] = ()
        self._tone = Tone.WARNING
        label.setWordWrap(True)
        label.setTextFormat(qt.Qt.RichText)
        label.setTextInteractionFlags(qt.Qt.TextSelectableByMouse)
        label.hide()

    def show(self, sentences: Iterable[str], tone: Tone = Tone.WARNING) -> None:
        if (sentences := tuple(sentences), tone) == (self.sentences, self._tone):
            return  # a new style sheet would lay the whole panel out again
        self.sentences, self._tone = sentences, tone
        colour = ", ".join(map(str, tone.value))
        self.label.setStyleSheet(
            f"QLabel {{ border-left: 4px solid rgb({colour}); background: rgba({colour}, 40); padding: 5px; }}"
        )
        self.label.setText("".join(f'<p style="margin: 2px">{html.escape(text)}</p>' for text in self.sentences))
        self.label.setVisible(bool(self.sentences))
        if tone is Tone.ERROR:
            reveal(self.label)

    def clear(self) -> None:
        self.show(())
