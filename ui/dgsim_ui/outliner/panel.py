"""The Outliner."""

from __future__ import annotations

import fnmatch
from collections.abc import Hashable

from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QLineEdit, QMenu, QToolButton

from dgsim.graph import Node, Plug, Shape
from dgsim.nodes.mesh import MeshShape
from dgsim.nodes.transform import Transform
from dgsim_ui.menus.waiting import delete_when_known
from dgsim_ui.messages import Message
from dgsim_ui.outliner.kinds import icon, kind_of
from dgsim_ui.outliner.row_panel import RowPanel
from dgsim_ui.outliner.rows import Row
from dgsim_ui.outliner.showing import Showing
from dgsim_ui.outliner.sizes import scene_scale, size_texts
from dgsim_ui.window import Editor

_WIDE = 340  # px, from which a size has all three sides


class Outliner(RowPanel):
    def __init__(self, editor: Editor, showing: Showing) -> None:
        super().__init__(editor, "Outliner", drops_between=False)
        self._showing = showing
        self._listed_faults: set[Node] = set()
        self.filter = QLineEdit(placeholderText="Filter by name or type", clearButtonEnabled=True)
        self.filter.textChanged.connect(self.refresh)
        self.bar.addWidget(self.filter)
        showing.isolate.setIcon(icon("isolate"))
        showing.isolate.setIconVisibleInMenu(False)
        self.bar.addAction(showing.isolate)
        self._options = QMenu(self)
        self.shapes = self._add_option("Shapes", "outliner/shapes")
        self.all_nodes = self._add_option("Nodes Outside the Hierarchy", "outliner/allNodes")
        button = QToolButton(icon=icon("options"), popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        button.setToolTip("What to list")
        button.setStyleSheet("QToolButton::menu-indicator { image: none; }")
        button.setMenu(self._options)
        self.bar.addWidget(button)

        tree = self.tree
        tree.addAction("Attribute Editor", self.inspect)
        tree.addAction("Rename\tF2", tree.start_renaming)
        tree.addActions([showing.hide, showing.show, showing.isolate])
        tree.addAction("Delete\tDel", self._delete)
        tree.opened.connect(tree.start_renaming)
        tree.switched.connect(self._switch)
        tree.dropped.connect(self._parent)
        tree.delete_pressed.connect(self._delete)
        tree.verticalScrollBar().valueChanged.connect(self.settle_soon)
        self.refresh()

    def _add_option(self, text: str, key: str) -> QAction:
        action = self._options.addAction(text)
        action.setCheckable(True)
        action.setChecked(bool(self.editor.settings.value(key, False, bool)))
        action.toggled.connect(lambda is_on: self.editor.settings.setValue(key, is_on))
        action.toggled.connect(self.refresh)
        return action

    def shows_value_of(self, plug: Plug) -> bool:
        return plug.attribute.name in ("visibility", "intermediateObject")

    def show_structure(self) -> None:
        nodes, pattern = self.session.graph.nodes, self.filter.text().strip().lower()
        lists_shapes = self.shapes.isChecked()
        placed = [node for node in nodes if node.in_hierarchy and (lists_shapes or not _is_held_shape(node))]
        others = [node for node in nodes if not node.in_hierarchy]
        if not (self.all_nodes.isChecked() or pattern):
            others = [node for node in others if node in self.faults]
        self._listed_faults = set(self.faults)
        hidden: set[Node] = set()
        self.tree.show_rows([self._row(node, hidden) for node in (*placed, *others)])
        matches = {self.stands_for(node) for node in nodes if _matches(node, pattern)} if pattern else None
        self.tree.show_only(matches)

    def _row(self, node: Node, hidden: set[Node]) -> Row:
        """`hidden` gathers the nodes that cannot be seen, parents first."""
        switch, shape = "", self._main_shape(node)
        if node.in_hierarchy:
            switch = "shown" if self._flag(node["visibility"]) else "hidden"
            if switch == "hidden" or node.parent in hidden or self._flag(node["intermediateObject"]):
                hidden.add(node)
        shown = node if self.shapes.isChecked() else shape or node
        return Row(
            key=node,
            above=node.parent,
            node=node,
            text=node.name,
            icon=kind_of(shown),
            tip=f"{node.name} ({shown.type_name})",
            switch=switch,
            is_dim=node in hidden,
            can_rename=not node.singleton,
        )

    def _flag(self, plug: Plug) -> bool:
        return bool(self.session.read(plug).value if plug.source else plug.stored_value)

    def _main_shape(self, node: Node) -> Node | None:
        if type(node) is not Transform:
            return node if isinstance(node, Shape) else None
        shapes = (child for child in node.children if isinstance(child, Shape))
        return next((shape for shape in shapes if not self._flag(shape["intermediateObject"])), None)

    def stands_for(self, node: Node) -> Node | None:
        return next((each for each in node.lineage()[:2] if each in self.tree.by_key), None)

    def show_selection(self) -> None:
        self.tree.highlight(map(self.stands_for, self.selected_nodes()))
        self.show_note()

    def show_results(self) -> None:
        if self.editor.player.is_playing:
            return
        if set(self.faults) != self._listed_faults or self._has_driven_visibility():
            self.show_structure()
            self.show_selection()
        failed, scale = len(self.session.graph.meter.failures), scene_scale(self.session)
        for item in self.tree.items_in_sight():
            shape = item.row.node and self._main_shape(item.row.node)
            if isinstance(shape, MeshShape):
                item.show_detail(*size_texts(self.session, shape, scale, is_wide=self.width() >= _WIDE))
            else:
                item.show_detail("")
        marks: dict[Hashable, Message] = {
            key: Message("error", text)
            for node, text in self.faults.items()
            if (key := self.stands_for(node))
        }
        self.show_marks(marks)
        if self._found_failure(failed):
            self.settle_soon()

    def _found_failure(self, before: int) -> bool:
        """Whether measuring has met one. A nucleus is asked in any case, and may be only pending."""
        met = list(self.session.graph.meter.failures)[before:]
        return any(kind_of(plug.node) != "nucleus" and plug.node not in self.faults for plug in met)

    def _has_driven_visibility(self) -> bool:
        nodes = (item.row.node for item in self.tree.items_in_sight())
        return any(node and node.in_hierarchy and node["visibility"].source for node in nodes)

    def hint(self) -> str:
        return "" if self.tree.by_key else "The scene is empty. Drop a mesh file on the window to import it."

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.settle_soon()

    def _switch(self, row: Row) -> None:
        assert row.node
        with self.session.telling_errors():
            self._showing.set_visible([row.node], row.switch == "hidden")

    def _delete(self) -> None:
        if nodes := self.selected_nodes():
            delete_when_known(self.editor, nodes)

    def can_drop(self, rows: list[Row], target: Row | None) -> bool:
        above, nodes = target and target.node, [row.node for row in rows if row.node]
        if not all(isinstance(node, Transform) for node in nodes):
            return False
        if above and (not isinstance(above, Transform) or set(nodes) & set(above.lineage())):
            return False
        return any(node.parent is not above for node in nodes)

    def _parent(self, rows: list[Row], target: Row | None) -> None:
        above, nodes = target and target.node, [row.node for row in rows if row.node]
        moved = [
            node for node in nodes if node.parent is not above and not set(nodes) & set(node.lineage()[1:])
        ]
        if above:
            self.session.attempt("parent", moved, above)
        elif moved:
            self.session.attempt("parent", moved, world=True)
        self.show_selection()


def _is_held_shape(node: Node) -> bool:
    return isinstance(node, Shape) and node.parent is not None


def _matches(node: Node, pattern: str) -> bool:
    return any(fnmatch.fnmatchcase(text.lower(), f"*{pattern}*") for text in (node.name, node.type_name))
