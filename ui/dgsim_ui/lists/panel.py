"""The Lists."""

from __future__ import annotations

from collections.abc import Hashable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolButton, QWidget

from dgsim.cmds.resolve import find_geometry, is_body
from dgsim.graph import Node, Plug, Shape
from dgsim.nodes.mesh import MeshShape
from dgsim.nodes.nucleus.maps import NO_MAP, PER_VERTEX, TEXTURE
from dgsim_ui.lists.entries import Entry, list_entries
from dgsim_ui.lists.missing import what_is_missing
from dgsim_ui.messages import Message
from dgsim_ui.outliner.kinds import icon, kind_of
from dgsim_ui.outliner.row_panel import RowPanel
from dgsim_ui.outliner.rows import Row
from dgsim_ui.window import Editor

_ADDING_MENUS = ("nCloth", "Forces", "Constraints", "Smoke", "Maps")


class Lists(RowPanel):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor, "Lists", drops_between=True)
        self.entries: list[Entry] = []
        self._map_types: dict[Plug, int] = {}  # of the maps that were switched off here
        self.add_menu = QMenu("Add", self)
        for title in _ADDING_MENUS:
            self.add_menu.addMenu(editor.menu(title))
        self.add_menu.aboutToShow.connect(self._select_bodies)
        self.add_button = QToolButton(text="Add", icon=icon("add"))
        self.add_button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.add_button.setAutoRaise(True)
        self.add_button.setToolTip("Add to the selected body or vertices")
        self.add_button.clicked.connect(self._open_add_menu)
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.bar.addWidget(self.add_button)
        self.bar.addWidget(gap)
        self.up = self.add_tool("Solve Earlier", "up", "Solve earlier")
        self.down = self.add_tool("Solve Later", "down", "Solve later. Of two rigid holds, the later wins.")
        self.remove = self.add_tool("Delete", "delete", "Delete. What is shared stays on the other bodies.")
        self.up.triggered.connect(lambda: self._shift(-1))
        self.down.triggered.connect(lambda: self._shift(1))
        self.remove.triggered.connect(self._delete)

        tree = self.tree
        tree.addAction("Attribute Editor", self.inspect)
        tree.addActions([self.add_menu.menuAction(), self.up, self.down, self.remove])
        tree.opened.connect(self._open)
        tree.switched.connect(self._switch)
        tree.dropped.connect(self._drop)
        tree.delete_pressed.connect(self._delete)
        tree.picked.connect(self._enable_tools)
        self.refresh()

    def shows_value_of(self, plug: Plug) -> bool:
        return not isinstance(plug.node, MeshShape) and kind_of(plug.node) not in ("transform", "animation")

    def show_structure(self) -> None:
        self.entries = list_entries(self.session)
        self.tree.show_rows(list(self.entries))
        for entry in self.entries:
            self.tree.by_key[entry.key].show_detail(entry.detail)

    def stands_for(self, node: Node) -> Node | None:
        listed = {entry.node for entry in self.entries}
        for each in (node, *(child for child in node.children if isinstance(child, Shape))):
            found = find_geometry(each).body if isinstance(each, MeshShape) else each
            if found and found in listed:
                return found
        return None

    def show_selection(self) -> None:
        nodes = set(filter(None, map(self.stands_for, self.selected_nodes())))
        # A node may have several rows. The one that was clicked is what Delete and the arrows act on.
        kept = [entry for entry in self._chosen() if entry.node in nodes or not (nodes or entry.node)]
        for node in nodes - {entry.node for entry in kept}:
            kept.append(next(entry for entry in self.entries if entry.node is node))
        self.tree.highlight(entry.key for entry in kept)
        self._enable_tools()
        self.show_note()

    def show_results(self) -> None:
        if self.editor.player.is_playing:
            return
        if any(entry.toggle and entry.toggle.source for entry in self.entries):
            self.show_structure()
        marks: dict[Hashable, Message] = {}
        for entry in self.entries:
            if missing := what_is_missing(self.session, entry):
                marks[entry.key] = Message("warning", missing)
            elif entry.node in self.faults and not (entry.map and entry.node is entry.owner):
                marks[entry.key] = Message("error", self.faults[entry.node])
        self.show_marks(marks)

    def hint(self) -> str:
        return "" if self.entries else "Nothing is simulated yet. Select a mesh and make it cloth with Add."

    def _chosen(self) -> list[Entry]:
        keys = {row.key for row in self.tree.selected_rows()}
        return [entry for entry in self.entries if entry.key in keys]

    def _enable_tools(self) -> None:
        self.up.setEnabled(self._neighbour(-1) is not None)
        self.down.setEnabled(self._neighbour(1) is not None)
        self.remove.setEnabled(any(entry.node for entry in self._chosen()))

    def _open(self, entry: Entry) -> None:
        if entry.map:
            self.session.paint_requested.emit(entry.owner, entry.map.declared.stem)
        else:
            self.inspect()

    def _open_add_menu(self) -> None:
        self.add_menu.popup(self.add_button.mapToGlobal(self.add_button.rect().bottomLeft()))

    def _select_bodies(self) -> None:
        """The menus act on the selection, and a row inside a body means that body."""
        chosen = self._chosen()
        bodies = list(dict.fromkeys(it.owner for it in chosen if it.owner and is_body(it.owner)))
        has_vertices = any(item.vertices for item in self.session.graph.selection)
        if bodies and not has_vertices:
            self.select(bodies)

    def _switch(self, entry: Entry) -> None:
        assert entry.toggle
        value: int = entry.switch == "off"
        if entry.map and value:
            was_painted = self._map_types.get(entry.toggle) == PER_VERTEX or not entry.map.texture.source
            value = PER_VERTEX if was_painted and len(entry.map.per_vertex.stored_value) else TEXTURE
        elif entry.map:
            self._map_types[entry.toggle], value = entry.toggle.stored_value, NO_MAP
        self.session.attempt("setAttr", entry.toggle, value)

    def _siblings(self, entry: Entry) -> list[Entry]:
        """Those with which it can change places, itself included."""
        return [
            it for it in self.entries if entry.order and (it.above, it.order) == (entry.above, entry.order)
        ]

    def _neighbour(self, step: int) -> Entry | None:
        chosen = self._chosen()
        siblings = self._siblings(chosen[0]) if chosen else []
        if not chosen or any(entry not in siblings for entry in chosen):
            return None
        place = siblings.index(chosen[-1 if step > 0 else 0]) + step
        return siblings[place] if 0 <= place < len(siblings) else None

    def _shift(self, step: int) -> None:
        if neighbour := self._neighbour(step):
            self._drop(self._chosen(), neighbour, step > 0)

    def can_drop(self, rows: list[Row], target: Row | None) -> bool:
        siblings = self._siblings(target) if isinstance(target, Entry) else []
        return target not in rows and all(row in siblings for row in rows)

    def _drop(self, moved: list[Entry], target: Entry, goes_after: bool) -> None:
        assert target.order
        siblings = self._siblings(target)
        order = [entry for entry in siblings if entry not in moved]
        place = order.index(target) + goes_after
        order[place:place] = [entry for entry in siblings if entry in moved]
        with self.session.telling_errors(), self.session.step():
            if order != siblings:
                self.session.run("solveOrder", target.order.node, [entry.node for entry in order])
            self.select([entry.node for entry in moved if entry.node])

    def _delete(self) -> None:
        with self.session.telling_errors(), self.session.step():
            for entry in self._chosen()[::-1]:
                if entry.node and entry.node.exists:
                    self._delete_entry(entry, entry.node)

    def _delete_entry(self, entry: Entry, node: Node) -> None:
        link, run = entry.link, self.session.run
        if entry.map:
            run("removeMap", entry.owner, entry.map.declared.stem)
        elif is_body(node) and (mesh := node["inputMesh"].source) and isinstance(mesh.node, MeshShape):
            run("removeNCloth", node)
        elif link and link.source and _serves_others(node, link):
            run("disconnectAttr", link.source, link)
        else:
            is_only_shape = isinstance(node, Shape) and node.parent and len(node.parent.children) == 1
            run("delete", node.parent if is_only_shape else node)


def _serves_others(node: Node, link: Plug) -> bool:
    same_role = (end for _, end in node.outgoing() if end.attribute.name == link.attribute.name)
    return any(end is not link for end in same_role)
