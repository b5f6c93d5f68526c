"""Smoke and flame in rendered pictures."""

import numpy as np
import pytest

from dgsim import DgsimError
from dgsim.formats.picture import fit_camera, render, smoke_outline
from dgsim.geometry.fog import SMOKE_DEPTH, fog_of
from dgsim.geometry.mesh import Mesh, Topology
from dgsim.geometry.volume import Volume

CAMERA = fit_camera([[(-1, -1, 0), (1, 1, 0)]], size=(41, 41), azimuth=0, elevation=0)
BLACK, RED, BLUE = (0, 0, 0), (1, 0, 0), (0, 0, 1)


def block(color=BLACK, z=0.0, **values):
    """0.8 across, about (0, 0, z)."""
    fields = {name: np.full((16, 16, 16), value) for name, value in values.items()}
    return Volume.from_dense((-0.4, -0.4, z - 0.4), 0.05, color=np.tile(color, (16, 16, 16, 1)), **fields)


def wall(z):
    return Mesh([(-1, -1, z), (1, -1, z), (1, 1, z), (-1, 1, z)], Topology([4], [0, 1, 2, 3]))


def middle(volumes, meshes=(), **options):
    """In linear RGB."""
    encoded = render([], meshes, camera=CAMERA, volumes=volumes, **options)[20, 20] / 255
    return np.where(encoded < 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)


@pytest.mark.parametrize(("depth", "metres"), [(0.3, 1), (1.5, 1), (1.5, 0.5)])
def test_black_smoke_dims_the_backdrop_by_beers_law(device, depth, metres):
    passed = middle([block(density=depth / (0.8 * SMOKE_DEPTH))], metres_per_unit=metres) / middle([])
    np.testing.assert_allclose(passed, np.exp(-depth * metres), rtol=0.03)


def test_a_mesh_hides_only_the_smoke_behind_it():
    thin = block(density=0.5 / (0.8 * SMOKE_DEPTH))
    before, within, behind = (middle([thin], [wall(z)]) / middle([], [wall(z)]) for z in (0.6, 0, -1.5))
    np.testing.assert_allclose(before, 1)
    np.testing.assert_allclose(behind, np.exp(-0.5), rtol=0.03)
    assert (np.exp(-0.5) < within).all()
    assert (within < np.exp(-0.25)).all()  # the wall is in its shadow too


def test_smoke_has_its_colour_and_the_nearer_volume_is_in_front():
    red, blue = block(RED, 0.5, density=1), block(BLUE, -0.5, density=1)
    for volumes in ([red, blue], [blue, red]):
        assert middle(volumes)[0] > 0.2 > 0.01 > middle(volumes)[2]
    assert middle([blue])[2] > 0.2


def test_smoke_shades_itself_and_the_ground():
    camera = fit_camera([[(-1, -0.4, -1), (1, 0.4, 1)]], size=(60, 60), azimuth=0, elevation=30)
    clear = render([], camera=camera).astype(int)
    picture = render([], camera=camera, volumes=[block(RED, density=1)]).astype(int)
    is_smoke = picture[..., 1] < 30
    reds = picture[..., 0][is_smoke]
    assert reds.max() > reds.min() + 40
    is_shadow = (np.ptp(picture, axis=2) < 15) & (picture[..., 0] < clear[..., 0] - 15)
    assert np.nonzero(is_shadow)[1].mean() > 35  # the light is on the left


def test_flame_gives_its_own_light_and_is_yellower_where_it_is_strong():
    weak, strong = middle([block(flame=0.25)]), middle([block(flame=2)])
    assert weak[0] > 0.95 > 0.4 > weak[1] > weak[2]
    assert strong[1] > 0.9 > strong[2]


def test_merged_cells_hide_as_much():
    density = np.random.default_rng(0).random((32, 16, 24))
    volume = Volume.from_dense((1, 2, 3), 0.01, density=density)
    for most, cell in ((10**6, 0.01), (2000, 0.02), (1, 0.08)):
        fog = fog_of(volume, 1, most)
        assert fog.cell == cell
        np.testing.assert_allclose(fog.corner + fog.size / 2, (1.16, 2.08, 3.12))
        assert fog.smoke[..., 3].sum() * cell**2 == pytest.approx(
            density.sum() * SMOKE_DEPTH * 1e-6, rel=1e-4
        )


def test_the_outline_holds_the_smoke_and_not_the_empty_box():
    density = np.full((40, 40, 40), 1e-4)
    assert smoke_outline(Volume.from_dense((0, 0, 0), 1, density=density)).shape == (0, 3)
    density[10:13, 5:30, 20] = 1
    points = smoke_outline(Volume.from_dense((0, 0, 0), 1, density=density))
    assert [points.min(0).tolist(), points.max(0).tolist()] == [[10.5, 5, 20.5], [12.5, 30, 20.5]]


def test_clear_air_changes_nothing_and_bad_values_are_refused():
    assert np.array_equal(middle([block(density=0)], [wall(0)]), middle([], [wall(0)]))
    with pytest.raises(DgsimError, match="not finite"):
        middle([block(density=np.nan)])
