"""What a dynamic collider weighs, and how it starts."""

import numpy as np
from nodes.nucleus.cloth_scenes import at
from sweep import scenes as s
from sweep.measures import X, drop, height, shift
from sweep.rows import OFF_ON, falls, put_all, rises, vector_rises

from dgsim import cmds

KIND = "nDynamicCollider"


def block():
    cmds.polyCube(width=0.1, height=0.1, depth=0.1, name="sheet")
    s.body(KIND, "sheet")
    s.world()


def in_wind():
    block()
    s.world(gravity=0, air=1, windSpeed=10)


def on_ground():
    block()
    put_all("nucleus", usePlane=True, planeOrigin=(0, -0.07, 0))


def busy():
    on_ground()
    s.held("nRigid", s.square(-0.06, size=1))


def under_cloth():
    block()
    put_all(KIND, ignoreSolverGravity=True, mass=0.05)
    s.cloth(s.square(0.07, size=0.08), name="cover")


def turn(axis):
    def measure():
        before, after = (at(frame) - at(frame).mean(0) for frame in (1, 3))
        return np.cross(before, after).sum(0) @ axis

    return measure


BUSY = {KIND: busy}
ROWS = [
    falls(f"{KIND}.density", (20, 100), in_wind, shift(X)),
    falls(f"{KIND}.mass", (0.02, 0.1), in_wind, shift(X)),
    *vector_rises(f"{KIND}.initialSpin", 0, 90, block, turn),
    rises(f"{KIND}.thickness", (0.002, 0.018), on_ground, height(range(6, 9), [0, 1, 6, 7])),
    falls(f"{KIND}.friction", (0.2, 2), on_ground, shift(X, 8), initialVelocityX=1),
    rises(f"{KIND}.localForceX", (1, 4), block, shift(X)),
    rises(f"{KIND}.initialVelocityX", (0, 1), block, shift(X)),
    falls(f"{KIND}.ignoreSolverGravity", OFF_ON, block, drop()),
    rises(f"{KIND}.kinds", ("strands", "cloth"), under_cloth, drop(6)),
    falls(f"{KIND}.collide", OFF_ON, on_ground, drop(6)),
]
