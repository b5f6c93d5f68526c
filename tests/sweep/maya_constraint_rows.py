"""Maya's dynamicConstraint and nComponent."""

from sweep import scenes as s
from sweep.measures import LAST, X, Y, Z, drop, shift
from sweep.rows import OFF_ON, WIRED, From, Reading, falls, given, rises

from dgsim import cmds

NODE, PART = "dynamicConstraint", "nComponent"
_CUT, _FALL, _SLIP = (From(None), WIRED), drop(4), shift(X, 4)


def _sheet(name="sheet", height=0.0):
    s.cloth(s.square(height, size=1, side=2), name, collide=False)


def hung():
    """A square metre on a soft spring at each corner, from a tenth of a metre above."""
    _sheet()
    s.held("nRigid", s.square(0.1, size=1, side=2), collide=False)
    cmds.constrain("pointToPoint", [f"sheet.vtx[{k}]" for k in range(4)], "table", strength=0.2, damp=1)
    cmds.createNode("transform", name="dial")
    cmds.setAttr("dial.translateX", 0.1)
    s.world()


def hung_from_cloth():
    """The sheet is held, and bears another."""
    _sheet(), _sheet("lower", -0.1)
    cmds.constrain("pointToPoint", "lower", "sheet", damp=1)
    cmds.constrain("transform", "sheet", strength=0.2, damp=1)
    cmds.createNode("transform", name="dial")
    s.world()


def carried():
    _sheet()
    cmds.constrain("transform", "sheet", strength=0.2, damp=1)
    s.key("dynamicConstraint1.translateX", {1: 0, 3: 0.1})
    s.world()


def over_table(gravity, **values):
    def build():
        _sheet()
        s.held("nRigid", s.square(-0.02, size=3, side=2), collide=False)
        cmds.constrain("pointToSurface", "sheet", "table", **values)
        s.world(gravity)

    return build


def stacked():
    """Three cloths and a collider, listed from the lowest up."""
    _sheet("lower", -0.1), _sheet(), _sheet("other", 0.1)
    s.held("nRigid", s.square(0.2, size=1, side=2), collide=False)
    cmds.constrain("pointToPoint", ["lower", "sheet", "other", "table"], strength=0.2, damp=1)
    s.world()


def unordered():
    """Each vertex is listed with a neighbour of the one above it."""
    _sheet()
    s.held("nRigid", s.square(0.1, size=1, side=2), collide=False)
    table = ["table.vtx[1]", "table.vtx[0]", "table.vtx[3]", "table.vtx[2]"]
    cmds.constrain("pointToPoint", "sheet", table, strength=0.2, damp=1, maxDistance=0.05)
    s.world()


def hinged():
    """A level strip that is welded to the hem of a pinned one."""
    s.held("nCloth", s.moved(s.strip(2, 0.1), -0.1 * Z), collide=False)
    s.cloth(s.strip(2, 0.1), bendResistance=50, damp=4, collide=False)
    cmds.constrain("weldBorders", "table.e[6]", "sheet.e[0]", bend=True, connectWithinComponent=False)
    s.world()


def by_elements():
    """A sheet of nine vertices that is held by its first element."""
    s.cloth(s.square(size=1), collide=False, stretchResistance=0, shearResistance=0, bendResistance=0)
    cmds.constrain("transform", "sheet.vtx[0]")
    s.world()


def pinched():
    s.cloth(s.strip(4, 0.4), collide=False)
    cmds.constrain("pointToPoint", ["sheet.vtx[0]", "sheet.vtx[8]"], restLengthScale=0.9)
    s.world(gravity=0)


def landing():
    s.on_table("nRigid")()
    cmds.constrain("disableCollision", "sheet")


def _ramp_rows(name, scene):
    """The links are two fifths of the way along the ramp."""
    entry = f"{NODE}.{name}[0]"
    stepped = given(scene, NODE, **{f"{name}[0]": (0, 0, 0), f"{name}[1]": (0.9, 1, 0)})
    fading = given(scene, NODE, **{f"{name}[0]": (0.2, 1, 0), f"{name}[1]": (0.1, 0, 0)})
    return [
        falls(entry, ((0, 0, 1), (0, 1, 1)), scene, _FALL),
        falls(f"{entry}.{name}_FloatValue", (0, 1), scene, _FALL),
        rises(f"{entry}.{name}_Position", (0.2, 0.6), fading, _FALL),
        *(
            falls(f"{entry}.{name}_Interp", ("None", label), stepped, _FALL)
            for label in ("Linear", "Smooth", "Spline")
        ),
    ]


def _map_rows(stem, scene, sweep, low):
    painted = given(scene, PART, **{f"{stem}PerVertex": [low] * 4, f"{stem}MapType": "Per-vertex"})
    driven = From("dial.translateX")
    other = falls if sweep is rises else rises
    return [
        sweep(f"{PART}.{stem}", (low, 1), scene, _FALL),
        sweep(f"{PART}.{stem}PerVertex", ([low] * 4, [1] * 4), painted, _FALL),
        other(f"{PART}.{stem}Map", (From(None), driven), scene, _FALL),
        other(f"{PART}.{stem}MapType", ("None", "Per-vertex"), painted, _FALL),
        other(
            f"{PART}.{stem}MapType", ("None", "Texture"), given(scene, PART, **{f"{stem}Map": driven}), _FALL
        ),
    ]


def _is_enabled(description):
    return description.values["enable"]


_within = given(hung, NODE, connectionMethod="Within Max Distance", maxDistance=0.25, dropoffDistance=0.25)
_limp = over_table(-Y, strength=0, tangentStrength=0)
_across = over_table(X, tangentStrength=0.4, damp=1)
_switched = given(hung, NODE, enable={1: 1, 3: 0})

ROWS = [
    *(
        Reading(f"{NODE}.{name}", _switched, 3, _is_enabled, False)
        for name in ("description", "evalCurrent", "evalStart")
    ),
    falls(f"{NODE}.componentIds[1]", _CUT, hung, _FALL),
    falls(f"{NODE}.isDynamic", OFF_ON, hung, _FALL),
    falls(f"{NODE}.enable", OFF_ON, hung, _FALL),
    falls(f"{NODE}.constraintMethod", ("Spring", "Rubber Band"), hung, drop(2), restLengthScale=2),
    rises(f"{NODE}.constraintMethod", ("Weld", "Spring"), hung, _FALL),
    falls(f"{NODE}.constraintRelation", ("Object to Constraint", "Object to Object"), carried, _SLIP),
    *(
        falls(f"{NODE}.componentRelation", (few, "All to All"), stacked, _FALL)
        for few in ("Chain", "All to First")
    ),
    falls(f"{NODE}.connectionMethod", ("Within Max Distance", "Nearest Pairs"), unordered, _FALL),
    falls(f"{NODE}.connectionMethod", ("Component Order", "Nearest Pairs"), unordered, _FALL),
    falls(f"{NODE}.maxDistance", (0.05, 0.2), _within, _FALL),
    rises(f"{NODE}.connectionUpdate", ("At Start", "Per Frame"), hung, _FALL),
    falls(f"{NODE}.connectWithinComponent", OFF_ON, pinched, shift(Z, 4, 8)),
    falls(f"{NODE}.connectionDensity", (0, 1), hung, _FALL),
    *_ramp_rows("connectionDensityRange", _within),
    falls(f"{NODE}.strength", (0.2, 2), hung, _FALL),
    falls(f"{NODE}.tangentStrength", (0.4, 4), _across, _SLIP),
    rises(f"{NODE}.restLengthMethod", ("From Start Distance", "Constant"), hung, _FALL, restLength=0.15),
    rises(f"{NODE}.restLength", (0.1, 0.15), hung, _FALL, restLengthMethod="Constant"),
    rises(f"{NODE}.restLengthScale", (1, 1.5), hung, _FALL),
    falls(f"{NODE}.damp", (0, 1), hung, _FALL),
    falls(f"{NODE}.motionDrag", (0, 0.8), hung, _FALL),
    falls(f"{NODE}.bend", OFF_ON, hinged, drop(4, LAST)),
    falls(f"{NODE}.bendStrength", (0.1, 20), hinged, drop(4, LAST)),
    falls(f"{NODE}.glueStrength", (0.1, 1), hung, _FALL),
    falls(f"{NODE}.glueStrengthScale", (1, 10), hung, _FALL, glueStrength=0.1),
    rises(f"{NODE}.tearable", OFF_ON, hung, _FALL),
    falls(f"{NODE}.bendBreakAngle", (0, 360), hinged, _FALL),
    rises(f"{NODE}.force", (0, 1), hung, _FALL),
    falls(f"{NODE}.dropoffDistance", (0.05, 1), hung, _FALL),
    *_ramp_rows("strengthDropoff", _within),
    rises(f"{NODE}.dropoff", (0, 1), hung, _FALL, **{"strengthDropoff[0]": (0, 0.1, 1)}),
    falls(f"{NODE}.friction", (0, 0.5), _across, _SLIP, connectionUpdate="Per Frame"),
    falls(f"{NODE}.localCollide", OFF_ON, _limp, _FALL),
    falls(f"{NODE}.collideWidthScale", (0.2, 1), _limp, _FALL, localCollide=True),
    falls(f"{NODE}.singleSided", OFF_ON, _limp, _FALL),
    rises(f"{NODE}.excludeCollisions", OFF_ON, landing, _FALL),
    falls(f"{PART}.objectId", _CUT, hung, _FALL),
    falls(f"{PART}.componentType", ("None", "Point", "Edge", "Face", "Object"), by_elements, _FALL),
    falls(f"{PART}.elements", ("From Indice List", "Borders", "All"), by_elements, _FALL),
    falls(f"{PART}.componentIndices[0]", (0, 8), by_elements, drop(4, 8)),
    falls(f"{PART}.edgeVertices", ([], [7, 8]), by_elements, drop(4, 8), componentType="Edge"),
    falls(f"{PART}.tangentStrength", (0.5, 5), _across, _SLIP),
    *_map_rows("strength", hung, falls, 0.1),
    *_map_rows("glueStrength", hung, falls, 0.1),
    *_map_rows("weight", hung_from_cloth, rises, 0),
    Reading(f"{PART}.members", hung, 1, lambda members: len(members.values["componentIndices"]), 4),
    Reading(f"{PART}.outComponent", given(hung, PART, weight=0.5), 1, lambda one: one.values["weight"], 0.5),
]
