"""The `file` command."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from dgsim.base.errors import DgsimError, FlagError
from dgsim.cmds.current import document, new_graph, replace_scene, scene
from dgsim.cmds.exchange import file_path
from dgsim.cmds.flags import command, one_flag
from dgsim.scene import EXTENSION, import_scene, load_scene, save_scene


@command(
    edits=False,
    o="open",
    s="save",
    rn="rename",
    rts="renameToSave",
    f="force",
    typ="type",
    ns="namespace",
    rnn="returnNewNodes",
    q="query",
    sn="sceneName",
    exn="expandName",
    shn="shortName",
    mf="modified",
    ex="exists",
    newFile="new",
    **{"import": "i"},
)
def file(
    path: Any = None,
    /,
    *,
    new: bool = False,
    open: bool = False,
    save: bool = False,
    rename: Any = None,
    renameToSave: bool = False,
    i: bool = False,
    force: bool = False,
    type: Any = None,
    namespace: str = "",
    returnNewNodes: bool = False,
    query: bool = False,
    sceneName: bool = False,
    expandName: bool = False,
    shortName: bool = False,
    modified: bool | None = None,
    exists: bool = False,
) -> Any:
    """Start a `new` scene, or `open`, `rename`, `save` or import (`i`) a .dgs file, and return its path.

    Unsaved changes are only dropped with `force`. A query asks for sceneName, modified, exists or type.
    `renameToSave` takes the scene's name away, so that it cannot be saved over its file.
    """
    current = document()
    if query:
        questions = {
            "sceneName": sceneName or expandName,
            "modified": modified,
            "exists": exists,
            "type": type,
        }
        return _answer(one_flag("file", **questions), path, shortName)
    if type is not None and str(type) != "dgs":
        raise FlagError(f"file: the type cannot be {type!r}; use 'dgs', or leave it out.")
    actions = {"new": new, "open": open, "save": save, "rename": rename, "renameToSave": renameToSave}
    action = one_flag("file", **actions, i=i, modified=modified is not None)
    if action in ("new", "open") and current.is_modified and not force:
        raise DgsimError("The scene has unsaved changes; save it, or give force=True to drop them.")
    match action:
        case "new":
            replace_scene(new_graph())
            return "untitled"
        case "modified":
            current.saved_edit = None if modified else current.graph.last_edit
            return None
        case "renameToSave":
            current.path = None
            return None
        case "rename":
            current.path = _scene_path(rename)
            return str(current.path)
        case "save":
            return _save(current.path if path is None else _scene_path(path))
    source = file_path(path).absolute()
    if action == "open":
        graph = new_graph()
        load_scene(graph, source)
        replace_scene(graph, source)
        nodes = graph.nodes
    else:
        nodes = import_scene(scene(), source, namespace)
    return [node.path for node in nodes] if returnNewNodes else str(source)


def _scene_path(path: Any) -> Path:
    target = file_path(path).absolute()
    if target.suffix.lower() not in ("", EXTENSION) or not target.name:
        raise DgsimError(f"{target}: a scene is saved as {EXTENSION}; use that extension.")
    return target if target.suffix else target.with_suffix(EXTENSION)


def _save(path: Path | None) -> str:
    if path is None:
        raise DgsimError("The scene has no name yet; give it one with file(rename='shot.dgs').")
    current = document()
    save_scene(current.graph, path)
    current.path, current.saved_edit = path, current.graph.last_edit
    return str(path)


def _answer(question: str, path: Any, short: bool) -> Any:
    current = document()
    match question:
        case "modified":
            return current.is_modified
        case "exists":
            return os.path.isfile(file_path(path))
        case "type":
            return ["dgs"]
    return "" if current.path is None else current.path.name if short else str(current.path)
