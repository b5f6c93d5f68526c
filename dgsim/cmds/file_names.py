"""The names and groups that objects have in files, where a name may be any text."""

from __future__ import annotations

import fnmatch
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dgsim.base.errors import DgsimError, FlagError, suggestion
from dgsim.base.wording import some
from dgsim.cmds.current import scene
from dgsim.graph import Node, String

if TYPE_CHECKING:
    from dgsim.formats import GeometryFile, NamedMesh

_EXPORT_NAME = "exportName"


def named_transform(name: str, parent: Node | None, kind: str, suffix: str = "") -> Node:
    """If a node cannot have the name, it keeps it as text, for `export_name`."""
    starts_well = name[:1].isascii() and name[:1].isalpha()
    wanted = (name if starts_well else f"{kind}_{name}").replace("#", "_") + suffix
    transform = scene().create("transform", wanted, parent)
    if len(scene().find(transform.name)) > 1:  # a name that an earlier import returned must stay good
        transform.rename(f"{transform.name.rstrip('0123456789')}#")
    if name and transform.name != name:
        transform.add_attribute(String("exn", name=_EXPORT_NAME, doc="The name that written files give it."))
        transform[_EXPORT_NAME] = name
    return transform


def export_name(transform: Node) -> str:
    kept = transform[_EXPORT_NAME].get() if _EXPORT_NAME in transform else None
    return kept if kept and isinstance(kept, str) else transform.name


def export_path(transform: Node) -> tuple[str, ...]:
    """The names of its parents from the top, and then its own."""
    return (*(export_path(transform.parent) if transform.parent else ()), export_name(transform))


class ImportedGroups:
    """The parents of one file's objects. They only group: the points are in world space already."""

    def __init__(self, objects: list[NamedMesh]) -> None:
        self._reserved = {item.name for item in objects}
        self._made: dict[tuple[Node | None, str], Node] = {}

    def at(self, names: tuple[str, ...]) -> Node | None:
        group = None
        for name in names:
            if (group, name) not in self._made:
                suffix = "_group" if name in self._reserved else ""
                self._made[group, name] = named_transform(name, group, "group", suffix)
            group = self._made[group, name]
        return group


def picked(file: GeometryFile, patterns: Any, path: Path) -> list[int]:
    """The places of the objects that any pattern names, in the file's order; with None, of the usual."""
    if patterns is None:
        usual = [index for index, item in enumerate(file.meshes) if not item.is_spare]
        return usual or list(range(len(file.meshes)))
    listed = patterns if isinstance(patterns, list | tuple) and patterns else [patterns]
    if not all(isinstance(pattern, str) for pattern in listed):
        raise FlagError(f"{path}: the meshes cannot be {patterns!r}; give a name or a pattern, or a list.")
    found: set[int] = set()
    for pattern in listed:
        if not (places := matching(file.meshes, pattern)):
            known = some([item.path for item in file.meshes], 40)
            hint = suggestion(pattern, [item.name for item in file.meshes])
            raise DgsimError(f"{path}: it has no object '{pattern}'; pick from {known}.{hint}")
        found.update(places)
    return sorted(found)


def matching(items: list[NamedMesh], pattern: str) -> list[int]:
    """An object's name as it stands comes first, since it may hold brackets or be a group's too."""
    exact = (pattern, pattern.removeprefix("/"))
    if found := [index for index, item in enumerate(items) if pattern == item.name or item.path in exact]:
        return found
    wanted, paths = f"/{pattern.strip('/')}/", enumerate(f"/{item.path}/" for item in items)
    return [index for index, path in paths if wanted in path or fnmatch.fnmatchcase(path, f"*{wanted}*")]
