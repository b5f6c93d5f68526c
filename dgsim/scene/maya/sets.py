"""The members of a Maya scene's sets."""

from __future__ import annotations

import re

import numpy as np

from dgsim.scene.maya.draft import Draft, End, Record, root_of

_WHOLE = re.compile(r"(?:iog|instObjGroups)(?:\[0\])?")
_GROUP = re.compile(r"iog(?:\[0\])?\.og\[(\d+)\]")
_COMPONENTS = re.compile(r"(vtx|e|f)\[(\d{1,7})(?::(\d{1,7}))?\]")
_MOST_INDICES = 10_000_000


def join_sets(draft: Draft) -> None:
    """Maya connects a member's instance, and we its message. Lists of edges stay as they are kept."""
    room = _MOST_INDICES
    for link in draft.links:
        member, owner = link.source.record, link.destination.record
        if owner.type not in ("objectSet", "shadingEngine") or link.destination.root not in (
            "dsm",
            "dagSetMembers",
        ):
            continue
        if _WHOLE.fullmatch(link.source.plug):
            link.source = End(member, "message")
        elif owner.type == "objectSet" and (group := _GROUP.fullmatch(link.source.plug)):
            kind, runs = _runs(member.strings(f"iog[0].og[{group[1]}].gcl"))
            if runs and kind != "e" and (room := room - sum(map(len, runs))) > 0:
                element = f"componentMembers[{len(owner.values) // 2}]"
                owner.values[f"{element}.componentKind"] = kind
                owner.values[f"{element}.componentIndices"] = np.concatenate(
                    [np.arange(it.start, it.stop) for it in runs]
                )
                link.source, link.destination = End(member, "message"), End(owner, f"{element}.componentMesh")


def fill_components(draft: Draft) -> None:
    """An nComponent may list nothing itself, and name a group of its mesh instead."""
    lists: dict[Record, list[str]] = {}  # by groupId node
    groups = [link for link in draft.links if link.source.record.type == "groupId"]
    for link in groups:
        record, plug = link.destination
        if record.type == "groupParts":
            lists[link.source.record] = record.strings("ic", "inputComponents")
        elif plug.endswith(".gid"):
            part = _GROUP.match(plug)
            lists.setdefault(link.source.record, record.strings(f"iog[0].og[{part[1]}].gcl") if part else [])
    room = _MOST_INDICES // 10
    for link in groups:
        component = link.destination.record
        if component.type == "nComponent" and not any(root_of(it.plug) == "ci" for it in component.settings):
            runs = _runs(lists.get(link.source.record, []))[1]
            if runs and (room := room - sum(map(len, runs))) > 0:
                component.values["componentIndices"] = [index for run in runs for index in run]


def _runs(texts: list[str]) -> tuple[str, list[range]]:
    """Nothing, unless all are of one kind."""
    parts = [_COMPONENTS.fullmatch(text) for text in texts]
    if len(kinds := {part and part[1] for part in parts}) != 1 or not (kind := kinds.pop()):
        return "", []
    return kind, [range(int(part[2]), int(part[3] or part[2]) + 1) for part in parts if part]
