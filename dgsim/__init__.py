"""Maya's dependency graph and nCloth without Maya. Scripts start with `from dgsim import cmds`."""

from dgsim.base.errors import DgsimError, DgsimWarning
from dgsim.base.hardware import configure

__version__ = "0.1.0"
__all__ = ["DgsimError", "DgsimWarning", "configure"]
