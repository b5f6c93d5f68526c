"""What a cloth is made of, the shape that it returns to, and what holds it."""

from nodes.nucleus.cloth_scenes import at
from sweep import scenes as s
from sweep.measures import LAST, X, Y, Z, distance, drop, growth, shift, tip_angle, wobble, worst_stretch
from sweep.rows import OFF_ON, WIRED, From, falls, given, put_all, rises

from dgsim import cmds

_LENGTHENING, _SHORTENING, _SKEW = (shift(axis, 8, LAST) for axis in (Z, -Z, X))
_DROOP, _BOUNCE = drop(range(6, 12), LAST), wobble(Z, range(6, 12))
_SECOND_PIECE = slice(4, None)


def with_larger_copy():
    s.adrift()
    s.mesh(s.square(size=0.3, height=5), "rest")


def cut_from_pattern():
    """The UVs are half as long again along X."""
    points, quads = s.square()
    s.body("nCloth", s.mesh((points, quads), uvs=points[:, [0, 2]] * (1.5, 1)), compressionResistance=200)
    s.world(gravity=0)


def flipped_and_held():
    s.folded(230, {1: 0.99, 12: 0}, bendResistance=0.5, damp=4)


def flipping():
    """It is let go just short of half a turn, and swings past that within a frame."""
    s.folded(170, {1: 1, 9: 0}, bendResistance=0.5, stretchDamp=0)
    put_all("nucleus", subSteps=100)


def past_half_a_turn(frame):
    return lambda: tip_angle(frame)() - 180


def drawn_into_the_ground():
    s.on_ground()()
    put_all("nCloth", inputMeshAttract=1)
    s.key("sheet.translateY", {1: 0, 3: -0.02})


def overshoot():
    return max(at(frame)[:, 0].mean() for frame in range(7, 14)) - 0.3


_FEW_STEPS = given(s.long_and_stiff, "nucleus", subSteps=8, maxSubSteps=8)
_WRINKLED = given(s.balloon(), "nCloth", wrinkleMapScale=0.1)
_ONES = [1.0] * 26  # one for each vertex of the balloon

MATERIAL = [
    rises("nCloth.pointMass", (0.5, 2), s.hanging, _LENGTHENING),
    falls("nCloth.stretchResistance", (0.2, 0.8), s.hanging, _LENGTHENING),
    falls("nCloth.compressionResistance", (10, 50), s.standing, _SHORTENING),
    falls("nCloth.shearResistance", (0.1, 1), s.skewed, _SKEW, addCrossLinks=False),
    falls("nCloth.addCrossLinks", OFF_ON, s.skewed, _SKEW),
    falls("nCloth.bendResistance", (5, 50), s.overhang, _DROOP),
    rises("nCloth.bendAngleDropoff", (0.2, 0.8), s.overhang, _DROOP, bendResistance=50),
    falls("nCloth.stretchDamp", (0, 3), s.hanging, _BOUNCE, stretchResistance=0.1),
    falls("nCloth.damp", (0.2, 2), s.hanging, _BOUNCE, stretchDamp=0),
    falls("nCloth.restitutionAngle", (20, 60), s.creased, tip_angle(20)),
    falls("nCloth.restitutionTension", (0.02, 0.1, 1000), s.overstretched, shift(Z, 10, LAST)),
    # The strip is under 1 m in size, and its edges are over 25 mm long.
    rises(
        "nCloth.scalingRelation",
        ("Link", "World Space", "Object Space"),
        s.hanging,
        _LENGTHENING,
        stretchResistance=2,
    ),
    falls("nCloth.bendSolver", ("Simple", "High Quality"), flipping, past_half_a_turn(9)),
    falls("nCloth.bendSolver", ("High Quality", "Flip Tracking"), flipped_and_held, past_half_a_turn(13)),
    rises("nCloth.evaluationOrder", ("Sequential", "Parallel"), _FEW_STEPS, worst_stretch()),
    falls("nCloth.solverMode", ("local", "multigrid"), _FEW_STEPS, _LENGTHENING),
    falls("nCloth.solverMode", ("automatic", "multigrid"), _FEW_STEPS, _LENGTHENING),
    falls("nCloth.sortLinks", OFF_ON, _FEW_STEPS, _LENGTHENING),
    falls("nCloth.stretchHierarchyLevels", (1, 2, 3), _FEW_STEPS, _LENGTHENING),
    rises("nCloth.stretchHierarchyPercent", (12, 25, 50), _FEW_STEPS, _LENGTHENING, stretchHierarchyLevels=1),
]

REST_SHAPE = [
    rises("nCloth.restLengthScale", (0.7, 1.3), s.adrift, growth(8)),
    rises("nCloth.restShapeMesh", (From(None), From("restShape.worldMesh")), with_larger_copy, growth(8)),
    rises("nCloth.restFromUVs", OFF_ON, cut_from_pattern, growth(8), patternScale=1),
    rises("nCloth.patternScale", (0.5, 1), cut_from_pattern, growth(8), restFromUVs=True),
    falls("nCloth.bendAngleScale", (0, 1, 1.5), s.arched, distance(0, -2, 12)),
    # Unlike the others, this map has nothing to scale while it is off, and so it has rows of its own.
    rises(
        "nCloth.wrinkleMapScale", (-0.1, 0.1), _WRINKLED, growth(), wrinkleMapType=1, wrinklePerVertex=_ONES
    ),
    rises("nCloth.wrinklePerVertex", ([0.5] * 26, _ONES), _WRINKLED, growth(), wrinkleMapType=1),
    rises("nCloth.wrinkleMap", ({1: 0.5}, {1: 1}), _WRINKLED, growth()),
    rises(
        "nCloth.wrinkleMapType", range(3), _WRINKLED, growth(12), wrinklePerVertex=_ONES, wrinkleMap={1: 2}
    ),
]

GUIDES = [
    falls("nCloth.rigidity", (0.005, 0.1), s.overhang, _DROOP),
    falls("nCloth.deformResistance", (0.1, 2), s.overhang, _DROOP),
    rises("nCloth.usePolygonShells", OFF_ON, s.two_pieces, drop(4, _SECOND_PIECE), rigidity=1),
    falls("nCloth.inputMeshAttract", (0.5, 1), s.falling, drop(6)),
    falls("nCloth.inputAttractMethod", range(2), s.falling, drop(6), inputMeshAttract=0.5),
    falls("nCloth.inputAttractDamp", (0.1, 1), s.dragged, overshoot, inputMeshAttract=0.5),
    rises("nCloth.inputMotionDrag", (0, 0.1, 1), s.dragged, shift(X)),
    falls("nCloth.collideLastThreshold", (0.2, 2), drawn_into_the_ground, drop(5)),
]

_CHANNELS = ("R", "G", "B", "A")
_FAR_BACKSTOP = given(s.painted, "nCloth", backstopOffsetColorSet="paint", backstopOffsetChannel="A")
_FALLING_UP = given(_FAR_BACKSTOP, "nucleus", gravityDirection=(0, 1, 0))
_TETHERED = given(s.painted, "nCloth", motionConstraintsColorSet="paint")
_STOPPED = drop(7)


def sliding_off_backstops():
    """Gravity is aslant, so each vertex rolls round its sphere, which starts at it."""
    s.painted()
    s.world(gravity=X - 2 * Y)


_ROLLING = given(sliding_off_backstops, "nCloth", backstopRadiusColorSet="paint")

VERTEX_PROPERTIES = [
    falls("nCloth.inverseMassColorSet", ("paint", "", "black"), s.painted_in_air, drop()),
    falls("nCloth.inverseMassChannel", _CHANNELS, s.painted_in_air, drop(8), inverseMassColorSet="paint"),
    falls("nCloth.motionConstraintsColorSet", ("", "paint", "black"), s.painted, _STOPPED),
    rises("nCloth.motionConstraintsChannel", _CHANNELS, _TETHERED, _STOPPED),
    rises("nCloth.motionConstraintsDistance", (0.1, 0.3), _TETHERED, _STOPPED),
    falls("nCloth.backstopOffsetColorSet", ("", "paint"), _FAR_BACKSTOP, _STOPPED),
    rises("nCloth.backstopOffsetChannel", ("G", "R"), _FALLING_UP, shift(Y, 7)),
    rises("nCloth.backstopOffsetChannel", ("B", "A"), _FAR_BACKSTOP, _STOPPED),
    rises("nCloth.backstopOffsetDistance", (0.02, 0.1), _FAR_BACKSTOP, _STOPPED),
    falls("nCloth.backstopRadiusColorSet", ("black", "paint"), s.painted, _STOPPED),
    falls("nCloth.backstopRadiusChannel", _CHANNELS, _ROLLING, drop(5), backstopRadiusDistance=0.2),
    falls("nCloth.backstopRadiusDistance", (0.1, 1), _ROLLING, drop(5)),
]


def pinned_whole():
    s.painted()
    cmds.pin("sheet", range(9))


PINS = [
    falls("nCloth.pinStrength", (0.1, 0.4), s.painted, drop(), pinGroup="whole"),
    falls("nCloth.pinGroup", ("", "faint", "whole"), s.painted, drop()),
    falls("nCloth.pins[0]", (From(None), WIRED), pinned_whole, drop()),
    falls("pin.active", (False, True), pinned_whole, drop()),
    falls("pin.strength", (0, 0.2, 1), pinned_whole, drop()),
    falls("pin.vertices", ([], [0, 1, 2], list(range(9))), pinned_whole, drop()),
    falls("pin.vertexGroups[0]", ("", "faint", "whole"), pinned_whole, drop(), vertices=[]),
]


def woven(uv_axes):
    """Hangs along Z. The warp follows u, which lies along the first of these axes."""

    def build():
        points, quads = s.strip(4, 0.4)
        cmds.pin(s.body("nCloth", s.mesh((points, quads), uvs=points[:, uv_axes]), stretchDamp=2), [0, 1])
        cmds.fabric("sheet", stretchWarp=30, stretchWeft=30)
        s.world(Z)

    return build


_WARP, _WEFT = woven([2, 0]), woven([0, 2])

FABRIC = [
    rises("nCloth.fabric", (From(None), WIRED), _WARP, _LENGTHENING),
    rises("fabric.density", (0.1, 0.4), _WARP, _LENGTHENING),
    falls("fabric.stretchWarp", (20, 80), _WARP, _LENGTHENING),
    falls("fabric.stretchWeft", (20, 80), _WEFT, _LENGTHENING),
    falls("fabric.shear", (10, 100), s.of_fabric(s.skewed), _SKEW),
    falls("fabric.bend", (1e-3, 1e-2), s.of_fabric(s.overhang), _DROOP),
    rises("fabric.stretchLimit", (0.005, 1), _WARP, _LENGTHENING),
    rises("fabric.volumeDensity", (100, 400), _WARP, _LENGTHENING, thickness=0.001),
    falls("fabric.modulus", (2e4, 8e4), _WARP, _LENGTHENING, thickness=0.001),
    falls("fabric.shearModulus", (1e4, 1e5), s.of_fabric(s.skewed), _SKEW, thickness=0.001),
    falls("fabric.bendModulus", (1.2e7, 1.2e8), s.of_fabric(s.overhang), _DROOP, thickness=0.001),
    falls("fabric.thickness", (0.001, 0.004), _WARP, _LENGTHENING, modulus=2e4),
]

ROWS = MATERIAL + REST_SHAPE + GUIDES + VERTEX_PROPERTIES + PINS + FABRIC
