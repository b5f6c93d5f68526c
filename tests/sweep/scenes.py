"""The scenes of the sweep. What is measured is always the mesh `sheet`.

Recording contact takes most of the time, so cloth meets itself only where that is the point. A scene that
takes a `kind` makes its first body of that type, so that one row serves cloth and colliders.
"""

import numpy as np
from nodes.nucleus.cloth_scenes import grid, key, set_all
from nodes.nucleus.contact_scenes import GAP, THICKNESS, rectangle
from sweep.measures import X, Y, Z
from sweep.rows import put_all

from dgsim import cmds

BODIES = ("nCloth", "nRigid")
TRACER = {"drag": 2, "lift": 0, "tangentialDrag": 1, "pointMass": 0.01}  # it goes wherever the air does


def mesh(shape, name="sheet", **options):
    return cmds.createMesh(*shape, name=name, **options)


def body(kind, transform, **values):
    made = getattr(cmds, kind)(transform)
    set_all(made, **{"thickness": THICKNESS, "selfCollide": False} | values)
    return made


def cloth(shape, name="sheet", **values):
    return body("nCloth", mesh(shape, name), **{"scalingRelation": "World Space"} | values)


def held(kind, shape, name="table", **values):
    """A collider, or a cloth that is all pinned."""
    made = body(kind, mesh(shape, name), **values)
    if kind == "nCloth":
        cmds.pin(made, range(len(shape[0])))
    return made


def square(height=0.0, size=0.2, side=3):
    """Level, and facing up."""
    points, quads = grid(side, size, height)
    return points, quads[:, ::-1]


def moved(shape, by):
    return shape[0] + by, shape[1]


def facing_x(shape):
    return shape[0][:, [1, 2, 0]], shape[1]


def joined(*shapes):
    firsts = np.cumsum([0, *(len(points) for points, _ in shapes)])
    faces = [(face + first).tolist() for (_, own), first in zip(shapes, firsts, strict=False) for face in own]
    return np.vstack([points for points, _ in shapes]), faces


def strip(cells, length):
    """Level along Z, and two points wide."""
    points = np.array([(x, 0, z) for z in range(cells + 1) for x in (0, 1)]) * length / cells
    return points, np.array([0, 2, 3, 1]) + 2 * np.arange(cells)[:, None]


def world(gravity=-Y, air=0, **values):
    put_all("nucleus", gravityDirection=tuple(gravity * np.ones(3)), airDensity=air, **values)


# Free cloth


def falling():
    cloth(square())
    world()


def falling_in_air():
    cloth(square())


def gliding():
    falling_in_air()
    cmds.setAttr("sheet.rotateZ", -30)


def falling_edge_on():
    cloth(facing_x(square()), drag=1)


def adrift():
    cloth(square(), compressionResistance=200)
    world(gravity=0)


def tracer():
    cloth(square(), **TRACER)
    world(gravity=0, air=1, windSpeed=1)


def dragged():
    """The input moves along X, with nothing yet to tie the cloth to it."""
    adrift()
    key("sheet.translateX", {1: 0, 7: 0.3})


def painted():
    """From R to A, the channels of the colour set `paint` and the parts of the attribute `wear` grow."""
    values = np.tile([0.2, 0.4, 0.7, 1.0], (9, 1))
    colours = {"paint": values, "dark": values / 4, "black": 0 * values}
    body("nCloth", mesh(square(), colorSets=colours, attributes={"wear": values, "new": values / 4}))
    cmds.setVertexGroup("sheet", "faint", weights=np.full(9, 0.25))
    cmds.setVertexGroup("sheet", "whole", weights=np.ones(9))
    world()


def painted_in_air():
    painted()
    put_all("nucleus", airDensity=10)


# Pinned cloth


def _pinned_strip(gravity, cells=4, length=0.4, rows=1, **values):
    cmds.pin(cloth(strip(cells, length), **values), range(2 * rows))
    world(gravity)


def hanging():
    """Gravity pulls along it, in Z."""
    _pinned_strip(Z, stretchResistance=0.3, stretchDamp=2)


def standing():
    _pinned_strip(-Z, stretchDamp=2)


def skewed():
    """Gravity pulls across it, in X."""
    _pinned_strip(X, cells=1, length=0.2, stretchDamp=2, compressionResistance=1000)


def overhang():
    _pinned_strip(-Y, cells=6, length=0.18, rows=2, damp=4)


def long_and_stiff():
    """Whatever it stretches is the solver's error."""
    _pinned_strip(Z, cells=40, length=1.2, stretchResistance=1000)


def arched():
    points, quads = strip(4, 0.3)
    angles = points[:, 2] / 0.15
    arch = np.column_stack([points[:, 0], 0.15 * np.cos(angles), 0.15 * np.sin(angles)])
    cloth((arch, quads), bendResistance=50, damp=3)
    world(gravity=0)


def _moved_and_let_go(poses, released, **values):
    """A strip of three cells. Its last row is taken through `poses` by a pin that then lets go."""
    points, quads = strip(3, 0.18)
    cmds.animatePoints(mesh((points, quads)), [np.vstack([points[:6], pose(points[6:])]) for pose in poses])
    made = body("nCloth", "sheet", scalingRelation="World Space", **values)
    cmds.pin(made, range(6))
    key(f"{cmds.pin(made, [6, 7])}.strength", released, "step")
    world(gravity=0)
    return made


def folded(degrees, released, **values):
    def pose(angle):
        return lambda row: row + 0.06 * np.array([0, np.sin(angle), np.cos(angle) - 1])

    _moved_and_let_go(map(pose, np.radians(np.linspace(0, degrees, 8))), released, **values)


def creased():
    folded(90, {1: 1, 9: 0}, bendResistance=5, damp=20)


def overstretched():
    poses = [lambda row, by=by: row + by * Z for by in (0, 0.005, 0.01)]
    _moved_and_let_go(poses, {1: 1, 5: 0}, stretchResistance=1, compressionResistance=50, damp=4)


def two_pieces():
    """Side by side, and only the first is pinned."""
    cmds.pin(cloth(joined(square(side=2), moved(square(side=2), 0.3 * X))), range(4))
    world()


def of_fabric(scene, **values):
    def build():
        scene()
        cmds.fabric("sheet", **values)

    return build


# Contact


def on_ground(height=THICKNESS, gravity=-Y):
    def build():
        cloth(square(height))
        world(gravity, usePlane=True)

    return build


def on_table(kind, height=GAP, gravity=-Y):
    """The table is at a height of 0, and faces up. Points are enough to lie on it, and record faster."""

    def build():
        held(kind, moved(square(size=4, side=2), 0.5 * X))
        cloth(square(height), friction=0, collisionGroup="shirts", collisionFlag="Vertex")
        world(gravity)

    return build


def on_obstacles(kind):
    """Three pieces, which are caught by a corner, by an edge and by a face of the first body."""

    def build():
        lower = rectangle(0.2, 0.2), rectangle(0.4, 0.1, x=1), rectangle(0.8, 0.8, x=2)
        upper = rectangle(0.2, 0.2, 0.03), rectangle(0.1, 0.16, 0.03, 1), rectangle(0.1, 0.1, 0.03, 2.2)
        held(kind, joined(*lower), friction=1)
        cloth(joined(*upper), friction=1, bendResistance=200, collisionFlag="Edge")
        world()

    return build


def on_zoned_obstacles():
    """Three pieces, which are caught by their corners, by their edges and by a face."""
    lower = square(size=0.4, side=2), rectangle(0.4, 0.1, x=1), rectangle(0.1, 0.1, x=2.2)
    upper = square(0.03, side=2), rectangle(0.1, 0.16, 0.03, 1), rectangle(0.8, 0.8, 0.03, 2)
    held("nRigid", joined(*lower), friction=1)
    cloth(joined(*upper), friction=1, bendResistance=200)
    world()


def layers(lower, upper):
    """One cloth, whose lower piece is pinned."""

    def build():
        made = cloth(joined(*lower, *upper), selfCollide=True, friction=2, bendResistance=200)
        cmds.pin(made, range(sum(len(points) for points, _ in lower)))
        world()

    return build


_DIAMOND = 0.1 * np.array([-X, -Z, X, Z]) + (1, 0.03, 0), np.array([[0, 1, 2, 3]])
_TRIANGLES = np.array([[0, 1, 3], [0, 3, 2]])

on_itself = layers([square(size=0.5)], [square(0.04)])
# Points on points, points on edges, points on a face, and edges on edges.
on_own_obstacles = layers(
    [rectangle(0.2, 0.2), rectangle(0.2, 0.2, x=1), rectangle(0.8, 0.8, x=2), rectangle(0.4, 0.1, x=3)],
    [rectangle(0.2, 0.2, 0.03), _DIAMOND, rectangle(0.1, 0.1, 0.03, 2.2), rectangle(0.1, 0.16, 0.03, 3)],
)
# Vertex 4 falls on vertex 0. The edges at each are 0.1, 0.24 and 0.26 long.
on_own_corners = layers(*([(rectangle(0.1, 0.24, level)[0], _TRIANGLES)] for level in (0, 0.12)))


def stack_of_cloths():
    for level, name in enumerate(["first", "second", "third", "sheet"]):
        cloth(square(THICKNESS + level * GAP), name)
    world(usePlane=True)


def stack_of_layers():
    cloth(joined(*(square(THICKNESS + 1.5 * level * GAP) for level in range(4))), selfCollide=True)
    world(usePlane=True)


def _dented():
    """Its middle vertex is 3 mm below a height of 0, and the others are above."""
    points, quads = square(GAP, side=5)
    points[12, 1] = -0.003
    return moved((points, quads), (0.3, 0, 0.02))


def crossing(kind):
    def build():
        unaided = {"trappedCheck": False, "crossoverPush": 0}
        held(kind, square(size=2, side=2), **unaided)
        cloth(_dented(), **unaided)
        world(gravity=0)

    return build


def crossing_itself():
    layers([square(size=2, side=2)], [_dented()])()
    put_all("nCloth", selfTrappedCheck=False, selfCrossoverPush=0, bendResistance=0.1)
    world(gravity=0)


def on_ball():
    ball = cmds.polySphere(radius=0.2, subdivisionsX=32, subdivisionsY=24)[0]
    body("nRigid", ball, friction=1)
    points, quads = square(0.2, size=0.2, side=6)
    cloth((0.225 * points / np.linalg.norm(points, axis=1, keepdims=True), quads), friction=1)
    world()


# Air and fields


def behind_wall(kind, place=0.3 * X):
    """A tracer, by a square metre that faces X."""

    def build():
        held(kind, facing_x(square(size=1, side=2)), collide=False)
        cloth(moved(facing_x(square(size=0.1)), place), **TRACER)
        world(gravity=0, air=1, windSpeed=1)

    return build


def by_moving_wall(kind, place=0.3 * X):
    def build():
        behind_wall(kind, place)()
        put_all("nucleus", windSpeed=0)
        key("table.translateX", {1: 0, 25: 1})

    return build


def behind_itself():
    front, back = facing_x(square()), moved(facing_x(square(size=0.1)), 0.5 * X)
    cloth(joined(front, back), windShadowDistance=10, **TRACER)
    world(gravity=0, air=1, windSpeed=1)


def in_field(kind, height=0.12):
    """Weightless, over or under a small table that faces up and that it does not meet."""

    def build():
        held(kind, square(size=0.04, side=2), collide=False)
        cloth(square(height, size=0.03, side=2))
        world(gravity=0)

    return build


def balloon(is_open=False):
    """Of a fabric that stretches visibly. An open one lacks a face."""

    def build():
        ball = cmds.polySphere(radius=0.5, subdivisionsX=6, subdivisionsY=5)[0]
        shape = cmds.points(ball), cmds.faces(ball)[is_open:]
        cmds.fabric(cloth(shape), stretchWarp=500, stretchWeft=500, shear=250)
        world(gravity=0, air=1)

    return build
