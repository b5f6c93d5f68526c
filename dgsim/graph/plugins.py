"""Finding, loading and unloading the Python code that adds node types. Nothing loads unless asked for."""

from __future__ import annotations

import functools
import inspect
import os
import sys
import traceback
import types
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import attrs

from dgsim.base.errors import DgsimError, MissingNameError, suggestion
from dgsim.graph.node import Node
from dgsim.graph.schema import NODE_TYPES

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

ENTRY_POINT_GROUP = "dgsim.plugins"
PATH_VARIABLE = "DGSIM_PLUGIN_PATH"


@attrs.frozen
class Plugin:
    name: str
    origin: str  # its file, or the module of its entry point
    version: str
    node_types: tuple[type[Node], ...]


LOADED: dict[str, Plugin] = {}
# Python imports a module only once, so an installed plug-in that is loaded again gets its old types back.
_installed: dict[str, Plugin] = {}
_names: weakref.WeakKeyDictionary[type[Node], str] = weakref.WeakKeyDictionary()


def plugin_of(kind: type[Node]) -> str:
    """The name of the plug-in that a type came from, or "" if none."""
    return _names.get(kind, "")


def plugin_name(given: str) -> str:
    return Path(given).stem if given.lower().endswith(".py") else given


def available() -> dict[str, Path | EntryPoint]:
    """By name: the files in the folders of the search path, earlier ones first, then installed packages."""
    from importlib.metadata import entry_points

    found: dict[str, Path | EntryPoint] = {}
    for folder in filter(None, os.environ.get(PATH_VARIABLE, "").split(os.pathsep)):
        for path in sorted(Path(os.path.expanduser(folder)).glob("[!_.]*.py")):
            found.setdefault(path.stem, path.resolve())
    return {entry.name: entry for entry in entry_points(group=ENTRY_POINT_GROUP)} | found


def load(given: str) -> Plugin | None:
    """Load a .py file or a plug-in by name. None means that it was loaded already."""
    name = plugin_name(given)
    if given in LOADED:
        return None
    source = _find(given)
    origin = str(source) if isinstance(source, Path) else source.module
    if name in LOADED:
        if LOADED[name].origin == origin:
            return None
        raise DgsimError(f"{given}: the plug-in '{name}' is loaded from {LOADED[name].origin}; unload that.")
    if isinstance(source, Path):
        plugin = _loaded(name, origin, functools.partial(_run_file, source))
    else:
        plugin = _installed[name] = _loaded(name, origin, functools.partial(_run_entry_point, source))
    LOADED[name] = plugin
    _names.update(dict.fromkeys(plugin.node_types, name))
    return plugin


def loaded(given: str) -> Plugin:
    name = plugin_name(given)
    if name not in LOADED:
        raise MissingNameError(
            f"The plug-in '{name}' is not loaded; load it first.{suggestion(name, LOADED)}"
        )
    return LOADED[name]


def unload(plugin: Plugin) -> None:
    del LOADED[plugin.name]
    for kind in plugin.node_types:
        NODE_TYPES.pop(kind.type_name, None)


def _find(given: str) -> Path | EntryPoint:
    path = Path(os.path.expanduser(given))
    if path.suffix.lower() == ".py" and os.path.isfile(path):
        return path.resolve()
    known, name = available(), plugin_name(given)
    if path.name == given and name in known:
        return known[name]
    raise MissingNameError(
        f"There is no plug-in '{given}'; give a .py file, put its folder in {PATH_VARIABLE}, or install its "
        f"package.{suggestion(name, known)}"
    )


def _loaded(name: str, origin: str, run: Callable[[], str]) -> Plugin:
    """`run` runs the code and returns its version. If that fails, no type of it is left."""
    before = dict(NODE_TYPES)
    try:
        version = run()
    except BaseException as error:
        NODE_TYPES.clear()
        NODE_TYPES.update(before)
        if not isinstance(error, Exception | SystemExit):
            raise
        lines = [step.lineno for step in traceback.extract_tb(error.__traceback__) if step.filename == origin]
        place = f"{origin}, line {lines[-1]}" if lines else origin
        fault = str(error) if isinstance(error, DgsimError) else f"{type(error).__name__}: {error}"
        raise DgsimError(
            f"{place}: the plug-in '{name}' failed ({fault.rstrip('.')}); correct it and load it again."
        ) from error
    kinds = tuple(
        kind
        for type_name, kind in NODE_TYPES.items()
        # A script may have imported an installed plug-in's module already.
        if (type_name not in before or f"{kind.__module__}.".startswith(f"{origin}.")) and not _is_taken(kind)
    )
    if not kinds:
        raise DgsimError(
            f"{origin}: it defines no node type; add one, as in class Bob(Node, type_name='bob')."
        )
    return Plugin(name, origin, version, kinds)


def _is_taken(kind: type[Node]) -> bool:
    """Whether it is dgsim's own, or of a plug-in that this one loaded."""
    return kind.__module__.startswith("dgsim.") or any(kind in other.node_types for other in LOADED.values())


def _run_file(path: Path) -> str:
    """Compiled afresh each time, so that unloading and loading picks up an edit."""
    module = types.ModuleType(f"dgsim_plugin_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    return str(getattr(module, "__version__", ""))


def _run_entry_point(entry: EntryPoint) -> str:
    if earlier := _installed.get(entry.name):
        for kind in earlier.node_types:
            if NODE_TYPES.setdefault(kind.type_name, kind) is not kind:
                raise DgsimError(f"The node type '{kind.type_name}' exists already")
    elif inspect.isfunction(target := entry.load()):
        target()
    return entry.dist.version if entry.dist else ""
