"""A curtain is drawn along a curved rail by its first ring."""

from __future__ import annotations

import numpy as np

from dgsim import cmds

ROWS, COLUMNS, WIDTH, HEIGHT, RADIUS = 13, 37, 1.2, 0.8, 1.5
DRAWN_BY = 36
RINGS = np.arange(0, COLUMNS, 4)


def on_rail(way: np.ndarray, y: np.ndarray, out: np.ndarray) -> np.ndarray:
    """The points that lie `way` along the rail's arc from its middle, and `out` beside it."""
    x, z = (RADIUS + out) * np.sin(way / RADIUS), (RADIUS + out) * np.cos(way / RADIUS) - RADIUS
    return np.stack(np.broadcast_arrays(x, y, z), axis=-1)


def grid_mesh(points: np.ndarray, name: str) -> str:
    index = np.arange(points[..., 0].size).reshape(points.shape[:2])
    quads = np.stack([index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]], axis=-1)
    return cmds.createMesh(points.reshape(-1, 3), quads.reshape(-1, 4), name=name)


def build() -> None:
    # The rail is a narrow upright ribbon. Rings slide over it, and hang from its lower edge.
    rail = grid_mesh(on_rail(np.linspace(-0.65, 0.65, 41), np.array([[0.02], [0]]), np.array(0)), "rail")
    pleats = 0.02 * np.sin(np.arange(COLUMNS) * np.pi / 4)
    ways, heights = np.linspace(-WIDTH / 2, WIDTH / 2, COLUMNS), np.linspace(0, -HEIGHT, ROWS)[:, None]
    curtain = cmds.nCloth(grid_mesh(on_rail(ways, heights, pleats), "curtain"))
    cmds.fabric(curtain, "cotton")

    sliding = [f"curtain.vtx[{ring}]" for ring in RINGS[1:-1]]
    cmds.constrain("attach", sliding, rail, mode="Slide", keepOffset=False, slideFriction=0.1)
    cmds.constrain("attach", f"curtain.vtx[{RINGS[-1]}]", rail)

    # The first ring is fixed to a hand, which turns about the centre of the arc.
    hand = grid_mesh(
        on_rail(np.array([-0.62, -0.58]), np.array([[0.03], [0]]), np.array(0)) + np.array([0, 0, RADIUS]),
        "hand",
    )
    cmds.setAttr("hand.translateZ", -RADIUS)
    cmds.setKeyframe("hand.rotateY", time=1, value=0)
    cmds.setKeyframe("hand.rotateY", time=DRAWN_BY, value=np.degrees(0.8 / RADIUS))
    cmds.constrain("attach", "curtain.vtx[0]", hand)
