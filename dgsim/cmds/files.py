"""The `file` command."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from dgsim.base.errors import DgsimError, FlagError, warn
from dgsim.cmds.current import document, new_graph, replace_scene, scene, trying_scene
from dgsim.cmds.flags import command, one_flag
from dgsim.cmds.geometry_files import (
    GEOMETRY_TYPES,
    export_objects,
    export_target,
    import_objects,
    is_geometry_file,
)
from dgsim.cmds.maya_files import is_maya_scene, pairs_of, replace_meshes
from dgsim.cmds.resolve import file_path
from dgsim.graph import Node
from dgsim.graph.dag import DagNode
from dgsim.scene import EXTENSION, MAYA_EXTENSIONS, import_scene, load_scene, save_scene
from dgsim.scene.maya import Report, import_maya, load_maya

_TYPES = ("dgs", "mayaAscii", "mayaBinary")


@command(
    edits=False,
    o="open",
    s="save",
    rn="rename",
    rts="renameToSave",
    r="reference",
    es="exportSelected",
    ea="exportAll",
    f="force",
    rpr="renamingPrefix",
    gr="groupReference",
    gn="groupName",
    itr="importTimeRange",
    ifr="importFrameRate",
    ch="constructionHistory",
    chn="channels",
    con="constraints",
    exp="expressions",
    sh="shader",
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
    iv="ignoreVersion",
    pmt="prompt",
    op="options",
    pr="preserveReferences",
    ra="renameAll",
    mnc="mergeNamespacesOnClash",
    gl="groupLocator",
    esn="executeScriptNodes",
    lrd="loadReferenceDepth",
    lar="loadAllReferences",
    lnr="loadNoReferences",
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
    reference: bool = False,
    exportSelected: bool = False,
    exportAll: bool = False,
    force: bool = False,
    type: Any = None,
    namespace: str = "",
    renamingPrefix: str = "",
    renameAll: bool = False,
    groupReference: bool = False,
    groupName: str = "group#",
    options: str = "",
    returnNewNodes: bool = False,
    remap: Any = None,
    replace: Any = None,
    loadReferenceDepth: str = "all",
    loadAllReferences: bool = False,
    loadNoReferences: bool = False,
    query: bool = False,
    sceneName: bool = False,
    expandName: bool = False,
    shortName: bool = False,
    modified: bool | None = None,
    exists: bool = False,
    report: bool = False,
    ignoreVersion: bool = True,
    prompt: bool | None = None,
    preserveReferences: bool = False,
    importTimeRange: str = "",
    importFrameRate: bool = False,
    constructionHistory: bool = False,
    channels: bool = False,
    constraints: bool = False,
    expressions: bool = False,
    shader: bool = False,
    mergeNamespacesOnClash: bool = False,
    groupLocator: bool = False,
    executeScriptNodes: bool = False,
) -> Any:
    """Start a `new` scene, or `open`, `rename`, `save`, import (`i`) or `reference` one, and return its path.

    It reads .dgs and Maya ASCII, and saves .dgs: a scene named x.ma is saved as x.dgs beside it. A reference
    is an import into a namespace. `remap` maps the starts of a Maya scene's paths to folders, and `replace`
    maps meshes to "FILE:OBJECT". Unsaved changes are only dropped with `force`. `renameToSave` takes the
    scene's name away, so that it cannot be saved over its file.

    Geometry files open and import too, and an OBJ's objects come apart unless the `options` have mo=0.
    `exportSelected` and `exportAll` write geometry as it is now, and `exportAll` also a copy of the scene.
    An import's names start with the `renamingPrefix` under `renameAll`, and `groupReference` puts it in a
    group of the `groupName`.

    A query asks for sceneName, modified, exists, type, or the `report` on the Maya scene that was read last.
    ignoreVersion and the flags after it serve Maya's scripts, and change nothing.
    """
    current = document()
    if query:
        questions = {"sceneName": sceneName or expandName, "modified": modified, "exists": exists}
        return _answer(one_flag("file", **questions, type=type, report=report), path, shortName)
    extension = GEOMETRY_TYPES.get(str(type).lower(), EXTENSION)
    if type is not None and str(type) not in _TYPES and extension == EXTENSION:
        raise FlagError(f"file: the type cannot be {type!r}; leave it out, and the extension decides.")
    if save and extension != EXTENSION:
        raise FlagError(f"file: a scene cannot be saved as {type}; use exportAll for that.")
    if loadReferenceDepth not in ("all", "none"):
        raise FlagError(f"file: loadReferenceDepth cannot be '{loadReferenceDepth}'; use 'all' or 'none'.")
    if executeScriptNodes:
        warn("file: script nodes are never run, whatever executeScriptNodes is.")
    actions = {"new": new, "open": open, "save": save, "rename": rename, "renameToSave": renameToSave}
    actions |= {"i": i, "reference": reference, "modified": modified is not None}
    actions |= {"exportSelected": exportSelected, "exportAll": exportAll}
    if prompt is not None and not any(actions.values()):
        return None
    action = one_flag("file", **actions)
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
        case "exportSelected" | "exportAll":
            return _export(file_path(path).absolute(), extension, is_selection=exportSelected, force=force)
    source = _saved_in_place_of(file_path(path).absolute())
    folders = pairs_of("remapping", remap, "C:/project=/home/me/project")
    meshes = pairs_of("replacement", replace, "bodyShape=hero.abc:body")
    references = loadReferenceDepth == "all" and not loadNoReferences
    if action == "open":
        nodes, told = _open(source, options, folders, meshes, references)
    else:
        prefix = renamingPrefix.strip(":") if (renameAll or reference) and not namespace else ""
        space = namespace or prefix or (source.stem if reference else "")
        with scene().edit():
            nodes, told = _import(source, space, options, folders, meshes, references)
            for node in nodes if prefix else ():
                if not node.singleton:
                    node.rename(node.name.replace(":", "_", 1))
            if groupReference:
                nodes.append(_grouped(nodes, groupName))
    if told:
        document().report = told
    if told and str(told):
        warn(str(told))
    return [node.path for node in nodes] if returnNewNodes else str(source)


def _open(
    source: Path, options: str, folders: dict[str, str], meshes: dict[str, str], references: bool
) -> tuple[list[Node], Report | None]:
    graph, told = new_graph(), None
    if is_geometry := is_geometry_file(source):
        with trying_scene(graph):
            import_objects(source, "", options)
    elif is_maya_scene(source):
        told = load_maya(graph, source, folders, references=references)
    else:
        load_scene(graph, source)
    with trying_scene(graph):
        replace_meshes(meshes, told)
    graph.clear_history()
    replace_scene(graph, None if is_geometry else source)
    return graph.nodes, told


def _import(
    source: Path,
    namespace: str,
    options: str,
    folders: dict[str, str],
    meshes: dict[str, str],
    references: bool,
) -> tuple[list[Node], Report | None]:
    told = None
    if is_geometry_file(source):
        nodes = import_objects(source, namespace, options)
    elif is_maya_scene(source):
        nodes, told = import_maya(scene(), source, namespace, folders, references=references)
    else:
        nodes = import_scene(scene(), source, namespace)
    replace_meshes(meshes, told)
    return nodes, told


def _grouped(nodes: list[Node], name: str) -> Node:
    tops = [node for node in nodes if isinstance(node, DagNode) and not node.parent]
    group = scene().create("transform", name)
    for node in tops:
        was_locked = node.locked
        node.lock(whole=False, name=node.name_locked)
        node.set_parent(group)
        node.lock(whole=was_locked, name=node.name_locked)
    return group


def _export(path: Path, extension: str, *, is_selection: bool, force: bool) -> str:
    is_maya = path.suffix.lower() in MAYA_EXTENSIONS
    target = export_target(path.with_suffix(EXTENSION) if is_maya else path, extension, force=force)
    if target.suffix.lower() != EXTENSION:
        export_objects(target, is_selection=is_selection)
    elif is_selection:
        raise DgsimError(f"{path}: a selection is exported only as geometry; use .obj, .abc or .usd.")
    else:
        _write_scene(path if is_maya else target)
    return str(target)


def _saved_in_place_of(source: Path) -> Path:
    """So that a script can open what it has saved under a Maya name."""
    if source.suffix.lower() in MAYA_EXTENSIONS and not os.path.exists(source):
        saved = source.with_suffix(EXTENSION)
        if os.path.isfile(saved):
            warn(f"There is no {source}, so {saved.name} is read in its place.")
            return saved
    return source


def _scene_path(path: Any) -> Path:
    target = file_path(path).absolute()
    if target.suffix.lower() not in ("", EXTENSION, *MAYA_EXTENSIONS) or not target.name:
        raise DgsimError(f"{target}: a scene is saved as {EXTENSION}; use that extension.")
    return target if target.suffix else target.with_suffix(EXTENSION)


def _save(name: Path | None) -> str:
    if name is None:
        raise DgsimError("The scene has no name yet; give it one with file(rename='shot.dgs').")
    current, path = document(), _write_scene(name)
    current.path, current.saved_edit = name, current.graph.last_edit
    return path


def _write_scene(name: Path) -> str:
    path = name.with_suffix(EXTENSION) if name.suffix.lower() in MAYA_EXTENSIONS else name
    save_scene(scene(), path)
    if path != name:
        warn(f"dgsim writes no Maya scenes, so {name.name} is not touched; it is saved as {path}.")
    return str(path)


def _answer(question: str, path: Any, short: bool) -> Any:
    current = document()
    match question:
        case "modified":
            return current.is_modified
        case "exists":
            return os.path.isfile(file_path(path))
        case "type":
            return ["mayaAscii" if current.path and current.path.suffix.lower() == ".ma" else "dgs"]
        case "report":
            return current.report and current.report.as_data()
    return "" if current.path is None else current.path.name if short else str(current.path)
