"""Changing the selection: object and vertex modes, and what the Select menu does."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Mapping

import numpy as np
from PySide6.QtCore import QObject, Signal

from dgsim import DgsimError
from dgsim.cmds.resolve import Geometry, find_geometry
from dgsim.cmds.selection import names_of
from dgsim.geometry.painted import group_names
from dgsim.geometry.regions import Regions
from dgsim.graph import Node, Selected
from dgsim_ui.session import Changes, Session
from dgsim_ui.tools.picking import Picker, owner
from dgsim_ui.viewport import Drawn, Viewport
from dgsim_ui.viewport.contents import is_among


class Selection(QObject):
    """`how` is a flag of `cmds.select`: "replace", "add", "toggle" or "deselect"."""

    mode_changed = Signal()

    def __init__(self, session: Session, viewport: Viewport, picker: Picker) -> None:
        super().__init__(viewport)
        self._session, self._viewport, self._picker = session, viewport, picker
        self.is_vertex_mode = False
        self._opened: set[Node] = set()  # Maya's hilite: the objects whose vertices can be picked
        session.changed.connect(self._follow)

    @property
    def objects(self) -> list[Node]:
        return [item.node for item in self._session.graph.selection if item.vertices is None]

    @property
    def vertices(self) -> dict[Node, np.ndarray]:
        return {it.node: np.array(it.vertices) for it in self._session.graph.selection if it.vertices}

    @property
    def opened(self) -> list[Drawn]:
        """The meshes last selected, or with none of those on show, all."""
        self._open_selected()
        drawn = self._viewport.drawn
        return [it for it in drawn if is_among(it.shape, self._opened)] or drawn

    def geometries(self) -> list[Geometry]:
        """Of what is selected, the latest last."""
        nodes = [item.node for item in self._session.graph.selection]
        found: dict[Geometry, None] = {}
        for node in nodes or [node for node in self._opened if self.is_vertex_mode and node.exists]:
            with contextlib.suppress(DgsimError):
                found[find_geometry(node)] = None
        return list(found)

    def group_names(self, geometry: Geometry) -> list[str]:
        mesh = self._session.read_nearest(geometry.input_shape["outMesh"]).value
        return group_names(mesh) if mesh else []

    def set_vertex_mode(self, is_on: bool) -> None:
        if not is_on and (vertices := self.vertices):
            self.choose_objects([*self.objects, *map(owner, vertices)])
        self._opened = set()
        self._open_selected()
        self._show_mode(is_on)

    def choose_objects(self, nodes: Iterable[Node], how: str = "replace") -> None:
        self._select(list(map(str, dict.fromkeys(nodes))), how)

    def choose_vertices(self, vertices: Mapping[Node, np.ndarray], how: str = "replace") -> None:
        """Points on show, by shape. Both lips of a tear stand for the same vertices of the input."""
        sources = {drawn.shape: drawn.sources for drawn in self._viewport.drawn}
        items = [
            Selected(shape, tuple(np.unique(sources[shape][own]).tolist())) for shape, own in vertices.items()
        ]
        with self._session.step():
            if how != "replace" and self.objects:  # those that were selected when the mode began
                self._select(list(map(str, self.objects)), "deselect")
            self._select([name for item in items for name in names_of(item)], how)

    def select_all(self) -> None:
        if self.is_vertex_mode:
            self.choose_vertices({drawn.shape: np.arange(len(drawn.mesh.points)) for drawn in self.opened})
        else:
            self.choose_objects(self._shown_objects())

    def clear(self) -> None:
        self._select([], "replace")

    def invert(self) -> None:
        if not self.is_vertex_mode:
            self.choose_objects(node for node in self._shown_objects() if node not in self.objects)
            return
        self.choose_vertices({it.shape: np.flatnonzero(~self._mask(it)) for it in self.opened})

    def extend(self, region: Callable[[Regions, np.ndarray], np.ndarray], if_none: str = "") -> None:
        """Select a region of each mesh, from its selected vertices; an object stands for all of its own."""
        masks, objects = {}, self.objects
        for drawn in self._viewport.drawn:
            chosen = self._mask(drawn) | is_among(drawn.shape, objects)
            if chosen.any():
                masks[drawn.shape] = region(self._picker.regions(drawn), chosen)
        if not masks:
            raise DgsimError("No mesh or vertices on show are selected; select some first.")
        if if_none and not any(mask.any() for mask in masks.values()):
            raise DgsimError(if_none)
        self.choose_vertices({shape: np.flatnonzero(mask) for shape, mask in masks.items()})

    def save_group(self, name: str) -> None:
        """On each mesh that has vertices selected."""
        vertices = self.vertices
        if not vertices:
            raise DgsimError("No vertices are selected; press F9 and select some to save as a group.")
        with self._session.step():
            for shape, indices in vertices.items():
                self._session.run("setVertexGroup", shape, name, briefly(shape, indices))

    def select_group(self, geometry: Geometry, name: str) -> None:
        self._select([f"{geometry.visible_shape}.group[{name}]"], "replace")

    def _select(self, names: list[str], how: str) -> None:
        if names:
            flags = {} if how == "replace" else {how: True}
            self._session.run("select", names[0] if len(names) == 1 else names, **flags)
        elif how == "replace" and self._session.graph.selection:
            self._session.run("select", clear=True)

    def _mask(self, drawn: Drawn) -> np.ndarray:
        # A selection outlives a change to its mesh, which may now have fewer points.
        return np.isin(drawn.sources, self.vertices.get(drawn.shape, []))

    def _shown_objects(self) -> list[Node]:
        viewport = self._viewport
        return [*(owner(drawn.shape) for drawn in viewport.drawn), *(node for node, _ in viewport.locators)]

    def _open_selected(self) -> None:
        """Picking more of what is open keeps it all open. Anything else selected takes its place."""
        chosen = {item.node for item in self._session.graph.selection}
        if self.objects or not all(is_among(shape, self._opened) for shape in chosen):
            self._opened = chosen

    def _follow(self, changes: Changes) -> None:
        """Vertices that a script, a menu or an undo selects bring their mode with them."""
        if changes.is_new_scene:
            self._opened = set()
        if changes.any_of("selection"):
            self._open_selected()
            has_vertices = any(item.vertices for item in self._session.graph.selection)
            self._show_mode(has_vertices or (self.is_vertex_mode and not changes.is_new_scene))

    def _show_mode(self, is_vertex_mode: bool) -> None:
        self.is_vertex_mode = self._viewport.shows_vertices = is_vertex_mode
        self._viewport.redraw()
        self.mode_changed.emit()


def briefly(shape: Node, vertices: np.ndarray) -> list[str] | list[int]:
    """For a command's `vertices`: as runs or as numbers, whichever makes the shorter echo."""
    runs, numbers = names_of(Selected(shape, tuple(vertices.tolist()))), vertices.tolist()
    return runs if len(repr(runs)) < len(repr(numbers)) else numbers
