"""What every row has: a label, a tooltip, a menu, and a place for a message."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QEvent, QPoint, QRect, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QHelpEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import (
    QHBoxLayout,
    QLabel,
    QMenu,
    QSizePolicy,
    QToolButton,
    QToolTip,
    QVBoxLayout,
    QWidget,
)

from dgsim import DgsimError
from dgsim.graph import Attribute, Plug
from dgsim_ui import theme
from dgsim_ui.attributes import plug_menu, wording
from dgsim_ui.attributes.controls import HEIGHT, TextField, adopt, tint
from dgsim_ui.attributes.subject import Subject, follows_time, is_changed
from dgsim_ui.messages import plain_label, tooltip

_LABEL_SHARE, _WIDEST_LABEL = 0.43, 220


def note_label(colour: str) -> QLabel:
    label = plain_label()
    label.setWordWrap(True)
    label.setStyleSheet(f"QLabel {{ color: {colour}; padding: 1px 4px 3px 12px; }}")
    label.setMinimumWidth(1)  # a long path must not widen the panel
    return label


def small_button(text: str, name: str, act: Callable[[], object], tip: str = "") -> QToolButton:
    button = QToolButton()
    adopt(button, name)
    button.setText(text)
    button.setToolTip(tooltip(tip))
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    button.clicked.connect(lambda: act())
    return button


def wide_button(name: str, act: Callable[[], object]) -> QToolButton:
    """Its text is cut short instead of widening the panel."""
    button = small_button("", name, act)
    button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    tint(button, "")
    return button


class Row(QWidget):
    """It paints its own label, which saves a widget and never takes a name for markup."""

    def __init__(self, subject: Subject, name: str, attribute: Attribute) -> None:
        super().__init__()
        self.setObjectName(name)
        self.subject, self.name, self.attribute = subject, name, attribute
        self.label = ""
        self.is_changed = False
        self.follows_time = False
        self.idle_reason = ""  # why it is greyed
        self.controls: list[tuple[str, Any]] = []  # each with its plug's name
        self.inner_rows: list[Row] = []
        self.is_inner = False
        self._refusal = self._failure = ""
        self._note: QLabel | None = None
        self._revision = 0  # of the scene when an edit was refused
        self.lines = QVBoxLayout(self)
        self.lines.setContentsMargins(0, 0, 0, 0)
        self.lines.setSpacing(2)
        self.line = QHBoxLayout()
        self.line.setSpacing(4)
        self.line.addStrut(HEIGHT)
        self.lines.addLayout(self.line)

    @property
    def message(self) -> str:
        return self._refusal or self._failure

    def add(self, name: str, control: QWidget, stretch: int = 1) -> None:
        self.controls.append((name, control))
        self.line.addWidget(control, stretch)

    def add_row(self, row: Row) -> None:
        row.is_inner = True
        self.inner_rows.append(row)
        self.lines.addWidget(row)

    def plug_names(self) -> list[str]:
        return [self.name]

    def label_text(self) -> str:
        index = None if self.attribute.per_instance else self.subject.plug(self.name).index
        return wording.label_of(self.attribute, self.subject.naming) if index is None else f"[{index}]"

    def has_changes(self, plugs: list[Plug]) -> bool:
        return any(map(is_changed, plugs))

    def show_values(self) -> str:
        """Bring the controls up to date, and return why a value cannot be read."""
        shown = {name: self.subject.shown(name) for name in {name for name, _ in self.controls}}
        for name, control in self.controls:
            control.present(shown[name])
        return next((it.error for it in shown.values() if it.error), "")

    def refresh(self) -> None:
        subject = self.subject
        plugs = [plug for name in self.plug_names() for plug in subject.plugs(name)]
        self.follows_time = any(map(follows_time, plugs))
        looks = self.label_text(), self.has_changes(plugs)
        if looks != (self.label, self.is_changed):
            self.label, self.is_changed = looks
            self.update()
        reasons = [wording.why_idle(self.attribute, node) for node in subject.nodes]
        if (reason := reasons[0] if all(reasons) else "") != self.idle_reason:
            self.idle_reason = reason
            self.setEnabled(not reason)
        if self._revision != subject.session.graph.revision:
            self._refusal = ""
        self._failure = self.show_values()
        for row in self.inner_rows:
            row.refresh()
        self._show_note()

    def follow_time(self) -> None:
        """The part of `refresh` that a change of frame calls for."""
        self._failure = self.show_values()
        for row in self.inner_rows:
            row.follow_time()
        self._show_note()

    def forget(self) -> None:
        """Drop what belongs to the node that was on show."""
        self._refusal = ""
        for _, control in self.controls:
            if isinstance(control, TextField):
                control.revert()
        for row in self.inner_rows:
            row.forget()

    def attempt(self, edit: Callable[[], object]) -> bool:
        try:
            edit()
            self._refusal = ""
        except DgsimError as error:
            self._refusal, self._revision = str(error), self.subject.session.graph.revision
        self._show_note()
        return not self._refusal

    def forgive(self) -> None:
        self._refusal = ""
        self._show_note()

    def _show_note(self) -> None:
        text = self.message or (self.idle_reason if self.attribute.inert and not self.is_inner else "")
        if text and not self._note:
            self._note = note_label(theme.DIM_TEXT if self.attribute.inert else theme.LEVELS["error"])
            self.lines.insertWidget(1, self._note)
        if self._note:
            self._note.setText(text)
            self._note.setVisible(bool(text))

    def help_text(self) -> str:
        return "\n\n".join(filter(None, [wording.description(self.attribute), self.idle_reason]))

    def fill_menu(self, menu: QMenu, name: str) -> None:
        plug_menu.fill(menu, self, name)

    def _label_width(self) -> int:
        return min(int(self.width() * _LABEL_SHARE), _WIDEST_LABEL)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.line.setContentsMargins(self._label_width() + 6, 0, 6, 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        area = QRect(6, 0, self._label_width() - 6, HEIGHT)
        text = self.fontMetrics().elidedText(self.label, Qt.TextElideMode.ElideMiddle, area.width())
        with QPainter(self) as painter:
            painter.setOpacity(1 if self.isEnabled() else 0.4)
            if self.is_changed and not self.is_inner:
                painter.fillRect(1, 3, 2, HEIGHT - 6, QColor(theme.CHANGED))
            # An array's elements are all set, so only the array itself is marked.
            is_marked = self.is_changed and not (self.is_inner and self.attribute.root.array)
            painter.setPen(
                QColor(theme.CHANGED if is_marked else theme.DIM_TEXT if self.is_inner else theme.TEXT)
            )
            painter.drawText(area, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, text)


class RowHolder(QWidget):
    """Gives the rows inside it their tooltips and menus, which a greyed row could not do for itself."""

    def _row_at(self, place: QPoint) -> Row | None:
        widget = self.childAt(place)
        while widget is not None and not isinstance(widget, Row):
            widget = widget.parentWidget()
        return widget

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if row := self._row_at(event.pos()):
            clicked, menu = self.childAt(event.pos()), plug_menu.new_menu(self)
            row.fill_menu(menu, next((name for name, it in row.controls if it is clicked), row.name))
            menu.popup(event.globalPos())

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            row = self._row_at(event.pos())
            QToolTip.showText(event.globalPos(), tooltip(row.help_text() if row else ""), self)
            return True
        return super().event(event)
