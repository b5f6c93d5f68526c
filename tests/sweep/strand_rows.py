"""Strands. What they inherit is swept on cloth, and here by a few rows."""

import numpy as np
from sweep import scenes as s
from sweep.measures import X, Y, Z, at, drop, shift, wobble
from sweep.rows import OFF_ON, WIRED, From, Reading, falls, put_all, rises

from dgsim import cmds

TIP, ACROSS = [-1], np.array([0.1, 0.02, -0.1])


def strands(curves, cyclic=False, attributes=None, **values):
    cmds.nStrands(cmds.createCurves(curves, cyclic, name="sheet", attributes=attributes))
    put_all("nStrands", **values)
    s.world()


def line(direction, count=9):
    return np.linspace(0, 0.3, count)[:, None] * direction


def free():
    strands([line(X)], attributes={"most": np.arange(9) != 4}, pinAttribute="most")


def beam():
    strands([line(X)], pinPoints="Roots", clampEnds=True, bendingStiffness=0.02, damping=0.05)


def hanging():
    strands([line(-Y)], pinPoints="Roots", stretchStiffness=5, damping=0.03)


def bracket():
    """The weight of its last leg twists its first."""
    bent = np.vstack([line(X, 4), line(Z, 4)[1:] + 0.3 * X])
    strands([bent], pinPoints="Roots", clampEnds=True, bendingStiffness=1, damping=0.05)


def ring(count=12, lift=0.0):
    angles = np.arange(count) * 2 * np.pi / count
    return 0.1 * np.stack([np.cos(angles), lift * np.sin(2 * angles), np.sin(angles)], axis=1)


def hook():
    strands([ring()[:8]], bendingStiffness=0.01, ignoreSolverGravity=True)


def loop():
    strands([ring(lift=0.02)], True, bendingStiffness=0.01, twistStiffness=0.01, ignoreSolverGravity=True)


def lying():
    strands([line(X) + 0.005 * Y])
    put_all("nucleus", usePlane=True)


def crossed():
    strands([line(X, 3), line(Z, 3) + ACROSS], attributes={"under": np.arange(6) < 3})
    put_all("nStrands", pinPoints="Attribute", pinAttribute="under", radius=0.002)


def hung_from_a_table():
    strands([line(-Y)], pinPoints="Roots")
    cmds.constrain("attach", "sheet.group[roots]", s.mesh(s.square(0.01), "table"))
    s.key("table.translateX", {1: 0, 4: 0.2})


def beside_a_wall():
    """The wall moves off along X."""
    strands([line(Z)], attributes={"most": np.arange(9) != 4}, attachAttribute="most")
    cmds.createMesh([(-0.05, y, z) for y, z in ((-1, -1), (1, -1), (1, 1), (-1, 1))], [range(4)], name="wall")
    cmds.connectAttr("wallShape.worldMesh", "nStrandsShape1.attachTo")
    s.key("wall.translateX", {1: 0, 4: -0.1})


def rigidly_held(hold):
    return hold.rigid(cmds.getAttr("nStrandsShape1.inputMesh")).tolist()


def lawn():
    strands([line(X, 13) + 0.01 * k * Z for k in range(20)])


def solved_points():
    return len(cmds.getAttr("nucleus1.snapshot").roll.members[0].body.points)


def busy():
    s.held("nRigid", s.square(-0.05, size=1))
    strands([line(X), line(Z) + ACROSS], pinPoints="Roots", selfCollide=True)
    put_all("nucleus", windSpeed=2, airDensity=1)


def overloaded():
    """It weighs 0.16 N."""
    strands([line(-Y)], pinPoints="Roots", stretchStiffness=5, damping=0.03, breakage=True, breakStrain=0.01)


def root_drop():
    return drop(4, [0])()


BUSY = {"nStrands": busy}
ROWS = [
    rises("nStrands.radius", (0.003, 0.006), beam, drop(8, TIP)),
    rises("nStrands.density", (300, 900), beam, drop(8, TIP)),
    falls("nStrands.stretchStiffness", (3, 9), hanging, drop(8, TIP)),
    falls("nStrands.bendingStiffness", (0.02, 0.06), beam, drop(8, TIP)),
    falls("nStrands.twistStiffness", (0.1, 0.4), bracket, drop(8, TIP)),
    falls("nStrands.damping", (0.005, 0.05), beam, wobble(Y, range(4, 10))),
    rises("nStrands.restShape", ("As Drawn", "Straight"), hook, lambda: np.ptp(at(12), axis=0).max()),
    rises("nStrands.loopTwist", (0, 1440), loop, lambda: np.ptp(at(6)[:, 1])),
    rises("nStrands.breakage", OFF_ON, overloaded, drop(6, TIP)),
    falls("nStrands.breakStrain", (0.01, 0.1), overloaded, drop(6, TIP)),
    falls("nStrands.breakDelay", (0.05, 0.1), overloaded, drop(6, TIP)),
    falls("nStrands.clampEnds", OFF_ON, beam, drop(6, TIP)),
    falls("nStrands.pinPoints", ("None", "Roots", "Both Ends"), free, drop(6)),
    falls("nStrands.pinPoints", ("Tips", "Attribute"), free, drop(6)),
    falls("nStrands.pinAttribute", ("tips", "roots"), free, root_drop, pinPoints="Attribute"),
    falls("nStrands.pinStrength", (0.05, 0.5), hanging, root_drop, pinPoints="None", pinGroup="roots"),
    falls("nStrands.pinStrength", (0.05, 0.5), hanging, root_drop),
    rises("nStrands.attachments[0]", (From(None), WIRED), hung_from_a_table, shift(X, 4, [0])),
    Reading("attach.outHold", hung_from_a_table, 1, rigidly_held, [0]),
    falls("nStrands.attachTo", (From(None), WIRED), beside_a_wall, root_drop),
    falls("nStrands.attachPoints", ("Roots", "Both Ends", "Attribute"), beside_a_wall, drop(4)),
    falls("nStrands.attachPoints", ("Tips", "Roots"), beside_a_wall, root_drop),
    falls("nStrands.attachAttribute", ("tips", "roots"), beside_a_wall, root_drop, attachPoints="Attribute"),
    rises("nStrands.attachmentMode", ("Fixed", "Slide"), beside_a_wall, root_drop),
    falls("nStrands.attachmentStrength", (0.02, 0.5), beside_a_wall, root_drop),
    falls("nStrands.slideFriction", (0.1, 0.9), beside_a_wall, root_drop, attachmentMode="Slide"),
    rises("nStrands.keepOffset", OFF_ON, beside_a_wall, lambda: at(4)[0, 0]),
    Reading("nStrands.ownConstraint", beside_a_wall, 1, lambda own: own.values["vertexGroups"], {0: "roots"}),
    Reading("nStrands.materialPreset", free, 1, int, 2),
    falls("nStrands.isCustom", OFF_ON, free, lambda: cmds.getAttr("nStrandsShape1.materialPreset")),
    falls("nStrands.segmentResolution", ("full", "50%", "33%", "25%"), lawn, solved_points),
    falls("nStrands.guideDensity", ("full", "50%", "25%", "10%"), lawn, solved_points),
    falls("nStrands.selfCollide", OFF_ON, crossed, drop(3, [4])),
    falls("nStrands.friction", (0.1, 1), lying, shift(X), initialVelocity=(1, 0, 0)),
    rises("nStrands.localForceX", (1, 2), free, shift(X)),
    falls("nStrands.ignoreSolverGravity", OFF_ON, free, drop()),
]
