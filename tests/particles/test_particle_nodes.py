"""Making, emitting, reading and writing particles."""

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import flag, key, set_all
from particles.grain_scenes import RADIUS, SHAPE, block, grains, ground, pour, read, sand, whole_and_resumed
from PIL import Image
from scipy.spatial import cKDTree

from dgsim import DgsimError, cmds

pytestmark = pytest.mark.usefixtures("scene")


def weightless(**values):
    sand(selfCollide=False, ignoreSolverGravity=True, **values)


def test_the_commands_return_what_mayas_do():
    assert cmds.nParticle(p=[(0, 1, 0), (1, 1, 0)]) == ["nParticle1", "nParticleShape1"]
    assert cmds.emitter(pos=(1, 2, 3), r=7, typ="dir") == ["emitter1"]
    assert cmds.emitter(cmds.polyCube()[0], type="surface") == ["pCube1", "emitter2"]
    assert [cmds.emitter("emitter1", q=True, **{flag: True}) for flag in ("r", "typ")] == [7, "direction"]
    assert cmds.connectDynamic("nParticle1", em="emitter1") == ["nParticleShape1"]
    assert cmds.points("nParticle1").tolist() == [[0, 1, 0], [1, 1, 0]]
    assert cmds.getAttr("nParticle1.pointMass") == pytest.approx(2500 * 4 / 3 * np.pi * 1e-6)


def test_a_directional_emitter_leaves_an_even_stream_at_its_rate():
    weightless()
    pour(type="direction", rate=100, speed=2, position=(0, 1, 0))
    assert [len(grains(frame)) for frame in (1, 2, 13, 25)] == [0, 4, 50, 100]
    ages = 1 - np.arange(1, 101) / 100
    assert read("age", 25) == pytest.approx(ages, abs=1e-6)
    assert grains(25) == pytest.approx(np.add(np.outer(ages, (2, 0, 0)), (0, 1, 0)), abs=1e-5)


def test_a_moving_emitter_leaves_an_even_trail():
    weightless()
    key(f"{pour(rate=96, speed=0)}.translateZ", {1: 0, 25: 9.6})
    assert np.diff(grains(6)[:, 2]) == pytest.approx(0.1, abs=1e-5)


def test_a_surface_emits_evenly_by_area_along_its_normals():
    weightless()
    pour(cmds.polyCube(width=4, height=1, depth=1)[0], type="surface", rate=72_000, speed=1e-3)
    ways = np.round(read("velocity", 2) * 1e3)
    assert np.abs(ways).mean(0) == pytest.approx([1 / 9, 4 / 9, 4 / 9], abs=0.03)
    assert (grains(2) * ways).sum(1) == pytest.approx(np.abs(ways) @ (2, 0.5, 0.5) + RADIUS, abs=1e-4)


@pytest.mark.parametrize(
    ("shape", "variances"),
    [("cube", (1 / 3,) * 3), ("sphere", (1 / 5,) * 3), ("cylinder", (1 / 4, 1 / 3, 1 / 4))],
)
def test_a_volume_emits_evenly(shape, variances):
    weightless()
    set_all(pour(type="volume", volumeShape=shape, rate=96_000, awayFromCenter=0), scale=(1, 2, 3))
    assert (grains(2) / (1, 2, 3)).var(0) == pytest.approx(variances, rel=0.06)


def test_a_filling_is_inside_its_mesh_and_has_no_overlap():
    _, shape = cmds.particleFill(cmds.polySphere(radius=0.5, sx=40, sy=40)[0], resolution=20)
    points = cmds.points(shape)
    assert len(points) == pytest.approx(np.pi / 6 * 20**3, rel=0.03)
    assert np.linalg.norm(points, axis=1).max() < 0.51
    assert cKDTree(points).query(points, 2)[0][:, 1].min() >= 2 * cmds.getAttr(f"{shape}.radius") - 1e-6


def test_particles_die_at_their_lifespan_and_keep_their_ids():
    weightless(lifespanMode="Constant", lifespan=0.25)
    pour(rate=48)
    assert read("particleId", 25).tolist() == list(range(36, 48))


def test_between_frames_and_in_centimetres():
    cmds.currentUnit(linear="cm")
    sand([(0, 100, 0)], initialVelocity=(240, 0, 0))
    ground(0)
    assert cmds.getAttr("sand.radius") == pytest.approx(1)
    assert grains(2.5)[0, 0] == pytest.approx(15, abs=1e-3)
    assert grains(20)[0, 1] == pytest.approx(1, abs=1e-3)


def test_a_late_system_and_one_that_is_off_show_their_start():
    flag()
    sand([(2, 0, 0)], startFrame=5)
    assert [grains(frame)[0, 1] for frame in (3, 5, 6)] == pytest.approx([0, 0, -9.8 / 24**2 / 2], abs=1e-6)
    set_all(SHAPE, isDynamic=False)
    assert grains(9).tolist() == [[2, 0, 0]]


def test_a_scene_is_saved_checked_and_undone(tmp_path):
    flag()
    sand(block())
    pour(position=(0, 0.3, 0))
    played = grains(4)
    cmds.delete("emitter1")
    assert len(grains(4)) == 64
    cmds.undo()
    cmds.file(cmds.file(tmp_path / "sand.dgs", save=True), open=True)
    assert np.array_equal(grains(4), played)
    cmds.checkScene()
    cmds.setInitialState("nucleus1")
    cmds.delete("sand")
    assert len(cmds.points("sheet")) == 36


def test_usd_holds_points_with_ids_widths_and_velocities(tmp_path):
    from pxr import Usd, UsdGeom

    flag()
    sand(lifespanMode="Constant", lifespan=0.1)
    pour(position=(0, 1, 0))
    stage = Usd.Stage.Open(cmds.exportGeometry(["sheet", "sand"], tmp_path / "sand.usdc", start=1, end=6))
    prim = UsdGeom.Points(stage.GetPrimAtPath("/Root/sand"))
    assert prim and stage.GetPrimAtPath("/Root/sheet").IsA(UsdGeom.Mesh)
    assert prim.GetPointCount(1) == 0
    assert np.array_equal(prim.GetPointsAttr().Get(6), grains(6))
    assert np.array_equal(prim.GetIdsAttr().Get(6), read("particleId", 6))
    assert np.array(prim.GetWidthsAttr().Get(6)) == pytest.approx([2 * RADIUS] * len(grains(6)))
    assert np.array(prim.ComputePointsAtTime(5.25, 5)) == pytest.approx(grains(5.25), abs=3e-3)


def test_a_run_that_was_stopped_resumes_to_the_same_bytes(tmp_path, monkeypatch):
    sand(block((4, 4, 4), RADIUS))
    ground()
    pour(position=(0, 0.2, 0), rate=333)
    whole, resumed = whole_and_resumed(tmp_path, monkeypatch)
    assert whole == resumed


def test_a_playblast_shows_them(tmp_path):
    sand()
    pour(rate=200, speed=0.3)
    cmds.playblast(tmp_path / "sand.png", startTime=1, endTime=3, widthHeight=(80, 60), showOrnaments=False)
    empty, full = (np.array(Image.open(tmp_path / f"sand.000{n}.png")).astype(int) for n in (1, 3))
    assert [(own[..., 0] > own[..., 2] + 60).sum() > 50 for own in (empty, full)] == [False, True]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: cmds.nParticle(radios=1), "invalid flag 'radios'.*radius"),
        (lambda: cmds.nParticle([(0, 1)]), "startPositions"),
        (lambda: cmds.nParticle(3), "startPositions"),
        (lambda: cmds.nParticle([(0, np.nan, 1)]), "startPositions"),
        (lambda: cmds.nParticle([(0, 0, 0)], startVelocities=[(0, 0, 0)] * 2), "has 2 rows"),
        (lambda: cmds.emitter(type="curve"), "give one of direction"),
        (lambda: cmds.emitter(type="surface"), "needs a polygon mesh"),
        (lambda: cmds.particleFill("sheet"), "particleFill: sheet"),
        (lambda: cmds.particleFill(cmds.polyCube()[0], resolution=1e4), "lower the resolution"),
        (lambda: cmds.connectDynamic("sheet", emitters=cmds.emitter()), "no particle system"),
        (lambda: cmds.connectDynamic("sand", emitters="sheet"), "no emitter"),
        (lambda: cmds.force("sySpring", "sand"), "cannot act on sandShape"),
        (lambda: cmds.nCloth("sand"), "no faces"),
        (lambda: cmds.exportGeometry("sand", "sand.pc2"), "cannot hold the particles of sand; write USD"),
        (lambda: (pour(rate=1e9), grains(2)), "over 4,000,000 particles; lower emitter1.rate"),
        (lambda: (pour(type="dir", dx=0), grains(2)), "emitter1.direction has no length"),
        (lambda: (pour(speed=1e8), grains(2)), "sandShape blew up"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    flag()
    sand()
    with pytest.raises(DgsimError, match=message):
        mistake()


def test_a_camera_does_not_follow_a_few_that_fall_away():
    from dgsim.formats.picture import outlines_of

    cmds.polyPlane(name="floor")
    cmds.nParticle([(0, -30, 0), *[(0, 0.1 * k, 0) for k in range(9)]], name="few")
    cmds.nParticle([(0, -30, 0)], name="all")
    floor, few, every = (cmds.getAttr(f"{name}Shape.worldMesh") for name in ("floor", "few", "all"))
    lowest = [
        np.concatenate(outlines_of(shown))[:, 1].min() for shown in ([floor, few], [floor, every], [few])
    ]
    assert lowest == [0, -30, -30]
