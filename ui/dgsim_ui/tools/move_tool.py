"""Moving the selected objects by a handle. Away from the handle, the tool selects."""

from __future__ import annotations

import math

import attrs
import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent, QPainter

from dgsim import DgsimError
from dgsim.cmds.placing import space_matrix
from dgsim.cmds.resolve import find_geometry, is_body, shapes_of
from dgsim.graph import Node, Plug, Shape
from dgsim.graph.dag import inverse
from dgsim.nodes.mesh import MeshShape
from dgsim.nodes.transform import Transform
from dgsim_ui.session import Gesture
from dgsim_ui.tools.handle import Handle
from dgsim_ui.tools.options import Options
from dgsim_ui.tools.picking import Picker
from dgsim_ui.tools.select_tool import SelectTool
from dgsim_ui.tools.selection import Selection
from dgsim_ui.viewport import Viewport

_NEAR = 0.1  # of a mesh's size


@attrs.frozen(eq=False)
class _Mover:
    translate: Plug
    start: np.ndarray
    from_world: np.ndarray  # [3, 3]


@attrs.frozen(eq=False)
class _Drag:
    handle: Handle  # where it was at the start
    part: str
    grip: np.ndarray
    button: Qt.MouseButton
    movers: list[_Mover]
    gesture: Gesture


class MoveTool(SelectTool):
    def __init__(self, viewport: Viewport, selection: Selection, picker: Picker, options: Options) -> None:
        super().__init__(selection, picker, options)
        self._viewport, self._session = viewport, viewport.session
        self._drag: _Drag | None = None
        self._hovered, self._last_part = "", "xyz"

    @property
    def is_dragging(self) -> bool:
        return self._drag is not None or super().is_dragging

    def handle(self) -> Handle | None:
        """At the pivot of the object selected last, or at its middle if the pivot lies outside it."""
        nodes = self._transforms()
        if not nodes:
            return None
        matrix, pivot = (self._session.read(nodes[-1][name]).value for name in ("placement", "rotatePivot"))
        if matrix is None or pivot is None:
            return None
        # An imported garment has its pivot between the feet, which a view of the garment leaves out.
        shapes = [shape for shape in shapes_of(nodes[-1]) if isinstance(shape, MeshShape)]
        mesh = self._session.read(shapes[-1]["outMesh"]).value if shapes else None  # a cloth's input
        if mesh and len(mesh.points):
            low, high = np.array([(along.min(), along.max()) for along in mesh.points.T], float).T
            if np.linalg.norm(pivot - np.clip(pivot, low, high)) > _NEAR * np.linalg.norm(high - low):
                pivot = (low + high) / 2
        return Handle(self._viewport.camera, np.append(pivot, 1) @ matrix[:, :3])

    def press(self, event: QMouseEvent) -> bool:
        if self._drag:
            return False
        handle, part = self.handle(), ""
        if handle and event.button() == Qt.MouseButton.MiddleButton:
            part = self._last_part if self._last_part in handle.outlines else "xyz"
        elif handle and event.button() == Qt.MouseButton.LeftButton:
            part = handle.part_at(event.position())
        if not (handle and part) or (grip := handle.place(part, event.position())) is None:
            return super().press(event)
        movers = [self._mover(node) for node in self._transforms()]
        self._drag = _Drag(handle, part, grip, event.button(), movers, self._session.gesture())
        self._hovered = self._last_part = part
        return True

    def move(self, event: QMouseEvent) -> bool:
        if drag := self._drag:
            if (place := drag.handle.place(drag.part, event.position())) is not None:
                drag.gesture.update(lambda: self._shift(drag, place - drag.grip))
            return True
        if super().move(event):
            return True
        handle, before = self.handle(), self._hovered
        self._hovered = handle.part_at(event.position()) if handle else ""
        return self._hovered != before

    def release(self, event: QMouseEvent) -> bool:
        drag = self._drag
        if not drag or event.button() != drag.button:
            return super().release(event)
        self._drag = None
        drag.gesture.finish()
        self._tell_outcome(drag)
        return True

    def double_click(self, event: QMouseEvent) -> bool:
        """Qt sends this in place of a quick second press."""
        return super().double_click(event) or self.press(event)

    def abandon(self) -> bool:
        drag, self._drag = self._drag, None
        if drag:
            drag.gesture.cancel()
        return super().abandon() or drag is not None

    def paint(self, painter: QPainter) -> None:
        if handle := self.handle():
            channels = zip("xyz", self._transforms()[-1]["translate"].children, strict=True)
            handle.paint(painter, self._hovered, "".join(axis for axis, it in channels if not it.settable))
        super().paint(painter)

    def _transforms(self) -> list[Node]:
        """Without those that move with a selected parent anyway."""
        if self._selection.is_vertex_mode:
            return []
        chosen = dict.fromkeys(it for it in map(_transform_of, self._selection.objects) if it is not None)
        return [node for node in chosen if not _is_carried(node, chosen)]

    def _mover(self, node: Node) -> _Mover:
        for reading in map(self._session.read, (node["placement"], node["translate"])):
            if not reading.has_value:
                raise DgsimError(
                    reading.error or f"{node} waits for the simulation; move it when that is done."
                )
        return _Mover(node["translate"], np.array(reading.value), inverse(space_matrix(node)[:3, :3], node))

    def _shift(self, drag: _Drag, step: np.ndarray) -> None:
        pixel = self._viewport.camera.pixel_size(drag.handle.position)
        for mover in drag.movers:
            # Digits below a hundredth of a pixel would only clutter the fields and the script.
            digits = 2 - math.floor(math.log10(pixel * np.abs(mover.from_world).max()))
            steps = (step @ mover.from_world).round(digits)
            for plug, start, change in zip(mover.translate.children, mover.start, steps, strict=True):
                if change and plug.settable:
                    value = round(float(start + change), digits)
                    if plug.source and self._options.now.keys_moves:
                        self._session.run("setKeyframe", plug, time=self._session.graph.time, value=value)
                    else:
                        self._session.run("setAttr", plug, value)

    def _tell_outcome(self, drag: _Drag) -> None:
        plugs = []
        for mover in drag.movers:
            is_moved = np.abs(mover.from_world[["xyz".index(axis) for axis in drag.part]]).max(0) > 1e-9
            plugs += [plug for plug, moved in zip(mover.translate.children, is_moved, strict=True) if moved]
        if fixed := [plug for plug in plugs if not plug.settable]:
            self._session.tell(f"{fixed[0]} is locked or connected, so it did not move.", "warning")
        elif not self._options.now.keys_moves and (keyed := [plug for plug in plugs if plug.source]):
            self._session.tell(
                f"{keyed[0]} is keyed: set a key, or it goes back when the time changes.", "warning"
            )


def _transform_of(node: Node) -> Node | None:
    """A body has a transform of its own, which places nothing: its mesh's is the one to move."""
    bodies = [it for it in (node, *node.children) if is_body(it) and it["inputMesh"].source]
    try:
        found = (
            find_geometry(bodies[0]).transform if bodies else node.parent if isinstance(node, Shape) else node
        )
    except DgsimError:
        return None
    return found if isinstance(found, Transform) else None


def _is_carried(node: Node, chosen: dict[Node, None]) -> bool:
    while node.parent and node["inheritsTransform"].get():
        node = node.parent
        if node in chosen:
            return True
    return False
