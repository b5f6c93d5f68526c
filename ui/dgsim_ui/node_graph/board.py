"""The boxes and wires, kept the same as the graph's nodes and connections."""

from __future__ import annotations

import bisect
from collections.abc import Collection

from PySide6.QtCore import QObject, QPointF
from PySide6.QtWidgets import QGraphicsScene

from dgsim.cmds.resolve import is_body
from dgsim.graph import Node, Plug
from dgsim.nodes.nucleus import Nucleus
from dgsim_ui.node_graph.items import WIDTH, Box, Port, Wire
from dgsim_ui.node_graph.layout import GAP, arrange
from dgsim_ui.node_graph.plugs import shown_plugs


class Board(QGraphicsScene):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.boxes: dict[Node, Box] = {}
        self.wires: dict[tuple[Plug, Plug], Wire] = {}
        self.revealed: dict[tuple[Plug, bool], None] = {}  # unconnected plugs that were asked for
        self.spots: dict[Node, QPointF] = {}  # where nodes go when they appear, or come back by an undo
        self.is_automatic = True  # until the artist works here: after that, what is placed stays put
        self.setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.setSceneRect(-1e5, -1e5, 2e5, 2e5)

    def show_nodes(self, nodes: list[Node]) -> bool:
        """Returns whether they were laid out afresh."""
        wanted, added = set(nodes), [node for node in nodes if node not in self.boxes]
        for node in [node for node in self.boxes if node not in wanted]:
            self.spots[node] = self.boxes[node].pos()
            self.removeItem(self.boxes.pop(node))
        for node in added:
            self.boxes[node] = Box(node)
            self.addItem(self.boxes[node])
        heights = [box.height for box in self.boxes.values()]
        for node, box in self.boxes.items():
            box.show_plugs(*shown_plugs(node, self.revealed))
        self._show_wires()
        is_afresh = self.is_automatic and bool(added)
        if is_afresh:
            self.lay_out()
        elif added or heights != [box.height for box in self.boxes.values()]:
            self._fit_in(added)
        self.run_wires()
        return is_afresh

    def _show_wires(self) -> None:
        links = {
            (port.plug.source, port.plug): None
            for box in self.boxes.values()
            for port in box.ports
            if port.plug and not port.is_output and port.plug.source and port.plug.source.node in self.boxes
        }
        for link in [link for link in self.wires if link not in links]:
            self.removeItem(self.wires.pop(link))
        for link in links:
            if link not in self.wires:
                self.wires[link] = Wire(*link)
                self.addItem(self.wires[link])

    def place_of(self, port: Port) -> QPointF:
        return self.boxes[port.node].place_of(port)

    def run_wires(self, of: Collection[Node] | None = None) -> None:
        for (source, end), wire in self.wires.items():
            if of is None or source.node in of or end.node in of:
                wire.run(
                    self.place_of(Port(source.node, source, True)), self.place_of(Port(end.node, end, False))
                )

    def restyle_wires(self) -> None:
        for (source, end), wire in self.wires.items():
            first, second = self.boxes[source.node], self.boxes[end.node]
            wire.restyle(
                is_dirty=source in first.status.dirty_outputs, is_lit=first.is_chosen or second.is_chosen
            )

    def _links(self) -> list[tuple[Node, Node]]:
        """A nucleus and its bodies feed each other, and it goes to their right."""
        pairs = [(source.node, end.node) for source, end in self.wires]
        return [(start, end) for start, end in pairs if not (isinstance(start, Nucleus) and is_body(end))]

    def _arrangement(self) -> dict[Node, QPointF]:
        places = arrange({node: box.height for node, box in self.boxes.items()}, self._links())
        return {node: QPointF(*place) for node, place in places.items()}

    def lay_out(self) -> None:
        for node, place in self._arrangement().items():
            self.boxes[node].setPos(place)
        self.spots.clear()
        self.run_wires()

    def _fit_in(self, added: list[Node]) -> None:
        """A new box goes where a layout would put it beside a neighbour, and overlaps slide down."""
        ideal, links = self._arrangement() if added else {}, self._links()
        for node in added:
            near = (other for pair in links if node in pair for other in pair if other not in added)
            anchor = next(near, None)
            shift = self.boxes[anchor].pos() - ideal[anchor] if anchor else QPointF()
            self.boxes[node].setPos(self.spots.get(node, ideal[node] + shift))
        strays = {node for node in added if node not in self.spots}
        taken: list[tuple[float, float, float]] = []  # top, bottom and left, from the top down
        for box in sorted(self.boxes.values(), key=lambda box: (box.node in strays, box.y())):
            left, top = box.x(), box.y()
            for other_top, other_bottom, other_left in taken:
                if top < other_bottom and other_top < top + box.height and abs(left - other_left) < WIDTH:
                    top = other_bottom + GAP
            box.setY(top)
            bisect.insort(taken, (top, top + box.height, left))

    def box_at(self, point: QPointF) -> Box | None:
        return next((item for item in self.items(point) if isinstance(item, Box)), None)

    def wire_at(self, point: QPointF) -> Wire | None:
        return next((wire for wire in self.wires.values() if wire.is_at(point)), None)
