"""Air, pressure and force fields."""

from nodes.nucleus import test_leaks
from sweep import scenes as s
from sweep.measures import X, Y, breathing, drop, growth, shift
from sweep.rows import OFF_ON, falls, given, put, rises, vector_rises

_BLOWN = shift(X, 2)


def _slit_ball():
    test_leaks.ball(slit=2, **test_leaks.METHODS["gas"])


def _wakes(kind):
    sheltered, beside = s.behind_wall(kind), s.by_moving_wall(kind, (0.3, 0.8, 0))
    at_the_edge = s.behind_wall(kind, (1, 0.35, 0))
    return [
        falls(f"{kind}.windShadowDistance", (0, 0.5, 2), sheltered, _BLOWN),
        rises(f"{kind}.windShadowDiffusion", (0, 0.5), at_the_edge, _BLOWN, windShadowDistance=10),
        rises(f"{kind}.airPushDistance", (0, 0.5, 2), s.by_moving_wall(kind), shift(X, 3)),
        rises(f"{kind}.airPushVorticity", (0, 1), beside, shift(Y, 3), airPushDistance=1),
    ]


AIR = [
    *(row for kind in s.BODIES for row in _wakes(kind)),
    falls("nCloth.drag", (0.05, 0.5), s.falling_in_air, drop(8)),
    rises("nCloth.lift", (0.02, 0.1), s.gliding, shift(X, 6)),
    falls("nCloth.tangentialDrag", (0.2, 1), s.falling_edge_on, drop(6)),
    rises("nCloth.conserve", (0, 0.5, 1), s.falling, drop()),
    *vector_rises("nCloth.localForce", -5, 5, s.adrift, shift),
    *vector_rises("nCloth.localWind", -2, 2, s.tracer, shift),
    falls("nCloth.ignoreSolverGravity", OFF_ON, s.falling, drop()),
    falls("nCloth.ignoreSolverWind", OFF_ON, s.tracer, _BLOWN),
    falls("nCloth.windSelfShadow", OFF_ON, s.behind_itself, shift(X, 2, slice(9, None))),
]

_GAS = given(s.balloon(), "nCloth", pressureMethod="Volume Tracking Model", startPressure=4)
_RINGING = given(_GAS, "nucleus", airDensity=0, timeScale=0.1, subSteps=20)
_HOLED = given(s.balloon(is_open=True), "nCloth", pressureMethod=1, startPressure=4)
_SWELLING = growth(range(3, 7))

PRESSURE = [
    rises("nCloth.balloon", OFF_ON, s.balloon(), _SWELLING, pressure=2),
    rises("nCloth.pressure", (0.5, 2), s.balloon(), _SWELLING),
    rises("nCloth.pressureUnit", (1, 25), s.balloon(), _SWELLING, pressure=1),
    rises("nCloth.pressureMethod", range(2), _GAS, _SWELLING),
    rises("nCloth.startPressure", (1, 4), _GAS, _SWELLING),
    rises("nCloth.pumpRate", (-0.5, 0, 2), _GAS, _SWELLING),
    rises("nCloth.incompressibility", (0, 1, 20), _GAS, _SWELLING, startPressure=0, pumpRate=2),
    falls("nCloth.pressureDamping", (0, 0.5), _RINGING, breathing(range(8, 14)), stretchDamp=0),
    rises("nCloth.airTightness", (0, 1), _GAS, growth(10)),
    rises("nCloth.sealHoles", OFF_ON, _HOLED, _SWELLING),
    falls("nCloth.leakOnTear", OFF_ON, _slit_ball, lambda: test_leaks.growth(12)),
]

_LIFTED = shift(Y, 3)


def _ramp(plug, scene):
    """The cloth is three quarters of the way from the first entry to the second, where the curve dips."""

    def build():
        scene()
        for index, entry in enumerate([(0, 1, "Linear"), (0.4, 0, "Linear"), (1, 1, "Linear")]):
            put(f"{plug}[{index}]", entry)

    name = plug.partition(".")[2]
    return [
        rises(f"{plug}[0]", ((0, 1, "Linear"), (0.2, 2, "Linear")), build, _LIFTED),
        rises(f"{plug}[1].{name}_Position", (0.4, 0.8), build, _LIFTED),
        rises(f"{plug}[1].{name}_FloatValue", (0, 1), build, _LIFTED),
        rises(f"{plug}[0].{name}_Interp", ("Spline", "Smooth", "Linear", "None"), build, _LIFTED),
    ]


def _fields(kind):
    over, under = s.in_field(kind), s.in_field(kind, -0.12)
    surface = given(over, kind, forceField="Single Sided", fieldDistance=0.4)
    points = given(over, kind, pointForceField="Worldspace", pointFieldDistance=0.4)
    return [
        rises(f"{kind}.forceField", ("Off", "Single Sided"), over, _LIFTED),
        rises(f"{kind}.forceField", ("Double Sided", "Single Sided", "AlongNormal"), under, _LIFTED),
        rises(f"{kind}.fieldMagnitude", (-0.5, 1), surface, _LIFTED),
        rises(f"{kind}.fieldDistance", (0.2, 0.4), surface, _LIFTED),
        *_ramp(f"{kind}.fieldScale", surface),
        # In thicknesses, the reach is a quarter of that in scene units.
        rises(f"{kind}.pointForceField", range(3), points, _LIFTED, pointFieldDistance=1, thickness=0.25),
        rises(f"{kind}.pointFieldMagnitude", (-1, 1), points, _LIFTED),
        rises(f"{kind}.pointFieldDistance", (0.25, 0.5), points, _LIFTED),
        *_ramp(f"{kind}.pointFieldDropoff", points),
    ]


_IN_FIELD = given(s.in_field("nRigid"), "nRigid", forceField="Single Sided")

FIELDS = [
    *(row for kind in s.BODIES for row in _fields(kind)),
    rises("nCloth.dynamicsWeight", (0, 0.5, 1), _IN_FIELD, _LIFTED),
    falls("nCloth.selfAttract", (-2, 2), s.two_pieces, shift(X, 3, slice(4, None)), pointForceField=2),
]

ROWS = AIR + PRESSURE + FIELDS
