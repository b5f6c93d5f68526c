"""Maya's procedure that finds a mesh's skin."""

from __future__ import annotations

from dgsim.cmds.resolve import find_node, shapes_of
from dgsim.nodes.unknown import StandIn


def findRelatedSkinCluster(name: str) -> str:
    """The nearest skinCluster in the history of a mesh, or "". Only a Maya scene has any, kept as unknown."""
    node = find_node(name)
    history = [node, *shapes_of(node)]
    for later in history:
        if isinstance(later, StandIn) and later.maya_type == "skinCluster":
            return str(later)
        for source in (plug.source.node for plug in later.incoming() if plug.source):
            if not source.in_hierarchy and source not in history:
                history.append(source)
    return ""
