"""The frames before a shot, in which a character comes from its rest pose. docs/starting.md explains them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from dgsim.base.content import content_key
from dgsim.base.errors import DgsimError
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.skin import Skin
from dgsim.graph import Context, Enum, Float, Generic, Graph, Int, Matrix, Node, Plug, Time, is_among
from dgsim.graph.dag import inverse
from dgsim.nodes.animator import Clip
from dgsim.nodes.matrices import transformed
from dgsim.nodes.mesh_data import MeshData
from dgsim.nodes.nucleus.links import Link

if TYPE_CHECKING:
    from dgsim.geometry.posing import Approach, Part

_LONGEST = 10_000
_ODDEST_GROWTH = 2.0


class PartLink(Link):
    """A `Part`, or None for a mesh that is only carried."""


class RouteLink(Link):
    """A `Route`, or None while there is no pre-roll."""


@attrs.frozen(eq=False)
class Route:
    approach: Approach
    first_frame: float
    part: int


class PreRoll(Node, type_name="preRoll"):
    """Brings a character and its garments from the rest pose into a shot, starting the nucleus early."""

    is_history = True

    first_frame = Time("ff", 1, section="Timing", doc="The shot's first frame, at which the pre-roll ends.")
    _frames: dict[str, Any] = {"max": _LONGEST, "soft_max": 60, "unit": "frames", "section": "Timing"}  # noqa: RUF012
    blend_frames = Int(
        "bf",
        20,
        min=0,
        doc="How long the blend from the start pose takes. At 0 it takes the first half of settleFrames.",
        **_frames,
    )
    settle_frames = Int("sf", 10, min=0, doc="How long the cloth has after the blend.", **_frames)
    run_up = Float(
        "ru",
        12,
        min=1,
        doc="In this many of the last frames the character gathers its level speed and its spin. It starts "
        "back by about half as many frames' travel.",
        **_frames,
    )
    limb_run_up = Float(
        "lru",
        4,
        min=1,
        doc="The same for all other motion. More is gentler, but draws the limbs further back.",
        **_frames,
    )
    start_pose = Enum(
        "sp",
        labels=["rest pose", "first frame"],
        section="Start",
        doc="What the garments fit. The rest pose is each body's restMesh, or else its bind pose.",
    )
    rest_matrix = Matrix(
        "rm",
        applies_if=is_among("startPose", "rest pose"),
        section="Start",
        doc="Places the rest pose where the garments were modelled on it.",
    )
    parts = PartLink("pts", array=True, doc="Each preRollMesh's outPart.")

    start_frame = Time(
        "stf",
        affected_by=[first_frame, blend_frames, settle_frames],
        doc="The pre-roll's first frame, for nucleus.startFrame.",
    )
    approach = Generic(
        "app",
        affected_by=[blend_frames, settle_frames, run_up, limb_run_up, start_pose, rest_matrix, parts],
        connectable=False,
        hidden=True,
        doc="The way that the character takes.",
    )
    routes = RouteLink(
        "rts",
        array=True,
        affected_by=[approach, first_frame],
        doc="For the route of the preRollMesh at the same index of parts.",
    )

    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        self._approach: tuple[bytes, Approach] | None = None

    def release(self) -> None:
        self._approach = None

    def compute(self, plug: Plug, context: Context) -> Any:
        if plug.attribute is self.start_frame:
            return context[self.first_frame] - context[self.blend_frames] - context[self.settle_frames]
        if plug.attribute is self.approach:
            return self._planned(context)
        assert plug.index is not None
        approach = context[self.approach]
        return approach and Route(approach, context[self.first_frame], plug.index)

    def _planned(self, context: Context) -> Approach | None:
        """A change of time dirties it too, so it is made again only if its content has changed."""
        from dgsim.geometry.posing import Approach, Timing  # loads scipy

        lengths = self.blend_frames, self.settle_frames, self.run_up, self.limb_run_up
        timing = Timing(*(context[length] for length in lengths))
        parts: dict[int, Part] = {index: part for index, part in context[self.parts].items() if part}
        if not any(part.is_body for part in parts.values()):
            return None
        matrix = None if context[self.start_pose] else context[self.rest_matrix]
        if matrix is not None:
            inverse(matrix, self["restMatrix"])
        if not timing.length and matrix is not None:
            raise DgsimError(f"{self}.blendFrames and settleFrames are both 0; give the blend some frames.")
        key = content_key(parts, timing, matrix)
        if self._approach is None or self._approach[0] != key:
            approach = Approach(parts, timing, matrix)
            if not (approach.has_joints or 1 / _ODDEST_GROWTH < approach.growth < _ODDEST_GROWTH):
                raise DgsimError(
                    f"{self}: the body's edges are {approach.growth:.3g} times as long as the rest body's; "
                    "give a rest body in the same unit, with its vertices in the same order."
                )
            self._approach = key, approach
        return self._approach[1]


class PreRollMesh(Node, type_name="preRollMesh"):
    """Takes one mesh through a pre-roll."""

    is_history = True

    input_geometry = MeshData("ig", doc="The mesh as it is modelled or animated, in object space.")
    geom_matrix = Matrix("gm", doc="The shape's worldMatrix.")
    clip = Generic("clp", hidden=True, doc="The clip of the node that animates it, which may have joints.")
    rest_mesh = MeshData(
        "rsm", doc="The same vertices in the rest pose, in world space. It is used in place of a bind pose."
    )
    role = Enum(
        "rol",
        labels=["body", "follower", "carried"],
        section="Pre-roll",
        doc="A body comes from its rest pose. A follower is animated, and goes with the bodies' joints or "
        "surface. What is carried is moved as one piece to where the character starts, and stays there.",
    )
    first_frame = Time("ff", 1, doc="From preRoll.firstFrame.")
    time = Time("tim", 1.0, follows_scene=True, doc="The time to show; the scene's, unless it is connected.")
    route = RouteLink("rt", doc="From an element of preRoll.routes. With none, the mesh passes through.")

    out_part = PartLink(
        "op",
        affected_by=[role, first_frame],
        sampled=[input_geometry, geom_matrix, clip, rest_mesh],
        doc="The mesh at rest and at the shot's first two frames, for an element of preRoll.parts.",
    )
    output_geometry = MeshData(
        "og",
        affected_by=[input_geometry, role, route],
        sampled=[geom_matrix, time],
        doc="The mesh in object space. From the first frame on, only a carried one differs from the input.",
    )

    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        self._part: tuple[tuple[int, float], Part | None] | None = None
        self._carried: tuple[Mesh, np.ndarray, Mesh] | None = None

    def release(self) -> None:
        self._part = self._carried = None

    def compute(self, plug: Plug, context: Context) -> Any:
        if plug.attribute is self.out_part:
            moment = context.revision, context[self.first_frame]
            if self._part is None or self._part[0] != moment:
                self._part = moment, self._described(context)
            return self._part[1]
        mesh, route = context[self.input_geometry], context[self.route]
        if route is None or not len(mesh.points):
            return mesh
        if route.part not in route.approach.parts:
            return self._carry(mesh, route, context)
        if (early := route.first_frame - context[self.time]) <= 0 or not route.approach.timing.length:
            return mesh
        points = route.approach.points(route.part, early)
        return mesh.with_points(transformed(points, inverse(context[self.geom_matrix], plug), self))

    def _carry(self, mesh: Mesh, route: Route, context: Context) -> Mesh:
        """By one matrix on all frames, so that a wrap after it has a still input."""
        frames = route.first_frame, route.first_frame - route.approach.timing.length
        modelled, at_start = (context.at(frame)[self.geom_matrix] for frame in frames)
        matrix = modelled @ route.approach.carriage @ inverse(at_start, self["geomMatrix"])
        if not (self._carried and self._carried[0] is mesh and np.array_equal(self._carried[1], matrix)):
            self._carried = mesh, matrix, mesh.with_points(transformed(mesh.points, matrix, self))
        return self._carried[2]

    def _described(self, context: Context) -> Part | None:
        from dgsim.geometry.posing import Part  # loads scipy

        role = self.role.label(context[self.role])
        frames = [context[self.first_frame] + later for later in (0, 1)]
        moments = list(map(context.at, frames))
        meshes: list[Mesh] = [moment[self.input_geometry] for moment in moments]
        count = len(meshes[0].points)
        if role == "carried" or not count:
            return None
        matrices = np.array([moment[self.geom_matrix] for moment in moments])
        rest = moments[0][self.rest_mesh].points
        for name, points in {"restMesh": rest, "inputGeometry, a frame later,": meshes[1].points}.items():
            if len(points) not in (0, count):
                raise DgsimError(
                    f"{self}.{name} has {len(points)} points, but the mesh has {count} at firstFrame; "
                    "give the same mesh in another pose."
                )
        first, second = (
            np.einsum("ni,ij->nj", mesh.points, matrix[:3, :3]) + matrix[3, :3]
            for mesh, matrix in zip(meshes, matrices, strict=True)
        )
        skin = _skin_at(moments[0][self.clip], frames, matrices)
        return Part(
            topology=meshes[0].topology,
            first=first,
            second=second,
            is_body=role == "body" and len(meshes[0].topology.counts) > 0,
            rest=rest.astype(np.float64) if len(rest) else None,
            skin=skin if skin and len(skin.points) == count else None,
        )


def _skin_at(clip: object, frames: list[float], matrices: np.ndarray) -> Skin | None:
    """With only the samples nearest to those frames, placed by the matrices."""
    if not (isinstance(clip, Clip) and (skin := clip.skin)):
        return None
    places = np.round((np.array(frames) - clip.start) / clip.step)
    samples = np.clip(places, 0, len(clip.samples) - 1).astype(int)
    return attrs.evolve(
        skin,
        skeleton=attrs.evolve(skin.skeleton, poses=skin.skeleton.poses[samples] @ matrices[:, None]),
        morph_weights=None if skin.morph_weights is None else skin.morph_weights[samples],
    )
