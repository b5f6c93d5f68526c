"""One mesh from sewn cloth, for rendering."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np

from dgsim.base.content import content_key
from dgsim.base.errors import DgsimError
from dgsim.geometry.merging import Merging, joined, plan_merging
from dgsim.geometry.mesh import Mesh
from dgsim.graph import Bool, Context, Float, Graph, IntArray, Node, Plug, Time, is_on
from dgsim.nodes.mesh_data import EMPTY_MESH, MeshData
from dgsim.nodes.nucleus.constraining import within_mesh


class SeamMerge(Node, type_name="seamMerge"):
    """Merges seams that have closed, so that their faces share vertices and shade smoothly. UVs stay."""

    is_history = True

    input_mesh = MeshData("im", array=True, storable=False, doc="Each cloth's visible worldMesh.")
    vertices = IntArray(
        "vts",
        array=True,
        section="Merge",
        doc="The seams' vertices on the mesh of the same index. Where that element is not in use, all count.",
    )
    distance = Float(
        "dst",
        0.01,
        min=0,
        soft_max=1,
        keyable=True,
        unit="scene units",
        section="Merge",
        doc="Borders that are this near each other are merged.",
    )
    hold = Bool(
        "hld",
        section="Merge",
        doc="Merges in every frame what is near at holdFrame, so that the topology holds, as PC2 needs.",
    )
    hold_frame = Time(
        "hfr", 1, section="Merge", applies_if=is_on("hold"), doc="A frame at which the seams are closed."
    )
    output_mesh = MeshData(
        "om",
        affected_by=[input_mesh, vertices, distance, hold, hold_frame],
        doc="All the meshes as one, in world space.",
    )

    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        self._last: tuple[bytes, Merging] | None = None

    def release(self) -> None:
        self._last = None

    def compute(self, plug: Plug, context: Context) -> Any:
        if not (meshes := self._meshes(context)):
            return EMPTY_MESH
        merging = self._plan(context.at(context[self.hold_frame]) if context[self.hold] else context)
        points = np.concatenate([mesh.points for mesh in meshes.values()])
        if len(points) != len(merging.cluster):
            raise DgsimError(
                f"{self}.inputMesh has {len(points)} points, but {len(merging.cluster)} at holdFrame; keep "
                "the topology the same on every frame, or turn hold off."
            )
        return attrs.evolve(merging.mesh(points), measures=merging.measures(list(meshes.values())))

    def _meshes(self, context: Context) -> dict[int, Mesh]:
        return {index: mesh for index, mesh in context[self.input_mesh].items() if len(mesh.points)}

    def _plan(self, context: Context) -> Merging:
        meshes, listed, distance = self._meshes(context), context[self.vertices], context[self.distance]
        key = content_key(meshes, dict(listed), distance)
        if self._last is None or self._last[0] != key:
            chosen, first = [], 0
            for index, mesh in meshes.items():
                count, place, sources = mesh.whole_count, f"{self}.vertices[{index}]", mesh.topology.sources
                own = within_mesh(listed.get(index, np.arange(count)), count, place, "its mesh")
                chosen.append(first + (own if sources is None else np.flatnonzero(np.isin(sources, own))))
                first += len(mesh.points)
            self._last = key, plan_merging(joined(list(meshes.values())), np.concatenate(chosen), distance)
        return self._last[1]
