"""The Tool Settings dock: a page for each tool."""

from __future__ import annotations

import contextlib

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QFormLayout, QLabel, QPushButton, QScrollArea, QVBoxLayout, QWidget

from dgsim import DgsimError
from dgsim.cmds.painting import AXES
from dgsim.geometry.brush import FALLOFFS, OPERATIONS
from dgsim_ui import theme
from dgsim_ui.messages import plain_label
from dgsim_ui.session import Changes
from dgsim_ui.tools.fields import Number, button, choice, row, switch
from dgsim_ui.tools.options import RADII
from dgsim_ui.tools.toolbox import Choice, Toolbox
from dgsim_ui.window import Editor

_LABEL_WIDTH = 72
_HINTS = {
    "select": "Shift toggles, Ctrl takes away, and Ctrl+Shift adds. F9 picks vertices and F8 objects. "
    "Double-click an edge for its loop.",
    "move": "Drag an arrow, a plane or the centre. The middle button drags the last of those from anywhere. "
    "Esc takes a drag back.",
    "paint": "Hold B and drag sideways for the radius. Shift smooths, and Ctrl paints the opposite. "
    "Esc takes a stroke back, and Q puts the brush down.",
}


class ToolSettings(QScrollArea):
    def __init__(self, editor: Editor, toolbox: Toolbox) -> None:
        super().__init__()
        self._editor, self._toolbox = editor, toolbox
        self._sections: list[tuple[QWidget, tuple[str, ...]]] = []
        self._choices: list[Choice] = []
        body = QWidget()
        self._column = QVBoxLayout(body)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(0)
        self._add_move()
        self._add_selection()
        self._add_paint()
        self._hint = _note(theme.DIM_TEXT)
        self._hint.setContentsMargins(10, 6, 10, 6)
        self._column.addWidget(self._hint)
        self._column.addStretch()
        self.setWidget(body)
        self.setWidgetResizable(True)
        toolbox.tool_changed.connect(self._refresh)
        toolbox.map.changed.connect(self._show_remark)
        editor.session.changed.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def _add_move(self) -> None:
        form = self._section("Move", "move")
        _add(form, "Keyed", switch(self._toolbox.options, "keys_moves", "Set a key where there are keys"))

    def _add_selection(self) -> None:
        form = self._section("Selection", "select", "move")
        self.summary = _note(theme.TEXT)
        _add(form, "Selected", self.summary)
        _add(form, "Depth", switch(self._toolbox.options, "selects_through", "Select hidden vertices too"))
        for label, names in (("Change", "Grow,Shrink,Inverse"), ("Extend to", "Edge Loop,Border,Shell")):
            _add(form, label, row(*(self._button(name, f"Select/{name}") for name in names.split(","))))
        _add(form, "Group", row(self._button("Save as Vertex Group…", "Select/Save as Vertex Group…")))

    def _add_paint(self) -> None:
        options = self._toolbox.options
        form = self._section("Map", "paint")
        self._mesh, self.maps, self.remark = _note(theme.TEXT), QComboBox(), _note(theme.LEVELS["warning"])
        self.maps.setMaxVisibleItems(40)
        self.maps.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.maps.activated.connect(lambda index: self._toolbox.paint(*self._choices[index][1:]))
        _add(form, "Mesh", self._mesh)
        _add(form, "Map", self.maps)
        form.addRow(self.remark)
        form = self._section("Paint", "paint")
        _add(form, "Operation", choice(options, "operation", OPERATIONS))
        self._value = Number(options, "value", -1e6, 1e6)
        options.changed.connect(lambda: self._value.setEnabled(options.now.operation != "smooth"))
        self._value.setEnabled(options.now.operation != "smooth")
        _add(form, "Value", self._value)
        _add(form, "Opacity", Number(options, "opacity", 0, 1))
        _add(form, "", row(self._button("Flood", "Maps/Flood")))
        form = self._section("Brush", "paint")
        self._radius = Number(options, "radius", *RADII)
        _add(form, "Radius", self._radius)
        _add(form, "Falloff", choice(options, "falloff", FALLOFFS))
        _add(form, "Depth", switch(options, "paints_through", "Paint far sides and other layers too"))
        form = self._section("Mirror", "paint")
        _add(form, "Axis", choice(options, "mirror_axis", AXES))
        _add(form, "Strokes", switch(options, "mirrors_strokes", "Mirror while painting"))
        copies = (self._button(f"Copy {way}", f"Maps/Mirror {way}") for way in ("+ to -", "- to +"))
        _add(form, "Whole map", row(*copies))

    def _section(self, title: str, *tools: str) -> QFormLayout:
        section, heading, form = QWidget(), plain_label(title), QFormLayout()
        heading.setStyleSheet(f"background: {theme.RAISED}; font-weight: bold; padding: 3px 6px;")
        form.setContentsMargins(8, 6, 10, 8)
        form.setVerticalSpacing(4)
        form.setHorizontalSpacing(8)
        layout = QVBoxLayout(section)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(heading)
        layout.addLayout(form)
        self._column.addWidget(section)
        self._sections.append((section, tools))
        return form

    def _button(self, text: str, path: str) -> QPushButton:
        made = button(text, path)
        made.clicked.connect(self._editor.action(path).trigger)
        return made

    def _follow(self, changes: Changes) -> None:
        if changes.any_of("selection", "node", "set", "connection"):
            self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        toolbox = self._toolbox
        for section, tools in self._sections:
            section.setVisible(toolbox.current in tools)
        self._hint.setText(_HINTS[toolbox.current])
        selection = toolbox.session.graph.selection
        vertices = sum(len(item.vertices or ()) for item in selection)
        objects = sum(item.vertices is None for item in selection)
        counts = (objects, "object", "objects"), (vertices, "vertex", "vertices")
        parts = [f"{count:,} {one if count == 1 else many}" for count, one, many in counts if count]
        self.summary.setText(", ".join(parts) or "Nothing")
        self._show_maps()

    def _show_maps(self) -> None:
        map_ = self._toolbox.map
        if not (map_.target and map_.shape and map_.shape.exists):
            return
        with contextlib.suppress(DgsimError):  # the remark tells of it
            choices = self._toolbox.choices(map_.target.geometry)
            if choices != self._choices:
                self._choices = choices
                self.maps.clear()
                self.maps.addItems([label for label, _, _ in choices])
        keys, key = [it[1:] for it in self._choices], (map_.target.node, map_.target.name)
        self.maps.setCurrentIndex(keys.index(key) if key in keys else -1)
        self._mesh.setText(str(map_.shape.parent or map_.shape))
        self._radius.set_soft_max(map_.size / 4)
        self._show_remark()

    def _show_remark(self) -> None:
        if self.isVisible():
            self.remark.setText(self._toolbox.map.remark())
            self.remark.setVisible(bool(self.remark.text()))


def _add(form: QFormLayout, text: str, field: QWidget) -> None:
    label = plain_label(text)
    label.setMinimumWidth(_LABEL_WIDTH)
    label.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    form.addRow(label, field)


def _note(colour: str) -> QLabel:
    label = plain_label()
    label.setWordWrap(True)
    label.setStyleSheet(f"color: {colour};")
    return label
