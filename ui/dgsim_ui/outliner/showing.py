"""Hiding, showing and isolating what is selected."""

from __future__ import annotations

from collections.abc import Iterable

from PySide6.QtCore import QObject

from dgsim import DgsimError
from dgsim.cmds.resolve import find_geometry, is_body
from dgsim.graph import Node
from dgsim_ui import viewport
from dgsim_ui.session import Changes
from dgsim_ui.window import Editor


class Showing(QObject):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._editor, self._session = editor, editor.session
        self._last_hidden: list[Node] = []
        editor.menu("Display").addSeparator()
        self.hide = editor.add_action("Display/Hide Selection", self._hide, "Ctrl+H")
        self.show = editor.add_action("Display/Show Selection", self._show, "Shift+H")
        editor.add_action("Display/Show Last Hidden", self._show_last, "Ctrl+Shift+H")
        self.isolate = editor.add_action("Display/Isolate Selection", self._isolate, "Ctrl+1", checked=False)
        editor.session.changed.connect(self._hear)
        if isinstance(view := editor.centralWidget(), viewport.Viewport):
            view.isolation_changed.connect(lambda: self.isolate.setChecked(view.isolated is not None))

    def set_visible(self, nodes: Iterable[Node], is_visible: bool) -> None:
        nodes = [node for node in nodes if self._session.read(node["visibility"]).value != is_visible]
        with self._session.step():
            for node in nodes:
                self._session.run("setAttr", node["visibility"], is_visible)
        if nodes and not is_visible:
            self._last_hidden = nodes

    def _objects(self) -> list[Node]:
        """A body draws nothing itself, so it stands for its mesh, as vertices do."""
        found = []
        for item in self._session.graph.selection:
            is_part = item.vertices is not None or (is_body(item.node) and item.node["inputMesh"].source)
            found.append(find_geometry(item.node).transform if is_part else item.node)
        if not (objects := [node for node in dict.fromkeys(found) if node.in_hierarchy]):
            raise DgsimError("No object is selected; select one in the viewport or the Outliner.")
        return objects

    def _hide(self) -> None:
        self.set_visible(self._objects(), False)

    def _show(self) -> None:
        self.set_visible(self._objects(), True)

    def _show_last(self) -> None:
        self.set_visible([node for node in self._last_hidden if node.exists], True)

    def _isolate(self, is_on: bool) -> None:
        self.isolate.setChecked(False)  # should nothing be selected
        viewport.of(self._editor).isolate(self._objects() if is_on else None)
        self.isolate.setChecked(is_on)

    def _hear(self, changes: Changes) -> None:
        if changes.is_new_scene and self.isolate.isChecked():
            self._isolate(False)
