"""Particles and their emitters."""

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import at, grid, set_all
from particles.grain_scenes import block
from sweep import scenes as s
from sweep.event_rows import impacts
from sweep.measures import X, Y, Z
from sweep.rows import OFF_ON, WIRED, From, Reading, falls, given, put_all, rises, vector_rises

from dgsim import cmds


def falling():
    cmds.nParticle([(0, 0.05, 0)], collisionGroup="sand")
    s.world()


def in_air():
    falling()
    put_all("nParticle", pointMass=1e-5)
    s.world(air=1, windSpeed=2)


def in_field():
    falling()
    cmds.connectDynamic("nParticle1", fields=cmds.gravity(directionX=1, directionY=0))


def over(kind="nCloth"):
    """A grain falls on something that is held."""
    s.held(kind, s.square(), collisionGroup="table")
    falling()


def piling():
    cmds.nParticle(block((3, 6, 3), 0.01))
    s.world(usePlane=True, planeFriction=1)


def emitting():
    cmds.nParticle(selfCollide=False)
    cmds.connectDynamic("nParticle1", emitters=cmds.emitter(rate=2400))
    s.world(gravity=0)


def directed():
    emitting()
    put_all("pointEmitter", emitterType="Directional", direction=(0.2, 0.2, 0.2))


def in_volume():
    emitting()
    put_all("pointEmitter", emitterType="Volume", awayFromCenter=0, scale=(0.01,) * 3)


def with_meshes():
    """A surface emitter that has two to choose from."""
    emitting()
    s.mesh(s.square(0.5), "low"), s.mesh(s.square(1), "high")
    cmds.connectAttr("lowShape.worldMesh", "emitter1.surfaceMesh")
    put_all("pointEmitter", translateY=-1, directionY=1)


def bursting():
    """Of two cloths that report their contacts, the first lands."""
    emitting()
    for name, height in (("low", 0.06), ("high", 1)):
        cloth = cmds.nCloth(cmds.createMesh(*grid(3, 0.4, height), name=name))
        set_all(cloth, contactEvents=True, thickness=0.005)
    s.world(usePlane=True)
    put_all("pointEmitter", triggerEvent="contact")


def points(frame=6):
    return at(frame, "nParticle1")


def along(direction, frame=6):
    return lambda: (points(frame) @ direction).mean()


def count():
    return len(points())


def reach():
    return np.linalg.norm(points(), axis=1).mean()


def outermost():
    return np.linalg.norm(points(2), axis=1).mean() - 0.006


def speed_range():
    return np.ptp(np.linalg.norm(cmds.getAttr("nParticleShape1.velocity", time=2), axis=1))


def drop():
    return 0.05 - points()[0, 1]


HEIGHT, SIDEWAYS = along(Y), along(X)
FILTERING = {"filterCollisionGroups": True}
_WIRED = (From(None), WIRED)

ROWS = [
    falls("nParticle.startFrame", (1, 3), falling, drop),
    rises("nParticle.emitters[0]", _WIRED, emitting, count),
    rises("nParticle.forces[0]", _WIRED, in_field, SIDEWAYS),
    rises("nParticle.nextState", _WIRED, falling, drop),
    rises("nParticle.isDynamic", OFF_ON, falling, drop),
    rises("nParticle.radius", (0.01, 0.03), over, HEIGHT),
    falls("nParticle.pointMass", (1e-5, 1e-3), in_air, SIDEWAYS),
    rises("nParticle.maxCount", (0, 30, -1), emitting, count),
    falls("nParticle.lifespanMode", (0, 2, 1), emitting, count, lifespan=0.02, lifespanRandom=0.3),
    rises("nParticle.lifespan", (0.05, 0.1), emitting, count, lifespanMode=1),
    rises("nParticle.lifespanRandom", (0, 0.3), emitting, count, lifespanMode=2, lifespan=0.02),
    falls("nParticle.collide", OFF_ON, over, drop),
    rises("nParticle.selfCollide", OFF_ON, piling, HEIGHT),
    rises("nParticle.friction", (0, 1), piling, along(Y, 12)),
    rises("nParticle.bounce", (0, 0.6, 1), over, along(Y, 4)),
    rises("nParticle.stickiness", (0, 2), piling, along(Y, 12), friction=0.1),
    falls(
        "nParticle.collisionGroup",
        ("dust", "sand"),
        given(over, "nCloth", **FILTERING, particleGroup="sand"),
        drop,
    ),
    rises("nParticle.filterCollisionGroups", OFF_ON, over, drop, acceptedGroups="other"),
    falls("nParticle.acceptedGroups", ("other", "table"), over, drop, **FILTERING),
    rises("nParticle.contactEvents", OFF_ON, over, impacts),
    falls("nParticle.contactEventSpeed", (0.2, 3), over, impacts, contactEvents=True),
    Reading("nParticle.outEvents", falling, 1, lambda source: source.reports_contact, False),
    rises("nParticle.drag", (0.001, 0.01), in_air, SIDEWAYS),
    falls("nParticle.ignoreSolverGravity", OFF_ON, falling, drop),
    falls("nParticle.ignoreSolverWind", OFF_ON, in_air, SIDEWAYS),
    rises("nParticle.dynamicsWeight", (0, 0.5, 1), in_field, SIDEWAYS),
    rises("nParticle.startPositions", ([(0, 0, 0)], [(1, 0, 0)]), falling, SIDEWAYS),
    rises("nParticle.startVelocities", ([], [(1, 0, 0)]), falling, SIDEWAYS),
    *vector_rises("nParticle.initialVelocity", 0, 3, falling, along),
    Reading("nParticle.currentState", falling, 3, lambda body: body.links["particles"]["radius"], 0.01),
    Reading("nParticle.startState", falling, 3, lambda body: body.links["particles"]["radius"], 0.01),
    Reading("nParticle.inMesh", emitting, 2, lambda mesh: len(mesh.points), 100),
    Reading("nParticle.count", emitting, 3, int, 200),
    Reading("nParticle.velocity", falling, 25, lambda rows: rows[0][1], pytest.approx(-9.8, rel=1e-4)),
    Reading("nParticle.age", falling, 13, lambda ages: ages[0], pytest.approx(0.5)),
    Reading("nParticle.particleId", emitting, 2, max, 99),
    falls("nCloth.particleInteraction", OFF_ON, over, drop),
    falls("nRigid.kinds", ("cloth", "particles"), lambda: over("nRigid"), drop),
    falls("nCloth.particleGroup", ("dust", "sand"), over, drop, **FILTERING),
    Reading("pointEmitter.output", emitting, 1, lambda emitter: emitter.values["rate"], 2400),
    rises(
        "pointEmitter.emitterType",
        ("Omni", "Directional", "Volume", "Surface"),
        given(with_meshes, "pointEmitter", directionalSpeed=5),
        lambda: HEIGHT() + 1,
    ),
    rises("pointEmitter.rate", (0, 100, 200), emitting, count),
    rises("pointEmitter.seed", (0, 1), emitting, lambda: np.abs(points() - _with_seed_zero()).mean()),
    rises(
        "pointEmitter.surfaceMesh",
        (WIRED, From("highShape.worldMesh")),
        with_meshes,
        HEIGHT,
        emitterType="Surface",
    ),
    rises("pointEmitter.speed", (0, 1, 2), emitting, reach),
    rises("pointEmitter.speedRandom", (0, 0.5, 1), emitting, speed_range),
    *vector_rises("pointEmitter.direction", -1, 1, directed, along),
    falls("pointEmitter.spread", (0, 0.5, 1), directed, along(X + Y + Z)),
    rises("pointEmitter.minDistance", (0, 0.1), emitting, reach),
    rises("pointEmitter.maxDistance", (0, 0.1), emitting, reach),
    rises("pointEmitter.volumeShape", ("Sphere", "Cylinder", "Cube"), in_volume, outermost),
    rises("pointEmitter.awayFromCenter", (0, 1), in_volume, reach),
    rises("pointEmitter.directionalSpeed", (0, 1), in_volume, SIDEWAYS),
    falls("pointEmitter.triggerEvent", ("none", "contact", "tear"), bursting, count),
    falls("pointEmitter.triggerEvent", ("contact", "break"), bursting, count),
    falls("pointEmitter.triggerBody", [From(f"nClothShape{n}.outEvents") for n in (1, 2)], bursting, count),
    rises("pointEmitter.burstCount", (0, 5, 10), bursting, count),
    falls("pointEmitter.burstSpacing", (0.1, 1), bursting, count),
]


def _with_seed_zero():
    put_all("pointEmitter", seed=0)
    return points()
