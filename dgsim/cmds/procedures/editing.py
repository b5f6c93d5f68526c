"""The items of Maya's Edit and Modify menus, as its Script Editor echoes them. They act on the selection."""

from __future__ import annotations

from dgsim.cmds.freezing import makeIdentity
from dgsim.cmds.hierarchy import parent
from dgsim.cmds.objects import delete
from dgsim.cmds.transforms import xform
from dgsim.cmds.wrap import wrap


def Parent() -> None:
    parent()


def Unparent() -> None:
    parent(world=True)


def DeleteHistory() -> None:
    delete(constructionHistory=True)


def FreezeTransformations() -> None:
    makeIdentity(apply=True)


def CreateWrap() -> None:
    wrap()


def CenterPivot() -> None:
    xform(centerPivots=True)
