"""Holding cloth to the surface of another mesh."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterable, Iterator
from typing import Any

import attrs
import numpy as np

from dgsim.base.content import content_key, frozen_array
from dgsim.base.errors import DgsimError
from dgsim.geometry.mesh import Mesh, same_polygons
from dgsim.geometry.triangulate import triangles_of
from dgsim.graph import Bool, Context, Enum, Float, Generic, IntArray, Node, Plug, is_among
from dgsim.nodes.constraints.holding import DAMPING_TIME, FIRMEST, Holding, breaking_fields, firmness
from dgsim.nodes.constraints.sides import Weighted, extents, weighted
from dgsim.nodes.maps.painted_name import PaintedName
from dgsim.nodes.mesh_data import MeshData
from dgsim.nodes.nucleus.bookkeeping import BodyHandle
from dgsim.nodes.nucleus.constraining import ConstraintDescription, Resolver
from dgsim.nodes.nucleus.deformable import Deformable
from dgsim.nodes.nucleus.descriptions import Values, sent_to, values_behind
from dgsim.nodes.nucleus.strand_anchors import Hold, HoldLink
from dgsim.solver.tie_inputs import Side, Tie

_DECIDING = ("active", "mode", "strength", "keepOffset", "breaking")
_SLIDE_DRAG = 10.0  # 1/s at a friction of a half
# Each vertex has its own stiffness, as a multiple of one so small that friction is never scaled down with it.
_UNIT, _RIGID = 1e-9, 1e30  # N/m, and that multiple for a rigid link


@attrs.frozen(eq=False)
class AttachDescription(ConstraintDescription):
    values: Values
    body: BodyHandle | None
    source: Plug | None  # of the target's mesh; it is only compared, never read
    target_name: str = "targetMesh"  # of the attribute, for messages

    def hold(self, node: Node, deciding: Iterable[Plug]) -> AttachHold:
        """`deciding` are the node's plugs by which it may hold rigidly or not."""
        readers = self.source.destinations if self.source else ()
        return AttachHold(
            node,
            self.values,
            self.target_name,
            is_steady=not any(map(_may_change, deciding)),
            yields=any(
                isinstance(it.node, Deformable) and it.attribute.name == "inputMesh" for it in readers
            ),
        )

    def ties(self, scene: Resolver) -> Iterator[Tie]:
        values, body = self.values, self.body
        if not (body and self.source and scene.has(body) and len(scene.first.values["targetMesh"].points)):
            return
        mesh, place = scene.start(body).mesh, f"{scene.name}.vertices"
        held = weighted(mesh, values["vertices"], values["vertexGroups"], place, body.node)
        if len(carried := scene.start(body).links.get("carried", ())):
            held = _without(held, carried.tobytes())
        if not (len(held.vertices) and values["active"] and values["strength"]):
            return
        strengths = values["strength"] * held.weights
        multiples = FIRMEST / _UNIT * firmness(strengths) * extents(mesh, held, scene.space_scale)
        if not values["breaking"]:
            multiples[strengths == 1] = _RIGID
        slides, friction = values["mode"] == Attach.mode.labels["Slide"], values["slideFriction"]
        target = scene.body_fed_by(self.source)
        gap = scene.thickness(body) + scene.thickness(target) if target else 0.0
        yield Tie(
            key="attach",
            first=scene.side(body, held.vertices, strength=frozen_array(multiples, np.float64)),
            second=self._surface(scene, target, held),
            pairing="surface",
            generation=int(slides),
            length=None if values["keepOffset"] else gap,
            stiffness=_UNIT,
            sideways=0.0 if slides else _UNIT,
            damping=DAMPING_TIME * _UNIT,
            slides=slides,
            slide_drag=(_SLIDE_DRAG * friction / (1 - friction) if friction < 1 else math.inf)
            if slides
            else 0.0,
            **breaking_fields(values, scene.space_scale),
        )

    def _surface(self, scene: Resolver, target: BodyHandle | None, held: Weighted) -> Side:
        assert self.source
        values, first, owner = self.values, scene.first.values["targetMesh"], self.source.node
        mesh, place = values["targetMesh"], f"{scene.name}.targetVertices"
        if not same_polygons(mesh, first):
            raise DgsimError(
                f"{scene.name}.{self.target_name}, from {owner}, has other points or faces at frame "
                f"{scene.frame:g} than at the start; give it a mesh whose topology stays the same."
            )
        if len(values["targetVertices"]) or values["targetGroups"]:
            vertices = weighted(
                first, values["targetVertices"], values["targetGroups"], place, owner
            ).vertices
        else:
            vertices = _every_vertex(len(mesh.points))
        if target == self.body:
            vertices = np.setdiff1d(vertices, held.vertices)
        vertices = vertices if len(vertices) == len(mesh.points) else _with_faces(first, vertices, place)
        if target:
            return scene.side(target, vertices)
        return Side(body=scene.anchor(mesh.points, mesh.topology), vertices=vertices)


@attrs.frozen(eq=False)
class AttachHold(Hold):
    node: Node
    values: Values
    target_name: str
    is_steady: bool  # nothing drives its settings
    yields: bool  # the target is a body that is solved

    @property
    def keeps_offset(self) -> bool:
        return self.values["keepOffset"]

    def held(self, start: Mesh) -> np.ndarray:
        return self._held(start).vertices

    def rigid(self, start: Mesh) -> np.ndarray:
        values, held = self.values, self._held(start)
        is_fixed = values["mode"] == Attach.mode.labels["Fixed"] and not values["breaking"]
        is_exact = is_fixed and self.is_steady and not self.yields
        return held.vertices[(values["strength"] * held.weights == 1) & is_exact]

    def ground(self) -> tuple[np.ndarray, np.ndarray]:
        from dgsim.geometry.binding import triangles_with_area  # loads scipy

        values, mesh = self.values, self.values["targetMesh"]
        points, triangles = mesh.points.astype(np.float64), triangles_of(mesh)
        if len(values["targetVertices"]) or values["targetGroups"]:
            place = f"{self.node}.targetVertices"
            chosen = weighted(mesh, values["targetVertices"], values["targetGroups"], place, "its target")
            triangles = triangles[np.isin(triangles, chosen.vertices).all(1)]
        return points, triangles_with_area(points, triangles)

    def key(self) -> bytes:
        groups = self.values["targetMesh"].topology.groups
        return content_key(dict(self.values), groups, self.is_steady, self.yields)

    def pose(self, first: Hold) -> np.ndarray:
        assert isinstance(first, AttachHold)
        if not same_polygons(self.values["targetMesh"], first.values["targetMesh"]):
            raise DgsimError(
                f"{self.node}.{self.target_name} has other points or faces than at the start; give it a mesh "
                "whose topology stays the same."
            )
        return self.values["targetMesh"].points

    def _held(self, start: Mesh) -> Weighted:
        values = self.values
        is_off = self.is_steady and not (values["active"] and values["strength"])
        if is_off or not len(values["targetMesh"].points):
            return Weighted(np.empty(0, np.int32), np.empty(0))
        return weighted(
            start, values["vertices"], values["vertexGroups"], f"{self.node}.vertices", "its body"
        )


def _may_change(plug: Plug) -> bool:
    """A setting that is shared with another body is as steady as that body's."""
    while plug.source and plug.source.attribute is plug.attribute and isinstance(plug.node, Deformable):
        plug = plug.source
    return plug.source is not None


@functools.lru_cache(maxsize=16)
def _without(held: Weighted, vertices: bytes) -> Weighted:
    is_kept = ~np.isin(held.vertices, np.frombuffer(vertices, np.int32))
    return Weighted(frozen_array(held.vertices[is_kept], np.int32), held.weights[is_kept])


@functools.lru_cache(maxsize=16)
def _every_vertex(count: int) -> np.ndarray:
    return frozen_array(np.arange(count), np.int32)


def _with_faces(mesh: Mesh, vertices: np.ndarray, place: str) -> np.ndarray:
    """Frozen. None at all is no error, since that is a target which is missing."""
    topology = mesh.topology
    is_whole = np.logical_and.reduceat(np.isin(topology.indices, vertices), topology.face_starts)
    if len(vertices) and not is_whole.any():
        raise DgsimError(
            f"{place} has no whole face to hold on to; give all the corners of some faces, or use a stitch."
        )
    return frozen_array(vertices, np.int32)


class Attach(Holding, type_name="attach"):
    """Binds vertices to the nearest places on a mesh. With no vertices or no target it does nothing."""

    _sides = sent_to(Holding.description, "Sides", keyable=False)
    body = Generic("bd", doc="From the cloth's nucleusId.", **_sides)
    vertices = IntArray("vts", doc="The held vertices.", **_sides)
    vertex_groups = PaintedName(
        "vgs", on="body", array=True, doc="Groups that are held too. Their weights scale strength.", **_sides
    )
    target_mesh = MeshData(
        "tms",
        storable=False,
        doc="From a shape's worldMesh. If that is the input of a body on the same nucleus, the body is the "
        "target, and a cloth is pulled in return.",
        **_sides,
    )
    target_vertices = IntArray(
        "tvt", doc="Limits the target to the faces among these vertices and those of targetGroups.", **_sides
    )
    target_groups = PaintedName(
        "tgr", on="targetMesh", array=True, doc="The same by groups, whose weights do not count.", **_sides
    )

    _hold = sent_to(Holding.description, "Attach")
    mode = Enum(
        "md",
        labels=("Fixed", "Slide"),
        doc="Fixed keeps each vertex at its place and turns it with the face. Slide lets it run over the "
        "surface, as far as its border.",
        **_hold,
    )
    strength = Float(
        "str",
        1,
        min=0,
        max=1,
        doc="Times a vertex's weight, this is s: 1 is rigid and 0 lets go. Between, a metre of held edge, "
        "or a square metre of held faces, is a spring of 10,000 s^3 N/m.",
        **_hold,
    )
    slide_friction = Float(
        "slf",
        0,
        min=0,
        max=1,
        applies_if=is_among("mode", "Slide"),
        doc="Slows a held vertex's sliding at the rate 10 f / (1 - f) per second. 1 stops it.",
        **_hold,
    )
    keep_offset = Bool(
        "kof",
        True,
        doc="Keeps each vertex as far from the surface as it was. Off draws it onto the surface, or for a "
        "collider or a cloth as near as their thicknesses let it.",
        **_hold,
    )

    out_hold = HoldLink(
        "ohl",
        affected_by=[Holding.description],
        doc="For nStrands.attachments. Strands that it holds rigidly then turn with the target.",
    )

    def compute(self, plug: Plug, context: Context) -> Any:
        if plug.attribute is not self.out_hold:
            return super().compute(plug, context)
        return context[self.description].hold(self, [self[name] for name in _DECIDING])

    def describe(self, plug: Plug, context: Context) -> AttachDescription:
        return AttachDescription(values_behind(plug, context), context[self.body], self["targetMesh"].source)
