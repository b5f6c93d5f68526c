"""A cotton sundress on a dancing figure, as in `dgsim demo`."""

from __future__ import annotations

from dgsim import cmds
from dgsim.cmds.shapes import create_mesh_shape
from dgsim.geometry.figure import dance, mannequin
from dgsim.geometry.sundress import sundress

FRICTION = 0.5  # cloth on skin; on Maya's 0.1 a garment slides off


def build() -> None:
    figure = mannequin()
    cloth = cmds.nCloth(create_mesh_shape(sundress(), "sundress"))
    cmds.fabric(cloth, "cotton")
    body = create_mesh_shape(figure, "mannequin")
    cmds.animatePoints(body, dance(figure))
    for shape in (cloth, cmds.nRigid(body)):
        cmds.setAttr(f"{shape}.friction", FRICTION)
