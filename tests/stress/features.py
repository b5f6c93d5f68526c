"""A small shot, and features that can each be added to it, in any order. The cloth is `sheet`."""

from pathlib import Path

import numpy as np
from nodes.nucleus.cloth_scenes import grid, key, set_all
from nodes.nucleus.rigid_scenes import box

from dgsim import cmds
from dgsim.cmds import mel

CLOTH, SIDE, LAST = "nClothShape1", 7, 8
FEATURES = {}


def feature(add):
    FEATURES[add.__name__] = add
    return add


def build(*features):
    """A sheet that is pinned along two sides sags onto a moving ball. Files go in the current folder."""
    cmds.file(new=True, force=True)
    cmds.playbackOptions(minTime=1, maxTime=LAST)
    points, quads = grid(SIDE, 0.5, 0.3)
    cmds.nCloth(cmds.createMesh(points, quads, uvs=2 * points[:, ::2] + 0.5, name="sheet"))
    cmds.pin(CLOTH, [0, SIDE - 1])
    cmds.polySphere(radius=0.12, subdivisionsX=8, subdivisionsY=6, name="ball")
    key("ball.translateY", {1: 0.13, LAST: 0.17})
    cmds.nRigid("ball")
    for name in features:
        FEATURES[name]()


def _setting(name, node, **values):
    FEATURES[name] = lambda: set_all(node, **values)


_setting("multigrid", CLOTH, solverMode="multigrid")
_setting("plasticity", CLOTH, plasticity=1, restitutionAngle=5)
_setting("pressure", CLOTH, pressure=0.05)
_setting("rigidity", CLOTH, rigidity=0.5, damp=1)
_setting("attraction", CLOTH, inputMeshAttract=0.3)
_setting("stickiness", CLOTH, stickiness=0.5, bounce=0.3)
_setting("shrinking", CLOTH, restLengthScale=0.8)
_setting("proxy", CLOTH, simulationResolution="50%")
_setting("wind", "nucleus1", windSpeed=3, windNoise=1)
_setting("ground", "nucleus1", usePlane=True)
_setting("slow_motion", "nucleus1", timeScale=0.4)


@feature
def tearing():
    set_all(CLOTH, tearing=True, tearThreshold=0.05)
    cmds.pin(CLOTH, range(SIDE * (SIDE - 1), SIDE * SIDE))
    key("sheet.scaleZ", {1: 1, LAST: 1.5})


@feature
def smoke():
    cmds.pyro(size=(1, 1, 1), resolution=8)
    cmds.pyroSource(translate=(0.2, 0.15, 0), scale=(0.25,) * 3)
    set_all(CLOTH, pyroInteraction=True)


@feature
def particles():
    cmds.nParticle(name="sand", lifespanMode=1, lifespan=0.5)
    emitter = cmds.emitter(position=(0, 0.4, 0), rate=100, speed=0.3)[-1]
    cmds.connectDynamic("sand", emitters=emitter)


@feature
def dynamic_collider():
    box(size=(0.08,) * 3, place=(0.05, 0.37, -0.1))


@feature
def soft_body():
    cmds.polyCube(width=0.08, height=0.08, depth=0.08, name="jelly")
    set_all("jelly", translate=(-0.1, 0.37, -0.1))
    cmds.nSoftBody("jelly", volumeResolution=2)


@feature
def strands():
    set_all(cmds.createRope(0.4, 8, name="rope"), translateY=0.45)
    cmds.nStrands("rope")


@feature
def stitched_patch():
    cmds.nCloth(cmds.createMesh(*grid(3, 0.1, 0.33), name="patch"))
    cmds.constrain("stitch", "patch.vtx[0:2]", "sheet.vtx[16:18]")


@feature
def maya_constraint():
    cmds.constrain("transform", f"sheet.vtx[{3 * SIDE}]")


@feature
def fabric():
    cmds.fabric(CLOTH, "silk")


@feature
def painted():
    cmds.setMap(CLOTH, "bend", np.linspace(0, 1, SIDE**2))


@feature
def field():
    cmds.force("syTurbulence", CLOTH)


@feature
def late_start():
    cmds.setStartFrame(CLOTH, 3)


@feature
def initial_state():
    cmds.setInitialState(CLOTH, time=3)


@feature
def fixes():
    cmds.smooth("sheet")
    cmds.pushOut("sheet", "ball")


@feature
def wrapped():
    cmds.wrap(cmds.createMesh(*grid(4, 0.3, 0.31), name="trim"), "sheet")


@feature
def take():
    cmds.newTake(cmds.exportGeometry("sheet", Path("take.abc").absolute(), 1, 5), 4, CLOTH)


@feature
def ncache():
    cmds.createNCache(Path("cloth.xml").absolute(), CLOTH, 1, 5)


@feature
def edited_in_mel():
    mel.eval('duplicate -n "spare" sheet; move -r 1 0 0 spare; group -n "all" sheet ball; rotate 0 20 0 all;')


@feature
def undone():
    cmds.delete("ball")
    cmds.undo()
