"""Commands that load plug-ins and ask about them. None of them is an undo step."""

from __future__ import annotations

import os
from typing import Any

from dgsim.base.errors import DgsimError, FlagError, warn
from dgsim.cmds.current import scene
from dgsim.cmds.flags import command, one_flag
from dgsim.cmds.resolve import find_node, flattened
from dgsim.graph import plugins
from dgsim.nodes.unknown import StandIn

# Maya's own, which scripts load before they start. What dgsim has of them is built in.
_STOCK = {"objExport", "AbcExport", "AbcImport", "fbxmaya", "mayaUsdPlugin", "gpuCache", "matrixNodes"}
_STOCK |= {"decomposeMatrix", "quatNodes", "lookdevKit", "nearestPointOnMesh", "animImportExport", "mtoa"}
_STOCK |= {"atomImportExport", "modelingToolkit", "mayaHIK", "stlTranslator", "Mayatomr", "renderSetup"}


@command(edits=False, a="allPlugins", qt="quiet")
def loadPlugin(*names: Any, allPlugins: bool = False, quiet: bool = False) -> list[str] | None:
    """Run plug-ins, so that their node types can be used, and return the names of those newly loaded.

    Each is a .py file, or the name of one in DGSIM_PLUGIN_PATH or of an installed `dgsim.plugins` entry
    point. `allPlugins` loads all that have such a name. One that is loaded already warns, unless `quiet`.
    Maya's own, such as objExport, count as always loaded, and add nothing.
    """
    loaded = []
    for name in list(plugins.available()) if allPlugins else _names(names, "loadPlugin"):
        if _is_stock(name):
            continue
        if plugin := plugins.load(name):
            loaded.append(plugin.name)
        elif not (quiet or allPlugins):
            warn(f"The plug-in '{plugins.plugin_name(name)}' is loaded already; unload it to load it anew.")
    return loaded or None


@command(edits=False, f="force")
def unloadPlugin(*names: Any, force: bool = False) -> list[str]:
    """Take plug-ins' node types away, and return their names.

    One whose nodes are in the scene needs `force`. Those nodes then work on until the scene is closed.
    """
    doomed = list(dict.fromkeys(map(plugins.loaded, _names(names, "unloadPlugin"))))
    for plugin in doomed:
        if not force and (users := _users(plugin)):
            raise DgsimError(
                f"The plug-in '{plugin.name}' is in use by {users[0]}; delete its nodes, or give force=True."
            )
    for plugin in doomed:
        plugins.unload(plugin)
    return [plugin.name for plugin in doomed]


@command(
    edits=False,
    q="query",
    ls="listPlugins",
    l="loaded",
    p="path",
    v="version",
    dn="dependNode",
    uo="unloadOk",
)
def pluginInfo(
    name: Any = None,
    /,
    *,
    query: bool = False,
    listPlugins: bool = False,
    loaded: bool = False,
    path: bool = False,
    version: bool = False,
    dependNode: bool = False,
    unloadOk: bool = False,
) -> Any:
    """Query the loaded plug-ins with `listPlugins`, or one of them.

    Of one, ask whether it is `loaded`, its `path`, `version` or node types (`dependNode`), or whether the
    scene can do without it (`unloadOk`).
    """
    asked = {"loaded": loaded, "path": path, "version": version, "dependNode": dependNode}
    question = one_flag("pluginInfo", listPlugins=listPlugins, unloadOk=unloadOk, **asked)
    if question == "listPlugins":
        return list(plugins.LOADED) or None
    given = _names([name], "pluginInfo")[0]
    if question == "loaded":
        return _is_stock(given) or plugins.plugin_name(given) in plugins.LOADED
    plugin = plugins.loaded(given)
    return {
        "path": plugin.origin,
        "version": plugin.version,
        "dependNode": [kind.type_name for kind in plugin.node_types],
        "unloadOk": not _users(plugin),
    }[question]


@command(edits=False, q="query", p="plugin", rcn="realClassName")
def unknownNode(
    node: Any, /, *, query: bool = False, plugin: bool = False, realClassName: bool = False
) -> str:
    """Query the missing `plugin` of a node that stands in for one of its own, or that one's type."""
    question, found = one_flag("unknownNode", plugin=plugin, realClassName=realClassName), find_node(node)
    if isinstance(found, StandIn) and found.maya_type:
        return "" if question == "plugin" else found.maya_type
    if not (isinstance(found, StandIn) and found.original):
        raise DgsimError(f"{found} does not stand in for a missing type; give one of ls(type='unknown').")
    return found.original.plugin if question == "plugin" else found.original.type_name


def _names(given: Any, command_name: str) -> list[str]:
    names = [os.fspath(name) if isinstance(name, os.PathLike) else name for name in flattened(given)]
    if not names or not all(isinstance(name, str) and name and "\0" not in name for name in names):
        raise FlagError(f"{command_name}: give a plug-in's name, or the path of its .py file.")
    return names


def _is_stock(name: str) -> bool:
    stem, suffix = os.path.splitext(name)
    return stem in _STOCK and suffix in ("", ".mll", ".so", ".bundle") and stem not in plugins.available()


def _users(plugin: plugins.Plugin) -> list[str]:
    return [str(node) for node in scene().nodes if isinstance(node, plugin.node_types)]
