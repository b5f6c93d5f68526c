"""The one dialog in which any command's options are chosen."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from dgsim import DgsimError
from dgsim_ui import theme
from dgsim_ui.menus.fields import Field
from dgsim_ui.menus.item import Flags, Option
from dgsim_ui.messages import menu_text, plain_label
from dgsim_ui.window import Editor

_WIDTH, _MOST_ROWS = 460, 12


def paragraph(text: str, colour: str) -> QLabel:
    label = plain_label(text)
    label.setWordWrap(True)
    label.setStyleSheet(f"color: {colour}")
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return label


class OptionsDialog(QDialog):
    """It leaves the editor usable, so the selection can change. An error from `act` keeps it open."""

    def __init__(
        self, editor: Editor, title: str, doc: str, options: Sequence[Option], act: Callable[[Flags], object]
    ) -> None:
        fields = {option.name: Field(editor, option) for option in options}  # may refuse the selection
        super().__init__(editor)
        self.setWindowTitle(title)
        self.setObjectName(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.fields, self._act = fields, act
        self.error = paragraph("", theme.LEVELS["error"])
        self.error.hide()
        self.ok_button = QPushButton(menu_text(title))
        self.reset_button = QPushButton("Reset", autoDefault=False)
        self.close_button = QPushButton("Cancel", autoDefault=False)
        self.ok_button.clicked.connect(self.accept)
        self.reset_button.clicked.connect(lambda: self.show_values({o.name: o.default for o in options}))
        self.close_button.clicked.connect(self.reject)

        column = QVBoxLayout(self)
        column.setSpacing(10)
        column.addWidget(paragraph(doc, theme.DIM_TEXT))
        column.addWidget(self._rows())
        column.addWidget(self.error)
        column.addStretch()
        column.addLayout(buttons := QHBoxLayout())
        buttons.addWidget(self.reset_button)
        buttons.addStretch()
        buttons.addWidget(self.ok_button)
        buttons.addWidget(self.close_button)
        self.ok_button.setDefault(True)
        self.setMinimumWidth(_WIDTH)
        self.resize(_WIDTH, self.heightForWidth(_WIDTH))
        next(iter(fields.values()), self.ok_button).setFocus()

    def _rows(self) -> QWidget:
        rows = QWidget()
        self.form = QFormLayout(rows)
        self.form.setContentsMargins(0, 0, 0, 0)
        self.form.setVerticalSpacing(4)
        self.form.setLabelAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        units = [field.unit.sizeHint().width() for field in self.fields.values() if field.option.unit]
        for field in self.fields.values():
            field.unit.setFixedWidth(max(units, default=0))
            field.unit.setVisible(bool(units))
            self.form.addRow(plain_label(field.label), field)
        if len(self.fields) <= _MOST_ROWS:
            return rows
        self.form.setContentsMargins(0, 0, 6, 0)
        scroller = QScrollArea(widgetResizable=True)
        scroller.setWidget(rows)
        scroller.setMinimumHeight(rows.sizeHint().height() * _MOST_ROWS // len(self.fields))
        return scroller

    def show_values(self, values: Flags) -> None:
        for name, value in values.items():
            self.fields[name].show_value(value)

    def values(self) -> Flags:
        """Of the options that have one."""
        return {name: value for name, field in self.fields.items() if (value := field.value()) is not None}

    def show_error(self, text: str) -> None:
        self.error.setText(text)
        self.error.setVisible(bool(text))
        self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))

    def accept(self) -> None:
        try:
            self._act(self.values())
        except DgsimError as error:
            self.show_error(str(error))
        else:
            super().accept()
