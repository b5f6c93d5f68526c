"""The commands that add attributes to nodes, and delete them again."""

from __future__ import annotations

from typing import Any

from dgsim.base.errors import DgsimError, FlagError
from dgsim.cmds.flags import command
from dgsim.cmds.resolve import find_nodes, find_targets
from dgsim.graph import Attribute, Compound, Node
from dgsim.nodes.unknown import Kept
from dgsim.scene.declarations import declare, describe, enum_labels


@command(
    ln="longName",
    sn="shortName",
    nn="niceName",
    at="attributeType",
    dt="dataType",
    dv="defaultValue",
    min="minValue",
    max="maxValue",
    smn="softMinValue",
    smx="softMaxValue",
    hnv="hasMinValue",
    hxv="hasMaxValue",
    en="enumName",
    m="multi",
    k="keyable",
    h="hidden",
    r="readable",
    w="writable",
    s="storable",
    p="parent",
    nc="numberOfChildren",
    ci="cachedInternally",
    uac="usedAsColor",
    im="indexMatters",
)
def addAttr(
    *objects: Any,
    longName: str = "",
    shortName: str = "",
    niceName: str = "",
    attributeType: str = "",
    dataType: str = "",
    defaultValue: Any = None,
    minValue: float | None = None,
    maxValue: float | None = None,
    softMinValue: float | None = None,
    softMaxValue: float | None = None,
    hasMinValue: bool = True,
    hasMaxValue: bool = True,
    enumName: str = "",
    multi: bool = False,
    keyable: bool = False,
    hidden: bool = False,
    readable: bool = True,
    writable: bool = True,
    storable: bool = True,
    parent: str = "",
    numberOfChildren: float | None = None,
    cachedInternally: bool = True,
    usedAsColor: bool = False,
    indexMatters: bool = True,
) -> None:
    """Add an attribute to nodes; a double, unless a type is given. `niceName` becomes its description.

    A compound is added first, and then each child with `parent`, before any of them is used.
    `cachedInternally`, `usedAsColor` and `indexMatters` are hints to Maya, and have no effect here.
    """
    if not (longName or shortName) or (attributeType and dataType):
        raise FlagError("addAttr: give a longName, and only one of attributeType and dataType.")
    optional = {
        "default": defaultValue,
        "min": minValue if hasMinValue else None,
        "max": maxValue if hasMaxValue else None,
        "soft_min": softMinValue,
        "soft_max": softMaxValue,
        "labels": enum_labels(enumName) if enumName else None,
    }
    fields = {"name": longName or shortName, "short": shortName or longName, "doc": niceName}
    flags = {"array": multi, "keyable": keyable, "hidden": hidden}
    flags |= {"output": readable, "input": writable, "storable": storable}
    description = {
        "type": attributeType or dataType or "double",
        **fields,
        **{flag: bool(value) for flag, value in flags.items()},
        **{field: value for field, value in optional.items() if value is not None},
    }
    if dataType in ("double3", "float3", "double2", "float2"):
        names = [
            (fields["name"] + axis, fields["short"] + axis.lower()) for axis in "XYZ"[: int(dataType[-1])]
        ]
        description["children"] = [
            {"type": dataType[:-1], "name": name, "short": short} for name, short in names
        ]
    for node in find_nodes(objects, or_selection="addAttr"):
        if parent:
            _add_child(node, node.attribute(parent), description)
        else:
            node.add_attribute(declare(description, node))


def _add_child(node: Node, compound: Attribute, child: dict[str, Any]) -> None:
    """Declarations do not change, so the whole compound is declared again."""
    root = compound.root
    if root not in node.dynamic_attributes or not isinstance(compound, Compound):
        raise DgsimError(f"{node}.{compound.name} cannot take a child; give a compound that addAttr made.")
    if any(plug.is_set or plug.source or plug.destinations for plug in node[root.name].walk()):
        raise DgsimError(
            f"{node}.{root.name} is in use; add all its children before setting or connecting it."
        )
    whole = describe(root)
    parts = [whole]
    for part in parts:
        parts += part.get("children", [])
    next(part for part in parts if part["name"] == compound.name)["children"].append(child)
    node.remove_attribute(root.name)
    node.add_attribute(declare(whole, node))


@command(at="attribute", q="query")
def deleteAttr(*objects: Any, attribute: str = "", query: bool = False) -> list[str] | None:
    """Delete an added attribute, given as a plug or as nodes and `attribute`. A query lists the added ones.

    What it drove keeps its value. A compound goes only as a whole.
    """
    if query:
        added = (
            it for node in find_nodes(objects, or_selection="deleteAttr") for it in node.dynamic_attributes
        )
        return [it.name for it in added if not isinstance(it, Kept)] or None
    if attribute:
        targets: list[Any] = [node[attribute] for node in find_nodes(objects, or_selection="deleteAttr")]
    else:
        targets = find_targets(objects, "deleteAttr")
    for plug in targets:
        if isinstance(plug, Node) or plug.index is not None:
            raise FlagError(f"deleteAttr: {plug} is no whole attribute; give one, as in 'cape.weight'.")
        for part in plug.walk():
            part.check_unlocked()
        plug.node.remove_attribute(plug.attribute.name)
    return None
