"""The laboratory's two measures of drape, and cloth that hangs alike however it is meshed."""

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy.spatial import Delaunay
from solver.scenes import NO_CONTACT, G, Run, X, cloth, grid, inputs, run, topology

from dgsim.nodes.nucleus.fabric_presets import PRESETS
from dgsim.solver.inputs import Surface
from dgsim.solver.layout import Layout

pytestmark = pytest.mark.usefixtures("device")


def disc(edge):
    """300 mm across, in rings of even triangles. One ring is the rim of the 180 mm support."""
    radii = np.linspace(0, 0.15, 5 * round(0.03 / edge) + 1)[1:]
    rings = [
        radius * np.exp(2j * np.pi * (np.arange(count) + 0.37 * count) / count)
        for radius in radii
        for count in [round(2 * np.pi * radius / (1.15 * edge))]
    ]
    flat = np.concatenate([[0], *rings]).view(float).reshape(-1, 2)
    return np.insert(flat, 1, 0, axis=1), topology(Delaunay(flat).simplices, flat)


def shadow(points, triangles):
    """In m^2, counting folds that overlap once."""
    picture = Image.new("1", (1600, 1600))
    for corners in points[triangles][..., [0, 2]] * 5000 + 800:
        ImageDraw.Draw(picture).polygon(corners.ravel().tolist(), fill=1)
    return np.sum(picture) / 5000**2


def drape_coefficient(preset, edge, quality):
    (points, faces), fabric = disc(edge), PRESETS[preset]
    sample = cloth(
        (points, faces),
        surface=Surface(thickness=0.1 * edge),
        pinned=np.linalg.norm(points, axis=1) < 0.0901,
        density=fabric.density,
        stretch_warp=fabric.stretchWarp,
        stretch_weft=fabric.stretchWeft,
        shear=fabric.shear,
        bend=fabric.bend,
        drag=12 * fabric.density,
    )
    draped, triangles = (
        run(inputs(sample, air_density=1, quality=quality), 36).points(),
        faces.indices.reshape(-1, 3),
    )
    support = np.pi * 0.09**2
    return (shadow(draped, triangles) - support) / (shadow(points, triangles) - support)


@pytest.mark.parametrize("edge", [0.01, 0.006])
@pytest.mark.parametrize(
    ("preset", "band"), [("silk", (0.2, 0.4)), ("cotton", (0.6, 0.76)), ("denim", (0.7, 0.9))]
)
def test_cusick_drape(preset, band, edge, measured):
    assert band[0] < measured(drape_coefficient(preset, edge, "high")) < band[1]


@pytest.mark.parametrize("cells", [10, 20])
def test_bending_length(cells, measured):
    """Peirce 1930. The clamp is at x = 0, midway between the two pinned rows."""
    length = 2 * (2e-5 / (0.2 * G)) ** (1 / 3)
    cell = length / (cells + 0.5)
    mesh = grid((length + cell / 2, 4 * cell), (cells + 1, 4), origin=-cell / 2 * X)
    strip = cloth(mesh, surface=NO_CONTACT, pinned=mesh[0][:, 0] < cell, drag=6.0)
    played = Run(inputs(strip, air_density=1, quality="high", duration=1 / 240)).settle()
    reach, height, _ = played.points()[mesh[0][:, 0] > length - cell / 2].mean(0)
    assert measured(np.degrees(np.arctan2(-height, reach))) == pytest.approx(41.5, abs=1.5)


def banner(side, *, density=0.2, frames=20, **world):
    """A square metre that swings down from its first row, slowed by the air."""
    sheet = cloth(
        grid(1, side - 1), surface=NO_CONTACT, pinned=range(side), density=density, drag=4 * density
    )
    return run(inputs(sheet, air_density=1, **world), frames)


def test_shapes_converge_as_the_quality_rises_and_the_stretch_is_reported():
    runs = [banner(21, quality=quality) for quality in ("draft", "normal", "high", "reference")]
    errors = [np.linalg.norm(played.points() - runs[-1].points(), axis=1).mean() for played in runs[:-1]]
    stretches = [played.simulator.stretch(played.state) for played in runs]
    assert errors == sorted(errors, reverse=True)
    assert stretches[0] > stretches[2] > stretches[3] > 0


@pytest.mark.parametrize("density", [0.02, 2])
def test_a_sheet_hangs_alike_at_any_resolution(density, measured):
    def outline(side):
        """The middle and the free edge, half way down and at the bottom."""
        path = banner(side, density=density, frames=24).path()[[10, 24]]
        return [path.mean(1), path[:, -side:].mean(1)]

    assert measured(np.ptp([outline(side) for side in (10, 30, 100)], axis=0).max()) < 0.05


@pytest.mark.parametrize("side", [10, 30])
def test_the_mass_is_the_density_times_the_area(side):
    ((_, sheet),) = Layout([cloth(grid((1, 0.5), side))]).cloths
    assert sheet.point_areas.sum() == pytest.approx(0.5)
