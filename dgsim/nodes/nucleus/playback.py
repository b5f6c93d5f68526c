"""What a body shows: the space of its output, and given points in place of solved ones."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.formats.ncache_state import is_ours
from dgsim.geometry.mesh import Mesh
from dgsim.graph import Bool, Context, Enum, Float, Generic, Matrix, Plug, VectorArray
from dgsim.graph.dag import inverse
from dgsim.graph.values import IDENTITY
from dgsim.nodes.matrices import affine, transformed
from dgsim.nodes.mesh_data import MeshData
from dgsim.nodes.nucleus.lifecycle import start_mesh
from dgsim.nodes.nucleus.links import BODY_STATE, Link, Section, overridable, own
from dgsim.nodes.nucleus.simulation_data import as_measured

_ROWS = VectorArray("rows", name="rows")


class Vectors(Generic):
    """Rows of three numbers, which a mesh's points may stand for; or None."""

    def checked(self, value: Any, place: object) -> np.ndarray | None:
        if isinstance(value, Mesh):
            return value.points
        return None if value is None else _ROWS.checked(value, place)


@attrs.frozen(eq=False)
class CachedMotion:
    """In world space."""

    mesh: Mesh
    velocities: np.ndarray | None
    stride: np.ndarray | None = None  # the same for each frame, at the last one of a take
    inner: np.ndarray | None = None  # the internalState, if it is one of ours

    @property
    def has_past(self) -> bool:
        """Whether the body goes on from here as if it had been solved all along."""
        return self.stride is not None or self.inner is not None


class TakeLink(Link):
    """A `CachedMotion`, or None once the body is solved."""


class BodyPlayback(Section):
    play_from_cache = Bool(
        "pfc",
        keyable=True,
        section="Cache",
        doc="While on, the body is at positions and is not solved. Other cloth meets it as a collider.",
    )
    positions = Vectors(
        "poss", section="Cache", doc="For playFromCache: a row for each vertex, or a mesh with such points."
    )
    velocities = Vectors(
        "vels",
        section="Cache",
        unit="scene units/s",
        doc="With these a cloth goes on where playFromCache ends. Without them, it keeps its last motion.",
    )
    internal_state = Generic(
        "inst",
        section="Cache",
        doc="From a cache of the Dynamic State. With it a cloth keeps its creases, gas and links where "
        "playFromCache ends. One that Maya wrote is ignored.",
    )
    cache_unit = Float(
        "caun",
        1,
        min=1e-9,
        soft_max=1,
        unit="scene units",
        section="Cache",
        doc="The unit of positions and velocities, and of an nCache that is written. Maya's is the "
        "centimetre, whatever unit it shows.",
    )
    local_space_output = Bool(
        "lsou",
        keyable=True,
        section="Output",
        doc="Puts a cloth's outputs, and positions and velocities, in the space of localSpaceMatrix.",
    )
    local_space_matrix = Matrix(
        "lsmx", section="Output", doc="From local to world space: the worldMatrix of the input's shape."
    )
    cached_motion = Generic(
        "chmo",
        affected_by=[play_from_cache],
        sampled=[
            *(positions, velocities, internal_state, cache_unit),
            *(local_space_output, local_space_matrix, own("inputMesh")),
        ],
        affects=[BODY_STATE],
        connectable=False,
        hidden=True,
        doc="The cache in world space, while it is played.",
    )

    def compute(self, plug: Plug, context: Context) -> Any:
        if plug.attribute is not self.cached_motion:
            return super().compute(plug, context)
        if not context[self.play_from_cache]:
            return None
        mesh, positions, velocities = context["inputMesh"], context[self.positions], context[self.velocities]
        for name, rows in (("positions", () if positions is None else positions), ("velocities", velocities)):
            if rows is not None and len(rows) != len(mesh.points):
                origin = f" from {source.node}" if (source := self[name].source) else ""
                raise DgsimError(
                    f"{self}.{name} has {len(rows)} rows{origin}, but the mesh has {len(mesh.points)} "
                    "vertices; give it one for each, or turn playFromCache off."
                )
        matrix = context[self.local_space_matrix] if context[self.local_space_output] else IDENTITY
        if (unit := context[self.cache_unit]) != 1:
            matrix = affine(unit * np.eye(3), np.zeros(3)) @ matrix
        if velocities is not None:
            velocities = transformed(velocities, affine(matrix[:3, :3], np.zeros(3)), self)
        if np.abs(positions).max(initial=0) > np.finfo(np.float32).max:
            raise DgsimError(f"{self}.positions has values too large for 32 bits; give smaller ones.")
        inner = context[self.internal_state]
        mesh = mesh.with_points(transformed(positions, matrix, self))
        return CachedMotion(mesh, velocities, inner=inner if is_ours(inner) else None)


class ClothPlayback(BodyPlayback):
    cacheable_attributes = Enum(
        "caat",
        labels=("Position", "Position And Velocity", "Dynamic State"),
        section="Cache",
        doc="The channels of an nCache that is written: positions, then velocities too, then also "
        "internalState. With velocities, the body goes on from the cache's end as it was moving, and with "
        "internalState it keeps its creases, gas and links.",
    )
    take = TakeLink(
        "tak",
        affects=[BodyPlayback.cached_motion],
        doc="From a take node, which plays a cache in place of the body up to a frame.",
    )
    output_mesh = overridable(
        MeshData(
            "omsh",
            name="outputMesh",
            type="generic",
            affected_by=[
                own("isDynamic"),
                own("active"),
                BodyPlayback.cached_motion,
                own("localSpaceOutput"),
                own("simulationData"),
            ],
            sampled=[own("nextState"), own("inputMesh"), own("localSpaceMatrix")],
            doc="The simulated mesh, or the input while nothing simulates it.",
        )
    )
    output_start_mesh = overridable(
        MeshData(
            "otms",
            name="outputStartMesh",
            type="generic",
            affected_by=[own("startState"), own("localSpaceOutput")],
            sampled=[own("startFrame"), own("localSpaceMatrix")],
            doc="The mesh as it starts: in its initial state, or else as its input is at the start frame.",
        )
    )
    world_space_output = Bool(
        "wsou",
        affected_by=[own("localSpaceOutput")],
        hidden=True,
        doc="The opposite of localSpaceOutput, for the worldSpaceInput of the shape that shows the cloth.",
    )

    def compute(self, plug: Plug, context: Context) -> Any:
        match plug.attribute.name:
            case "cachedMotion" if (taken := context[self.take]) and not context[self.play_from_cache]:
                mesh, points = context["inputMesh"], taken.mesh.points
                if len(points) != len(mesh.points):
                    raise DgsimError(
                        f"{self}.take has {len(points)} vertices, but the mesh has {len(mesh.points)}; "
                        "use a cache of this mesh, or removeTake."
                    )
                return attrs.evolve(taken, mesh=mesh.with_points(points))
            case "outputMesh":
                cached, is_solved = context[self.cached_motion], context["isDynamic"] and context["active"]
                mesh = cached.mesh if cached else (is_solved and context["nextState"]) or context["inputMesh"]
                mesh = self.finished(as_measured(mesh, context["simulationData"]), context)
                return self._in_output_space(mesh, context) if context["localSpaceOutput"] else mesh
            case "outputStartMesh":
                if (start := context["startState"]) is None:
                    return plug.attribute.default
                mesh = start_mesh(start, self)
                if context["localSpaceOutput"]:
                    return self._in_output_space(mesh, context.at(context["startFrame"]))
                return mesh
            case "worldSpaceOutput":
                return not context["localSpaceOutput"]
        return super().compute(plug, context)

    def finished(self, mesh: Mesh, context: Context) -> Mesh:
        """The last touch to what is shown, in world space."""
        return mesh

    def _in_output_space(self, mesh: Mesh, context: Context) -> Mesh:
        matrix = inverse(context[self.local_space_matrix], f"{self}.localSpaceMatrix")
        return mesh.with_points(transformed(mesh.points, matrix, self))
