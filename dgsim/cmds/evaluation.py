"""Commands that inspect and force evaluation."""

from __future__ import annotations

from typing import Any

from dgsim.cmds.current import scene
from dgsim.cmds.flags import command
from dgsim.cmds.resolve import find_targets
from dgsim.graph import Node, Plug


@command(edits=False, c="connection", d="datablock")
def isDirty(*objects: Any, connection: bool = False, datablock: bool = False) -> bool:
    """Whether reading any of these plugs would evaluate something. Both flags ask the same."""
    targets = find_targets(objects, "isDirty")
    return any(plug.is_dirty for target in targets for plug in _plugs(target))


@command(a="allPlugs")
def dgdirty(*objects: Any, allPlugs: bool = False) -> int:
    """Forget the values of plugs or nodes and all that came from them, and return how many plugs that was.

    With `allPlugs` and no names, that is every node. A file that a node plays is then read again.
    """
    targets = scene().nodes if allPlugs and not objects else find_targets(objects, "dgdirty")
    plugs = [plug for target in targets for plug in _plugs(target)]
    for plug in plugs:
        plug.dirty()
    return len(plugs)


@command(edits=False)
def dgeval(*objects: Any, src: bool = False) -> int:
    """Evaluate plugs, or the connected plugs of nodes, and return how many. Sources are always evaluated."""
    plugs: list[Plug] = []
    for target in find_targets(objects, "dgeval"):
        if isinstance(target, Node):
            plugs += dict.fromkeys([*target.incoming(), *(plug for plug, _ in target.outgoing())])
        else:
            plugs += target if target.is_array else [target]
    for plug in plugs:
        plug.get()
    return len(plugs)


def _plugs(target: Node | Plug) -> list[Plug]:
    if isinstance(target, Plug):
        return [target.single]
    return [plug for plug in target.touched_plugs() if plug.parent is None]
