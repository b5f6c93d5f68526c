"""The command that gives a cloth or a soft body a simulation mesh of its own."""

from __future__ import annotations

from typing import Any

from dgsim.base.errors import DgsimError, FlagError
from dgsim.cmds.bodies import deformable_of, geometries_of
from dgsim.cmds.flags import command
from dgsim.cmds.resolve import Geometry, find_geometry
from dgsim.graph import Node
from dgsim.nodes.nucleus.resolution import CUSTOM, SimulationResolution, custom_proxy


@command(rm="remove")
def setSimulationMesh(body: Any = None, mesh: Any = None, *, remove: bool = False) -> None:
    """Solve a coarse `mesh` in place of a cloth's or a soft body's own, which then follows it.

    The two must lie on each other at the start frame. `remove` goes back to full resolution. With no
    arguments, select the body and then the mesh.
    """
    if remove and mesh is not None:
        raise FlagError("setSimulationMesh: `remove` takes only the body; leave the mesh out.")
    given = geometries_of(body, "setSimulationMesh") + ([] if mesh is None else [find_geometry(mesh)])
    if remove:
        for node in map(_surface_body, given):
            if node["simulationMesh"].source:
                node["simulationMesh"].disconnect()
            node["simulationResolution"] = "full"
        return
    if len(given) != 2:
        raise DgsimError("setSimulationMesh: give one body and one mesh, or select them in that order.")
    node, coarse = _surface_body(given[0]), given[1]
    if coarse.body:
        raise DgsimError(
            f"setSimulationMesh: {coarse.transform} is simulated itself, as {coarse.body}; give a plain mesh."
        )
    source, start = coarse.input_shape["worldMesh"], node["startFrame"].get()
    source.connect(node["simulationMesh"], force=True)
    node["simulationResolution"] = CUSTOM
    custom_proxy(node["inputMesh"].get(start), node["simulationMesh"].get(start), str(node))  # to fail here


def _surface_body(geometry: Geometry) -> Node:
    if not isinstance(node := deformable_of(geometry), SimulationResolution):
        raise DgsimError(
            f"setSimulationMesh: {node} has no simulation mesh; lower its segmentResolution or guideDensity."
        )
    return node
