"""The rows for what is too large for a field: matrices, lists of numbers, meshes and links."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPlainTextEdit, QVBoxLayout

from dgsim import DgsimError
from dgsim.graph import Attribute, IntArray, Matrix, Plug
from dgsim_ui import theme
from dgsim_ui.attributes import wording
from dgsim_ui.attributes.controls import MIXED, TextField, tint
from dgsim_ui.attributes.row import Row, note_label, small_button, wide_button
from dgsim_ui.attributes.subject import Shown, Subject, source_of
from dgsim_ui.messages import menu_text

_MOST_IN_A_FIELD = 24
_MOST_IN_A_DIALOG = 50_000
_RUN = re.compile(r"(\d{1,7}):(\d{1,7})")


def numbers_text(values: np.ndarray, between_rows: str) -> str:
    """Exact, so that editing one number leaves the others as they were."""
    rows = values.reshape(len(values), -1).tolist() if values.size else []
    return between_rows.join(" ".join(repr(it).removesuffix(".0") for it in row) for row in rows)


def parsed_numbers(text: str, attribute: Attribute) -> list[Any]:
    """Separated by spaces or commas. Whole numbers may come as runs, such as 3:7."""
    numbers: list[float] = []
    for word in re.findall(r"[^\s,;\[\]()]+", text):
        if isinstance(attribute, IntArray) and (run := _RUN.fullmatch(word)):
            numbers += range(int(run[1]), int(run[2]) + 1)
        else:
            number = wording.parsed_number(word)
            numbers.append(int(number) if isinstance(attribute, IntArray) and number.is_integer() else number)
    if not (row := getattr(attribute, "row", ())):
        return numbers
    if len(numbers) % row[0]:
        raise DgsimError(f"{attribute.name} cannot be {len(numbers)} numbers; give rows of {row[0]}.")
    return np.reshape(numbers, (-1, *row)).tolist()


class NumbersField(TextField):
    def __init__(self, row: Row) -> None:
        super().__init__(row, row.name)
        self._attribute = row.attribute

    def _fits(self, value: np.ndarray) -> bool:
        return value.size <= _MOST_IN_A_FIELD and not isinstance(self._attribute, Matrix)

    def text_of(self, value: np.ndarray) -> str:
        if self._fits(value):
            return numbers_text(value, " " if value.ndim == 1 else ", ")
        if isinstance(self._attribute, Matrix):
            is_identity = np.array_equal(value, np.eye(4))
            return "identity" if is_identity else " ".join(f"{it + 0.0:.3g}" for it in value.flat)
        return wording.summary(value)

    def value_of(self, text: str) -> Any:
        return parsed_numbers(text, self._attribute)

    def present(self, shown: Shown) -> None:
        super().present(shown)
        self.setReadOnly(not shown.is_editable or shown.value is None or not self._fits(shown.value))


class NumbersRow(Row):
    """A short list is edited in place, and a long one or a matrix as text in a window."""

    def __init__(self, subject: Subject, name: str, attribute: Attribute) -> None:
        super().__init__(subject, name, attribute)
        self.field = NumbersField(self)
        self.add(name, self.field)
        self.line.addWidget(small_button("…", "edit", lambda: self.attempt(self._open), "Show every number."))

    def _open(self) -> None:
        if (value := self.field.shown.value) is None:
            return
        if value.size > _MOST_IN_A_DIALOG:
            raise DgsimError(f"{value.size:,} numbers are too many to show; use getAttr and setAttr.")
        NumbersDialog(self, numbers_text(value, "\n")).open()


class NumbersDialog(QDialog):
    def __init__(self, row: NumbersRow, text: str) -> None:
        super().__init__(row)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(str(row.subject.plug(row.name)))
        self.resize(420, 300)
        self._row, is_editable = row, row.field.shown.is_editable
        self.text = QPlainTextEdit()
        self.text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.text.setPlainText(text)
        self.text.setReadOnly(not is_editable)
        self.problem = note_label(theme.LEVELS["error"])
        kinds = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel if is_editable else kinds.Close)
        self.buttons.accepted.connect(self._apply)
        self.buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        for widget in (self.text, self.problem, self.buttons):
            layout.addWidget(widget)

    def _apply(self) -> None:
        row = self._row
        try:
            row.subject.set(row.name, parsed_numbers(self.text.toPlainText(), row.attribute))
        except DgsimError as error:
            self.problem.setText(str(error))
        else:
            self.accept()


class LinkRow(Row):
    """A mesh, a link or a message: it names the other end, and a click goes there. It computes nothing."""

    def __init__(self, subject: Subject, name: str, attribute: Attribute) -> None:
        super().__init__(subject, name, attribute)
        self.button = wide_button(name, self._follow)
        self.line.addWidget(self.button, 1)
        self._status = ""

    def _other_end(self, plug: Plug) -> Plug | None:
        return source_of(plug) or next(iter(plug.destinations), None)

    def _follow(self) -> None:
        if other := self._other_end(self.subject.plug(self.name)):
            self.subject.go_to(other.node)

    def show_values(self) -> str:
        plug, *others = self.subject.plugs(self.name)
        other = self._other_end(plug)
        if any(source_of(it) is not source_of(plug) for it in others):
            text = MIXED
        elif other:
            text = f"{'from' if source_of(plug) else 'to'} {other.node.name}"
        else:
            text = wording.summary(plug.stored_value) or "not connected"
        self.button.setText(menu_text(text))
        self.button.setEnabled(other is not None)
        if (status := self.subject.status(plug)) != self._status:
            self._status = status
            tint(self.button, status)
        return ""
