"""The node that places others in the world."""

from __future__ import annotations

from typing import Any

import numpy as np

from dgsim.graph import Bool, Context, DagNode, Enum, Float3, Matrix, Plug
from dgsim.nodes.matrices import ROTATE_ORDERS, affine, rotation, stretch

_LENGTH: dict[str, Any] = {"child_type": "doubleLinear", "unit": "scene units"}
_ANGLE: dict[str, Any] = {"child_type": "doubleAngle", "unit": "degrees"}


class Transform(DagNode, type_name="transform"):
    """Scales, shears, rotates and moves whatever lies below it, in that order."""

    translate = Float3("t", keyable=True, section="Transform", doc="The position in the parent.", **_LENGTH)
    rotate = Float3("r", keyable=True, section="Transform", doc="Euler angles about the pivot.", **_ANGLE)
    scale = Float3("s", (1, 1, 1), keyable=True, section="Transform", doc="Scale factors about the pivot.")
    shear = Float3("sh", axes=("XY", "XZ", "YZ"), section="Transform", doc="Shear, applied after the scale.")
    rotate_order = Enum(
        "ro", labels=ROTATE_ORDERS, section="Transform", doc="The first letter's axis is turned about first."
    )
    rotate_axis = Float3("ra", section="Transform", doc="An xyz rotation applied before rotate.", **_ANGLE)
    inherits_transform = Bool("it", True, section="Transform", doc="Off ignores the parents' transforms.")
    offset_parent_matrix = Matrix("opm", section="Transform", doc="Applied between matrix and the parent.")

    rotate_pivot = Float3("rp", section="Pivots", doc="The centre of rotation.", **_LENGTH)
    rotate_pivot_translate = Float3(
        "rpt",
        section="Pivots",
        doc="An offset that keeps the object still when rotatePivot moves.",
        **_LENGTH,
    )
    scale_pivot = Float3("sp", section="Pivots", doc="The centre of scaling and shearing.", **_LENGTH)
    scale_pivot_translate = Float3(
        "spt", section="Pivots", doc="An offset that keeps the object still when scalePivot moves.", **_LENGTH
    )

    matrix = Matrix(
        "m",
        affected_by=[
            *(translate, rotate, scale, shear, rotate_order, rotate_axis),
            *(rotate_pivot, rotate_pivot_translate, scale_pivot, scale_pivot_translate),
        ],
        doc="From object space to the parent's.",
    )
    placement = Matrix(
        "plm",
        affected_by=[matrix, offset_parent_matrix, inherits_transform, DagNode.inherited_matrix],
        connectable=False,
        hidden=True,
        doc=DagNode.placement.doc,
    )

    def compute(self, plug: Plug, context: Context) -> Any:
        match plug.attribute.name:
            case "matrix":
                return self._local_matrix(context)
            case "placement":
                own = context[self.matrix] @ context[self.offset_parent_matrix]
                return own @ context[self.inherited_matrix] if context[self.inherits_transform] else own
        return super().compute(plug, context)

    def _local_matrix(self, context: Context) -> np.ndarray:
        order = ROTATE_ORDERS[context[self.rotate_order]]
        turn = rotation(context[self.rotate_axis]) @ rotation(context[self.rotate], order)
        stretching = stretch(context[self.scale], context[self.shear])
        scale_pivot, rotate_pivot = np.array(context[self.scale_pivot]), np.array(context[self.rotate_pivot])
        origin = scale_pivot - scale_pivot @ stretching + context[self.scale_pivot_translate]
        origin = (origin - rotate_pivot) @ turn + rotate_pivot + context[self.rotate_pivot_translate]
        return affine(stretching @ turn, origin + context[self.translate])
