"""Telling, before anything is simulated, whether an export's points or faces may change."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from dgsim.base.errors import DgsimError
from dgsim.cmds.resolve import Geometry
from dgsim.graph import Node, Plug
from dgsim.nodes.constraints.seam_merge import SeamMerge
from dgsim.nodes.fixes import Filter
from dgsim.nodes.mesh import MeshShape
from dgsim.nodes.nucleus import NCloth
from dgsim.nodes.nucleus.strands import NStrands
from dgsim.nodes.particles import NParticle


def check_format_holds(path: Path, geometries: Sequence[Geometry], first: float, last: float) -> None:
    """Refuse a format of fixed topology for what can tear or break by frame `last`."""
    from dgsim.formats import holds_changing_topology, holds_particles

    for geometry in () if holds_particles(path) else geometries:
        if isinstance(geometry.visible_shape, NParticle):
            raise DgsimError(
                f"{path}: this format cannot hold the particles of {geometry.transform}; write USD."
            )
    if holds_changing_topology(path) or last <= first:
        return
    for geometry in geometries:
        bodies = _origins(geometry.visible_shape)
        for switch in (switch for body in bodies for switch in _switches_on(body, last)):
            raise DgsimError(
                f"{path}: {switch} is on, so the topology of {geometry.transform} may change, which this "
                "format cannot hold; write USD, Alembic or OBJ, or turn it off."
            )


def _origins(node: Node) -> Iterator[Node]:
    """What makes the meshes that a node only passes on, fixes or merges."""
    if isinstance(node, MeshShape):
        inputs = [node["inMesh"]]
    elif isinstance(node, Filter):
        inputs = [node["inputGeometry"]]
    elif isinstance(node, SeamMerge):
        inputs = list(node["inputMesh"])
    else:
        yield node
        return
    for plug in inputs:
        if plug.source:
            yield from _origins(plug.source.node)


def _switches_on(body: Node, last: float) -> Iterator[Plug]:
    """Those that let it open in some frame up to `last`."""
    for switch, *others in _ways_to_open(body):
        frames = range(math.floor(body["startFrame"].get()), math.ceil(last) + 1)
        if any(all(plug.get(frame) for plug in (switch, *others, body["isDynamic"])) for frame in frames):
            yield switch


def _ways_to_open(body: Node) -> Iterator[list[Plug]]:
    """Each is some switches that must all be on. A surface under a proxy stays whole."""
    if isinstance(body, NStrands):
        yield [body["breakage"]]
    elif isinstance(body, NCloth) and not body["simulationResolution"].get(body["startFrame"].get()):
        yield [body["tearing"]]
        components = (plug.node for plug in body["nucleusId"].destinations if "outComponent" in plug.node)
        for node in (plug.node for own in components for plug in own["outComponent"].destinations):
            if "tearable" in node:
                yield [node["tearable"], node["enable"], node["isDynamic"]]
