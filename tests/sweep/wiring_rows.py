"""The plugs that join the nodes: inputs are connected elsewhere, and outputs are read."""

import numpy as np
from pytest import approx
from sweep import scenes as s
from sweep.measures import Y, drop, height
from sweep.rows import WIRED, From, Reading, falls, given, rises

from dgsim import cmds


def with_spare(scene, kind, shape, **values):
    """A second body, which is on no nucleus."""

    def build():
        scene()
        spare = cmds.createNode(kind, name="spare")
        cmds.connectAttr(f"{s.mesh(shape, 'other')}Shape.worldMesh", f"{spare}.inputMesh")
        s.set_all(spare, selfCollide=False, **values)

    return build


def cloth_and_spare(**values):
    return with_spare(s.falling, "nCloth", s.square(1), **values)


def table_and_spare(**values):
    return with_spare(s.on_table("nRigid"), "nRigid", s.square(-0.05, size=4, side=2), **values)


_NOW, _START = (WIRED, From("spare.currentState")), (WIRED, From("spare.startState"))
_OTHER_MESH = WIRED, From("otherShape.worldMesh")

INPUTS = [
    falls("nucleus.inputActive[0]", _NOW, cloth_and_spare(ignoreSolverGravity=True), drop()),
    falls("nucleus.inputActiveStart[0]", _START, cloth_and_spare(startFrame=3), drop()),
    rises("nucleus.inputPassive[0]", _NOW, table_and_spare(collide=False), drop()),
    rises("nucleus.inputPassiveStart[0]", _START, table_and_spare(startFrame=5), drop()),
    rises("nCloth.inputMesh", _OTHER_MESH, cloth_and_spare(), height()),
    falls("nRigid.inputMesh", _OTHER_MESH, table_and_spare(), height()),
    rises("nCloth.nextState", (From(None), WIRED), s.falling, drop()),
]

_FINE_FALL = given(s.falling, "nucleus", subSteps=50)
_FALLEN = approx(-9.8 * 0.25**2 / 2, rel=0.01)  # at frame 7


def mean_height(mesh):
    return mesh.points[:, 1].mean()


def rising_input(kind):
    """The first body's input is at a height of a tenth of the frame, and the body starts at frame 3."""

    def build():
        s.held(kind, s.square())
        s.key("table.translateY", {1: 0.1, 11: 1.1})
        cmds.setStartFrame("table", 3)

    return build


def _of_any_body(kind):
    rising = rising_input(kind)
    cached = given(rising, kind, playFromCache=True, positions=s.square(2)[0])
    mapped = given(rising, kind, frictionMap={1: 0.5})
    return [
        Reading(f"{kind}.currentState", rising, 7, lambda body: mean_height(body.mesh), approx(0.7)),
        Reading(f"{kind}.startState", rising, 7, lambda body: mean_height(body.mesh), approx(0.3)),
        Reading(f"{kind}.cachedMotion", cached, 7, lambda cache: mean_height(cache.mesh), 2),
        Reading(f"{kind}.mapSources", mapped, 1, list, ["friction"]),
        Reading(f"{kind}.nextId", rising, 1, int, 9),
        Reading(f"{kind}.nucleusId", rising, 1, lambda handle: str(handle.node), f"{kind}Shape1"),
    ]


def widened():
    s.held("nCloth", s.square())
    s.key("table.scaleX", {1: 1, 3: 1.1})


def speed(snapshot):
    ((_, velocities),) = snapshot.motions.values()
    return velocities.mean(0)


def at_the_dent(places):
    """Each crossed edge ends at the middle vertex of 5 by 5, and so has only that or its neighbours."""
    (place,) = places
    return np.abs(np.subtract(np.divmod(place.vertices, 5), 2)).max() <= 1


_LOCAL = given(s.falling, "nCloth", localSpaceOutput=True)

OUTPUTS = [
    *(row for kind in s.BODIES for row in _of_any_body(kind)),
    Reading("nCloth.outputMesh", _FINE_FALL, 7, mean_height, _FALLEN),
    Reading("nCloth.outputStartMesh", rising_input("nCloth"), 7, mean_height, approx(0.3)),
    Reading("nCloth.worldSpaceOutput", s.falling, 1, bool, True),
    Reading("nCloth.worldSpaceOutput", _LOCAL, 1, bool, False),
    Reading("nucleus.outputObjects[0]", _FINE_FALL, 7, mean_height, _FALLEN),
    Reading("nucleus.environment", _FINE_FALL, 1, lambda values: values["subSteps"], 50),
    Reading("nucleus.snapshot", _FINE_FALL, 7, speed, approx(-9.8 * 0.25 * Y, abs=0.01)),
    Reading("nucleus.startTime", given(s.falling, "nucleus", startFrame=5), 1, float, 5),
    Reading("nucleus.substepsTaken", _FINE_FALL, 2, int, 50),
    Reading("nucleus.stretch", widened, 3, float, approx(0.1, abs=1e-5)),
    # Six edges meet at the vertex that is on the wrong side.
    Reading("nucleus.crossings", s.crossing("nRigid"), 1, int, 6),
    Reading("nucleus.crossingPlaces", s.crossing("nRigid"), 1, at_the_dent, True),
    Reading(
        "fabric.outFabric", s.of_fabric(s.falling, density=0.3), 1, lambda values: values["density"], 0.3
    ),
    Reading("pin.outPin", s.overhang, 1, lambda pin: pin.vertices.tolist(), [0, 1, 2, 3]),
]

ROWS = INPUTS + OUTPUTS
