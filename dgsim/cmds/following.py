"""Commands that make one transform follow others."""

from __future__ import annotations

from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError, FlagError
from dgsim.cmds.current import scene
from dgsim.cmds.flags import command, one_flag
from dgsim.cmds.following_targets import add_target, follower_of, remove_target, targets_of, weight_of
from dgsim.cmds.placing import rotate_order
from dgsim.cmds.resolve import find_nodes, flattened
from dgsim.graph import Node, Plug
from dgsim.graph.dag import inverse
from dgsim.nodes.following import Following, parent_turn, target_frame
from dgsim.nodes.matrices import euler_angles, rotation
from dgsim.nodes.transform import Transform

_FROM_FOLLOWER = {"pim": "cpim", "rp": "crp", "rpt": "crt", "ro": "cro", "jo": "cjo"}
_FLAGS: dict[str, Any] = {"mo": "maintainOffset", "w": "weight", "n": "name", "e": "edit", "q": "query"}
_FLAGS |= {"rm": "remove", "tl": "targetList", "wal": "weightAliasList"}


@command(**_FLAGS, o="offset", sk="skip")
def pointConstraint(
    *objects: Any,
    maintainOffset: bool = False,
    weight: float | None = None,
    name: Any = None,
    offset: Any = None,
    skip: Any = None,
    remove: bool = False,
    edit: bool = False,
    query: bool = False,
    targetList: bool = False,
    weightAliasList: bool = False,
) -> Any:
    """Keep the last transform at the mean of the others, along the axes that are not in `skip`.

    A second call adds targets, and `remove` takes some away. Each has a weight on the constraint, such as
    `locator1W0`. To `edit` or `query`, give the follower or the constraint, after any targets that are meant.
    """
    call = _Call("pointConstraint", objects)
    lists = {"targetList": targetList, "weightAliasList": weightAliasList}
    if query:
        return call.answer(name=name, weight=weight, offset=offset, **lists)
    if maintainOffset and offset is not None:
        raise FlagError("pointConstraint: 'maintainOffset' works out the offset; leave 'offset' out.")
    if remove:
        return call.remove()
    place = call.follower["t"].get()
    node, targets = call.prepare(name, weight, lists, edit=edit)
    if maintainOffset:
        node["offset"] = np.add(node["offset"].get(), place) - _translate_in_effect(node, targets)
    elif offset is not None:
        node["offset"] = offset
    call.drive(node["ct"], "t", skip)
    return [str(node)]


@command(**_FLAGS, st="skipTranslate", sr="skipRotate")
def parentConstraint(
    *objects: Any,
    maintainOffset: bool = False,
    weight: float | None = None,
    name: Any = None,
    skipTranslate: Any = None,
    skipRotate: Any = None,
    remove: bool = False,
    edit: bool = False,
    query: bool = False,
    targetList: bool = False,
    weightAliasList: bool = False,
) -> Any:
    """Move and turn the last transform as if it lay under the others. Otherwise as `pointConstraint`."""
    call = _Call("parentConstraint", objects)
    lists = {"targetList": targetList, "weightAliasList": weightAliasList}
    if query:
        return call.answer(name=name, weight=weight, **lists)
    if remove:
        return call.remove()
    follower, order = call.follower, rotate_order(call.follower)
    # Read first, since a new target moves a follower that has others.
    pivot, angles = np.sum([follower[it].get() for it in ("t", "rp", "rpt")], axis=0), follower["r"].get()
    node, targets = call.prepare(name, weight, lists, edit=edit)
    for target in targets if maintainOffset else ():
        frame = target_frame(node.named(target.get()), target)
        target["tot"] = ([*pivot, 1] @ follower["pm"].get() @ inverse(frame[0], target))[:3]
        turn = rotation(angles, order) @ rotation(node["cjo"].get())
        target["tor"] = euler_angles(turn @ parent_turn(node["cpim"].get(), node) @ frame[1].T, order)
    call.drive(node["ct"], "t", skipTranslate)
    call.drive(node["cr"], "r", skipRotate)
    return [str(node)]


class _Call:
    """What the objects of either command name."""

    def __init__(self, kind: str, objects: Any) -> None:
        self._kind, nodes = kind, find_nodes(objects, or_selection=kind)
        if wrong := [node for node in nodes if not isinstance(node, Transform)]:
            raise DgsimError(f"{kind}: {wrong[0]} is no transform; give the one above it.")
        *self._targets, last = nodes
        self.follower = follower_of(last) or last if last.type_name == kind else last
        # Not by the hierarchy: a duplicate has a copy of the constraint below it, which drives nothing.
        readers = [last, *(plug.node for plug in self.follower["pim"].destinations)]
        self._node = next((it for it in readers if isinstance(it, Following) and it.type_name == kind), None)

    def _existing(self) -> tuple[Following, list[Plug]]:
        """The constraint, and the elements of the given targets, or of all."""
        if not self._node:
            raise DgsimError(f"{self._kind}: {self.follower} has none; give a transform that has one.")
        known = targets_of(self._node)
        if strangers := [it for it in self._targets if it not in known]:
            raise DgsimError(f"{strangers[0]} is no target of {self._node}; query its targetList.")
        return self._node, [known[it] for it in self._targets or known]

    def answer(self, **questions: Any) -> Any:
        asked = one_flag(self._kind, **questions) if any(questions.values()) else "name"
        if not self._node:
            return None
        node, targets = self._existing()
        match asked:
            case "targetList":
                return list(map(str, targets_of(node)))
            case "weightAliasList":
                return [weight_of(it).name for it in targets]
            case "weight":
                weights = [it["tw"].get() for it in targets]
                return weights[0] if len(weights) == 1 else weights
        return list(node["offset"].get()) if asked == "offset" else str(node)

    def remove(self) -> None:
        if not self._targets:
            raise FlagError(f"{self._kind}: 'remove' needs targets; give them before the follower.")
        for target in self._existing()[1]:
            remove_target(target)

    def prepare(
        self, name: Any, weight: float | None, lists: dict[str, bool], *, edit: bool
    ) -> tuple[Following, list[Plug]]:
        """The constraint, and the elements of the targets that the call is about."""
        if any(lists.values()) or not isinstance(name, str | None):
            raise FlagError(f"{self._kind}: give query=True with a question, or text as the name.")
        if edit:
            node, targets = self._existing()
            if name:
                node.rename(scene().qualified(name))
        elif not self._targets:
            raise DgsimError(f"{self._kind}: give two or more transforms, with the one that follows last.")
        else:
            for it in (*self._targets, self.follower):
                self._check_placement(it)
            node = self._node or self._create(name)
            targets = [add_target(node, it) for it in self._targets]
        for target in () if weight is None else targets:
            weight_of(target).set(weight)
        return node, targets

    def _check_placement(self, node: Node) -> None:
        """The constraint reads parentMatrix, which takes no heed of either attribute."""
        if not np.allclose(node["m"].get() @ node["pm"].get(), node["wm"].get()):
            raise DgsimError(
                f"{self._kind}: {node} has an offsetParentMatrix, or inheritsTransform off; "
                "give that setting to a group above it."
            )

    def _create(self, name: str | None) -> Following:
        follower, stem = self.follower, self.follower.name.rpartition(":")[2]
        node = scene().create(self._kind, name or f"{stem}_{self._kind}#", follower)
        for source, destination in _FROM_FOLLOWER.items():
            if source in follower and destination in node:
                follower[source].connect(node[destination])
        node["restTranslate"] = follower["t"].get()
        if "restRotate" in node:
            node["restRotate"] = follower["r"].get()
        assert isinstance(node, Following)
        return node

    def drive(self, result: Plug, channels: str, skip: Any) -> None:
        """Without `skip`, a constraint that exists keeps its axes."""
        if skip is None and self._node is not None:
            return
        skipped = set(map(str, flattened([skip or "none"])))
        if wrong := skipped - {"x", "y", "z", "none"}:
            raise FlagError(f"{self._kind}: it cannot skip '{min(wrong)}'; give x, y, z or none.")
        for axis, source, channel in zip("xyz", result.children, self.follower[channels], strict=True):
            if channel.source is source:
                if axis in skipped:
                    channel.disconnect()
            elif axis not in skipped:
                if driver := channel.source:
                    raise DgsimError(f"{channel} is driven by {driver}; disconnect it, or skip that axis.")
                source.connect(channel)


def _translate_in_effect(node: Node, targets: list[Plug]) -> tuple[float, ...]:
    """With no weight at all, what it will be once these targets get some."""
    idle = [] if any(it["tw"].get() for it in node["target"]) else list(map(weight_of, targets))
    for weight in idle:
        weight.set(1)
    translate = node["ct"].get()
    for weight in idle:
        weight.set(0)
    return translate
