"""The targets of a pointConstraint or a parentConstraint, each an element of its `target`."""

from __future__ import annotations

from collections.abc import Iterable

from dgsim.graph import Float, Node, Plug
from dgsim.nodes.following import Following

_FROM_TARGET = {"tpm": "pm", "tt": "t", "trp": "rp", "trt": "rpt", "tr": "r", "tro": "ro", "ts": "s"}
_FROM_TARGET |= {"tjo": "jo", "tsc": "ssc", "tis": "is"}


def follower_of(constraint: Node) -> Node | None:
    source = constraint["cpim"].source
    return source.node if source else None


def targets_of(constraint: Node) -> dict[Node, Plug]:
    return {source.node: element for element in constraint["target"] if (source := element["tt"].source)}


def weight_of(element: Plug) -> Plug:
    """The plug that users set and key."""
    source = element["tw"].source
    return source if source and source.node is element.node else element["tw"]


def add_target(constraint: Node, target: Node) -> Plug:
    if element := targets_of(constraint).get(target):
        return element
    element = constraint["target"].next_element()
    for child in element.children:
        if (source := _FROM_TARGET.get(child.attribute.short, "")) in target:
            target[source].connect(child)
    short, stem = f"w{element.index}", target.name.rpartition(":")[2]
    constraint.add_attribute(Float(short, 1.0, name=f"{stem}W{element.index}", min=0, keyable=True))
    constraint[short].connect(element["tw"])
    return element


def remove_target(element: Plug) -> None:
    """The constraint goes with its last target, and the follower then stays where it is."""
    constraint, weight = element.node, weight_of(element)
    if constraint["target"].indices == [element.index]:
        constraint.graph.delete([constraint])
        return
    if weight is not element["tw"]:
        constraint.remove_attribute(weight.attribute.name)
    for plug in element.walk():
        if plug.source:
            plug.disconnect()
    element.reset()


def release_targets(doomed: Iterable[Node]) -> None:
    """Before these nodes are deleted, take them and those below them out of the constraints that stay."""
    nodes = dict.fromkeys(below for node in doomed for below in node.walk())
    for node in nodes:
        for end in node["t"].destinations if "t" in node else ():
            stays = isinstance(end.node, Following) and end.node.exists and end.node not in nodes
            if stays and end.attribute.short == "tt" and end.parent:
                remove_target(end.parent)
