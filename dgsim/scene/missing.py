"""Opening the nodes of a file whose types are not loaded."""

from __future__ import annotations

import collections
from collections.abc import Iterator
from typing import Any

from dgsim.graph.schema import NODE_TYPES
from dgsim.nodes.unknown import Original, StandIn

Record = dict[str, Any]


def stand_in_type(record: Record, has_children: bool) -> str:
    if not (isinstance(record["type"], str) and isinstance(record.get("plugin", ""), str)):
        raise TypeError("a node's type and plug-in are text")
    return "unknownTransform" if has_children else "unknownDag" if "parent" in record else "unknown"


def set_aside(node: StandIn, record: Record) -> None:
    """Move to the node what the record says of plugs that only the missing type has."""

    def taken(part: str) -> dict[str, Any]:
        entries = record.get(part, {})
        return {name: entries.pop(name) for name in list(entries) if not node.has_own(name)}

    node.original = Original(record["type"], record.get("plugin", ""), taken("values"), taken("keyable"))
    for name in node.original.values:
        node.saved_plug(name)


def missing_types(records: list[Record]) -> Iterator[str]:
    """A notice for each plug-in that is missing, and for each unknown type that names none."""
    groups = collections.defaultdict(list)
    for record in records:
        if (kind := record["type"]) not in NODE_TYPES:
            groups[record.get("plugin", ""), "" if record.get("plugin") else kind].append(record["name"])
    for (plugin, kind), names in groups.items():
        nodes = ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
        lack, remedy = lack_and_remedy(plugin, kind)
        yield f"{lack}, so {nodes} will be kept but have no effect. {remedy}"


def lack_and_remedy(plugin: str, kind: str) -> tuple[str, str]:
    lack = f"the plug-in '{plugin}' is not loaded" if plugin else f"the node type '{kind}' is unknown"
    remedy = "Load it with loadPlugin or --plugin" if plugin else "Load its plug-in or upgrade dgsim"
    return lack, f"{remedy}, then open the scene again."
