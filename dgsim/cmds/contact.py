"""Commands that report on contact."""

from __future__ import annotations

from typing import Any

from dgsim.base.errors import DgsimError
from dgsim.cmds.current import scene
from dgsim.cmds.flags import command
from dgsim.cmds.resolve import find_nodes
from dgsim.nodes.nucleus import Nucleus


@command(edits=False, t="time")
def crossings(nucleus: Any = None, time: float | None = None) -> list[str]:
    """Where surfaces pass through each other now, or at `time`: components such as `shirt.vtx[12]`.

    It names one vertex of each edge that goes through a face. With no nucleus, it asks all of them.
    """
    every = [node for node in scene().nodes if isinstance(node, Nucleus)]
    found: list[str] = []
    for node in every if nucleus is None else find_nodes([nucleus]):
        if not isinstance(node, Nucleus):
            raise DgsimError(f"crossings: {node} is not a nucleus; give one, or nothing to ask them all.")
        for place in node["crossingPlaces"].get(time):
            found += place.components(node)
    return found
