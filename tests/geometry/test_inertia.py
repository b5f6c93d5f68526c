import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation

from dgsim import DgsimError, cmds
from dgsim.geometry.inertia import inertia_of

pytestmark = pytest.mark.usefixtures("scene")


def mesh(points, faces):
    return cmds.getAttr(f"{cmds.createMesh(points, faces)}.worldMesh")


def cube():
    made = cmds.polyCube()[0]
    return cmds.points(made), np.array(cmds.faces(made))


@pytest.mark.parametrize("winding", [1, -1])
def test_a_turned_box_has_the_textbook_moments(winding):
    (points, faces), turn = cube(), Rotation.from_rotvec([0.3, -1, 0.5])
    inertia = inertia_of(mesh(turn.apply(points * (3, 2, 1)) + np.array([5, 6, 7]), faces[:, ::winding]))
    assert (inertia.volume, *inertia.centre) == approx((6, 5, 6, 7), rel=1e-5)
    assert inertia.moments == approx(np.array([5, 10, 13]) / 12, rel=1e-5)
    assert np.abs(turn.as_matrix().T @ inertia.axes) == approx(np.eye(3), abs=1e-5)


def test_a_pyramid_has_its_centre_a_quarter_of_the_way_up():
    points = [(-1, 0, -1), (1, 0, -1), (1, 0, 1), (-1, 0, 1), (0, 4, 0)]
    inertia = inertia_of(mesh(points, [[0, 1, 2, 3], *([(k + 1) % 4, k, 4] for k in range(4))]))
    assert (inertia.volume, *inertia.centre, *inertia.moments) == approx((16 / 3, 0, 1, 0, 0.4, 0.8, 0.8))


@pytest.mark.parametrize(("shift", "volume"), [(0, 7), (3, 9)])
def test_a_shell_that_is_inside_out_is_a_cavity_only_within_another(shift, volume):
    points, faces = cube()
    both = mesh(np.vstack([2 * points, points + shift]), np.vstack([faces, faces[:, ::-1] + 8]))
    assert inertia_of(both).volume == approx(volume)


def test_even_a_small_hole_is_refused():
    ball = cmds.polySphere()[0]
    with pytest.raises(DgsimError, match="it is open at vertex"):
        inertia_of(mesh(cmds.points(ball), cmds.faces(ball)[1:]))
