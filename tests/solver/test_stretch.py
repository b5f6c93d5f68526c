"""The membrane has the moduli that it is given, along the grain that the mesh gives it."""

import attrs
import numpy as np
import pytest
from solver.scenes import (
    NO_CONTACT,
    G,
    Run,
    X,
    Y,
    Z,
    cloth,
    grid,
    inputs,
    irregular,
    topology,
)

from dgsim.base.content import frozen_array

pytestmark = pytest.mark.usefixtures("device")
SAG = 0.2 * G / (2 * 100)


def hanging(mesh, *, quality="reference", up=1, **material):
    """A strip from y = 0 down to -1, held at the top. `up` is -1 to push it together instead."""
    material = {"stretch_warp": 100, "stretch_weft": 100, "drag": 8.0, **material}
    strip = cloth(mesh, surface=NO_CONTACT, pinned=mesh[0][:, 1] == 0, **material)
    return Run(inputs(strip, air_density=1.2, quality=quality, gravity=(0, -up * G, 0)))


def lengthening(played):
    is_end = played.points(0)[:, 1] == -1
    return -1 - played.settle().points()[is_end, 1].mean()


def strip(cells=20, kind=grid):
    return kind((1, 0.1), (cells, cells // 10), axes=(-Y, X))


@pytest.mark.parametrize("kind", [grid, irregular])
@pytest.mark.parametrize("cells", [20, 40, 80])
def test_hanging_strip(cells, kind, measured):
    assert measured(lengthening(hanging(strip(cells, kind)))) == pytest.approx(SAG, rel=0.05)


@pytest.mark.parametrize("kind", [grid, irregular])
@pytest.mark.parametrize("reach", [0.5, 1.5, 2, 3, 12, 18, 60])
def test_the_stiffness_has_no_dip_where_longer_cords_take_over(kind, reach, measured):
    """`reach` is the square of the cells that a wave of tension passes in a substep."""
    mesh, modulus = kind((1, 0.3), (40, 12), axes=(-Y, X)), reach * 0.2 * (24 * 16 / 40) ** 2
    material = {"stretch_warp": modulus, "stretch_weft": modulus, "shear": modulus / 30, "drag": 3.0}
    sheet = cloth(mesh, surface=NO_CONTACT, pinned=mesh[0][:, 1] == 0, **material)
    gravity = modulus / 0.2 * 0.004  # so the top is stretched by 0.4 %
    played = Run(
        inputs(sheet, air_density=1.2, gravity=(0, -gravity, 0), least_substeps=16, most_substeps=16)
    )
    assert measured(0.002 / lengthening(played)) == pytest.approx(1, abs=0.12)


@pytest.mark.parametrize("cells", [20, 80])
def test_hanging_cloth_comes_to_rest_at_the_default_quality(cells, measured):
    played = hanging(strip(cells), quality="normal").play(168)  # the drag makes its sideways settling slow
    assert measured(np.abs(np.diff(played.path()[-12:], axis=0)).max() * 24) < 1e-4


def test_damping_does_not_change_the_sag(measured):
    damped = hanging(strip(), stretch_damping=0.02, bend_damping=0.02)
    assert measured(lengthening(damped)) == pytest.approx(lengthening(hanging(strip())), rel=0.02)


@pytest.mark.parametrize("kind", [grid, irregular])
def test_the_stretch_limit_holds_soft_cloth(kind, measured):
    # Unlimited, the strain would fall evenly from 98 % at the top to none at the bottom.
    soft = hanging(strip(20, kind), stretch_warp=2, stretch_weft=2, stretch_limit=0.1)
    assert measured(lengthening(soft)) == pytest.approx(0.1 - 0.1**2 / (2 * 0.981), rel=0.05)


@pytest.mark.parametrize("modulus", [100, 1000])
def test_compression_has_a_modulus_of_its_own(modulus, measured):
    block = grid(1, 10, axes=(-Y, X))
    pushed = hanging(block, up=-1, stretch_warp=400, stretch_weft=400, compression=modulus)
    assert measured(-lengthening(pushed)) == pytest.approx(0.2 * G / (2 * modulus), rel=0.05)


@pytest.mark.parametrize(("degrees", "modulus"), [(0, 2000), (90, 1000), (45, 347.8)])
@pytest.mark.parametrize("cells", [20, 40])
def test_grain(degrees, modulus, cells, measured):
    """The strain is that of the middle of the strip, which its clamp does not keep from narrowing."""
    points, quads = grid((0.5, 0.05), (cells, cells // 10), origin=-0.25 * X - 0.025 * Y, axes=(X, Y))
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    mesh = points, topology(quads.indices.reshape(-1, 4), points[:, :2] @ [[cos, sin], [-sin, cos]])
    is_end, is_held = points[:, 0] == 0.25, points[:, 0] == -0.25
    # A weight along the far end pulls with 1 N/m, and the rest weighs next to nothing.
    heavy = 200.0
    pull = 1 / (heavy * 0.25 / cells)
    density = frozen_array(np.where(is_end, heavy, 0.02), float)
    strip = cloth(
        mesh,
        surface=NO_CONTACT,
        pinned=is_held,
        stretch_weft=1000,
        compression=1000,
        density=density,
        drag=frozen_array(density * 40, float),
    )
    played = Run(inputs(strip, gravity=(pull, 0, 0), air_density=1, least_substeps=2000)).play(12)
    middle = played.points().reshape(-1, cells + 1, 3)[cells // 20]
    strain = np.linalg.norm(middle[cells // 5] - middle[-1 - cells // 5]) / 0.3 - 1
    assert measured(1 / strain) == pytest.approx(modulus, rel=0.05)


def _with_uvs(u, v):
    points, quads = strip()
    return points, topology(quads.indices.reshape(-1, 4), points @ np.array([u, v]).T)


def _turned_quads(first_turn):
    points, quads = strip()
    turns = np.random.default_rng(0).integers(0, 4, (len(quads.counts), 1))
    turns[0] = first_turn
    return points, topology(np.take_along_axis(quads.indices.reshape(-1, 4), (turns + np.arange(4)) % 4, 1))


def _bare_triangles():
    points, triangles = strip(20, irregular)
    return points, attrs.evolve(triangles, uvs=None, uv_indices=None)


@pytest.mark.parametrize(
    ("mesh", "modulus"),
    [
        pytest.param(_with_uvs(Y, X), 100, id="u down"),
        pytest.param(_with_uvs(5 * X, -Y), 300, id="u across"),
        pytest.param(_with_uvs(Z, Z), 100, id="UVs with no area"),
        pytest.param(_turned_quads(0), 100, id="first edge down"),
        pytest.param(_turned_quads(1), 300, id="first edge across"),
        pytest.param(_bare_triangles(), 100, id="world Y"),
    ],
)
def test_which_way_the_warp_runs(mesh, modulus):
    assert lengthening(hanging(mesh, stretch_weft=300)) == pytest.approx(0.2 * G / (2 * modulus), rel=0.05)
