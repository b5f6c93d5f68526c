"""The examples, as a sheet of pictures."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from importlib.resources import files

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QAbstractButton, QDialog, QGridLayout, QHBoxLayout, QPushButton, QVBoxLayout

from dgsim.cmds.examples import EXAMPLES
from dgsim_ui import theme
from dgsim_ui.menus.dialog import paragraph
from dgsim_ui.window import Editor

_COLUMNS, _WIDTH, _PICTURE, _CAPTION = 5, 200, 150, 44


class Card(QAbstractButton):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setObjectName(name)
        self.setText(EXAMPLES[name].title)
        self.setFixedSize(QSize(_WIDTH, _PICTURE + _CAPTION))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.picture = QPixmap(str(files(__package__) / "pictures" / f"{name}.jpg"))
        self._summary = EXAMPLES[name].summary

    def paintEvent(self, event: QPaintEvent) -> None:
        painter = QPainter(self)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        is_lit = self.underMouse() or self.hasFocus()
        painter.fillRect(self.rect(), QColor(theme.RAISED if is_lit else theme.WINDOW))
        painter.drawPixmap(QRect(0, 0, _WIDTH, _PICTURE), self.picture)
        if is_lit:
            painter.fillRect(0, self.height() - 2, _WIDTH, 2, QColor(theme.ACCENT))
        painter.setPen(QColor(theme.TEXT if is_lit else theme.DIM_TEXT))
        summary = self.fontMetrics().elidedText(self._summary, Qt.TextElideMode.ElideRight, _WIDTH - 8)
        painter.drawText(7, _PICTURE + 35, summary)
        font = painter.font()
        font.setBold(True)
        painter.setFont(font)
        painter.setPen(QColor(theme.TEXT))
        painter.drawText(7, _PICTURE + 18, self.text())


class Gallery(QDialog):
    def __init__(self, editor: Editor, open_example: Callable[[str], object]) -> None:
        super().__init__(editor)
        self.setWindowTitle("Examples")
        self.setObjectName("Examples")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._editor, self._open_example = editor, open_example
        self.cards = {name: Card(name) for name in EXAMPLES}
        column = QVBoxLayout(self)
        column.setSizeConstraint(QVBoxLayout.SizeConstraint.SetFixedSize)
        column.setSpacing(10)
        column.addWidget(paragraph("Open an example, play it, and change anything in it.", theme.TEXT))
        column.addLayout(grid := QGridLayout())
        for number, (name, card) in enumerate(self.cards.items()):
            card.clicked.connect(partial(self._choose, name))
            grid.addWidget(card, *divmod(number, _COLUMNS))
        column.addLayout(footer := QHBoxLayout())
        hint = "Or drop an OBJ or USD file on the window. Help > Examples shows these again."
        footer.addWidget(paragraph(hint, theme.DIM_TEXT), 1)
        footer.addWidget(close := QPushButton("Close"))
        close.clicked.connect(self.reject)
        close.setFocus()

    def _choose(self, name: str, *_: object) -> None:
        self.accept()
        with self._editor.session.telling_errors():
            self._open_example(name)
