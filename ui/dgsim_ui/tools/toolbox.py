"""The tools of one editor, and which of them is in hand."""

from __future__ import annotations

from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtWidgets import QApplication

from dgsim import DgsimError
from dgsim.cmds.chains import fixes_of
from dgsim.cmds.paintable import declared_maps
from dgsim.cmds.resolve import Geometry
from dgsim.graph import Node
from dgsim.nodes.fixes import Deformer
from dgsim.nodes.maya_constraints.component import NComponent
from dgsim_ui import viewport
from dgsim_ui.session import Changes
from dgsim_ui.tools.move_tool import MoveTool
from dgsim_ui.tools.open_map import OpenMap
from dgsim_ui.tools.options import Options
from dgsim_ui.tools.paint_tool import PaintTool
from dgsim_ui.tools.picking import Picker
from dgsim_ui.tools.select_tool import SelectTool
from dgsim_ui.tools.selection import Selection
from dgsim_ui.window import Editor

DOCK = "Tool Settings"

Choice = tuple[str, Node, str]  # a label, then a node and a map's name for `Toolbox.paint`


class Toolbox(QObject):
    tool_changed = Signal()

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._editor, self.session, self.viewport = editor, editor.session, viewport.of(editor)
        self.options = Options(editor.settings, self)
        picker = Picker(self.viewport)
        self.selection = Selection(self.session, self.viewport, picker)
        self.map = OpenMap(self.viewport, self.options)
        self.move_tool = MoveTool(self.viewport, self.selection, picker, self.options)
        self.paint_tool = PaintTool(self.viewport, self.map, picker, self.options)
        self._tools: dict[str, SelectTool | PaintTool] = {
            "select": SelectTool(self.selection, picker, self.options),
            "move": self.move_tool,
            "paint": self.paint_tool,
        }
        self.current = "select"
        self._last_painted = ""
        self.viewport.tool = self._tools[self.current]
        self.viewport.canvas_opened.connect(lambda: self.viewport.canvas.installEventFilter(self))
        self.options.changed.connect(self.viewport.redraw)
        self.session.changed.connect(self._follow)
        self.session.paint_requested.connect(self.paint)

    def use(self, tool: str) -> None:
        """ "select", "move", or "paint" for the map last painted if the selected mesh has it."""
        try:
            if tool != "paint":
                self._switch(tool)
                self.map.close()
            elif choices := self.choices():
                wanted = (self._last_painted, "pinStrength")
                self.paint(*[*(it for name in wanted for it in choices if it[2] == name), *choices][0][1:])
            else:
                raise DgsimError(
                    "There is nothing to paint; select a cloth, a collider or a mesh with a group."
                )
        finally:
            self.tool_changed.emit()

    def paint(self, node: Any, name: str) -> None:
        """`name` is a map's, or such as "group[hem]"."""
        with self.session.telling_errors():
            self.paint_tool.abandon()
            self.map.open(node, name)
            self._last_painted = name
            self._switch("paint")
            self.tool_changed.emit()
            self._editor.show_panel(DOCK)

    def choices(self, geometry: Geometry | None = None) -> list[Choice]:
        """What can be painted on a mesh: by default the selected one, or else the one being painted."""
        geometry = geometry or self._subject()
        if geometry is None:
            return []
        body = geometry.body
        found = [(_label(stem), body, stem) for stem in _acting_maps(body) if body]
        groups = self.selection.group_names(geometry)
        found += [(f"Group: {name}", geometry.visible_shape, f"group[{name}]") for name in groups]
        readers = body["nucleusId"].destinations if body and "nucleusId" in body else []
        for component in (plug.node for plug in readers if isinstance(plug.node, NComponent)):
            found += [(f"{component}: {_label(it)}", component, it) for it in _acting_maps(component)]
        for node in fixes_of(geometry):
            if isinstance(node, Deformer):
                found += [(f"{node}: {name}", node, name) for name in node.weight_plugs()]
        return found

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.FocusOut:
            self.paint_tool.is_b_held = False
        elif kind == QEvent.Type.Leave and self.current == "paint":
            self.paint_tool.pointer = None
            self.viewport.redraw()
        elif kind == QEvent.Type.Enter and self.current == "paint":
            # Back from the brush's settings, B must not be typed into one of them.
            if self._editor.panel(DOCK).isAncestorOf(QApplication.focusWidget()):
                self.viewport.canvas.setFocus()
        elif kind == QEvent.Type.ShortcutOverride and self._tools[self.current].is_dragging:
            event.accept()  # undo, delete and the like must wait for the drag's end, and Escape is the tool's
            return True
        return False

    def _subject(self) -> Geometry | None:
        if selected := self.selection.geometries():
            return selected[-1]
        return self.map.target.geometry if self.map.target and not self.map.fault else None

    def _switch(self, tool: str) -> None:
        self._tools[self.current].abandon()
        self.current, self.viewport.tool = tool, self._tools[tool]
        if canvas := self.viewport.canvas:
            canvas.setCursor(Qt.CursorShape.CrossCursor if tool == "paint" else Qt.CursorShape.ArrowCursor)
            canvas.setFocus()
        self.viewport.redraw()

    def _follow(self, changes: Changes) -> None:
        if self.current == "paint" and not self.map.target:
            self.use("select")


def _acting_maps(node: Node | None) -> list[str]:
    return sorted(stem for stem, declared in declared_maps(node).items() if not declared.of.inert)


def _label(stem: str) -> str:
    return "".join(f" {letter}" if letter.isupper() else letter for letter in stem).title()
