"""Fields that are confined to a shape, against the shapes' volumes and places."""

import numpy as np
import pytest
from forces.force_scenes import Y, acceleration, cloth_of, near, tracer
from nodes.nucleus.cloth_scenes import at, set_all

from dgsim import DgsimError, cmds
from dgsim.cmds import mel

PLACES = np.random.default_rng(1).uniform(-1.5, 1.5, (3000, 3))


def moved(places, **flags):
    """Which of these specks of cloth a weak field moves."""
    points = (places[:, None] + 0.01 * np.eye(3)).reshape(-1, 3)
    cloth = cloth_of(cmds.createMesh(points, np.arange(len(points)).reshape(-1, 3), name="sheet"), "draft")
    cmds.connectDynamic(cloth, f=cmds.gravity(m=1, **flags))
    return lambda: (at(1) - at(2))[:, 1].reshape(-1, 3).mean(1) > 0.25 / 24**2


def test_each_shape_holds_its_share_of_space():
    is_moved = moved(PLACES)
    volumes = {"cube": 8, "sphere": 4 * np.pi / 3, "cylinder": 2 * np.pi, "cone": np.pi / 3}
    for shape, volume in (volumes | {"torus": np.pi**2 / 2, "none": 27}).items():
        cmds.gravity("gravityField1", edit=True, vsh=shape)
        assert 27 * is_moved().mean() == pytest.approx(volume, rel=0.12), shape
        assert cmds.gravity("gravityField1", query=True, vsh=True) == shape


def test_the_shape_is_swept_offset_placed_and_excluded():
    """The quarter from X to -Z is shifted up its axis, which is then laid along Z."""
    places = np.array([[10.5, 0.5, 4], [9.5, 0.5, 4], [10.5, -0.5, 4], [10.5, 0.5, 0], [11.2, 1.2, 5.8]])
    is_moved = moved(places, vsh="cylinder", vsw=90, vof=(0, 2, 0), pos=(10, 0, 0))
    set_all("gravityField1", rotateX=90, scale=(2, 2, 2))
    assert is_moved().tolist() == [True, False, False, False, True]
    set_all("gravityField1", volumeExclusion=True)
    assert is_moved().tolist() == [False, True, True, True, False]
    set_all("gravityField1", scaleY=0)
    assert is_moved().all()


def test_a_moving_shape_takes_hold_as_it_arrives():
    cmds.connectDynamic(tracer(), f=cmds.gravity(m=1, vsh="cube"))
    for frame, place in ((1, -3), (4, -3), (5, 0)):
        cmds.setKeyframe("gravityField1.translateX", time=frame, value=place, itt="linear", ott="linear")
    assert at(4) == pytest.approx(at(1), abs=1e-6)
    assert acceleration(6) == near(-Y)


def test_the_line_that_mayas_menu_echoes():
    (field,) = mel.eval(
        "air -pos 0 0 0 -m 4 -dx 0 -dy 1 -mxd -1 -vsh torus -vex 1 -vof 0 2 0 -vsw 90 -tsr 0.25;"
    )
    names = ("volumeShape", "volumeExclusion", "volumeOffsetY", "volumeSweep", "sectionRadius")
    assert [cmds.getAttr(f"{field}.{name}") for name in names] == [5, True, 2, 90, 0.25]
    with pytest.raises(DgsimError, match="volumeShape"):
        cmds.air(vsh="teapot")
    with pytest.raises(DgsimError, match="perVertex"):
        cmds.air(pv=True)
