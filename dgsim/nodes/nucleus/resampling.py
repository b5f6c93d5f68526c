"""A body's description as its proxy would give it, so that nothing after this need know of proxies."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import attrs
import numpy as np

from dgsim.base.content import content_key, frozen_array
from dgsim.base.errors import DgsimError
from dgsim.geometry.mesh import Mesh, same_polygons
from dgsim.nodes.nucleus import forces
from dgsim.nodes.nucleus.carried_ties import Stand, carried_tie
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting
from dgsim.nodes.nucleus.forces import ForceDescription
from dgsim.nodes.nucleus.maps import VertexMap
from dgsim.nodes.nucleus.rest_shape import checked_rest_shape
from dgsim.solver.inputs import Pin
from dgsim.solver.members import Entrance
from dgsim.solver.tie_inputs import Tie, Ties, Unwelded

_REMEMBERED = 128  # results; more than one frame needs
_NOTHING = 1e-6  # scene units, or those a second
_ALIKE = 1e-5  # of the greatest coordinate, for rows that were rounded to 32 bits


class Resampler:
    """`setting` is the visible body's, with its proxy. What is as in an earlier frame is the same object."""

    def __init__(self, setting: Setting) -> None:
        assert setting.proxy
        self._setting, self._proxy, self._start = setting, setting.proxy, setting.start
        self._known: OrderedDict[bytes, Any] = OrderedDict()
        self._poses: dict[str, tuple[np.ndarray, Mesh]] = {}

    def __call__(self, body: BodyDescription) -> BodyDescription:
        links = dict(body.links)
        links["forces"] = {
            index: self._force(force)
            for index, force in links["forces"].items()
            if force and not _joins(force)
        }
        if "restShapeMesh" in links:
            links["restShapeMesh"] = self._rest_shape(body)
        if len(goals := links["attractMesh"].points):
            links["attractMesh"] = self._pose("target", goals, self._proxy.driven)
        return attrs.evolve(
            body,
            mesh=self._mesh(body),
            maps={
                stem: self._once(self._map, it.values, it.replaces, it.most) for stem, it in body.maps.items()
            },
            pins=tuple(map(self._pin, body.pins)),
            links=links,
        )

    @cached_property
    def stand(self) -> Stand:
        scale, proxy = self._setting.space_scale, self._proxy
        points = self._start.mesh.points.astype(np.float64) * scale
        own = proxy.mesh.points.astype(np.float64)[proxy.stand_ins] * scale
        return Stand(self._setting.name, proxy, own - points, points)

    def joins(self, body: BodyDescription) -> Iterator[object]:
        """The effects of springs and seams, which are made between visible vertices and then carried over."""
        for effect in joining_effects(body, self._setting):
            if isinstance(effect, Ties):
                yield Ties(tuple(self.tie(tie, self, self) for tie in effect.ties))
            elif isinstance(effect, Unwelded):
                yield Unwelded(self.chosen(effect.vertices))

    def tie(self, tie: Tie, first: Resampler | None, second: Resampler | None) -> Tie:
        """`first` and `second` are those of its sides. One that is as before is not worked out again."""
        stands = first.stand if first else None, second.stand if second else None
        # An anchor moves in every frame, and has no bearing on which points are tied.
        bare = attrs.evolve(
            tie, first=attrs.evolve(tie.first, body=None), second=attrs.evolve(tie.second, body=None)
        )
        key = content_key(bare, [stand and stand.name for stand in stands])
        own = self._recalled(key, lambda: carried_tie(bare, *stands))
        return attrs.evolve(
            own,
            first=attrs.evolve(own.first, body=tie.first.body),
            second=attrs.evolve(own.second, body=tie.second.body),
        )

    def chosen(self, vertices: np.ndarray) -> np.ndarray:
        """Frozen."""
        return self._once(self._chosen, vertices)

    def entrance(self, visible: Entrance, body: BodyDescription) -> Entrance:
        proxy, scale = self._proxy, self._setting.space_scale
        positions, velocities = visible.positions, visible.velocities
        places = body.mesh.points if positions is None else positions / scale
        if positions is not None:
            own = body.values["startProxyPositions"]
            is_kept = len(own) == len(proxy.mesh.points) and _are_alike(proxy.shown(own), places)
            positions = frozen_array(
                np.multiply(own if is_kept else proxy.driven(places), scale, dtype=float), float
            )
        if isinstance(velocities, np.ndarray):
            own, wanted = body.values["startProxyVelocities"], velocities / scale
            is_kept = positions is not None and len(own) == len(positions)
            if is_kept and positions is not None:
                own = own + body.values["initialVelocity"]
                is_kept = _are_alike(proxy.shown_velocities(positions / scale, own), wanted, 100 * _ALIKE)
            velocities = frozen_array(
                (own if is_kept else proxy.driven_velocities(places, wanted)) * scale, float
            )
        return attrs.evolve(visible, positions=positions, velocities=velocities)

    def is_steered(self, body: BodyDescription) -> bool:
        """Whether a custom mesh has left its start. It then leads the pins, in place of the input."""
        now, first = body.links.get("customMesh"), self._start.links.get("customMesh")
        if first is None or now is None or now.points is first.points:
            return False
        if not same_polygons(now, first):
            raise DgsimError(
                f"{self._setting.name}.simulationMesh has other points or faces than at the start; give it a "
                "mesh whose topology stays the same."
            )
        return not np.array_equal(now.points, first.points)

    def _once(self, convert: Callable[..., Any], *given: Any) -> Any:
        return self._recalled(content_key(convert.__name__, *given), lambda: convert(*given))

    def _recalled(self, key: bytes, make: Callable[[], Any]) -> Any:
        if key not in self._known:
            self._known[key] = make()
            if len(self._known) > _REMEMBERED:
                self._known.popitem(last=False)
        self._known.move_to_end(key)
        return self._known[key]

    def _pose(self, what: str, points: np.ndarray, convert: Callable[[np.ndarray], Any]) -> Mesh:
        own = self._proxy.mesh
        if what not in self._poses or self._poses[what][0] is not points:
            is_at_rest = what == "input" and np.array_equal(points, self._start.mesh.points)
            self._poses[what] = points, own if is_at_rest else own.with_points(convert(points))
        return self._poses[what][1]

    def _mesh(self, body: BodyDescription) -> Mesh:
        if self.is_steered(body):
            return self._pose("custom", body.links["customMesh"].points, self._proxy.steered)
        return self._pose("input", body.mesh.points, self._proxy.driven)

    def _rest_shape(self, body: BodyDescription) -> Mesh:
        rest = body.links["restShapeMesh"]
        if not len(rest.points) or same_polygons(rest, self._proxy.mesh):
            return rest
        return self._pose("rest", checked_rest_shape(body, self._setting.name).points, self._proxy.driven)

    def _chosen(self, vertices: np.ndarray) -> np.ndarray:
        return frozen_array(self._proxy.chosen(vertices) if len(vertices) else (), np.int32)

    def _values(self, visible: np.ndarray) -> np.ndarray:
        """Held to the range given, so that rounding neither loosens a hard pin nor makes a value negative."""
        low, high = visible.min(), visible.max()
        values, slack = self._proxy.values(visible), 1e-6 * (high - low)
        return np.select([values >= high - slack, values <= low + slack * (low == 0)], [high, low], values)

    def _map(self, values: np.ndarray, replaces: bool, most: float | None) -> VertexMap:
        return VertexMap(frozen_array(self._values(values), np.float64), replaces, most)

    def _pin(self, pin: Pin) -> Pin:
        if not np.ndim(pin.strength):
            return Pin(self.chosen(pin.vertices), pin.strength)
        return self._once(self._graded_pin, pin)

    def _graded_pin(self, pin: Pin) -> Pin:
        stand_ins, strengths = self._proxy.stand_ins, np.zeros(len(self._proxy.stand_ins))
        strengths[pin.vertices] = pin.strength
        own = self._values(strengths)
        # A stroke that passes between the proxy's points still holds: its peak in full, the rest on average.
        means = np.bincount(stand_ins, strengths, len(own)) / np.bincount(stand_ins, minlength=len(own)).clip(
            1
        )
        own = np.where(own > 0, own, means)
        own[stand_ins[strengths == strengths.max()]] = strengths.max()
        points = self.chosen(pin.vertices)
        return Pin(points, frozen_array(own[points], np.float64))

    def _force(self, force: ForceDescription) -> ForceDescription:
        if force.vertices is None:
            return force
        count = len(self._start.mesh.points)
        force.check_vertices(force.vertices, f"vertices[{force.element}]", count, self._setting.name)
        return attrs.evolve(force, vertices=self.chosen(force.vertices))


def joining_effects(body: BodyDescription, setting: Setting) -> Iterator[object]:
    joining = {index: force for index, force in body.links["forces"].items() if force and _joins(force)}
    return forces.body_effects(attrs.evolve(body, links={**body.links, "forces": joining}), setting)


def _joins(force: ForceDescription) -> bool:
    return force.node.joins_vertices


def _are_alike(a: np.ndarray, b: np.ndarray, share: float = _ALIKE) -> bool:
    return bool(np.abs(a - b).max() <= share * np.abs(b).max() + _NOTHING)
