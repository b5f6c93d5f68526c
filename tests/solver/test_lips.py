"""The lips of a tear part only where they pass through nothing."""

import attrs
import numpy as np
import pytest
from solver import rod_scenes, scenes

from dgsim.solver.inputs import Surface
from dgsim.solver.material_inputs import Tearing

ipctk = pytest.importorskip("ipctk")

CELLS, GAP = 12, 2e-5


def crumpled(points):
    """Like an egg box, so that a lip which steps towards its own faces leaves the surface."""
    x, z = np.rint(points[:, ::2].T * CELLS)
    return points + np.outer(0.03 * (-1) ** (x + z) + 0.004 * np.sin(5 * x + 3 * z), scenes.Y)


def pressed_and_torn(kind, surface):
    """A sheet that is loaded while flat, and then found crumpled, with something just under half of it."""
    points, topology = scenes.grid(1.0, CELLS)
    half, beside = scenes.grid((0.5, 1.0), (CELLS // 2, CELLS), origin=(0, -1, 0))
    faces = topology.indices.reshape(-1, 4)
    if kind == "itself":
        faces = np.vstack([faces, beside.indices.reshape(-1, 4) + len(points)])
        points = np.vstack([points, half])
    triangles = scenes.topology(np.vstack([faces[:, :3], faces[:, [0, 2, 3]]]))
    sheet = scenes.cloth(
        (points, triangles), surface=surface, pinned=(points[:, 2] == 0) | (points[:, 1] < 0)
    )
    quads = beside.indices.reshape(-1, 4)
    under = half, scenes.topology(np.vstack([quads[:, :3], quads[:, [0, 2, 3]]]))
    others = {
        "itself": [],
        "collider": [scenes.collider(under)],
        "cloth": [scenes.cloth(under, name="lining")],
        "strands": [rod_scenes.strands(*half.reshape(CELLS + 1, -1, 3).swapaxes(0, 1), surface=Surface())],
    }[kind]
    sheet = attrs.evolve(sheet, effects=(Tearing(threshold=1e-5, resistance=0.5, most=64),))
    scene = scenes.inputs(sheet, *others, gravity=(0.0, 0.0, scenes.G))
    played = scenes.run(scene, 1, rooms=[64, 0])

    def pressed(places):
        return crumpled(places * (1, 0, 1)) - np.outer(places[:, 1] < -0.5, GAP * scenes.Y)

    layout = played.simulator.layout
    state = attrs.evolve(played.state, positions=pressed(layout.start[: layout.cloth_count]))
    scene = attrs.evolve(scene, bodies=(sheet, *(scenes.moved(own, pressed(own.points)) for own in others)))
    state = played.simulator.torn(state, played.simulator.new_tears(state, scene), scene)
    played.simulator.follow_tears(state)
    places = np.vstack([state.positions, pressed(layout.start[layout.cloth_count :])])
    edges, triangles = (
        np.vstack([getattr(part.shape, name) + part.first for part in layout.parts])
        for name in ("edges", "triangles")
    )
    crosses = ipctk.has_intersections(ipctk.CollisionMesh(places, edges, triangles), places)
    return layout.parts[0].used - len(points), crosses


@pytest.mark.parametrize("kind", ["itself", "collider", "cloth", "strands"])
def test_a_lip_waits_where_it_would_pass_through_what_is_pressed_against_it(kind):
    splits, crosses = pressed_and_torn(kind, Surface())
    assert splits > 2 and not crosses
    assert pressed_and_torn(kind, scenes.NO_CONTACT)[1]
