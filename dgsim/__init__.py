"""Maya's dependency graph and nCloth without Maya. Scripts start with `from dgsim import cmds`."""

from typing import TYPE_CHECKING, Any

from dgsim.base.errors import DgsimError, DgsimWarning
from dgsim.base.hardware import configure

if TYPE_CHECKING:
    from dgsim.cmds.handles import create_node, current_scene, node, node_types

__version__ = "0.1.0"
__all__ = ["DgsimError", "DgsimWarning", "configure", "create_node", "current_scene", "node", "node_types"]


def __getattr__(name: str) -> Any:
    """The object style loads on first use, so that `dgsim --help` does not wait for it."""
    if name not in __all__:
        raise AttributeError(f"module 'dgsim' has no attribute '{name}'")
    from dgsim.cmds import handles

    return getattr(handles, name)
