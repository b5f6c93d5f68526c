"""Undo and redo."""

from __future__ import annotations

from dgsim.base.errors import DgsimError, FlagError
from dgsim.cmds.current import scene
from dgsim.cmds.flags import command


@command(edits=False)
def undo() -> None:
    """Take back the last command that changed the scene. A change of time is not one."""
    if not scene().undo():
        raise DgsimError("There are no more commands to undo.")


@command(
    edits=False, q="query", ock="openChunk", cck="closeChunk", cn="chunkName", st="state",
    swf="stateWithoutFlush", **{"in": "infinity"},
)  # fmt: skip
def undoInfo(
    *,
    query: bool = False,
    openChunk: bool = False,
    closeChunk: bool = False,
    chunkName: str = "",
    state: bool | None = None,
    stateWithoutFlush: bool | None = None,
    infinity: bool | None = None,
) -> bool | None:
    """Make the commands between `openChunk` and `closeChunk` one undo step. Steps have no names.

    Undo is always on and endless, as a query of `state` or `infinity` says. Turning `state` off only forgets
    the steps so far.
    """
    if query:
        if not (state or stateWithoutFlush or infinity):
            raise FlagError("undoInfo: only state, stateWithoutFlush and infinity can be queried.")
        return True
    if state is not None and not state:
        scene().clear_history()
    if openChunk:
        scene().open_chunk()
    if closeChunk:
        scene().close_chunk()
    return None


@command(edits=False)
def redo() -> None:
    """Do again what `undo` took back."""
    if not scene().redo():
        raise DgsimError("There are no more commands to redo.")
