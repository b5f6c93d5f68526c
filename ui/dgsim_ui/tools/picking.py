"""From pixels of the viewport to objects, vertices and edges."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from weakref import WeakKeyDictionary

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from dgsim.geometry.curve_sight import CurveSight
from dgsim.geometry.regions import Regions
from dgsim.geometry.sight import Hit, Sight
from dgsim.graph import Node
from dgsim_ui.viewport import Drawn, Viewport

_REACH = 10  # pixels from a vertex or a locator within which a click takes it
_STRAND_REACH = 4  # pixels from the middle of a strand, at least


class Picker:
    def __init__(self, viewport: Viewport) -> None:
        self._viewport = viewport
        self._sights: WeakKeyDictionary[Drawn, tuple[str, Sight]] = WeakKeyDictionary()
        self._regions: WeakKeyDictionary[object, Regions] = WeakKeyDictionary()

    def drawn(self, shape: Node) -> Drawn | None:
        return next((drawn for drawn in self._viewport.drawn if drawn.shape is shape), None)

    def regions(self, drawn: Drawn) -> Regions:
        if drawn.structure not in self._regions:
            self._regions[drawn.structure] = Regions(drawn.mesh)
        return self._regions[drawn.structure]

    def hit(self, at: QPointF, among: Iterable[Drawn]) -> tuple[Drawn, Hit] | None:
        pixel = at.x(), at.y()
        ray = self._viewport.camera.ray(*pixel)
        hits = [(drawn, hit) for drawn in among if (hit := self._sight(drawn).hit(pixel, *ray))]
        return min(hits, key=lambda pair: pair[1].distance, default=None)

    def to_eye(self, points: np.ndarray) -> np.ndarray:
        camera = self._viewport.camera
        offsets = camera.eye - points
        return np.outer(offsets @ camera.axes[2], camera.axes[2]) if camera.is_orthographic else offsets

    def object_at(self, at: QPointF) -> Node | None:
        """A locator goes before a surface, since it is so much smaller."""
        found = self.hit(at, self._viewport.drawn)
        locators = self._viewport.locators
        distances = _distances(self._viewport.camera.project([place for _, place in locators]), at)
        if len(locators) and distances.min() <= _REACH:
            nearest, place = locators[distances.argmin()]
            # The solver stands at the origin, where it must not take the clicks on whatever else is there.
            if not found or self.are_seen(place[None] + 1e-3 * self.to_eye(place[None]), {})[0]:
                return nearest
        return owner(found[0].shape) if found else None

    def objects_in(self, box: QRectF) -> list[Node]:
        """As in Maya, also those behind others."""
        viewport = self._viewport
        shapes = [drawn.shape for drawn in viewport.drawn if self._touches(drawn, box)]
        is_inside = _inside(viewport.camera.project([place for _, place in viewport.locators]), box)
        return [*map(owner, shapes), *(viewport.locators[index][0] for index in np.flatnonzero(is_inside))]

    def vertices_in(self, box: QRectF, drawn: Drawn, *, through: bool) -> np.ndarray:
        found = np.flatnonzero(_inside(self._sight(drawn).projected, box))
        return found if through else found[self.are_seen(drawn.mesh.points[found], {drawn: found})]

    def vertex_at(self, at: QPointF, among: list[Drawn], *, through: bool) -> tuple[Drawn, int] | None:
        """The nearest in reach; failing that, the nearest corner of whatever face is there."""
        box = QRectF(at.x() - _REACH, at.y() - _REACH, 2 * _REACH, 2 * _REACH)
        near = [(drawn, self.vertices_in(box, drawn, through=through)) for drawn in among]
        near = [(drawn, vertices) for drawn, vertices in near if len(vertices)]
        if not near and (found := self._face_at(at, among, through)):
            near = [(found[0], found[1].corners)]
        best = []
        for drawn, vertices in near:
            projected = self._sight(drawn).projected[vertices]
            distances = _distances(projected, at).round(1)
            first = np.lexsort((projected[:, 2], distances))[0]
            best.append(((distances[first], projected[first, 2]), (drawn, int(vertices[first]))))
        return min(best, key=lambda entry: entry[0])[1] if best else None

    def edge_at(self, at: QPointF, among: list[Drawn], *, through: bool) -> tuple[Drawn, np.ndarray] | None:
        """The nearest of those at the face under the pointer, or at a vertex just beside it."""
        if face := self._face_at(at, among, through):
            drawn, near = face[0], face[1].corners
        elif vertex := self.vertex_at(at, among, through=through):
            drawn, near = vertex[0], np.array([vertex[1]])
        else:
            return None
        edges = self.regions(drawn).edges
        edges = edges[np.isin(edges, near).any(1)]
        if not len(edges):
            return None
        starts, ends = self._sight(drawn).projected[edges.T, :2]
        return drawn, edges[segment_distances(starts, ends, at).argmin()]

    def are_seen(self, points: np.ndarray, vertices: Mapping[Drawn, np.ndarray]) -> np.ndarray:
        """[m] whether no mesh on show is in front of each. `vertices` numbers them, if they are a mesh's."""
        projected, to_eye = self._viewport.camera.project(points), self.to_eye(points)
        is_seen = np.ones(len(points), bool)
        for drawn in self._viewport.drawn:
            left = np.flatnonzero(is_seen)
            own = vertices[drawn][left] if drawn in vertices else None
            is_seen[left] = ~self._sight(drawn).hides(points[left], projected[left], to_eye[left], own)
        return is_seen

    def _face_at(self, at: QPointF, among: list[Drawn], through: bool) -> tuple[Drawn, Hit] | None:
        return (self.hit(at, among) if through else None) or self.hit(at, self._viewport.drawn)

    def _touches(self, drawn: Drawn, box: QRectF) -> bool:
        projected = self._sight(drawn).projected
        if _inside(projected, box).any() or self.hit(box.center(), [drawn]):
            return True
        starts, ends = projected[drawn.structure.edges.T]
        is_ahead = (starts[:, 2] > 0) & (ends[:, 2] > 0)
        # An edge crosses the box unless one of the box's axes, or its own normal, parts them.
        centre, half = (
            np.array([box.center().x(), box.center().y()]),
            np.array([box.width(), box.height()]) / 2,
        )
        offset, arm = (starts + ends)[:, :2] / 2 - centre, (ends - starts)[:, :2] / 2
        across = np.abs(offset[:, 0] * arm[:, 1] - offset[:, 1] * arm[:, 0]) <= np.abs(arm) @ half[::-1]
        return bool((is_ahead & across & (np.abs(offset) <= half + np.abs(arm)).all(1)).any())

    def _sight(self, drawn: Drawn) -> Sight:
        camera = self._viewport.camera
        if drawn not in self._sights or self._sights[drawn][0] != repr(camera):
            points = drawn.mesh.points
            if drawn.mesh.is_curves or drawn.mesh.is_particles:
                reaches = np.maximum(drawn.radii / camera.pixel_size(drawn.middle), _STRAND_REACH)
                dots = np.arange(len(points))[:, None].repeat(2, axis=1)
                segments = drawn.structure.edges if drawn.mesh.is_curves else dots
                sight: Sight = CurveSight(points, segments, camera.project(points), reaches)
            else:
                sight = Sight(points, drawn.triangles, camera.project(points))
            self._sights[drawn] = repr(camera), sight
        return self._sights[drawn][1]


def owner(shape: Node) -> Node:
    return shape.parent or shape


def segment_distances(starts: np.ndarray, ends: np.ndarray, at: QPointF) -> np.ndarray:
    """In pixels, to segments whose ends are [m, 2]."""
    spokes, arms = np.array([at.x(), at.y()]) - starts, ends - starts
    along = ((spokes * arms).sum(1) / np.maximum((arms**2).sum(1), 1e-12)).clip(0, 1)
    return np.linalg.norm(spokes - along[:, None] * arms, axis=1)


def _inside(projected: np.ndarray, box: QRectF) -> np.ndarray:
    x, y, depth = projected.T
    return (depth > 0) & (x >= box.left()) & (x <= box.right()) & (y >= box.top()) & (y <= box.bottom())


def _distances(projected: np.ndarray, at: QPointF) -> np.ndarray:
    x, y, depth = projected.T
    return np.where(depth > 0, np.hypot(x - at.x(), y - at.y()), np.inf)
