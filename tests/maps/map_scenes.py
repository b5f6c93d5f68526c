"""Small scenes for the tests of maps."""

import numpy as np
from nodes.nucleus.cloth_scenes import grid

from dgsim import cmds, create_node


def unit_uvs(side=5):
    """u runs along a row of `grid`, and v from row to row."""
    return grid(side, 1.0)[0][:, [0, 2]] + 0.5


def mesh(side=5, name="sheet", size=0.5, height=0.0, **options):
    options.setdefault("uvs", unit_uvs(side))
    return cmds.createMesh(*grid(side, size, height), name=name, **options)


def cloth(side=5, **options):
    return cmds.nCloth(mesh(side, **options))


def texture(kind, placement=None, **values):
    node = create_node(kind, **values)
    if placement is not None:
        create_node("place2dTexture", **placement)["outUV"] >> node["uvCoord"]
    return node


def read(plug, side=5, **options):
    """An output at the vertices of a new sheet, wired as Maya's scenes do."""
    body = cloth(side, **options)
    cmds.connectAttr(plug, f"{body}.frictionMap")
    return cmds.getMap(body, "friction")


def close(actual, expected, within=1e-6):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=within)
