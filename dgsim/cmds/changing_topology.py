"""Telling, before anything is simulated, whether an export's points or faces may change."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from pathlib import Path

from dgsim.base.errors import DgsimError
from dgsim.cmds.resolve import Geometry
from dgsim.graph import Node, Plug
from dgsim.nodes.constraints.seam_merge import SeamMerge
from dgsim.nodes.mesh import MeshShape


def check_format_holds(path: Path, geometries: Iterable[Geometry], first: float, last: float) -> None:
    """Refuse a format of fixed topology for what can tear or break by frame `last`."""
    from dgsim.formats import holds_changing_topology

    if holds_changing_topology(path) or last < first + 1:
        return
    for geometry in geometries:
        switches = (_opening_switch(node, last) for node in _origins(geometry.visible_shape))
        if (switch := next((found for found in switches if found is not None), None)) is not None:
            raise DgsimError(
                f"{path}: {switch} is on, so the topology of {geometry.transform} may change, which this "
                "format cannot hold; write USD or OBJ, or turn it off."
            )


def _origins(node: Node) -> Iterator[Node]:
    """What makes the meshes that a node only passes on or merges."""
    if isinstance(node, MeshShape):
        inputs = [node["inMesh"]]
    elif isinstance(node, SeamMerge):
        inputs = list(node["inputMesh"])
    else:
        yield node
        return
    for plug in inputs:
        if plug.source:
            yield from _origins(plug.source.node)


def _opening_switch(node: Node, last: float) -> Plug | None:
    """A surface under a proxy stays whole."""
    if "tearing" in node and not node["simulationResolution"].get(node["startFrame"].get()):
        switch = node["tearing"]
    elif "breakage" in node:
        switch = node["breakage"]
    else:
        return None
    frames = range(math.floor(node["startFrame"].get()), math.ceil(last) + 1)
    is_ever_on = any(switch.get(frame) and node["isDynamic"].get(frame) for frame in frames)
    return switch if is_ever_on else None
