"""Maya's blendShape."""

from __future__ import annotations

import numpy as np

from dgsim.geometry.mesh import Mesh
from dgsim.geometry.turns import local_turns
from dgsim.graph import Compound, Context, Enum, Float, FloatArray, Matrix, Plug, String, VectorArray
from dgsim.graph.values import IDENTITY
from dgsim.nodes.fixes.base import Deformer, deformed_by, for_each_point, placed
from dgsim.nodes.matrices import transformed
from dgsim.nodes.mesh_data import MeshData

ORIGINS = ("world", "local")
_ITEM_AT_ZERO, _ITEMS_PER_WEIGHT = 5000, 1000


def item_index(weight: float) -> int:
    """Maya's numbering of the shapes that one target passes through."""
    return _ITEM_AT_ZERO + round(_ITEMS_PER_WEIGHT * weight)


_ITEM = [
    MeshData("igt", name="inputGeomTarget", doc="The shape, in its own object space."),
    Matrix("tmx", name="targetMatrix", doc="Its worldMatrix, which counts while origin is world."),
    VectorArray(
        "scb",
        name="sculptBase",
        doc="The points that it was sculpted from, in world space. With these, only its difference from them "
        "is added, turning with the surface.",
    ),
]
_GROUP = [
    String("tnm", name="targetName", doc="Stands for its weight, as in blendShape1.sculpt."),
    FloatArray("tw", name="targetWeights", doc="Scales this target at each vertex. Empty means 1."),
    Compound(
        "iti",
        name="inputTargetItem",
        array=True,
        children=_ITEM,
        doc="Element 6000 is the shape at a weight of 1, and 5500 an in-between at 0.5.",
    ),
]


class BlendShape(Deformer, type_name="blendShape"):
    """Moves a mesh towards others with the same vertices: sculpts, or other takes."""

    weight = Float(
        "w",
        0,
        type="float",
        array=True,
        keyable=True,
        soft_min=0,
        soft_max=1,
        section="Blend Shape",
        doc="How far the mesh goes towards the target of the same index.",
    )
    origin = Enum(
        "or",
        "local",
        labels=ORIGINS,
        section="Blend Shape",
        doc="With local, where the objects' transforms put them does not count.",
    )
    input_target = Compound(
        "it",
        array=True,
        hidden=True,
        children=[
            Compound("itg", name="inputTargetGroup", array=True, children=_GROUP, doc="One for each weight."),
            FloatArray("bw", name="baseWeights", doc="Scales all targets at each vertex. Empty means 1."),
        ],
        doc="Element 0 holds the targets.",
    )
    output_geometry = deformed_by(weight, origin, input_target)

    @property
    def groups(self) -> Plug:
        return self["inputTarget"][0]["inputTargetGroup"]

    def target_indices(self) -> dict[str, int]:
        groups = self.groups
        return {groups[at]["targetName"].stored_value or f"weight[{at}]": at for at in groups.indices}

    def weight_plugs(self) -> dict[str, Plug]:
        own = {name: self.groups[at]["targetWeights"] for name, at in self.target_indices().items()}
        return {"baseWeights": self["inputTarget"][0]["baseWeights"], **own}

    def world_points(self, time: float) -> np.ndarray:
        """Of the mesh before this node."""
        points = self["inputGeometry"].get(time).points
        matrix = IDENTITY if self["worldSpaceInput"].get(time) else self["geomMatrix"].get(time)
        return transformed(points, matrix, self)

    def shifts(self, mesh: Mesh, context: Context) -> np.ndarray | None:
        total = None
        for index in self.groups.indices:
            group, weight = self.groups[index], context[self["weight"][index]]
            for item, share in _shares(group["inputTargetItem"], weight):
                if (shifts := self._towards(item, mesh, context)) is not None:
                    shifts *= share * self.weights_at(group["targetWeights"], mesh, context)
                    total = shifts if total is None else total + shifts
        return total

    def _towards(self, item: Plug, mesh: Mesh, context: Context) -> np.ndarray | None:
        if not len(target := context[item["inputGeomTarget"]].points):
            return None
        is_local = self.origin.label(context[self.origin]) == "local"
        target = for_each_point(target, mesh, item["inputGeomTarget"], "give a target made from this mesh")
        goals = placed(target, context[self.geom_matrix if is_local else item["targetMatrix"]])
        points = placed(mesh.points, self.to_world(context))
        if not len(base := context[item["sculptBase"]]):
            return self.from_world(goals - points, context)
        base = for_each_point(base, mesh, item["sculptBase"], "add the sculpt again")
        shifts = goals - base
        moved = np.flatnonzero(shifts.any(1))
        turns = local_turns(base, points, mesh.topology.lines, moved)
        shifts[moved] = np.einsum("nij,nj->ni", turns, shifts[moved])
        return self.from_world(shifts, context)


def _shares(items: Plug, weight: float) -> list[tuple[Plug, float]]:
    """Linear between the two shapes on either side of the weight, and beyond the last two."""
    indices = sorted({_ITEM_AT_ZERO, *items.indices})
    if len(indices) < 2 or not weight:
        return []
    place = _ITEM_AT_ZERO + _ITEMS_PER_WEIGHT * weight
    after = int(np.clip(np.searchsorted(indices, place), 1, len(indices) - 1))
    low, high = indices[after - 1 : after + 1]
    share = (place - low) / (high - low)
    return [(items[at], own) for at, own in ((low, 1 - share), (high, share)) if own and at != _ITEM_AT_ZERO]
