"""The `lockNode` command."""

from __future__ import annotations

from typing import Any

from dgsim.base.errors import FlagError
from dgsim.cmds.flags import command
from dgsim.cmds.resolve import find_nodes


@command(q="query", l="lock", ln="lockName", lu="lockUnpublished")
def lockNode(
    *objects: Any,
    query: bool = False,
    lock: bool = True,
    lockName: bool | None = None,
    lockUnpublished: bool = False,
) -> list[bool] | None:
    """Keep nodes from being deleted, renamed or moved to another parent, and their attributes from being
    added, deleted, locked or unlocked. Values and connections stay free.

    With `lock=False`, `lockName` guards the name alone. A query gives a truth for each node.
    """
    nodes = find_nodes(objects, or_selection="lockNode")
    if query:
        return [not lockUnpublished and (it.name_locked if lockName else it.locked) for it in nodes]
    if lockUnpublished:
        raise FlagError("lockNode: 'lockUnpublished' is for containers, which dgsim lacks; leave it out.")
    for node in nodes:
        node.lock(whole=bool(lock), name=node.name_locked if lockName is None else bool(lockName))
    return None
