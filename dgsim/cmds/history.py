"""Undo and redo."""

from __future__ import annotations

from dgsim.base.errors import DgsimError
from dgsim.cmds.current import scene
from dgsim.cmds.flags import command


@command(edits=False)
def undo() -> None:
    """Take back the last command that changed the scene. A change of time is not one."""
    if not scene().undo():
        raise DgsimError("There are no more commands to undo.")


@command(edits=False)
def redo() -> None:
    """Do again what `undo` took back."""
    if not scene().redo():
        raise DgsimError("There are no more commands to redo.")
