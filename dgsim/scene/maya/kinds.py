"""Which of Maya's node types and attributes are ours too."""

from __future__ import annotations

from dgsim.graph import Node
from dgsim.graph.schema import NODE_TYPES
from dgsim.scene.maya.draft import End

# We have types of these names, but they are not wired or set as Maya's are.
_NAMESAKES = {"blendShape", "wrap", "nParticle", "pointEmitter", "unknown", "unknownDag", "unknownTransform"}
_OTHER_NAMES = dict.fromkeys(["timeToUnitConversion", "unitToTimeConversion"], "unitConversion")
_OTHER_NAMES["shadingEngine"] = "objectSet"
_TRANSFORMS = {"ikHandle", "ikEffector", "place3dTexture", "fosterParent", "unknownTransform"}


def own_type(maya_type: str) -> type[Node] | None:
    kind = NODE_TYPES.get(_OTHER_NAMES.get(maya_type, maya_type))
    return None if kind is None or kind.abstract or maya_type in _NAMESAKES else kind


def stand_in_type(maya_type: str, *, has_parent: bool, has_children: bool) -> str:
    if has_children or maya_type in _TRANSFORMS or maya_type.endswith("Constraint"):
        return "unknownTransform"
    return "unknownDag" if has_parent else "unknown"


def long_name(end: End) -> str:
    """Of the plug's first attribute, where the node's type is ours."""
    kind = own_type(end.record.type)
    attribute = kind.schema.by_name.get(end.root) if kind else None
    return attribute.name if attribute else end.root


def same_plug(a: End, b: End) -> bool:
    """Reference edits spell out the names that statements abbreviate."""
    return a.record is b.record and (long_name(a), a.plug[len(a.root) :]) == (
        long_name(b),
        b.plug[len(b.root) :],
    )
