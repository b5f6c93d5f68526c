"""The widget for one option."""

from __future__ import annotations

import math
import re
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QHBoxLayout, QLineEdit, QToolButton, QWidget

from dgsim import DgsimError
from dgsim_ui import theme
from dgsim_ui.menus.files import choose_file
from dgsim_ui.menus.item import Option
from dgsim_ui.messages import plain_label, tooltip
from dgsim_ui.window import Editor


def title_case(name: str) -> str:
    """`pointToSurface` as "Point to Surface"."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:1].upper() + name[1:])
    return re.sub(r" (To|On) ", lambda match: match[0].lower(), words)


class Field(QWidget):
    """`input` is its check box, combo box or line edit, and has the option's name as its object name."""

    edited = Signal()
    browsed = Signal(Path)

    def __init__(self, editor: Editor, option: Option) -> None:
        super().__init__()
        self.option, self.label = option, option.label or title_case(option.name)
        self._editor = editor
        self.input: Any = self._make_input()
        self.input.setObjectName(option.name)
        self.setToolTip(tooltip(option.doc))
        self.setFocusProxy(self.input)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.input, 1)
        if option.files:
            row.addWidget(browse := QToolButton(text="…", toolTip="Browse"))
            browse.clicked.connect(self.browse)
            self.browsed.connect(self.show_value)
        self.unit = plain_label(option.unit)
        self.unit.setStyleSheet(f"color: {theme.DIM_TEXT}")
        row.addWidget(self.unit)
        self.show_value(option.default)

    def _make_input(self) -> QWidget:
        option = self.option
        if option.kind == "switch":
            switch = QCheckBox()
            switch.toggled.connect(self.edited)
            return switch
        if option.kind != "choice":
            line = QLineEdit(placeholderText="" if option.is_required else option.hint)
            line.textChanged.connect(self.edited)
            return line
        choices = option.choices(self._editor.session) if callable(option.choices) else option.choices
        if not choices:
            raise DgsimError(f"There is no {self.label.lower()} to choose.")
        box = QComboBox(maxVisibleItems=24)
        if option.default is None and not option.is_required:
            box.addItem(option.hint, None)
        for choice in choices:
            box.addItem(("on" if choice else "off") if isinstance(choice, bool) else str(choice), choice)
        box.currentIndexChanged.connect(self.edited)
        return box

    def browse(self) -> None:
        choose_file(
            self._editor,
            self.window().windowTitle(),
            self.option.files,
            self.browsed.emit,
            is_written=self.option.kind == "save",
            start=self.input.text(),
            parent=self.window(),
        )

    def show_value(self, value: Any) -> None:
        if self.option.kind == "switch":
            self.input.setChecked(bool(value))
        elif self.option.kind == "choice":
            self.input.setCurrentIndex(0 if value is None else max(self.input.findData(value), 0))
        else:
            parts = () if value is None else value if isinstance(value, tuple) else (value,)
            self.input.setText(" ".join(map(str, parts)))

    def value(self) -> Any:
        """Its default if it is empty."""
        option = self.option
        if option.kind == "switch":
            return self.input.isChecked()
        if option.kind == "choice":
            return self.input.currentData()
        if not (text := self.input.text().strip()):
            if option.is_required:
                raise DgsimError(f"{self.label} is empty; fill it in.")
            return option.default
        if option.kind == "number":
            return self._numbers(text, 1, "a number")[0]
        return self._numbers(text, 3, "three numbers") if option.kind == "vector" else text

    def _numbers(self, text: str, count: int, wanted: str) -> tuple[float, ...]:
        try:
            numbers = [float(word) for word in text.replace(",", " ").split()]
        except ValueError:
            numbers = []
        if len(numbers) != count or not all(map(math.isfinite, numbers)):
            raise DgsimError(f"{self.label} cannot be '{text}'; give {wanted}.")
        return tuple(int(n) if n.is_integer() and abs(n) < 1e15 else n for n in numbers)
