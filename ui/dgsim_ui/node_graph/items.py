"""Drawing a node and a wire."""

from __future__ import annotations

import attrs
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPainterPathStroker, QPen
from PySide6.QtWidgets import QGraphicsItem, QGraphicsPathItem, QStyleOptionGraphicsItem, QWidget

from dgsim.graph import Node, Plug
from dgsim_ui import theme
from dgsim_ui.messages import tooltip
from dgsim_ui.node_graph.status import Status, duration
from dgsim_ui.outliner.kinds import colour_of, icon, kind_of

WIDTH, _HEAD, _ROW, _RADIUS, _REACH = 176.0, 36.0, 16.0, 4.0, 10.0
_LEFT, _RIGHT = (
    side | Qt.AlignmentFlag.AlignVCenter for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
)
_FAMILIES = {"mesh": colour_of("mesh"), "generic": colour_of("cloth"), "matrix": colour_of("force")}
_NUMBERS = "#a3a98c"
_SLOW = 0.01  # s, from which a cost stands out


@attrs.frozen
class Port:
    """With no plug, it is the one in a node's heading that stands for all the others."""

    node: Node
    plug: Plug | None
    is_output: bool


def plug_colour(plug: Plug) -> QColor:
    return QColor(_FAMILIES.get(plug.attribute.family, _NUMBERS))


class Box(QGraphicsItem):
    def __init__(self, node: Node) -> None:
        super().__init__()
        self.node = node
        self.outputs: list[Plug] = []
        self.status = Status()
        self.is_chosen = False
        self._name = ""
        self._heights: dict[Port, float] = {}
        self.height = _HEAD
        self.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)

    def show_plugs(self, inputs: list[Plug], outputs: list[Plug]) -> None:
        ports = [Port(self.node, it, True) for it in outputs] + [Port(self.node, it, False) for it in inputs]
        heights = {Port(self.node, None, side): _HEAD / 2 for side in (False, True)}
        heights |= {port: _HEAD + 2 + (row + 0.5) * _ROW for row, port in enumerate(ports)}
        if (heights, self.node.name) != (self._heights, self._name):
            self.prepareGeometryChange()
            self._heights, self._name, self.outputs = heights, self.node.name, outputs
            self.height = _HEAD + (len(ports) * _ROW + 5 if ports else 0)
            self.update()

    def show_status(self, status: Status) -> None:
        if status != self.status:
            self.status = status
            self.setToolTip(tooltip(status.tip))
            self.update()

    def set_chosen(self, is_chosen: bool) -> None:
        if is_chosen != self.is_chosen:
            self.is_chosen = is_chosen
            self.update()

    @property
    def ports(self) -> list[Port]:
        return list(self._heights)

    def place_of(self, port: Port) -> QPointF:
        """In the scene. A plug that is not shown is at the heading's port."""
        return self.pos() + QPointF(WIDTH * port.is_output, self._heights.get(port, _HEAD / 2))

    def port_at(self, point: QPointF, *, whole_row: bool = False) -> Port | None:
        local = point - self.pos()
        for port, height in self._heights.items():
            is_near = abs(local.x() - WIDTH * port.is_output) <= _REACH or (whole_row and port.plug)
            if is_near and abs(local.y() - height) <= _ROW / 2:
                return port
        return None

    def boundingRect(self) -> QRectF:
        return QRectF(-_REACH, -2, WIDTH + 2 * _REACH, self.height + 4)

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        status, kind = self.status, kind_of(self.node)
        body, tint = QPainterPath(), QColor(colour_of(kind))
        body.addRoundedRect(QRectF(0, 0, WIDTH, self.height), 4, 4)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillPath(body, QColor(theme.PANEL))
        tint.setAlpha(46)
        painter.setClipRect(QRectF(0, 0, WIDTH, _HEAD))
        painter.fillPath(body, tint)
        painter.setClipping(False)
        edge = theme.LEVELS["error"] if status.error else theme.LINE
        painter.strokePath(body, QPen(QColor("white" if self.is_chosen else edge), 1.5))
        icon("error" if status.error else kind).paint(painter, QRect(10, 3, 16, 16))
        _write(painter, QRectF(30, 2, WIDTH - 38, 18), _LEFT, self._name, theme.TEXT, 12)
        cost = "" if status.seconds is None else duration(status.seconds)
        cost_colour = theme.LEVELS["warning"] if (status.seconds or 0) >= _SLOW else theme.DIM_TEXT
        _write(painter, QRectF(WIDTH - 60, 19, 50, 14), _RIGHT, cost, cost_colour, 10)
        state = "failed" if status.error else "dirty" if status.is_dirty else ""
        state_colour = theme.LEVELS["error"] if status.error else theme.STALE
        _write(painter, QRectF(WIDTH - 88, 19, 32, 14), _RIGHT, state, state_colour, 10)
        _write(
            painter, QRectF(11, 19, 80 if state else 104, 14), _LEFT, self.node.type_name, theme.DIM_TEXT, 10
        )
        for port, height in self._heights.items():
            self._paint_port(painter, port, height)

    def _paint_port(self, painter: QPainter, port: Port, height: float) -> None:
        plug, is_dirty = port.plug, port.is_output and port.plug in self.status.dirty_outputs
        colour = QColor(theme.STALE) if is_dirty else plug_colour(plug) if plug else QColor(theme.DIM_TEXT)
        is_wired = plug and (plug.destinations if port.is_output else plug.source)
        painter.setPen(QPen(colour, 1.2))
        painter.setBrush(colour if is_wired else QColor(theme.FIELD))
        painter.drawEllipse(QPointF(WIDTH * port.is_output, height), _RADIUS, _RADIUS)
        if plug:
            box = QRectF(10, height - _ROW / 2, WIDTH - 20, _ROW)
            _write(painter, box, _RIGHT if port.is_output else _LEFT, plug.name, theme.TEXT, 11)


def _write(painter: QPainter, box: QRectF, side: Qt.AlignmentFlag, text: str, colour: str, size: int) -> None:
    font = painter.font()
    font.setPixelSize(size)
    painter.setFont(font)
    painter.setPen(QColor(colour))
    painter.drawText(
        box, side, painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, int(box.width()))
    )


class Wire(QGraphicsPathItem):
    def __init__(self, source: Plug, destination: Plug) -> None:
        super().__init__()
        self.source, self.destination = source, destination
        self.is_chosen = False
        self.setZValue(-1)
        self.restyle(is_dirty=False, is_lit=False)

    def run(self, start: QPointF, end: QPointF) -> None:
        pull = QPointF(min(max(abs(end.x() - start.x()) / 2, 40), 140), 0)
        path = QPainterPath(start)
        path.cubicTo(start + pull, end - pull, end)
        self.setPath(path)

    def restyle(self, *, is_dirty: bool, is_lit: bool) -> None:
        colour = QColor(theme.STALE) if is_dirty else plug_colour(self.source)
        colour.setAlpha(255 if is_lit else 130)
        pen = QPen(QColor("white") if self.is_chosen else colour, 2.2 if self.is_chosen else 1.4)
        pen.setStyle(Qt.PenStyle.DashLine if is_dirty else Qt.PenStyle.SolidLine)
        self.setPen(pen)

    def is_at(self, point: QPointF) -> bool:
        stroker = QPainterPathStroker()
        stroker.setWidth(10)
        return stroker.createStroke(self.path()).contains(point)
