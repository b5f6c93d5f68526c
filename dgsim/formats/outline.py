"""The objects of a shot as a tree. Their points are in world space, so a group only holds them."""

from __future__ import annotations

import attrs

from dgsim.formats.writer import Shot


@attrs.define
class Branch:
    name: str  # any text, and not necessarily unique
    mesh: int | None = None  # which of the shot's
    children: list[Branch] = attrs.Factory(list)


def outline(shot: Shot) -> list[Branch]:
    """An object that is named as another's parent is that parent."""
    top = Branch("")
    known: dict[tuple[str, ...], Branch] = {(): top}
    for index, (name, parents) in enumerate(zip(shot.names, shot.parents, strict=True)):
        path = (*parents, name)
        for depth in range(1, len(path) + 1):
            if path[:depth] not in known or (depth == len(path) and known[path].mesh is not None):
                branch = known[path[:depth]] = Branch(path[depth - 1])
                known[path[: depth - 1]].children.append(branch)
        known[path].mesh = index
    return top.children
