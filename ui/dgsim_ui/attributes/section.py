"""A collapsible section: its title bar and its rows."""

from __future__ import annotations

from PySide6.QtCore import QPointF, QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QVBoxLayout, QWidget

from dgsim.nodes.nucleus.maps import Maps
from dgsim_ui import theme
from dgsim_ui.attributes.entries import (
    Entry,
)
from dgsim_ui.attributes.map_row import MapRow
from dgsim_ui.attributes.nested_rows import make_row
from dgsim_ui.attributes.row import Row
from dgsim_ui.attributes.subject import Subject


class Header(QAbstractButton):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.setObjectName(title)
        self.setAccessibleName(title)
        self.setCheckable(True)
        self.setFixedHeight(22)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.has_changes = False

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), QColor(theme.RAISED))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.DIM_TEXT))
            corners = [(7, 9), (15, 9), (11, 14)] if self.isChecked() else [(9, 7), (9, 15), (14, 11)]
            painter.drawPolygon([QPointF(*corner) for corner in corners])
            if self.has_changes:
                painter.setBrush(QColor(theme.CHANGED))
                painter.drawEllipse(QPointF(self.width() - 12, 11), 2.5, 2.5)
            font = self.font()
            font.setBold(True)
            painter.setFont(font)
            painter.setPen(QColor(theme.TEXT))
            area = QRect(22, 0, self.width() - 42, self.height())
            painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, self.objectName())


class Section:
    def __init__(self, title: str, entries: list[Entry], column: QVBoxLayout) -> None:
        self.entries = entries
        self.rows: dict[Entry, Row] = {}
        self.header, self.body = Header(title), QWidget()
        self.lines = QVBoxLayout(self.body)
        self.lines.setContentsMargins(0, 2, 0, 4)
        self.lines.setSpacing(2)
        column.addWidget(self.header)
        column.addWidget(self.body)
        self.body.hide()

    def build(self, entry: Entry, subject: Subject) -> Row:
        row = MapRow(subject, entry) if isinstance(entry, Maps) else make_row(subject, entry.name)
        above = self.entries[: self.entries.index(entry)]
        self.lines.insertWidget(sum(it in self.rows for it in above), row)
        self.rows[entry] = row
        return row
