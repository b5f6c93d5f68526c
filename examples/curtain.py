"""A curtain is drawn along a curved rail by its first ring. Give a path to save a picture."""

import sys

import numpy as np

from dgsim import cmds
from dgsim.formats import picture

ROWS, COLUMNS, WIDTH, HEIGHT, RADIUS = 13, 37, 1.2, 0.8, 1.5
DRAWN_BY, LAST = 36, 44


def on_rail(way: np.ndarray, y: np.ndarray, out: np.ndarray) -> np.ndarray:
    """The points that lie `way` along the rail's arc from its middle, and `out` beside it."""
    x, z = (RADIUS + out) * np.sin(way / RADIUS), (RADIUS + out) * np.cos(way / RADIUS) - RADIUS
    return np.stack(np.broadcast_arrays(x, y, z), axis=-1)


def grid_mesh(points: np.ndarray, name: str) -> str:
    index = np.arange(points[..., 0].size).reshape(points.shape[:2])
    quads = np.stack([index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]], axis=-1)
    return cmds.createMesh(points.reshape(-1, 3), quads.reshape(-1, 4), name=name)


cmds.file(new=True, force=True)
# The rail is a narrow upright ribbon. Rings slide over it, and hang from its lower edge.
rail = grid_mesh(on_rail(np.linspace(-0.65, 0.65, 41), np.array([[0.02], [0]]), np.array(0)), "rail")
pleats = 0.02 * np.sin(np.arange(COLUMNS) * np.pi / 4)
ways, heights = np.linspace(-WIDTH / 2, WIDTH / 2, COLUMNS), np.linspace(0, -HEIGHT, ROWS)[:, None]
curtain = cmds.nCloth(grid_mesh(on_rail(ways, heights, pleats), "curtain"))
cmds.fabric(curtain, "cotton")

rings = np.arange(0, COLUMNS, 4)
sliding = [f"curtain.vtx[{ring}]" for ring in rings[1:-1]]
cmds.constrain("attach", sliding, rail, mode="Slide", keepOffset=False, slideFriction=0.1)
cmds.constrain("attach", f"curtain.vtx[{rings[-1]}]", rail)

# The first ring is fixed to a hand, which turns about the centre of the arc.
hand = grid_mesh(
    on_rail(np.array([-0.62, -0.58]), np.array([[0.03], [0]]), np.array(0)) + np.array([0, 0, RADIUS]), "hand"
)
cmds.setAttr("hand.translateZ", -RADIUS)
cmds.setKeyframe("hand.rotateY", time=1, value=0)
cmds.setKeyframe("hand.rotateY", time=DRAWN_BY, value=np.degrees(0.8 / RADIUS))
cmds.constrain("attach", "curtain.vtx[0]", hand)

if sys.argv[1:]:
    frames = (1, DRAWN_BY // 2, LAST)
    meshes = [cmds.getAttr("outputCloth1.worldMesh", time=frame) for frame in frames]
    camera = picture.fit_camera([mesh.points for mesh in meshes], size=(480, 400), elevation=20)
    views = [picture.render([mesh], [cmds.getAttr("rail.worldMesh")], camera=camera) for mesh in meshes]
    picture.save_picture(sys.argv[1], picture.contact_sheet(views, labels=[f"frame {n}" for n in frames]))

cmds.currentTime(LAST)
x, y, z = cmds.points(curtain)[rings].T
assert np.abs(np.hypot(x, z + RADIUS) - RADIUS).max() < 0.005, "every ring is still on the rail"
assert np.abs(y).max() < 0.001
assert x.min() > 0.19 and (np.diff(x) > 0).all(), "they are gathered at the far end, in their order"
assert cmds.getAttr("nucleus1.crossings") == 0
