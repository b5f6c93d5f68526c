"""Maya's pointConstraint and parentConstraint, which make one transform follow others."""

from __future__ import annotations

from typing import Any

import numpy as np

from dgsim.geometry.turns import nearest_rotations
from dgsim.graph import Attribute, Bool, Compound, Context, Enum, Float, Float3, Matrix, Plug
from dgsim.graph.dag import inverse
from dgsim.nodes.matrices import ROTATE_ORDERS, affine, decompose, euler_angles, rotation
from dgsim.nodes.transform import Transform

_LENGTH: dict[str, Any] = {"child_type": "doubleLinear", "unit": "scene units", "section": "Constraint"}
_ANGLE: dict[str, Any] = {"child_type": "doubleAngle", "unit": "degrees", "section": "Constraint"}

Target = dict[str, Any]  # by the short names of an element's children


def _targets(*more: Attribute) -> Compound:
    children = [
        Float("tw", 1.0, name="targetWeight", min=0, doc="Its share among the targets."),
        Matrix("tpm", name="targetParentMatrix", doc="Its parentMatrix."),
        Float3("tt", name="targetTranslate", doc="Its translate.", **_LENGTH),
        Float3("trp", name="targetRotatePivot", doc="Its rotatePivot.", **_LENGTH),
        Float3("trt", name="targetRotateTranslate", doc="Its rotatePivotTranslate.", **_LENGTH),
    ]
    return Compound(
        "tg", children=[*children, *more], array=True, section="Constraint", doc="What to follow."
    )


def _moved(point: Any, matrix: np.ndarray) -> np.ndarray:
    return point @ matrix[:3, :3] + matrix[3, :3]


def _pivot(target: Target) -> np.ndarray:
    return np.sum([target["tt"], target["trp"], target["trt"]], axis=0)


def target_frame(target: Target, place: object) -> tuple[np.ndarray, np.ndarray]:
    """A parentConstraint's target in the world: its matrix about the pivot, and its [3, 3] rotation."""
    turn = rotation(target["tr"], ROTATE_ORDERS[target["tro"]]) @ rotation(target["tjo"])
    linear = np.diag(target["ts"]) @ turn / (target["tis"] if target["tsc"] and all(target["tis"]) else 1)
    return affine(linear, _pivot(target)) @ target["tpm"], turn @ decompose(target["tpm"], place)[2]


class Following(Transform, type_name="constraint", abstract=True):
    """Lies under the transform that it drives."""

    constraint_parent_inverse_matrix = Matrix(
        "cpim", section="Constraint", doc="The follower's parentInverseMatrix."
    )
    constraint_rotate_pivot = Float3("crp", doc="The follower's rotatePivot.", **_LENGTH)
    constraint_rotate_translate = Float3("crt", doc="The follower's rotatePivotTranslate.", **_LENGTH)
    rest_translate = Float3("rst", doc="The translate while no target has a weight.", **_LENGTH)
    inputs = (
        constraint_parent_inverse_matrix,
        constraint_rotate_pivot,
        constraint_rotate_translate,
        rest_translate,
    )

    def named(self, values: tuple[Any, ...]) -> Target:
        return dict(zip((it.short for it in self.attribute("target").children), values, strict=True))

    def _weighted(self, context: Context) -> list[Target]:
        return [it for it in map(self.named, context["target"].values()) if it["tw"] > 0]

    def _translate(self, context: Context, targets: list[Target], points: list[np.ndarray]) -> np.ndarray:
        """That brings the follower's pivot to the mean of some points of the world."""
        mean = np.average(points, axis=0, weights=[it["tw"] for it in targets])
        return _moved(mean, context["cpim"]) - context["crp"] - context["crt"]


class PointConstraint(Following, type_name="pointConstraint"):
    """Keeps a transform's pivot at the weighted mean of its targets' pivots."""

    target = _targets()
    offset = Float3("o", doc="Added to the result.", **_LENGTH)
    constraint_translate = Float3(
        "ct", affected_by=[target, offset, *Following.inputs], doc="The follower's translate.", **_LENGTH
    )

    def compute(self, plug: Plug, context: Context) -> Any:
        if plug.attribute is not self.constraint_translate:
            return super().compute(plug, context)
        if not (targets := self._weighted(context)):
            return context[self.rest_translate]
        points = [_moved(_pivot(it), it["tpm"]) for it in targets]
        return self._translate(context, targets, points) + context[self.offset]


class ParentConstraint(Following, type_name="parentConstraint"):
    """Moves and turns a transform as if it lay under its targets."""

    target = _targets(
        Float3("tr", name="targetRotate", doc="Its rotate.", **_ANGLE),
        Enum("tro", name="targetRotateOrder", labels=ROTATE_ORDERS, doc="Its rotateOrder."),
        Float3("ts", (1, 1, 1), name="targetScale", doc="Its scale, which scales the offset."),
        Float3("tjo", name="targetJointOrient", doc="A joint's jointOrient.", **_ANGLE),
        Bool("tsc", True, name="targetScaleCompensate", doc="A joint's segmentScaleCompensate."),
        Float3("tis", (1, 1, 1), name="targetInverseScale", doc="A joint's inverseScale."),
        Float3("tot", name="targetOffsetTranslate", doc="The follower's place in its space.", **_LENGTH),
        Float3("tor", name="targetOffsetRotate", doc="The follower's rotation in its space.", **_ANGLE),
    )
    constraint_rotate_order = Enum(
        "cro", labels=ROTATE_ORDERS, section="Constraint", doc="The follower's rotateOrder, and the offsets'."
    )
    constraint_joint_orient = Float3("cjo", doc="The follower's jointOrient, if it is a joint.", **_ANGLE)
    rest_rotate = Float3("rsrr", doc="The rotate while no target has a weight.", **_ANGLE)
    constraint_translate = Float3(
        "ct", affected_by=[target, *Following.inputs], doc="The follower's translate.", **_LENGTH
    )
    constraint_rotate = Float3(
        "cr",
        affected_by=[
            *(target, constraint_rotate_order, constraint_joint_orient, rest_rotate),
            Following.constraint_parent_inverse_matrix,
        ],
        doc="The follower's rotate.",
        **_ANGLE,
    )

    def compute(self, plug: Plug, context: Context) -> Any:
        is_place = plug.attribute is self.constraint_translate
        if not is_place and plug.attribute is not self.constraint_rotate:
            return super().compute(plug, context)
        if not (targets := self._weighted(context)):
            return context[self.rest_translate if is_place else self.rest_rotate]
        if is_place:
            points = [_moved(it["tot"], target_frame(it, plug)[0]) for it in targets]
            return self._translate(context, targets, points)
        order = ROTATE_ORDERS[context[self.constraint_rotate_order]]
        # The rotation that is nearest to the weighted sum is the weighted mean of the rotations.
        weighted = [it["tw"] * rotation(it["tor"], order) @ target_frame(it, plug)[1] for it in targets]
        in_parent = nearest_rotations(np.sum(weighted, axis=0)) @ parent_turn(context["cpim"], plug).T
        return euler_angles(in_parent @ rotation(context[self.constraint_joint_orient]).T, order)


def parent_turn(parent_inverse: np.ndarray, place: object) -> np.ndarray:
    return decompose(inverse(parent_inverse, place), place)[2]
