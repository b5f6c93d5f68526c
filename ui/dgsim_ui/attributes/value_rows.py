"""The rows for single values: numbers, switches, enums, text, paths, vectors and colours."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import QColorDialog, QFileDialog

from dgsim.graph import Attribute, Bool, Enum, FilePath
from dgsim.graph.numbers import Number
from dgsim_ui.attributes.controls import Choice, NumberField, Switch, TextField, narrow
from dgsim_ui.attributes.row import Row, small_button
from dgsim_ui.attributes.slider import Slider, soft_range
from dgsim_ui.attributes.subject import Subject


def child_name(name: str, child: Attribute) -> str:
    return f"{name}.{child.name}"


def is_vector(attribute: Attribute) -> bool:
    return 2 <= len(attribute.children) <= 3 and all(
        isinstance(child, Number) and not isinstance(child, Bool | Enum) and not child.array
        for child in attribute.children
    )


class ValueRow(Row):
    def __init__(self, subject: Subject, name: str, attribute: Attribute) -> None:
        super().__init__(subject, name, attribute)
        self.slider: Slider | None = None
        self.field: TextField | Switch | Choice
        if isinstance(attribute, Bool):
            self.field = Switch(self, name)
            self.add(name, self.field, 0)
            self.line.addStretch(1)
        elif isinstance(attribute, Enum):
            self.field = Choice(self, name, attribute)
            self.add(name, self.field)
        elif isinstance(attribute, Number):
            self.field = NumberField(self, name, attribute)
            narrow(self.field)
            self.add(name, self.field, 0)
            if attribute.input and (usual := soft_range(attribute)):
                self.slider = Slider(self, name, attribute, usual)
                self.add(name, self.slider)
            else:
                self.line.addStretch(1)
        else:
            self.field = TextField(self, name)
            self.add(name, self.field)
            if isinstance(attribute, FilePath) and attribute.input:
                self.line.addWidget(small_button("…", "browse", self._browse, "Choose a file."))

    def _browse(self) -> None:
        dialog = QFileDialog(self, self.label, self.subject.plug(self.name).stored_value)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        dialog.fileSelected.connect(lambda path: self.attempt(lambda: self.subject.set(self.name, path)))
        dialog.open()


class VectorRow(Row):
    def __init__(self, subject: Subject, name: str, attribute: Attribute) -> None:
        super().__init__(subject, name, attribute)
        self.fields = [NumberField(self, child_name(name, child), child) for child in attribute.children]
        for field in self.fields:
            self.add(field.objectName(), field)


class ColourRow(VectorRow):
    def __init__(self, subject: Subject, name: str, attribute: Attribute) -> None:
        super().__init__(subject, name, attribute)
        self.swatch = small_button("", "swatch", self._pick, "Pick a colour.")
        self.line.insertWidget(0, self.swatch)
        self._colour = QColor()

    def show_values(self) -> str:
        failure = super().show_values()
        colour = colour_of([field.shown.value or 0 for field in self.fields])
        if colour != self._colour:
            self._colour, picture = colour, QPixmap(32, 32)
            picture.fill(colour)
            icon = QIcon(picture)
            icon.addPixmap(picture, QIcon.Mode.Disabled)
            self.swatch.setIcon(icon)
        self.swatch.setEnabled(all(field.shown.is_editable for field in self.fields))
        return failure

    def _pick(self) -> None:
        def choose(colour: QColor) -> None:
            parts = tuple(round(part, 4) for part in (colour.redF(), colour.greenF(), colour.blueF()))
            self.attempt(lambda: self.subject.set(self.name, parts))

        dialog = QColorDialog(self._colour, self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.colorSelected.connect(choose)
        dialog.open()


def colour_of(parts: Sequence[float]) -> QColor:
    return QColor.fromRgbF(*(min(max(part, 0), 1) for part in parts))
