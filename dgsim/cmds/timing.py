"""The command that tells what each node has cost."""

from __future__ import annotations

from typing import Any

from dgsim.base.errors import FlagError
from dgsim.cmds.current import scene
from dgsim.cmds.flags import command
from dgsim.cmds.resolve import find_node

_FIELDS = {"total": "seconds", "count": "count", "latest": "latest"}


@command(edits=False, q="query", r="reset", n="name", rt="returnType")
def dgtimer(*, query: bool = False, reset: bool = False, name: Any = None, returnType: str = "total") -> Any:
    """The seconds that the node `name` has spent in its own computes, without those of what it pulls.

    With no name, that of every node that has computed, by name, largest first. `returnType` may also be
    "count", or "latest" for the seconds of one evaluation. `reset` starts again from 0. Timing is always on.
    """
    if returnType not in _FIELDS:
        raise FlagError(f"dgtimer: there is no returnType '{returnType}'; give one of {', '.join(_FIELDS)}.")
    meter, field = scene().meter, _FIELDS[returnType]
    node = None if name is None else find_node(name)
    if node:
        answer = getattr(meter.cost(node), field)
    else:
        costs = {str(each): cost for each in scene().nodes if (cost := meter.cost(each)).count}
        answer = dict(
            sorted(((key, getattr(cost, field)) for key, cost in costs.items()), key=lambda p: -p[1])
        )
    if reset:
        meter.reset(node)
    return answer if query or not reset else None
