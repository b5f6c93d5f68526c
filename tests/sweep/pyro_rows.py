"""Smoke and fire, and what bodies have to do with them."""

import numpy as np
from pyro import smoke_scenes as p
from pytest import approx
from sweep.measures import X, Y, Z, shift
from sweep.rows import OFF_ON, WIRED, From, Reading, falls, given, put_all, rises, vector_rises

import dgsim
from dgsim import cmds


def smoke(frame=4, name="density"):
    def measure():
        cmds.currentTime(frame)
        shown = cmds.getAttr("pyroShape1.outputVolume")
        return 100 * p.total(frame, name) if shown and name in shown.fields else 0

    return measure


def rise(frame=10):
    return lambda: p.middle(frame)[1] - 0.2


def tint(channels):
    def measure():
        shown = p.volume(4)
        return (
            np.mean(shown.dense("color")[shown.dense("density") > 1e-3] @ channels)
            if "color" in shown.fields
            else 0
        )

    return measure


def colour_rises(plug, scene):
    children = [
        rises(plug + c, (0.1, 0.9), scene, tint(own)) for c, own in zip("RGB", np.eye(3), strict=True)
    ]
    return [*children, rises(plug, ((0.1,) * 3, (0.9,) * 3), scene, tint(np.ones(3)))]


def roughness(name, frame=12):
    return lambda: np.square(np.diff(p.volume(frame).dense(name), axis=0)).sum()


def flow(direction, frame=3):
    return lambda: p.total(frame, "velocity") @ direction


def jet():
    p.box(**p.OPEN)
    p.source(0.5, 0.4, temperature=0, velocity=(1, 1, 1), velocityStrength=10)


def by_sides(axis):
    """Smoke flows out at both ends of this axis, twice as quickly at the high one."""

    def build():
        p.box(**p.OPEN)
        for way in -0.5, 1:
            place, velocity = 0.5 * Y + 0.4 * np.sign(way) * axis, tuple(3 * way * axis)
            p.source(translate=tuple(place), temperature=0, velocity=velocity, velocityStrength=100)

    return build


def outflow(axis):
    def measure():
        speeds = np.moveaxis(p.volume(3).dense("velocity") @ axis, int(axis.argmax()), 0)
        return speeds[-1].clip(0).sum() - speeds[0].clip(None, 0).sum()

    return measure


def burning():
    p.plume(fire=True, useColor=True)
    put_all("pyroSource", fuel=10, density=0)


def is_refused():
    try:
        return not p.volume(3)
    except dgsim.DgsimError:
        return True


def divergence():
    return (
        cmds.current.scene()
        .node("nucleus1")
        .simulation.timeline.latest(p.volume(2) and 1)[1]
        .smoke.divergence
    )


def lid(kind, **values):
    def build():
        p.plume(useColor=True)
        if kind == "nCloth":
            cmds.pin(p.sheet(3, 0.8, 0.3, **values), range(9))
        else:
            cmds.nRigid(cmds.createMesh(*p.grid(2, 0.8, 0.3)))

    return build


def in_oven():
    p.box(buoyancy=0, airDensity=0)
    p.source(0.5, 2, volumeShape="Box")
    cloth = p.sheet(3, heatDamageRate=2, simulationData=True, stretchDamp=2, damageBuildUp=0)
    cmds.fabric(cloth, stretchWarp=20, stretchWeft=20)
    cmds.pin(cloth, range(3))
    put_all("nucleus", gravityDirection=(0, 0, 1))


def damage():
    return max(cmds.getAttr("nClothShape1.damage", time=4))


def in_wind(kind):
    def build():
        p.box()
        if kind == "nCloth":
            p.sheet(3)
        elif kind == "nStrands":
            made = cmds.nStrands(
                cmds.createCurves([np.linspace((0, 0.5, -0.2), (0, 0.5, 0.2), 5)], name="sheet")
            )
            p.set_all(made, pinPoints="None", pyroInteraction=True, radius=1e-4)
        else:
            cmds.polyCube(width=0.3, height=0.3, depth=0.3, name="sheet")
            cmds.setAttr("sheet.translateY", 0.5)
            p.set_all(cmds.nSoftBody("sheet"), volumeResolution=1, density=20, pyroInteraction=True)
        put_all("nucleus", gravity=0, windSpeed=1)

    return build


def over_plume():
    p.plume(buoyancy=1)
    p.sheet(5, 0.3, 0.4, ignoreSolverGravity=True)


def smoking():
    p.box(useColor=True, fire=True)
    cmds.pin(p.sheet(3, smokeRate=1), range(9))


_COLOURED = given(p.plume, "pyro", useColor=True)
_SPARSE = given(p.plume, "pyro", resolution=40, gridMode="Sparse")
_TINTED = given(smoking, "nCloth", colorInfluence=50)
_UNWIRED = From(None), WIRED
_FLAME, _FUEL, _HEAT = (smoke(6, name) for name in ("flame", "fuel", "temperature"))

GRID = [
    *vector_rises(
        "pyro.size", 1, 2, p.plume, lambda axis: lambda: p.volume(2).cell * (axis @ p.volume(2).shape)
    ),
    falls("pyro.resolution", (8, 16), p.plume, lambda: p.volume(2).cell),
    *(
        falls(
            f"pyro.boundary{name}",
            ("None", f"-{name} side", f"{name} side", "Both sides"),
            by_sides(a),
            outflow(a),
        )
        for name, a in zip("XYZ", np.eye(3), strict=True)
    ),
    falls("pyro.gridMode", ("Dense", "Sparse"), _SPARSE, lambda: len(p.volume(2).tiles)),
    falls("pyro.sparseCapacity", (512, 10**6), _SPARSE, is_refused),
    falls("pyro.upres", (1, 2), p.plume, lambda: p.volume(2).cell),
    rises("pyro.upresDetail", (0, 4), p.plume, roughness("density"), upres=2),
]
GAS = [
    rises("pyro.enable", OFF_ON, p.plume, smoke()),
    falls("pyro.subSteps", (1, 4), p.plume, rise(3), buoyancy=3),
    falls("pyro.pressureIterations", (1, 2, 40), p.plume, divergence),
    rises("pyro.timeScale", (0.5, 1), p.plume, smoke()),
    rises("pyro.airDensity", (0, 0.1, 1.2), over_plume, shift(Y, 6)),
    rises("pyro.buoyancy", (0.1, 0.4), p.plume, rise()),
    falls("pyro.smokeWeight", (0, 0.2), p.plume, rise()),
    rises("pyro.vorticity", (0, 8), p.plume, roughness("velocity")),
    falls("pyro.dissipation", (0, 5), p.plume, smoke()),
    falls("pyro.cooling", (0, 10), p.plume, smoke(12, "temperature")),
    rises("pyro.fire", OFF_ON, burning, smoke()),
    falls("pyro.ignitionTemperature", (0.3, 2), burning, _FLAME),
    falls("pyro.burnRate", (2, 10), burning, _FUEL),
    rises("pyro.heatRelease", (0, 3), burning, _HEAT),
    rises("pyro.smokeRelease", (0.2, 1), burning, smoke()),
    rises(
        "pyro.flameLifespan",
        (0.01, 1),
        given(burning, "pyroSource", active={1: 1, 3: 0}),
        _FLAME,
        burnRate=50,
    ),
    rises("pyro.useColor", OFF_ON, p.plume, tint(X)),
    *colour_rises("pyro.smokeColor", burning),
]
SOURCES = [
    rises("pyroSource.active", OFF_ON, p.plume, smoke()),
    rises("pyroSource.volumeShape", ("Sphere", "Box"), p.plume, smoke()),
    rises("pyroSource.density", (1, 3), p.plume, smoke()),
    rises("pyroSource.temperature", (0.5, 2), p.plume, rise()),
    rises("pyroSource.fuel", (1, 3), burning, _FLAME),
    *colour_rises("pyroSource.color", _COLOURED),
    *vector_rises("pyroSource.velocity", 0.5, 2, jet, flow),
    rises("pyroSource.velocityStrength", (1, 10), jet, flow(X)),
]
BODIES = [
    falls("nCloth.pyroInteraction", OFF_ON, lid("nCloth"), rise(14)),
    falls("nRigid.pyroInteraction", OFF_ON, lid("nRigid"), rise(14)),
    rises("nCloth.pyroTangentialDrag", (0, 0.1, 1), in_wind("nCloth"), shift(X, 5)),
    rises("nSoftBody.pyroTangentialDrag", (0, 5), in_wind("nSoftBody"), shift(X, 5)),
    rises("nStrands.pyroInfluence", (1, 10), in_wind("nStrands"), shift(X, 5)),
    rises("nCloth.heatDamageRate", (0, 1, 3), in_oven, damage),
    falls("nCloth.heatThreshold", (0, 0.5), in_oven, damage),
    rises("nCloth.heatSoftening", (0, 0.8), in_oven, shift(Z, range(8, 14)), heatDamageRate=100),
    rises("nCloth.smokeRate", (0.5, 1), smoking, smoke()),
    rises("nCloth.fuelRate", (0, 1), smoking, _FUEL),
    rises("nCloth.colorInfluence", (0, 20), smoking, tint(X)),
    *colour_rises("nCloth.emissionColor", _TINTED),
]
WIRING = [
    rises("nucleus.pyro", _UNWIRED, p.plume, smoke()),
    rises("pyro.nextState", _UNWIRED, p.plume, smoke()),
    rises("pyro.sources[0]", _UNWIRED, p.plume, smoke()),
    *(
        Reading(
            f"{kind}.outputVolume",
            p.plume,
            3,
            lambda shown: shown.dense("density").max(),
            approx(10 / 24, rel=0.02),
        )
        for kind in ("nucleus", "pyro")
    ),
    Reading("pyro.outPyro", p.plume, 1, lambda pyro: (pyro.values["resolution"], len(pyro.sources)), (16, 1)),
    Reading("pyroSource.outSource", p.plume, 1, lambda source: source[1]["placement"][3, 1], 0.2),
]


def landing():
    """Of the sheet, and not of the cloth beside it, which never falls."""
    p.plume()
    p.sheet(3, 0.1, 0.02, pyroInteraction=False, contactEvents=True)
    other = cmds.nCloth(cmds.createMesh(*p.grid(2, 0.1, 0.8), name="other"))
    p.set_all(other, contactEvents=True, ignoreSolverGravity=True, selfCollide=False)
    put_all("nucleus", usePlane=True)


BURSTS = [
    falls("pyroSource.triggerEvent", ("none", "contact", "tear"), landing, smoke(6)),
    falls("pyroSource.triggerEvent", ("contact", "break"), landing, smoke(6)),
    falls(
        "pyroSource.triggerBody",
        [From(f"nClothShape{n}.outEvents") for n in (1, 2)],
        landing,
        smoke(6),
        triggerEvent="contact",
    ),
]
ROWS = [*GRID, *GAS, *SOURCES, *BODIES, *WIRING, *BURSTS]
