"""The Node Editor."""

from __future__ import annotations

import inspect

from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtWidgets import QMenu, QSizePolicy

import dgsim
from dgsim.graph import Node, Shape
from dgsim.nodes.transform import Transform
from dgsim.nodes.unknown import StandIn
from dgsim_ui import theme
from dgsim_ui.menus.waiting import delete_when_known
from dgsim_ui.messages import plain_label
from dgsim_ui.node_graph.board import Board
from dgsim_ui.node_graph.canvas import Canvas
from dgsim_ui.node_graph.items import Port
from dgsim_ui.node_graph.picker import Choice, Picker
from dgsim_ui.node_graph.status import dirty_plugs, status_of
from dgsim_ui.node_graph.wiring import Wiring
from dgsim_ui.outliner.following import FollowingPanel
from dgsim_ui.outliner.kinds import kind_of_type
from dgsim_ui.window import Editor

_LEGIBLE = 0.65  # zoom, below which the view does not go unasked
_HINT = "Tab creates a node. The ports in a heading reach every attribute."


class NodeEditor(FollowingPanel):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor, "Node Editor")
        self.board = Board(self)
        self.canvas = Canvas(self.board)
        self.canvas.setObjectName("Node Editor canvas")
        self.picker = Picker(self.canvas)
        self.wiring = Wiring(editor, self.canvas, self.picker)
        self.canvas.setMinimumHeight(240)
        self.column.addWidget(self.canvas, 1)
        self._graph = self.session.graph
        self._asked_for: set[Node] = set()  # transforms with no wire, which show once they are selected
        self._left_out: set[Node] = set()

        self.add_tool("Create", "", "Create a node (Tab)").triggered.connect(self._offer_types)
        self.add_tool("Lay Out", "", "Arrange all nodes afresh (L)").triggered.connect(self.lay_out)
        self.add_tool("Frame", "", "Frame the selection (F), or all (A)").triggered.connect(
            self._frame_chosen
        )
        self.around = self.add_tool("Around Selection", "", "Show only the selection and what it is wired to")
        self.around.setCheckable(True)
        self.around.toggled.connect(self._narrow)
        self.evaluate = self.add_tool("Evaluate", "", "Compute the outputs of the selected nodes, or of all")
        self.evaluate.triggered.connect(self._evaluate)
        self.note = plain_label()
        self.note.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.note.setMinimumWidth(1)
        self.note.setIndent(8)
        self.bar.addWidget(self.note)

        self.canvas.touched.connect(self.picker.dismiss)
        self.canvas.picked.connect(self._pick)
        self.canvas.opened.connect(self.session.inspect_requested)
        self.canvas.key_pressed.connect(self._press)
        self.canvas.menu_wanted.connect(self._open_menu)
        self.wiring.revealed.connect(self.refresh)
        self.refresh()

    def show_structure(self) -> None:
        graph = self.session.graph
        if graph is not self._graph:
            self._graph, self._asked_for, self._left_out = graph, set(), set()
            self.board.show_nodes([])
            self.board.revealed, self.board.spots, self.board.is_automatic = {}, {}, True
            self.picker.dismiss()
            self.around.setChecked(False)
        self.wiring.refusal.hide()
        if self.board.show_nodes([node for node in graph.nodes if self._is_shown(node)]):
            self.canvas.frame(self.board.itemsBoundingRect(), least_zoom=_LEGIBLE)

    def _is_shown(self, node: Node) -> bool:
        is_holder = type(node) is Transform and node.children and not (node.incoming() or node.outgoing())
        return node in self._asked_for or not (is_holder or node in self._left_out)

    def show_selection(self) -> None:
        selected = set(self.selected_nodes())
        if unseen := selected - self.board.boxes.keys():
            self._asked_for = {node for node in self._asked_for if not self.board.is_automatic} | unseen
            was_automatic, self.board.is_automatic = self.board.is_automatic, False
            self.show_structure()
            self.board.is_automatic = was_automatic
        for node, box in self.board.boxes.items():
            box.set_chosen(node in selected)
        self.board.restyle_wires()
        self._show_note()

    def show_results(self) -> None:
        owed = dirty_plugs(self.session.graph)
        for node, box in self.board.boxes.items():
            box.show_status(status_of(node, box.outputs, owed, self.editor.player, self.faults.get(node, "")))
        self.board.restyle_wires()
        self._show_note()

    def _show_note(self) -> None:
        faults = (self.faults[node] for node in (*self.selected_nodes(), *self.faults) if node in self.faults)
        fault = next(faults, "")
        if self.note.text() != (fault or _HINT):
            self.note.setText(fault or _HINT)
            self.note.setStyleSheet(f"color: {theme.LEVELS['error'] if fault else theme.DIM_TEXT};")

    def lay_out(self) -> None:
        self._asked_for, self.board.is_automatic = set(), True
        self.board.revealed.clear()
        self.refresh()
        self.board.lay_out()
        self._frame_all()

    def _frame_all(self) -> None:
        self.canvas.frame(self.board.itemsBoundingRect())

    def _frame_chosen(self) -> None:
        area = QRectF()
        for box in self.board.boxes.values():
            area = area.united(box.sceneBoundingRect()) if box.is_chosen else area
        self.canvas.frame(self.board.itemsBoundingRect() if area.isNull() else area)

    def _narrow(self, is_on: bool) -> None:
        chosen = [below for node in self.selected_nodes() for below in node.walk()]
        near = {plug.source.node for node in chosen for plug in node.incoming() if plug.source}
        near |= {end.node for node in chosen for _, end in node.outgoing()}
        self._left_out = set(self.session.graph.nodes) - near - set(chosen) if is_on and chosen else set()
        self.lay_out()

    def _evaluate(self) -> None:
        boxes = list(self.board.boxes.values())
        for box in [box for box in boxes if box.is_chosen] or boxes:
            for plug in box.outputs:
                self.session.read(plug)
        self.settle()

    def _pick(self, nodes: list[Node], toggles: bool) -> None:
        if not toggles:
            self.select(nodes)
        elif nodes:
            self.session.attempt("select", nodes, toggle=True)
        self.session.announce()  # a drag that begins now carries what is selected now

    def _press(self, key: Qt.Key) -> None:
        actions = {
            Qt.Key.Key_Tab: self._offer_types,
            Qt.Key.Key_Delete: self._delete,
            Qt.Key.Key_Backspace: self._delete,
            Qt.Key.Key_F: self._frame_chosen,
            Qt.Key.Key_A: self._frame_all,
            Qt.Key.Key_L: self.lay_out,
        }
        if key in actions:
            actions[key]()

    def _delete(self) -> None:
        if wires := [wire.destination for wire in self.board.wires.values() if wire.is_chosen]:
            self.wiring.cut(wires)
        elif nodes := self.selected_nodes():
            delete_when_known(self.editor, nodes)

    def _offer_types(self) -> None:
        point = self.canvas.pointer_or_middle()
        kinds = (kind for kind in dgsim.node_types() if not (kind.singleton or issubclass(kind, StandIn)))
        choices = [
            Choice(it.type_name, it.type_name, inspect.getdoc(it) or "", kind_of_type(it)) for it in kinds
        ]
        self.picker.ask("Create a node", choices, point, lambda name: self._create(name, point))

    def _create(self, type_name: str, point: QPoint) -> None:
        if name := self.session.attempt("createNode", type_name):
            self.board.is_automatic = False
            self.board.spots[self.session.graph.node(name)] = self.canvas.mapToScene(point)

    def _open_menu(self, point: QPoint) -> None:
        menu, spot = QMenu(self), self.canvas.mapToScene(self.canvas.pointer)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if box := self.board.box_at(spot):
            node = box.node
            menu.addAction("Attribute Editor", lambda: self.session.inspect_requested.emit(node))
            menu.addAction("Show an Input…", lambda: self.wiring.reveal(Port(node, None, False)))
            menu.addAction("Show an Output…", lambda: self.wiring.reveal(Port(node, None, True)))
            if isinstance(node, Shape) and (above := node.parent):
                menu.addAction("Select Its Transform", lambda: self.select([above]))
            menu.addAction("Delete", lambda: delete_when_known(self.editor, [node]))
        elif wire := self.board.wire_at(spot):
            end = wire.destination
            menu.addAction("Disconnect", lambda: self.wiring.cut([end]))
        else:
            menu.addAction("Create Node…\tTab", self._offer_types)
            menu.addAction("Lay Out\tL", self.lay_out)
            menu.addAction("Frame All\tA", self._frame_all)
        menu.popup(point)
