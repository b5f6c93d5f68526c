"""Gravity, damping, wind, volume, magnets, flows and Maya's fields."""

import numpy as np
from nodes.nucleus.cloth_scenes import at
from sweep import scenes as s
from sweep.measures import X, Y, Z, breathing, growth, shift, wobble
from sweep.rows import OFF_ON, WIRED, From, Reading, falls, given, put, put_all, rises, vector_rises

from dgsim import cmds

_ALL = np.ones(3)
_CURVE = {0: (0, 0, "Linear"), 1: (0.6, 1, "Linear"), 2: (1, 3, "Linear")}


def under(kind, velocity=(0, 0, 0), body=None, **values):
    """Weightless cloth in a vacuum. Its two halves are apart, so that `vertices` can choose one."""

    def build():
        half = s.square(size=0.1, side=2)
        cloth = s.cloth(s.joined(half, s.moved(half, 0.12 * Z)), initialVelocity=tuple(velocity))
        s.world(gravity=0)
        cmds.force(kind, body or cloth, **values)

    return build


def common(kind, scene, measure, more=rises, first=range(4), whole=range(8)):
    return [
        more(f"{kind}.active", OFF_ON, scene, measure),
        more(f"{kind}.vertices[0]", (list(first), list(whole)), scene, measure),
        Reading(f"{kind}.outForce[0]", scene, 1, lambda force: force.node.type_name, kind),
    ]


def change(plug, base, frame=3):
    """How far the result is from that with `plug` at `base`."""

    def measure():
        result = at(frame)
        put(plug, base)
        return np.abs(result - at(frame)).max()

    return measure


def differs(plug, base, other, scene):
    return rises(plug, (base, other), scene, change(plug, base))


def travel():
    return np.linalg.norm(at(3) - at(1), axis=1).mean()


def unevenness():
    moves = at(3) - at(1)
    return np.linalg.norm(moves[:4].mean(0) - moves[4:].mean(0))


def unsteadiness():
    return np.abs(np.diff([at(frame).mean(0) for frame in range(3, 9)], 3, axis=0)).mean()


def _along(direction):
    return shift(direction, 3)


def _gusts(direction):
    return wobble(direction, [1, 3])


_FALLING, _RISING = under("syGravity"), {"velocity": Y, "damp": 0.005}
_BLOWN, _STIRRED = under("syWind", wind=0.1 * Y), under("syTurbulence", intensity=0.2)
_DRAWN = under("syMagnet", translate=Y, distanceMax=2)


def _inflated():
    s.balloon()()
    cmds.force("syVolume", "sheet", volume=1.2)


def _ringing():
    _inflated()
    cmds.fabric("sheet", density=10)


SYFLEX = [
    rises("nCloth.forces[0]", (From(None), WIRED), _FALLING, _along(-Y)),
    *common("syGravity", _FALLING, _along(-Y)),
    *vector_rises("syGravity.gravity", 0.01, 0.02, _FALLING, _along),
    *(
        row
        for kind in ("syDamp", "syAir")
        for row in [
            *common(kind, under(kind, **_RISING), _along(Y), falls),
            falls(f"{kind}.damp", (0.0001, 0.002), under(kind, **_RISING), _along(Y)),
        ]
    ),
    falls("syAir.side", ("Inside", "Both"), under("syAir", **_RISING), _along(Y)),
    falls("syAir.side", ("Inside", "Outside"), under("syAir", **_RISING), _along(Y)),
    *common("syWind", _BLOWN, _along(Y)),
    *vector_rises("syWind.wind", 0.1, 0.2, under("syWind"), _along),
    *vector_rises("syWind.deltaWind", 0.3, 0.6, under("syWind"), _gusts),
    falls("syWind.deltaTime", (1, 100), under("syWind", deltaWind=0.3 * Y), unsteadiness),
    falls("syWind.oneSide", OFF_ON, _BLOWN, _along(Y)),
    differs("syWind.seed", 1, 2, under("syWind", deltaWind=0.3 * Y)),
    *common("syTurbulence", _STIRRED, travel),
    *vector_rises("syTurbulence.wind", 0.1, 0.2, under("syTurbulence", intensity=0), _along),
    rises("syTurbulence.intensity", (0.1, 0.2), _STIRRED, travel),
    falls("syTurbulence.gridSize", (0.2, 5), _STIRRED, unevenness),
    falls("syTurbulence.frequency", (1, 100), given(_STIRRED, "syTurbulence", gridSize=9), unsteadiness),
    differs("syTurbulence.seed", 1, 2, _STIRRED),
    differs("nucleus.chosenRunSeed", 1, 2, given(_STIRRED, "syTurbulence", seed=0)),
    Reading("nucleus.runSeed", given(_STIRRED, "nucleus", chosenRunSeed=7), 1, int, 7),
    *common("syVolume", _inflated, growth(3), first=range(6), whole=range(26)),
    rises("syVolume.volume", (0.8, 1.1, 1.3), _inflated, growth(3)),
    rises("syVolume.pressure", (0.5, 5), _inflated, growth(3)),
    falls("syVolume.damp", (0, 0.0003), _ringing, breathing(range(4, 8))),
    *common("syMagnet", _DRAWN, _along(Y)),
    rises("syMagnet.distanceMax", (0.9, 1.5, 3), _DRAWN, _along(Y)),
    rises("syMagnet.strength", (-0.01, 0.01, 0.02), _DRAWN, _along(Y)),
]


def _flow(kind, **values):
    return under("flowField", flowType=kind, **values)


def _direction(plug, scene, measure=_along):
    """Only the share of each axis counts."""
    kind, _, name = plug.partition(".")
    return vector_rises(plug, -1, 1, given(scene, kind, **{name: (0.5, 0.5, 0.5)}), measure)


def _rows_of(count):
    """The first row is slowest."""
    return np.arange(count)[:, None] * X + X


def _resolution(axis):
    """Four nodes are shared out between this axis and the next, so the cloth is nearer the faster ones."""
    name, other, place = f"gridResolution{'XYZ'[axis]}", f"gridResolution{'YZX'[axis]}", np.eye(3)[axis]

    def measure():
        put(f"flowField.{other}", 4 // cmds.getAttr(f"flowField1.{name}"))
        return _along(X)()

    scene = _flow("Grid", gridVelocities=_rows_of(4), scale=(9, 9, 9), translate=-4 * place)
    return rises(f"flowField.{name}", (1, 4), scene, measure)


_UNIFORM, _NOISE = _flow("Uniform"), _flow("Curl Noise", strength=50)
_GRID = _flow("Grid", gridResolution=(2, 1, 1), gridVelocities=_rows_of(2), translate=-0.3 * X)

FLOW = [
    *common("flowField", _UNIFORM, _along(X)),
    rises("nucleus.forces[0]", (From(None), WIRED), under("flowField", body="nucleus1"), _along(X)),
    rises("flowField.flowType", ("Vortex", "Uniform", "Grid"), _GRID, _along(X)),
    rises("flowField.flowType", ("Uniform", "Curl Noise"), _NOISE, unevenness),
    rises("flowField.strength", (1, 5), _UNIFORM, _along(X)),
    rises("flowField.speed", (-1, 1, 2), _UNIFORM, _along(X)),
    *_direction("flowField.direction", _UNIFORM),
    falls("flowField.size", (1, 2), _flow("Vortex", translate=-Z), _along(-Y)),
    falls("flowField.period", (1, 100), given(_NOISE, "flowField", size=9), unsteadiness),
    differs("flowField.seed", 1, 2, _NOISE),
    rises("flowField.gridResolution", ((1, 2, 1), (2, 1, 1)), _GRID, _along(X)),
    *map(_resolution, range(3)),
    rises("flowField.gridVelocities", ([], _rows_of(2), 2 * _rows_of(2)), _GRID, _along(X)),
    rises("flowField.groups", ("a", "a b"), given(_UNIFORM, "nCloth", collisionGroup="b"), _along(X)),
    rises("flowField.kinds", ("strands", "strands, cloth"), _UNIFORM, _along(X)),
]


def _field(kind, scene, measure, more=rises):
    """The field is 2 from the cloth."""
    less, limited = falls if more is rises else rises, given(scene, kind, useMaxDistance=True, maxDistance=4)

    def curved():
        limited()
        put_all(kind, **{f"falloffCurve[{index}]": entry for index, entry in _CURVE.items()})
        put(f"{kind}.falloffCurve[1].falloffCurve_Position", 0.9)

    return [
        *common(kind, scene, measure, more),
        more(f"{kind}.magnitude", (5, 20), scene, measure),
        less(f"{kind}.attenuation", (0, 2), scene, measure),
        less(f"{kind}.useMaxDistance", OFF_ON, limited, measure, maxDistance=1),
        more(f"{kind}.maxDistance", (1, 3), limited, measure),
        more(f"{kind}.falloffCurve[0]", ((0, 0, "Linear"), (0, 2, "Linear")), curved, measure),
        less(f"{kind}.falloffCurve[1].falloffCurve_Position", (0.3, 0.9), curved, measure),
        more(f"{kind}.falloffCurve[1].falloffCurve_FloatValue", (0, 1), curved, measure),
        more(f"{kind}.falloffCurve[0].falloffCurve_Interp", ("None", "Linear"), curved, measure),
        *(
            differs(f"{kind}.falloffCurve[0].falloffCurve_Interp", "Linear", label, curved)
            for label in ("Smooth", "Spline")
        ),
        *_volume(kind, scene, measure, more, less),
    ]


def _volume(kind, scene, measure, more, less):
    """In the shape's own space the cloth is near (0.8, 0, 0), and inside each shape unless that is moved."""
    cube = given(scene, kind, scale=(2.5, 2.5, 2.5), volumeShape="Cube", volumeOffsetY=-0.05)
    shapes = [("Sphere", "Cylinder", (0, 0.9, 0)), ("Cylinder", "Cube", (0, 0, 0.9))]
    shapes += [("Cone", "Sphere", (0, 0.3, 0)), ("Torus", "Cube", (0.7, 0, 0)), ("Cube", "None", (0, 2, 0))]
    return [
        *(more(f"{kind}.volumeShape", pair, cube, measure, volumeOffset=moved) for *pair, moved in shapes),
        less(f"{kind}.volumeExclusion", OFF_ON, cube, measure),
        *(less(f"{kind}.volumeOffset{axis}", (0, -2), cube, measure) for axis in "XYZ"),
        less(f"{kind}.volumeOffset", ((0, 0, 0), (2, 2, 2)), cube, measure),
        more(f"{kind}.volumeSweep", (0, 360), cube, measure, volumeShape="Sphere"),
        more(f"{kind}.sectionRadius", (0.05, 0.5), cube, measure, volumeShape="Torus"),
    ]


def _away(kind, **values):
    return under(kind, **{"translate": -2 * X, "magnitude": 20} | values)


def _turning(axis):
    """The field stands off along the next axis, so that the cloth goes along the third."""
    ahead = np.roll(axis, 1) if axis.sum() == 1 else X

    def measure():
        put("vortexField.translate", tuple(-2 * ahead))
        return _along(np.cross(axis, ahead))()

    return measure


def _carried_air():
    _away("airField", speed=0.2, magnitude=0)()
    s.key("airField1.translateY", {1: 0, 5: 1})


_PULLED = _away("gravityField", direction=X)
_AIRED = _away("airField", direction=X, speed=0.1)
_DRAGGED = _away("dragField", velocity=_ALL, direction=Y)
_JOSTLED = _away("turbulenceField", frequency=0.7)
_SWIRLED = _away("vortexField", axis=Z)
_ONE_WAY = given(_DRAGGED, "dragField", useDirection=True, direction=(0.5, 0.5, -0.5))

MAYA = [
    *_field("gravityField", _PULLED, _along(X)),
    *_direction("gravityField.direction", _PULLED),
    *_field("airField", _AIRED, _along(X)),
    *_direction("airField.direction", _AIRED),
    rises("airField.speed", (0, 0.1, 0.5), _AIRED, _along(X)),
    rises("airField.inheritVelocity", (0, 0.5, 1), _carried_air, _along(Y)),
    rises("airField.inheritRotation", OFF_ON, _AIRED, _along(Y), rotateZ=45),
    rises("airField.componentOnly", OFF_ON, given(_AIRED, "nCloth", initialVelocityY=1), _along(Y), speed=1),
    rises("airField.enableSpread", OFF_ON, _AIRED, _along(Y), translateY=-1, spread=0.5),
    rises("airField.spread", (0.25, 0.35), _AIRED, _along(X), translateY=-1, enableSpread=True),
    *_field("dragField", _DRAGGED, _along(X), falls),
    rises("dragField.useDirection", OFF_ON, _DRAGGED, _along(X)),
    *(
        falls(f"dragField.direction{name}", (0, 9), _ONE_WAY, _along(axis))
        for name, axis in zip("XYZ", np.eye(3), strict=True)
    ),
    falls("dragField.direction", ((0, 1, 0), (1, 0, 0)), _ONE_WAY, _along(X)),
    *_field("turbulenceField", _JOSTLED, travel),
    rises("turbulenceField.frequency", (0.1, 5), _JOSTLED, unevenness),
    *(differs(f"turbulenceField.phase{axis}", 0, 0.5, _JOSTLED) for axis in "XYZ"),
    differs("turbulenceField.interpolationType", "Linear", "Quadratic", _JOSTLED),
    rises("turbulenceField.noiseLevel", (0, 4), _JOSTLED, unevenness, frequency=0.1, noiseRatio=1),
    rises("turbulenceField.noiseRatio", (0, 1), _JOSTLED, unevenness, frequency=0.1, noiseLevel=4),
    *_field("vortexField", _SWIRLED, _along(Y)),
    *_direction("vortexField.axis", _SWIRLED, _turning),
]

ROWS = [*SYFLEX, *FLOW, *MAYA]
