"""Running MEL, under the name that Maya's scripts know."""

from dgsim.cmds.mel import MelError, eval, reset, source

__all__ = ["MelError", "eval", "reset", "source"]
