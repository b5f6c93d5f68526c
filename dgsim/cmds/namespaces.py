"""Commands for namespaces. One exists once it is added, or while a node is in it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import attrs

from dgsim.base.errors import DgsimError, FlagError, MissingNameError
from dgsim.cmds.current import scene
from dgsim.cmds.flags import command, one_flag
from dgsim.cmds.resolve import flattened
from dgsim.graph import Node
from dgsim.graph.names import legal_name


@command(
    q="query", add="addNamespace", set="setNamespace", ex="exists", rm="removeNamespace", mv="moveNamespace",
    ren="rename", p="parent", f="force", dnc="deleteNamespaceContent", mnr="mergeNamespaceWithRoot",
    mnp="mergeNamespaceWithParent", an="absoluteName", rel="relativeNames",
)  # fmt: skip
def namespace(
    *names: Any,
    query: bool = False,
    addNamespace: str | None = None,
    setNamespace: str | None = None,
    exists: Any = None,
    removeNamespace: str | None = None,
    moveNamespace: Any = None,
    rename: Any = None,
    parent: str | None = None,
    force: bool = False,
    deleteNamespaceContent: bool = False,
    mergeNamespaceWithRoot: bool = False,
    mergeNamespaceWithParent: bool = False,
    absoluteName: bool = False,
    relativeNames: bool | None = None,
) -> Any:
    """Add a namespace, set the one that new nodes go into, ask whether one `exists`, or remove one.

    A name counts from the current namespace, unless it starts with `:`, which is the root. `moveNamespace`
    and `rename` take (old, new). Only an empty one is removed, unless its content is deleted or merged.
    """
    if relativeNames is not None:
        if relativeNames and not query:
            raise FlagError("namespace: relativeNames cannot be on; give nodes' names with their namespaces.")
        return False if query else None
    flags = {"addNamespace": addNamespace, "setNamespace": setNamespace, "exists": exists}
    flags |= {"removeNamespace": removeNamespace, "moveNamespace": moveNamespace, "rename": rename}
    action = one_flag("namespace", **flags)
    given = flattened([None if flags[action] is True else flags[action], names])
    if len(given) != 1 + (action in ("moveNamespace", "rename")) or not all(
        isinstance(n, str) for n in given
    ):
        raise FlagError(f"namespace: '{action}' cannot be {given!r}; see help(cmds.namespace).")
    if action == "exists":
        return _full(given[0]) in _known()
    if action == "addNamespace":
        return _shown(_add(_full(given[0], parent)), absoluteName)
    old = _existing(given[0])
    if action == "setNamespace":
        _update(current=old)
        return _shown(old, absoluteName)
    if action == "moveNamespace":
        return _move(old, _existing(given[1]), force=force)
    if action == "rename":
        new = _add(_full(given[1], parent))
        _move(old, new, force=False)
        _remove(old, new)
        return _shown(new, absoluteName)
    if deleteNamespaceContent:
        scene().delete(_nodes_in(old))
    elif mergeNamespaceWithRoot or mergeNamespaceWithParent:
        _move(old, "" if mergeNamespaceWithRoot else _above(old), force=True)
    elif held := [*map(str, _nodes_in(old)), *(name for name in _known() if _is_inside(name, old))]:
        raise DgsimError(
            f"namespace: '{old}' holds {held[0]}; give deleteNamespaceContent or mergeNamespaceWithRoot."
        )
    return _remove(old, _above(old))


@command(
    edits=False, cur="currentNamespace", ls="listNamespace", lon="listOnlyNamespaces", r="recurse",
    p="parent", lod="listOnlyDependencyNodes", an="absoluteName", fn="fullName", bn="baseName", dp="dagPath",
    ir="isRootNamespace",
)  # fmt: skip
def namespaceInfo(
    name: str | None = None,
    /,
    *,
    currentNamespace: bool = False,
    listNamespace: bool = False,
    listOnlyNamespaces: bool = False,
    listOnlyDependencyNodes: bool = False,
    recurse: bool = False,
    parent: bool = False,
    absoluteName: bool = False,
    fullName: bool = False,
    baseName: bool = False,
    dagPath: bool = False,
    isRootNamespace: bool = False,
) -> Any:
    """The name of the current namespace, or of a given one or its `parent`; or what is in it, or None."""
    space = scene().settings.namespace if currentNamespace or not name else _existing(name)
    if isRootNamespace:
        return not space

    def shown(full: str) -> str:
        return full.rpartition(":")[2] if baseName else _shown(full, absoluteName)

    if not (listNamespace or listOnlyNamespaces or listOnlyDependencyNodes):
        return shown(_above(space) if parent else space)
    spaces = [] if listOnlyDependencyNodes else sorted(it for it in _known() if _is_inside(it, space))
    nodes = [] if listOnlyNamespaces else _nodes_in(space)
    found = [shown(it) for it in spaces if recurse or _above(it) == space]
    nodes = [node for node in nodes if recurse or _above(node.name) == space]
    return found + [str(node) if dagPath else shown(node.name) for node in nodes] or None


def _above(name: str) -> str:
    return name.rpartition(":")[0]


def _is_inside(name: str, space: str) -> bool:
    return name.startswith(f"{space}:") if space else bool(name)


def _shown(full: str, is_absolute: bool) -> str:
    return f":{full}" if is_absolute or not full else full


def _nodes_in(space: str) -> list[Node]:
    return [node for node in scene().nodes if _is_inside(node.name, space)]


def _known() -> set[str]:
    settings, known = scene().settings, {""}
    for name in {settings.namespace, *settings.namespaces, *(_above(node.name) for node in scene().nodes)}:
        while name not in known:
            known.add(name)
            name = _above(name)
    return known


def _full(name: str, parent: str | None = None) -> str:
    start = "" if name.startswith(":") else _existing(parent) if parent else scene().settings.namespace
    return f"{start}:{name.strip(':')}".strip(":")


def _existing(name: str) -> str:
    known = _known()
    for full in (_full(name), name.strip(":")):
        if full in known:
            return full
    raise MissingNameError(f"namespace: there is no namespace '{name}'; add it first.")


def _update(current: str | None = None, added: Iterable[str] | None = None) -> None:
    settings = scene().settings
    scene().settings = attrs.evolve(
        settings,
        namespace=settings.namespace if current is None else current,
        namespaces=settings.namespaces if added is None else added,
    )


def _add(full: str) -> str:
    full = ":".join(map(legal_name, full.split(":")))
    if full in _known():
        raise DgsimError(f"namespace: '{full}' exists already; ask with exists= before adding it.")
    _update(added=[*scene().settings.namespaces, full])
    return full


def _move(old: str, new: str, *, force: bool) -> None:
    if not old or _is_inside(new, old):
        raise DgsimError(
            f"namespace: ':{old}' cannot be moved into ':{new}'; give one that is not inside it."
        )
    for node in _nodes_in(old):
        wanted = (new + node.name.removeprefix(old)).lstrip(":")
        node.rename(wanted)
        if node.name != wanted and not force:
            raise DgsimError(
                f"namespace: there is a {wanted} already; give force=True to number the newcomer."
            )
    added = scene().settings.namespaces
    _update(
        added=[
            (new + it.removeprefix(old)).lstrip(":") if _is_inside(it, old) else it for it in (*added, old)
        ]
    )


def _remove(old: str, successor: str) -> None:
    settings = scene().settings
    if not old:
        raise DgsimError("namespace: the root cannot be removed; give another.")
    is_gone = {it: it == old or _is_inside(it, old) for it in (*settings.namespaces, settings.namespace)}
    kept = [it for it in settings.namespaces if not is_gone[it]]
    _update(successor if is_gone[settings.namespace] else None, [*kept, _above(old)])
