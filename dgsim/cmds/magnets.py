"""Commands that set and get the vertices that a magnet draws."""

from __future__ import annotations

from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.cmds.bodies import deformable_of
from dgsim.cmds.current import scene
from dgsim.cmds.flags import command
from dgsim.cmds.forces import connect_force, elements_on, find_force_targets
from dgsim.cmds.resolve import find_geometry, find_node, flattened, is_body
from dgsim.graph import Selected
from dgsim.nodes.forces.magnet import SyMagnet


@command()
def setVertexMagnet(magnet: Any = None, vertices: Any = None) -> None:
    """Replace the vertices that a magnet draws on each cloth that `vertices` name. Other cloths keep theirs.

    `vertices` are components or whole cloths; indices will do if the magnet has one cloth. Whichever argument
    is left out comes from the selection.
    """
    node = _magnet(magnet, "setVertexMagnet")
    if vertices is None or all(isinstance(item, str) for item in flattened([vertices]) or [0]):
        targets = find_force_targets(vertices, None, "setVertexMagnet")
    elif len(drawn := _drawn(node)) == 1:
        targets = find_force_targets(drawn[0].node, vertices, "setVertexMagnet")
    else:
        raise DgsimError(
            f"setVertexMagnet: {node} has {len(drawn)} cloths; give components, as 'a.vtx[3:7]'."
        )
    for geometry, chosen in targets:
        elements = elements_on(node, deformable_of(geometry))
        if not elements:
            connect_force(node, geometry, chosen)
        for element in elements:
            if chosen is None:
                node["vertices"][element].reset()
            else:
                node["vertices"][element] = np.unique(chosen)


@command(sl="select")
def getVertexMagnet(magnet: Any = None, select: bool = False) -> list[str]:
    """The vertices that a magnet draws, as components. `select` also selects them, with the magnet."""
    node = _magnet(magnet, "getVertexMagnet")
    drawn = [item for item in _drawn(node) if item.vertices]
    if select:
        scene().selection = [*drawn, Selected(node)]
    return [
        f"{item.node.parent}.vtx[{run[0]}{f':{run[-1]}' if len(run) > 1 else ''}]"
        for item in drawn
        for run in np.split(np.array(item.vertices), np.flatnonzero(np.diff(item.vertices or ()) != 1) + 1)
    ]


def _magnet(name: Any, command_name: str) -> SyMagnet:
    nodes = [item.node for item in scene().selection] if name is None else [find_node(name)]
    magnets = [node for node in nodes if isinstance(node, SyMagnet)]
    if len(magnets) != 1:
        raise DgsimError(f"{command_name}: {len(magnets)} syMagnet nodes are named or selected; give one.")
    return magnets[0]


def _drawn(magnet: SyMagnet) -> list[Selected]:
    found, chosen = [], magnet["vertices"].get()
    for output in magnet["outForce"]:
        for geometry in (find_geometry(end.node) for end in output.destinations if is_body(end.node)):
            vertices = np.unique(chosen.get(output.index, np.arange(geometry.point_count)))
            found.append(Selected(geometry.visible_shape, tuple(vertices.tolist())))
    return found
