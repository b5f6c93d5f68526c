import attrs
import numpy as np
import pytest
from geometry import limbs
from geometry.limbs import BONE, PLACE, axis, length, tube
from pytest import approx

from dgsim.geometry.mesh import Topology
from dgsim.geometry.posing import Approach, Part, Timing
from dgsim.geometry.shape_blend import ShapeBlend
from dgsim.geometry.skin import Skeleton, Skin
from dgsim.nodes.matrices import affine, rotation

TIMING = Timing(blend=16, settle=8, run_up=12, limb_run_up=4)
WAYS = ["joints", "rest mesh"]


def topology_of(faces):
    return Topology(list(map(len, faces)), np.concatenate(faces))


def part(way, shape=None, *, is_body=True, **angles):
    points, faces = shape or tube()
    skin = limbs.skin(points, [limbs.pose(frame, **angles) for frame in (0, 1)])
    known = {"joints": {"skin": skin}, "rest mesh": {"rest": points}, "neither": {}}[way]
    return Part(topology_of(faces), skin.sample(0), skin.sample(1), is_body, **known)


def frames(*parts, timing=TIMING):
    """For each part, its points from the pre-roll's first frame to the shot's second."""
    approach = Approach(dict(enumerate(parts)), timing, np.eye(4))
    earlier = range(int(timing.length), 0, -1)
    found = [
        np.array([*(approach.points(key, early) for early in earlier), own.first, own.second])
        for key, own in enumerate(parts)
    ]
    return found if len(found) > 1 else found[0]


def distances(points):
    return np.linalg.norm(points[:, None] - points, axis=2)


def speeds(path):
    return np.linalg.norm(np.diff(path, axis=0), axis=2).max(1)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("turn", [0, 90, 180])
def test_it_starts_at_rest_in_the_rest_pose_at_the_shots_place(way, turn):
    path = frames(part(way, turn=turn))
    assert distances(path[0]) == approx(distances(tube()[0]), abs=1e-6)
    assert np.abs(path - PLACE).max() < 3 * BONE + 0.4
    assert speeds(path)[0] < 0.002 and speeds(path).max() < 0.15
    assert path[0, :, 1].min() >= path[-2, :, 1].min() - 1e-6


@pytest.mark.parametrize(("way", "tolerance"), [("joints", 1e-6), ("rest mesh", 0.01)])
def test_limbs_keep_their_length_where_straight_lines_would_not(way, tolerance):
    path = frames(part(way, bend=85))
    bones = [slice(0, 7), slice(10, 15), slice(18, 25)]  # the rings that one joint moves alone
    for points in path:
        for rings in bones:
            ends = axis(points)[rings][[0, -1]]
            assert np.linalg.norm(ends[1] - ends[0]) == approx(
                0.05 * (rings.stop - rings.start - 1), tolerance
            )
    assert length((path[0] + path[-2]) / 2) < 0.9 * min(map(length, path))


def test_each_joint_turns_by_the_eased_share():
    path = frames(part("joints", bend=80))
    for frame, share in ((4, 0.103516), (8, 0.5), (16, 1)):
        lower, upper = (axis(path[frame])[end] - axis(path[frame])[end - 2] for end in (13, 24))
        angle = np.degrees(np.arccos(lower @ upper / 0.01))
        assert angle == approx(80 * share, abs=1e-3)


@pytest.mark.parametrize("way", [*WAYS, "neither"])
@pytest.mark.parametrize("timing", [TIMING, Timing(24, 0, 12, 4), Timing(0, 20, 12, 4)])
def test_it_arrives_with_the_shots_own_velocity(way, timing):
    before, first, second = frames(part(way), timing=timing)[-3:]
    # What differs is the bend in the path: 3 degrees a frame at the knee, and 2 about the vertical.
    centripetal = 2 * BONE * np.radians(3 + 2) ** 2
    assert np.linalg.norm((second - first) - (first - before), axis=1).max() < centripetal
    assert np.linalg.norm(second - first, axis=1).max() > 10 * centripetal


@pytest.mark.parametrize("way", [*WAYS, "neither"])
def test_the_way_ends_exactly_on_the_first_frame(way):
    body = part(way)
    assert Approach({0: body}, TIMING, np.eye(4)).points(0, 1e-9) == approx(body.first, abs=1e-7)


def test_speed_is_gathered_over_the_run_up():
    points, faces = tube()
    path = frames(Part(topology_of(faces), points, points + np.array([0.1, 0, 0]), True))
    steps = np.diff(path[:, 0, 0])
    assert steps[:12] == approx(0, abs=1e-9) and steps[-2:] == approx(0.1)
    assert np.diff(steps).min() + 1e-9 >= 0 and np.diff(steps).max() < 1.5 * 0.1 / 11


def test_a_curl_of_more_than_a_half_turn_unrolls_without_tearing():
    points, faces = tube(0.03, rings=60)

    def curled(angle):
        # Only the last quarter bends, so its end turns far more than the whole does.
        turns, radii = angle * np.maximum(points[:, 1] - 0.9, 0) / 0.3, 0.3 / angle - points[:, 0]
        x, y = 0.3 / angle - radii * np.cos(turns), np.minimum(points[:, 1], 0.9) + radii * np.sin(turns)
        return np.stack([x, y, points[:, 2]], axis=1)

    end = curled(np.radians(270))
    half = ShapeBlend([points, end], topology_of(faces).lines).path(points, end)(0.5)
    expected = curled(np.radians(135))
    assert half - half[0] == approx(expected - expected[0], abs=0.004)


def test_loose_parts_and_split_seams_stay_on_their_limb():
    (points, faces), (cuff, cuff_faces) = tube(), tube(0.09, 1.0, 1.1, 2)
    corners = np.concatenate(faces)  # every face on its own points, as some exporters have it
    apart = np.split(np.arange(len(corners)), np.cumsum(list(map(len, faces)))[:-1])
    whole = np.vstack([points[corners], cuff]), apart + [np.add(face, len(corners)) for face in cuff_faces]
    for posed in frames(part("rest mesh", whole, bend=85)):
        limb = np.zeros_like(points)
        limb[corners] = posed[: len(corners)]
        assert limb[corners] == approx(posed[: len(corners)], abs=1e-9)
        assert axis(posed[len(corners) :]) == approx(axis(limb)[20:23], abs=0.003)


@pytest.mark.parametrize(
    ("body", "sleeve"), [("joints",) * 2, ("rest mesh",) * 2, ("rest mesh", "joints"), ("joints", "neither")]
)
def test_an_animated_garment_stays_round_the_limb(body, sleeve):
    shape = tube(0.1, 0.5, 1.15, 13, is_open=True)
    limb, worn = frames(part(body), part(sleeve, shape, is_body=False))
    for points, own in zip(limb, worn, strict=True):
        assert axis(own) == approx(axis(points)[10:24], abs=1e-6 if sleeve == body == "joints" else 0.005)
    assert worn[-1] - worn[-2] == approx(worn[-2] - worn[-3], abs=0.006)
    if sleeve != "neither":
        assert distances(worn[0]) == approx(distances(shape[0]), abs=1e-6)


def test_what_rides_on_one_joint_stays_on_it():
    body, (hat, faces) = part("joints"), tube(0.1, BONE, BONE + 0.1, 2)
    skeleton = body.skin.skeleton
    poses = np.concatenate([skeleton.poses, skeleton.poses[:, 3:]], axis=1)
    riding = Skeleton([*skeleton.names, "hat"], np.append(skeleton.parents, 3), poses)
    skin = Skin(riding, hat, np.tile(np.eye(4), (5, 1, 1)), np.full((len(hat), 1), 4), np.ones((len(hat), 1)))
    limb, worn = frames(body, Part(topology_of(faces), skin.sample(0), skin.sample(1), True, skin=skin))
    assert worn[:, :10].mean(1) == approx(limb[:, -10:].mean(1))


def test_morphs_fade_in_and_a_larger_character_carries_larger_garments():
    body = part("joints")
    grown = affine(1.2 * rotation([0, 0, 0]), np.zeros(3))
    skin = attrs.evolve(
        body.skin,
        skeleton=attrs.evolve(body.skin.skeleton, poses=body.skin.skeleton.poses @ grown),
        morphs=np.where(body.skin.points[:, 1:2] < 0.01, body.skin.points, 0)[None],
        morph_weights=np.ones((2, 1)),
    )
    body = attrs.evolve(body, first=skin.sample(0), second=skin.sample(1), skin=skin)
    widths = np.linalg.norm(np.subtract(*frames(body)[:, [0, 5]].swapaxes(0, 1)), axis=1)
    assert widths[[0, 8, 16]] == approx(1.2 * 0.16 * np.array([1, 1.5, 2]), rel=1e-5)
    assert np.linalg.det(Approach({0: body}, TIMING, np.eye(4)).carriage) == approx(1.2**3, rel=1e-5)


def test_a_garment_whose_exporter_gives_the_joints_other_axes_takes_the_same_way():
    sleeve = part("joints", tube(0.1, 0.5, 1.15, 13, is_open=True), is_body=False)
    axes, skin = affine(100 * rotation([90, 0, 0]), np.zeros(3)), sleeve.skin
    skeleton = attrs.evolve(skin.skeleton, poses=axes @ skin.skeleton.poses)
    other = attrs.evolve(sleeve, skin=attrs.evolve(skin, skeleton=skeleton, binds=axes @ skin.binds))
    assert frames(part("joints"), other)[1] == approx(frames(part("joints"), sleeve)[1], abs=1e-9)
