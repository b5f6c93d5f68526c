"""The `removeMultiInstance` command."""

from __future__ import annotations

from typing import Any

from dgsim.base.errors import DgsimError
from dgsim.cmds.flags import command
from dgsim.cmds.resolve import find_plugs


@command(b="breakConnections")
def removeMultiInstance(element: Any, /, *, breakConnections: bool = False) -> None:
    """Take an element, or a run of them, out of its array. A connected one needs `breakConnections`."""
    for plug in find_plugs(element):
        if plug.index is None or plug.attribute.per_instance:
            raise DgsimError(f"{plug} is no element that can be removed; give one, as in 'ramp1.cel[1]'.")
        parts = plug.walk()
        ends = [part for part in parts if part.source] + [end for part in parts for end in part.destinations]
        if ends and not breakConnections:
            raise DgsimError(f"{plug} is connected; disconnect it first, or pass b=True.")
        for end in dict.fromkeys(ends):
            end.disconnect()
        plug.reset()
