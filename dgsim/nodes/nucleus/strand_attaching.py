"""The attachment that strands have of their own. It acts just as an attach node does."""

from __future__ import annotations

from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np

from dgsim.base.content import frozen_array
from dgsim.base.errors import DgsimError
from dgsim.geometry.painted import find_group
from dgsim.graph import Bool, Context, Enum, Float, Generic, Plug, is_among, is_connected
from dgsim.nodes.maps.painted_name import PaintedName
from dgsim.nodes.mesh_data import MeshData
from dgsim.nodes.nucleus.bookkeeping import BodyHandle
from dgsim.nodes.nucleus.descriptions import BodyDescription
from dgsim.nodes.nucleus.links import BODY_STATE, Section
from dgsim.nodes.nucleus.strand_holds import CHOSEN_POINTS

if TYPE_CHECKING:
    from dgsim.nodes.nucleus.strand_anchors import Hold

_SECTION, _HAS_TARGET = "Attach", is_connected("attachTo")
_POINTS = {label: group for label, group in CHOSEN_POINTS.items() if label != "None"}
# An attach node's attributes, each with the one that stands for it here.
_SETTINGS = {"mode": "attachmentMode", "strength": "attachmentStrength", "keepOffset": "keepOffset"}
_NO_VERTICES = frozen_array(np.empty(0), np.int32)
_FIXED_VALUES = {
    "active": True,
    "breaking": False,
    "vertices": _NO_VERTICES,
    "targetVertices": _NO_VERTICES,
    "targetGroups": {},
}


class StrandAttaching(Section):
    attach_to = MeshData(
        "atto",
        storable=False,
        section=_SECTION,
        doc="The mesh that attachPoints are bound to, from its worldMesh. For a body on the same nucleus, "
        "that is its input's; cloth is then pulled in return.",
    )
    attach_points = Enum(
        "atpt",
        labels=tuple(_POINTS),
        section=_SECTION,
        applies_if=_HAS_TARGET,
        doc="The points that follow attachTo. They leave their pins.",
    )
    attach_attribute = PaintedName(
        "atat",
        section=_SECTION,
        applies_if=[_HAS_TARGET, is_among("attachPoints", "Attribute")],
        doc="The point attribute or vertex group to attach. Its weights scale attachmentStrength.",
    )
    attachment_mode = Enum(
        "atmd",
        labels=("Fixed", "Slide"),
        keyable=True,
        section=_SECTION,
        applies_if=_HAS_TARGET,
        doc="Fixed keeps each point at its place on the target. Slide lets it run over the surface.",
    )
    attachment_strength = Float(
        "atst",
        1,
        min=0,
        max=1,
        keyable=True,
        section=_SECTION,
        applies_if=_HAS_TARGET,
        doc="1 is rigid, less is a spring, and 0 lets go.",
    )
    keep_offset = Bool(
        "kof",
        True,
        keyable=True,
        section=_SECTION,
        applies_if=_HAS_TARGET,
        doc="Keeps each point as far from the target as it was. Off draws it onto the surface.",
    )
    slide_friction = Float(
        "slf",
        0,
        min=0,
        max=1,
        keyable=True,
        section=_SECTION,
        applies_if=[_HAS_TARGET, is_among("attachmentMode", "Slide")],
        doc="Slows a point's sliding at the rate 10 f / (1 - f) per second. 1 stops it.",
    )
    own_constraint = Generic(
        "owcn",
        affected_by=[attach_to],
        sampled=[
            *(attach_points, attach_attribute, attachment_mode, attachment_strength),
            *(keep_offset, slide_friction),
        ],
        affects=[BODY_STATE],
        connectable=False,
        hidden=True,
        doc="The attachment's settings at one time, while it has a target.",
    )

    def compute(self, plug: Plug, context: Context) -> Any:
        if plug.attribute is not self.own_constraint:
            return super().compute(plug, context)
        if not (source := self["attachTo"].source):
            return None
        if len((target := context[self.attach_to]).points) and not len(target.topology.counts):
            raise DgsimError(f"{self}.attachTo is {source.node}, which has no faces; connect a polygon mesh.")
        from dgsim.nodes.constraints.attach import AttachDescription  # which imports the bodies

        group = list(_POINTS.values())[context[self.attach_points]] or context[self.attach_attribute]
        values = {
            **_FIXED_VALUES,
            **{name: context[own] for name, own in _SETTINGS.items()},
            "slideFriction": context[self.slide_friction],
            "vertexGroups": {0: group} if group else {},
            "targetMesh": target,
        }
        return AttachDescription(MappingProxyType(values), BodyHandle(self), source, "attachTo")

    def check_attached_group(self, body: BodyDescription) -> None:
        if own := body.links["ownConstraint"]:
            if not (groups := own.values["vertexGroups"]):
                raise DgsimError(
                    f"{self}.attachAttribute is empty; name a point attribute, or set attachPoints to Roots."
                )
            try:
                find_group(body.mesh, groups[0])
            except DgsimError as error:
                raise type(error)(f"{self}.attachAttribute: {error}") from None

    def holds(self, context: Context) -> list[Hold]:
        """Its own attachment's, and then those of attach nodes."""
        own = context[self.own_constraint]
        found = [own.hold(self, [self[name] for name in _SETTINGS.values()])] if own else []
        return [*found, *filter(None, context["attachments"].values())]
