"""Stand-ins for `maya.cmds` and `maya.mel`, which exist only in a process that asks for them."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from dgsim import cmds
from dgsim.base.errors import DgsimError
from dgsim.cmds import mel, procedures
from dgsim.cmds.flags import misspelling
from dgsim.cmds.maya_folders import install_folder

_HELD = "maya.cmds, maya.mel, maya.standalone and maya.utils"


class MissingCommandError(DgsimError, AttributeError):
    """So that `hasattr(cmds, name)` works."""


class MissingModuleError(DgsimError, ModuleNotFoundError):
    """So that a script's `except ImportError` works."""


class _OtherModules:
    """Names each part of Maya's API that a script asks for in vain."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        if name.startswith("maya."):
            raise MissingModuleError(f"dgsim has no {name}, only {_HELD}; do that with cmds.")


def install_maya_modules() -> None:
    """From now on `import maya.cmds` gives dgsim's commands, and `maya.mel` its MEL."""
    if _OtherModules in sys.meta_path:
        return
    if "maya" in sys.modules:
        raise DgsimError("Another package called maya is imported already; install dgsim's before that.")
    commands = {name: getattr(cmds, name) for name in cmds.__all__}
    # Maya's menu items, such as DeleteHistory, are commands in both languages.
    commands |= {name: getattr(procedures, name) for name in procedures.__all__ if name[0].isupper()}
    parts = {
        "cmds": _module("maya.cmds", **commands, __all__=list(commands), __getattr__=_missing_command),
        "mel": _module("maya.mel", eval=mel.eval),
        "standalone": _module("maya.standalone", initialize=_nothing, uninitialize=_nothing),
        "utils": _module("maya.utils", executeDeferred=_execute, executeInMainThreadWithResult=_execute),
    }
    sys.modules.update(
        {part.__name__: part for part in [*parts.values(), _module("maya", __path__=[], **parts)]}
    )
    sys.meta_path.insert(0, _OtherModules)
    # Scripts build the paths of Maya's presets from this.
    os.environ.setdefault("MAYA_LOCATION", install_folder())


def _module(name: str, /, **members: Any) -> ModuleType:
    module = ModuleType(name, f"dgsim's stand-in for {name}.")
    vars(module).update(members, __spec__=ModuleSpec(name, None))
    return module


def _missing_command(name: str) -> Any:
    if name in procedures.__all__:
        raise MissingCommandError(f"'{name}' is a MEL procedure, as in Maya; call it through mel.eval.")
    hint = misspelling(name, cmds.__all__)
    raise MissingCommandError(
        f"dgsim has no command '{name}'; remove the call, or guard it with hasattr.{hint}"
    )


def _nothing(name: str = "python") -> None:
    """There is no Maya to start or stop."""


def _execute(work: str | Callable[..., Any], *arguments: Any, **flags: Any) -> Any:
    """At once, as in Maya's batch mode."""
    return exec(work, vars(sys.modules["__main__"])) if isinstance(work, str) else work(*arguments, **flags)
