import numpy as np
import pytest
from PIL import Image

from dgsim import DgsimError
from dgsim.formats.picture import contact_sheet, fit_camera, render, save_picture
from dgsim.geometry.build import build_curves, build_mesh
from dgsim.geometry.primitives import cube, plane, sphere

BALL = sphere(1, 32, 32)


def picture_of(cloths, bodies=(), **view):
    camera = fit_camera([mesh.points for mesh in [*cloths, *bodies]], size=(64, 80), **view)
    return render(cloths, bodies, camera=camera).astype(int)


def is_deformable(picture):
    return picture[..., 0] > 1.3 * picture[..., 1]


def test_a_ball_is_a_centred_disc_lit_from_the_upper_left():
    picture = picture_of([BALL])
    rows, columns = np.nonzero(is_deformable(picture))
    assert (rows.mean(), columns.mean()) == pytest.approx((39.5, 31.5), abs=0.5)
    assert len(rows) == pytest.approx(np.pi * (0.88 * 32) ** 2, rel=0.04)
    assert picture[28, 20, 0] > picture[52, 44, 0] + 40


@pytest.mark.parametrize(("scale", "shift"), [(1e-4, 0), (1e5, 0), (1, 300)])
def test_scale_and_place_do_not_matter(scale, shift):
    moved = BALL.with_points(BALL.points * scale + shift)
    assert np.abs(picture_of([moved]) - picture_of([BALL])).mean() < 0.1


def test_winding_and_degenerate_faces_do_not_matter():
    faces = np.split(BALL.topology.indices, BALL.topology.face_starts[1:])
    mixed = [np.roll(face[::-1], 1) if index % 3 else face for index, face in enumerate(faces)]
    untidy = build_mesh(BALL.points, [*mixed, [0, 0, 0], [1, 2, 2]], source="test")
    assert np.abs(picture_of([untidy]) - picture_of([BALL])).mean() < 0.1


def test_a_cubes_faces_stay_flat():
    face = picture_of([cube()], azimuth=0, elevation=0)[20:60, 12:52]
    assert np.ptp(face, axis=(0, 1)).max() <= 4


def test_a_body_casts_a_shadow_on_cloth():
    sheet, ball = plane(8, 8), BALL.with_points(BALL.points + np.array([0, 1, 0]))
    bare, shaded = picture_of([sheet], elevation=60), picture_of([sheet], [ball], elevation=60)
    assert (bare - shaded)[is_deformable(shaded), 0].max() > 50


def test_azimuth_turns_from_z_towards_x_and_one_camera_holds_still():
    near, far = (BALL.with_points(BALL.points + np.array([0, 0, z])) for z in (2, -2))
    camera = fit_camera([np.stack([near.points, far.points])], size=(64, 32), azimuth=90)
    assert np.nonzero(is_deformable(render([near], camera=camera)))[1].max() < 32
    assert np.nonzero(is_deformable(render([far], camera=camera)))[1].min() > 32


@pytest.mark.parametrize("elevation", [-90, 90])
def test_straight_up_and_down(elevation):
    assert is_deformable(picture_of([plane()], elevation=elevation))[40, 32]


def test_a_contact_sheet_saved_as_png(tmp_path):
    tiles = [np.full((40, 30, 3), shade, np.uint8) for shade in (10, 20, 30)]
    save_picture(tmp_path / "sheet.PNG", contact_sheet(tiles, columns=2, labels=["1", "2", "3"]))
    with Image.open(tmp_path / "sheet.PNG") as image:
        assert np.array(image)[::40, ::30, 0].tolist() == [[10, 20], [30, 255]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: render([]), "nothing to draw"),
        (lambda: render([BALL.with_points(BALL.points * np.nan)]), "not finite"),
        (lambda: fit_camera([]), "nothing to aim"),
        (lambda: fit_camera([BALL.points], size=(0, 10)), "1 to 4096"),
        (lambda: fit_camera([BALL.points], elevation=100), "-90 to 90"),
        (lambda: contact_sheet([]), "one size"),
        (lambda: save_picture("a.exr", np.zeros((1, 1, 3), np.uint8)), "use .png"),
    ],
)
def test_plain_errors(call, message):
    with pytest.raises(DgsimError, match=message):
        call()


def test_a_strand_is_as_wide_as_its_width_and_a_hair_still_shows():
    line = np.array([[[0, -1, 0], [0, 1, 0]]])
    camera = fit_camera([line], size=(64, 80), azimuth=0, elevation=0)
    rope, hair = (render([build_curves(line, width=w, source="test")], camera=camera) for w in (0.5, 1e-5))
    assert is_deformable(rope)[40].sum() == pytest.approx(0.25 * 0.88 * 80, abs=1.5)
    assert (hair[10:70, 30:34, 1].min(axis=1) < hair[10:70, 5, 1] - 10).all()
