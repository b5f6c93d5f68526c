"""The widgets that show and edit one plug."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPalette, QWheelEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QSizePolicy, QWidget

from dgsim.graph import Attribute, Enum, Int
from dgsim.graph.numbers import Number
from dgsim_ui import theme
from dgsim_ui.attributes import wording
from dgsim_ui.attributes.subject import Shown, Subject
from dgsim_ui.session import Gesture

HEIGHT, _FIELD_WIDTH = 20, 94
MIXED = "mixed"
# The ground and the text.
COLOURS = {
    "keyed": (theme.KEYED, theme.LINE),
    "keyed now": (theme.KEYED_NOW, "white"),
    "connected": (theme.CONNECTED, theme.LINE),
    "locked": (theme.LOCKED, theme.TEXT),
}
_Role = QPalette.ColorRole


class Owner(Protocol):
    """The row that a control is in."""

    subject: Subject

    def attempt(self, edit: Callable[[], object]) -> bool:
        """Make an edit, or show why it is refused."""

    def forgive(self) -> None:
        """Take that message away."""


def tint(widget: QWidget, status: str, *, is_output: bool = False) -> None:
    palette = QPalette()
    palette.setColor(QPalette.ColorGroup.Disabled, _Role.ButtonText, QColor(theme.DIM_TEXT))
    if colours := COLOURS.get(status, (theme.WINDOW, theme.DIM_TEXT) if is_output else None):
        grounds, texts = (_Role.Base, _Role.Button), (_Role.Text, _Role.ButtonText, _Role.PlaceholderText)
        for roles, colour in zip((grounds, texts), colours, strict=True):
            for role in roles:
                palette.setColor(role, QColor(colour))
    widget.setPalette(palette)


def adopt(widget: QWidget, name: str) -> None:
    """The row's menu serves its controls, and finds their plugs by their names."""
    widget.setObjectName(name)
    widget.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
    widget.setFixedHeight(HEIGHT)


def narrow(widget: QWidget) -> None:
    """To the width of the first column of controls."""
    widget.setFixedWidth(_FIELD_WIDTH)
    widget.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)


class Drag:
    """Sets a number live, and ends as one undo step."""

    def __init__(self, owner: Owner, name: str) -> None:
        self._owner, self._name = owner, name
        self._gesture: Gesture | None = None

    @property
    def is_on(self) -> bool:
        return self._gesture is not None

    def begin(self) -> None:
        self._gesture = self._owner.subject.session.gesture()

    def move_to(self, number: float) -> None:
        subject = self._owner.subject
        attribute = subject.plug(self._name).attribute
        if (gesture := self._gesture) and isinstance(attribute, Number):
            value = attribute.received(number, attribute.name)
            self._owner.attempt(lambda: gesture.update(lambda: subject.set(self._name, value)))

    def end(self, *, keeps: bool = True) -> None:
        if gesture := self._gesture:
            self._gesture = None
            gesture.finish() if keeps else gesture.cancel()


class TextField(QLineEdit):
    def __init__(self, owner: Owner, name: str) -> None:
        super().__init__()
        adopt(self, name)
        self.setMinimumWidth(36)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._owner, self._name, self.shown = owner, name, Shown()
        self.editingFinished.connect(self.commit)

    def text_of(self, value: Any) -> str:
        return str(value)

    def value_of(self, text: str) -> Any:
        return text

    def present(self, shown: Shown) -> None:
        before, self.shown = self.shown, shown
        if (before.status, before.is_editable) != (shown.status, shown.is_editable) or before.value is None:
            tint(self, shown.status, is_output=not shown.is_editable)
            self.setReadOnly(not shown.is_editable)
        if not self.isModified():  # what is being typed outlasts a change of frame
            self.revert()

    def revert(self) -> None:
        shown = self.shown
        text = "" if shown.is_mixed or shown.value is None else self.text_of(shown.value)
        self.setPlaceholderText(MIXED if shown.is_mixed else "not simulated" if shown.is_pending else "")
        if text != self.text():
            self.setText(text)
            self.setCursorPosition(0)
        self.setModified(False)

    def commit(self) -> None:
        subject = self._owner.subject
        if not (self.isModified() and subject.nodes and subject.node.exists):
            return
        if self._owner.attempt(lambda: subject.set(self._name, self.value_of(self.text()))):
            self.setModified(False)
            self.present(subject.shown(self._name))
        elif not self.hasFocus():
            self.revert()  # the message stays, and quotes what was typed

    def focusOutEvent(self, event: Any) -> None:
        super().focusOutEvent(event)
        # Qt tells of no finished edit if nothing was typed since Enter was refused.
        if self.isModified() and event.reason() != Qt.FocusReason.PopupFocusReason:
            self.revert()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.revert()
            self._owner.forgive()
            self.clearFocus()
            return
        super().keyPressEvent(event)
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not self.isModified():
            self.clearFocus()  # so that Ctrl+Z and the other shortcuts reach the scene


class NumberField(TextField):
    """Shows its unit beside the number. A drag with Ctrl or the middle button changes it, as in Maya."""

    def __init__(self, owner: Owner, name: str, attribute: Attribute) -> None:
        super().__init__(owner, name)
        self._attribute, self._drag = attribute, Drag(owner, name)
        self.unit = ""
        self._origin = 0.0, 0.0  # of a drag: the place and the value

    def present(self, shown: Shown) -> None:
        super().present(shown)
        if self._attribute.unit:
            unit = wording.unit_text(self._attribute, self._owner.subject.node.graph.settings.linear_unit)
            if unit != self.unit:
                self.unit = unit
                self.update()

    def text_of(self, value: Any) -> str:
        return wording.number_text(value)

    def value_of(self, text: str) -> Any:
        edit = wording.parsed_edit(text)
        is_whole = isinstance(self._attribute, Int) and isinstance(edit, float) and edit.is_integer()
        return int(edit) if is_whole and isinstance(edit, float) else edit

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.unit:
            return
        taken = self.fontMetrics().horizontalAdvance(f"{self.text() or self.placeholderText()} {self.unit}")
        if taken < self.width() - 8:
            with QPainter(self) as painter:
                painter.setOpacity(0.6)
                painter.setPen(self.palette().color(_Role.Text))
                right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
                painter.drawText(self.rect().adjusted(0, 0, -4, 0), right, self.unit)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        has_control = event.modifiers() & Qt.KeyboardModifier.ControlModifier
        is_drag = event.button() == Qt.MouseButton.MiddleButton or has_control
        if is_drag and self.shown.is_editable and self.shown.value is not None:
            self._origin = event.position().x(), self.shown.value
            self._drag.begin()
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self._drag.is_on:
            return super().mouseMoveEvent(event)
        place, value = self._origin
        step = 0.1 if isinstance(self._attribute, Int) else 0.01 * (abs(value) or 1)
        self._drag.move_to(float(f"{value + step * (event.position().x() - place):.6g}"))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self._drag.is_on:
            return super().mouseReleaseEvent(event)
        self._drag.end()
        self.clearFocus()


class Switch(QCheckBox):
    def __init__(self, owner: Owner, name: str) -> None:
        super().__init__()
        adopt(self, name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # or the space bar would tick it, and not play
        self._owner, self._name, self.shown = owner, name, Shown()

    def nextCheckState(self) -> None:
        is_on = self.checkState() != Qt.CheckState.Checked
        self._owner.attempt(lambda: self._owner.subject.set(self._name, is_on))
        self.present(self._owner.subject.shown(self._name))

    def present(self, shown: Shown) -> None:
        if shown.status != self.shown.status:
            tint(self, shown.status)
        self.shown, state = shown, Qt.CheckState
        self.setEnabled(shown.is_editable)
        self.setCheckState(
            state.PartiallyChecked if shown.is_mixed else state.Checked if shown.value else state.Unchecked
        )


class Menu(QComboBox):
    """A drop-down list that lets the wheel scroll the panel."""

    def __init__(self, name: str, labels: dict[str, int]) -> None:
        super().__init__()
        adopt(self, name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        for label, number in labels.items():
            self.addItem(label, number)
        self.setPlaceholderText(MIXED)
        tint(self, "")
        self.shown = Shown()

    def minimumSizeHint(self) -> QSize:
        return QSize(40, HEIGHT)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def present(self, shown: Shown) -> None:
        if shown.status != self.shown.status:
            tint(self, shown.status)
        self.shown = shown
        self.setEnabled(shown.is_editable)
        self.setCurrentIndex(-1 if shown.is_mixed else self.findData(shown.value))


class Choice(Menu):
    def __init__(self, owner: Owner, name: str, attribute: Enum) -> None:
        super().__init__(name, attribute.labels)
        self._owner, self._name = owner, name
        self.activated.connect(self._choose)

    def _choose(self) -> None:
        self._owner.attempt(lambda: self._owner.subject.set(self._name, self.currentData()))
        self.present(self._owner.subject.shown(self._name))
