"""The transform of Maya's skeletons."""

from __future__ import annotations

import numpy as np

from dgsim.graph import Bool, Context, Float3
from dgsim.nodes.matrices import ROTATE_ORDERS, affine, rotation, stretch
from dgsim.nodes.transform import Transform


class Joint(Transform, type_name="joint"):
    """Carries what a Maya scene has put under a bone. It skins nothing, and takes no notice of pivots."""

    joint_orient = Float3(
        "jo",
        child_type="doubleAngle",
        unit="degrees",
        affects=[Transform.matrix],
        section="Joint",
        doc="An xyz rotation applied after rotate.",
    )
    segment_scale_compensate = Bool(
        "ssc", True, affects=[Transform.matrix], section="Joint", doc="Undoes inverseScale."
    )
    inverse_scale = Float3(
        "is", (1, 1, 1), affects=[Transform.matrix], section="Joint", doc="The scale of the joint above."
    )

    def _local_matrix(self, context: Context) -> np.ndarray:
        order = ROTATE_ORDERS[context[self.rotate_order]]
        turn = rotation(context[self.rotate_axis]) @ rotation(context[self.rotate], order)
        linear = (
            stretch(context[self.scale], context[self.shear]) @ turn @ rotation(context[self.joint_orient])
        )
        if context[self.segment_scale_compensate] and all(above := context[self.inverse_scale]):
            linear = linear / above
        return affine(linear, np.array(context[self.translate]))
