"""Maya's dependency graph and nCloth without Maya. Scripts start with `from dgsim import cmds`."""

import importlib
from typing import TYPE_CHECKING, Any

from dgsim.base.errors import DgsimError, DgsimWarning
from dgsim.base.hardware import configure

if TYPE_CHECKING:
    from dgsim import mel
    from dgsim.cmds.handles import create_node, current_scene, node, node_types
    from dgsim.cmds.maya_modules import install_maya_modules

__version__ = "0.1.0"
__all__ = [
    "DgsimError",
    "DgsimWarning",
    "configure",
    "create_node",
    "current_scene",
    "install_maya_modules",
    "mel",
    "node",
    "node_types",
]


def __getattr__(name: str) -> Any:
    """The object style and MEL load on first use, so that `dgsim --help` does not wait for them."""
    if name not in __all__:
        raise AttributeError(f"module 'dgsim' has no attribute '{name}'")
    if name == "mel":
        return importlib.import_module("dgsim.mel")
    module = "maya_modules" if name == "install_maya_modules" else "handles"
    return getattr(importlib.import_module(f"dgsim.cmds.{module}"), name)
