"""Commands that make one transform follow others."""

from __future__ import annotations

from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError, FlagError
from dgsim.cmds.current import scene
from dgsim.cmds.flags import command
from dgsim.cmds.placing import rotate_order
from dgsim.cmds.resolve import find_nodes, flattened
from dgsim.graph import Float, Node, Plug
from dgsim.graph.dag import inverse
from dgsim.nodes.following import Following, parent_turn, target_frame
from dgsim.nodes.matrices import euler_angles, rotation
from dgsim.nodes.transform import Transform

_FROM_FOLLOWER = {"pim": "cpim", "rp": "crp", "rpt": "crt", "ro": "cro", "jo": "cjo"}
_FROM_TARGET = {"tpm": "pm", "tt": "t", "trp": "rp", "trt": "rpt", "tr": "r", "tro": "ro", "ts": "s"}
_FROM_TARGET |= {"tjo": "jo", "tsc": "ssc", "tis": "is"}


@command(mo="maintainOffset", w="weight", n="name", o="offset", sk="skip")
def pointConstraint(
    *objects: Any,
    maintainOffset: bool = False,
    weight: float = 1.0,
    name: str | None = None,
    offset: Any = None,
    skip: Any = None,
) -> list[str]:
    """Keep the last transform at the mean of the others, along the axes that are not in `skip`.

    A second call adds targets. Each has a weight on the constraint, such as `locator1W0`.
    """
    follower, node, _ = _constraint("pointConstraint", objects, weight, name)
    if maintainOffset:
        node["offset"] = np.add(node["offset"].get(), follower["t"].get()) - node["ct"].get()
    elif offset is not None:
        node["offset"] = offset
    _drive(node["ct"], follower["t"], skip)
    return [str(node)]


@command(mo="maintainOffset", w="weight", n="name", st="skipTranslate", sr="skipRotate")
def parentConstraint(
    *objects: Any,
    maintainOffset: bool = False,
    weight: float = 1.0,
    name: str | None = None,
    skipTranslate: Any = None,
    skipRotate: Any = None,
) -> list[str]:
    """Move and turn the last transform as if it lay under the others. Otherwise as `pointConstraint`."""
    follower, node, targets = _constraint("parentConstraint", objects, weight, name)
    node["restRotate"] = follower["r"].get()
    for target in targets if maintainOffset else ():
        order, frame = rotate_order(follower), target_frame(node.named(target.get()), target)
        pivot = np.sum([follower[it].get() for it in ("t", "rp", "rpt")], axis=0)
        target["tot"] = ([*pivot, 1] @ follower["pm"].get() @ inverse(frame[0], target))[:3]
        turn = rotation(follower["r"].get(), order) @ rotation(node["cjo"].get())
        target["tor"] = euler_angles(turn @ parent_turn(node["cpim"].get(), node) @ frame[1].T, order)
    _drive(node["ct"], follower["t"], skipTranslate)
    _drive(node["cr"], follower["r"], skipRotate)
    return [str(node)]


def _constraint(
    kind: str, objects: Any, weight: float, name: str | None
) -> tuple[Node, Following, list[Plug]]:
    """The follower, its constraint, and the elements for the new targets."""
    nodes = find_nodes(objects, or_selection=kind)
    if len(nodes) < 2 or not all(isinstance(node, Transform) for node in nodes):
        raise DgsimError(f"{kind}: give two or more transforms, with the one that follows last.")
    follower = nodes.pop()
    node = next((child for child in follower.children if child.type_name == kind), None)
    if node is None:
        node = scene().create(kind, name or f"{_bare(follower)}_{kind}#", follower)
        node["restTranslate"] = follower["t"].get()
        for source, destination in _FROM_FOLLOWER.items():
            if source in follower and destination in node:
                follower[source].connect(node[destination])
    assert isinstance(node, Following)
    return follower, node, [_add_target(node, target, weight) for target in nodes]


def _bare(node: Node) -> str:
    return node.name.rpartition(":")[2]


def _add_target(node: Node, target: Node, weight: float) -> Plug:
    element = next((it for it in node["target"] if it["tt"].source is target["t"]), None)
    if element is None:
        element = node["target"].next_element()
        for child in element.children:
            if (source := _FROM_TARGET.get(child.attribute.short, "")) in target:
                target[source].connect(child)
        short = f"w{element.index}"
        node.add_attribute(Float(short, 1.0, name=f"{_bare(target)}W{element.index}", min=0, keyable=True))
        node[short].connect(element["tw"])
    (element["tw"].source or element["tw"]).set(weight)
    return element


def _drive(result: Plug, channels: Plug, skip: Any) -> None:
    skipped = set(map(str, flattened([skip or "none"])))
    if wrong := skipped - {"x", "y", "z", "none"}:
        raise FlagError(f"{result.node.type_name}: it cannot skip '{min(wrong)}'; give x, y, z or none.")
    for axis, source, channel in zip("xyz", result.children, channels.children, strict=True):
        if axis in skipped or channel.source is source:
            continue
        if channel.source:
            raise DgsimError(f"{channel} is driven by {channel.source}; disconnect it, or skip that axis.")
        source.connect(channel)
