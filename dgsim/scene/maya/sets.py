"""The members of a Maya scene's sets."""

from __future__ import annotations

import re

import numpy as np

from dgsim.scene.maya.draft import Draft, End, Record

_WHOLE = re.compile(r"(?:iog|instObjGroups)(?:\[0\])?")
_GROUP = re.compile(r"iog(?:\[0\])?\.og\[(\d+)\]")
_COMPONENTS = re.compile(r"(vtx|f)\[(\d{1,7})(?::(\d{1,7}))?\]")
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
            kind, runs = _listed(member, group[1])
            if runs and (room := room - sum(map(len, runs))) > 0:
                element = f"componentMembers[{len(owner.values) // 2}]"
                owner.values[f"{element}.componentKind"] = kind
                owner.values[f"{element}.componentIndices"] = np.concatenate(
                    [np.arange(it.start, it.stop) for it in runs]
                )
                link.source, link.destination = End(member, "message"), End(owner, f"{element}.componentMesh")


def _listed(member: Record, group: str) -> tuple[str, list[range]]:
    parts = [_COMPONENTS.fullmatch(text) for text in member.strings(f"iog[0].og[{group}].gcl")]
    if len(kinds := {part and part[1] for part in parts}) != 1 or not (kind := kinds.pop()):
        return "", []
    return kind, [range(int(part[2]), int(part[3] or part[2]) + 1) for part in parts if part]
