"""The map that is being painted, and the edits of it."""

from __future__ import annotations

import functools

import numpy as np
from PySide6.QtCore import QObject, Signal

from dgsim import DgsimError
from dgsim.cmds.paintable import Paintable, find_paintable
from dgsim.cmds.painting import AXES, full_coat, packed
from dgsim.geometry.brush import Mirror, PaintSurface, blended
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.pieces import diameter
from dgsim.graph import Node, Plug
from dgsim.nodes.nucleus.waiting import without_waiting
from dgsim_ui.session import Changes
from dgsim_ui.tools.options import RADII, Options
from dgsim_ui.tools.selection import briefly
from dgsim_ui.viewport import Viewport

_FIRST_RADIUS = 0.06  # of the mesh's diameter
_USUAL_RADII = 0.005, 0.3  # a radius outside these was set for a mesh of another scale
_MOST_LISTED = 40  # vertices of a stroke that its echo spells out
_POSE_INPUTS = "inputMesh", "inMesh", "objectId", "startFrame"


class Stroke:
    """Each vertex takes the strongest dab that reaches it, so going over it again adds nothing."""

    def __init__(self, map_: OpenMap, operation: str, value: float) -> None:
        assert map_.values is not None and map_.target is not None
        self.operation, self.value = operation, value
        self.opacity = np.zeros(len(map_.values))
        self._before, self._limits = map_.values, map_.target.limits
        self._after = full_coat(map_.values, operation, value, map_.surface)

    def cover(self, opacity: np.ndarray) -> None:
        self.opacity = np.maximum(self.opacity, opacity.round(2))  # two digits keep the echo short

    @property
    def values(self) -> np.ndarray:
        return blended(self._before, self._after, self.opacity).clip(*self._limits)


class OpenMap(QObject):
    """It shows on its mesh for as long as it is open."""

    changed = Signal()

    def __init__(self, viewport: Viewport, options: Options) -> None:
        super().__init__(viewport)
        self._viewport, self._session, self._options = viewport, viewport.session, options
        self.target: Paintable | None = None
        self.shape: Node | None = None
        self.values: np.ndarray | None = None
        self.fault = ""  # why there are no values
        self.size = 1.0  # the mesh's diameter
        self._rest: Mesh | None = None
        # Slow to make, and kept for as long as the rest pose is.
        self._surface = functools.lru_cache(1)(PaintSurface)
        self._mirror = functools.lru_cache(1)(lambda mesh, axis: Mirror(mesh.points, AXES.index(axis)))
        self._session.changed.connect(self._follow)

    def open(self, node: Node, name: str) -> None:
        target = find_paintable(node, name)
        shape = target.geometry.visible_shape
        mesh = self._session.read_nearest(target.geometry.input_shape["worldMesh"]).value
        self.close()
        self.target, self.shape = target, shape
        self.size = (diameter(mesh.points) if mesh and len(mesh.points) else 0) or 1.0
        if not _USUAL_RADII[0] <= self._options.now.radius / self.size <= _USUAL_RADII[1]:
            self._options.set("radius", float(np.clip(float(f"{_FIRST_RADIUS * self.size:.1g}"), *RADII)))
        self.refresh()

    def close(self) -> None:
        self.show(None)
        self.target = self.shape = self.values = self._rest = None
        self.fault = ""
        self.changed.emit()

    def refresh(self) -> None:
        assert self.target
        try:
            self.shape = self.target.geometry.visible_shape
            with without_waiting(starts_work=False):
                values, self.fault = self.target.values(), ""
        except DgsimError as error:
            values, self.fault = None, str(error)
        if values is None or self.values is None or not np.array_equal(values, self.values):
            self.values = values
            self.show(values)
        self.changed.emit()

    def show(self, values: np.ndarray | None) -> None:
        if self.target and self.shape:
            self._viewport.set_preview(self.shape, values, self.target.group or self.target.name)

    def surface(self) -> PaintSurface:
        return self._surface(self._rest_mesh())

    def twins(self) -> np.ndarray:
        return self._mirror(self._rest_mesh(), self._options.now.mirror_axis).twins

    def remark(self) -> str:
        """What would keep the paint from having any effect."""
        target = self.target
        if self.fault or not (target and target.declared):
            return self.fault
        base = target.node[target.declared.of.name]
        by_fabric = target.name in ("mass", "stretch", "shear", "bend") and target.node["fabric"].source
        if not by_fabric and self._session.read(base).value == 0:
            return f"This map multiplies {base.name}, which is 0. Raise it for the map to act."
        return ""

    def begin(self, operation: str, value: float) -> Stroke:
        self._ready()
        return Stroke(self, operation, value)

    def apply(self, stroke: Stroke) -> None:
        vertices = np.flatnonzero(stroke.opacity)
        try:
            if len(vertices) > _MOST_LISTED:
                self._paint(stroke.operation, stroke.value, None, packed(stroke.opacity))
            elif len(vertices):
                self._paint(stroke.operation, stroke.value, vertices, stroke.opacity[vertices])
            self.refresh()
        finally:
            self.show(self.values)

    def flood(self) -> None:
        """The selected vertices, or with none selected the whole mesh."""
        now, graph = self._options.now, self._session.graph
        chosen = next((it.vertices for it in graph.selection if it.node is self.shape and it.vertices), None)
        self._paint(now.operation, now.value, None if chosen is None else np.array(chosen), now.opacity)

    def mirror(self, sign: str) -> None:
        """From the side with this sign to the other."""
        target = self._ready()
        self._session.run("mirrorMap", target.node, target.name, sign + self._options.now.mirror_axis)

    def _paint(self, operation: str, value: float, vertices: np.ndarray | None, opacity: object) -> None:
        target = self._ready()
        flags: dict[str, object] = {}
        if vertices is not None and self.shape:
            flags["vertices"] = briefly(self.shape, vertices)
        if np.any(opacity != 1):
            flags["opacity"] = opacity
        arguments = [operation] if operation == "smooth" else [operation, value]
        self._session.run("paintMap", target.node, target.name, *arguments, **flags)

    def _ready(self) -> Paintable:
        if self.target:
            self.refresh()
        if not self.target or self.values is None:
            raise DgsimError(self.fault or "No map is being painted; select a body and choose Maps > Paint.")
        return self.target

    def _rest_mesh(self) -> Mesh:
        assert self.target
        if self._rest is None:
            with without_waiting(starts_work=False):
                self._rest = self.target.rest_mesh()
        return self._rest

    def _follow(self, changes: Changes) -> None:
        if not self.target:
            return
        if changes.is_new_scene or not self.target.node.exists:
            self.close()
            return
        # An edit of the painted node itself, such as a stroke, cannot have changed its mesh.
        subjects = [
            it.subject for it in changes.events if it.kind != "dirty" and isinstance(it.subject, Plug)
        ]
        if any(plug.node is not self.target.node or plug.name in _POSE_INPUTS for plug in subjects):
            self._rest = None
        if changes.any_of("set", "connection", "node", "time"):
            self.refresh()
