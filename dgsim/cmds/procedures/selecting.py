"""Menu items that convert or delete the selection, as Maya's Script Editor echoes them."""

from __future__ import annotations

from dgsim.cmds.objects import delete
from dgsim.cmds.poly_queries import polyListComponentConversion
from dgsim.cmds.selection import select


def doDelete() -> None:
    delete()


def ConvertSelectionToVertices() -> None:
    select(polyListComponentConversion(toVertex=True))


def ConvertSelectionToEdges() -> None:
    select(polyListComponentConversion(toEdge=True))


def ConvertSelectionToFaces() -> None:
    select(polyListComponentConversion(toFace=True))
