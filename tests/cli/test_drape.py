from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from dgsim import cmds
from dgsim.formats import read_geometry, read_point_cache

DRAPE = "drape cape.obj --on box.obj --motion slide.pc2"
TO_Z_UP = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])


def draped(studio, line):
    result = studio.call(f"{line} -o out.pc2")
    assert result.status == 0, result.err
    return read_point_cache("out.pc2")


def test_the_cloth_starts_as_the_input_lands_and_is_carried_along(studio):
    result = studio.call(f"{DRAPE} -o out.usdc --picture out.png")
    assert result.status == 0
    assert "lengths in m (assumed), Y up (assumed), 24 frames/s (assumed)" in result.err
    labels = [line.split()[0] for line in result.out.splitlines()]
    assert labels == ["Wrote", "Picture", "Frames", "Time", "Stretch", "Crossings"]
    assert "s a frame after the set-up" in result.out
    cache = read_geometry("out.usdc").meshes[0].cache
    assert (cache.start, len(cache.samples)) == (1, 6)
    np.testing.assert_array_equal(cache.samples[0], studio.cape.points)
    assert 0.5 < cache.samples[-1, :, 1].min() < cache.samples[-1, :, 1].mean() + 1e-6 < 0.509
    assert cache.samples[-1, :, 0].mean() > 0.02
    with Image.open("out.png") as picture:
        assert picture.size == (4 * 450, 600)


def test_json_has_each_frames_figures(studio):
    summary = studio.json(f"{DRAPE} -o out.obj --frames 1-3")
    assert summary["files"] == ["out.0001.obj", "out.0002.obj", "out.0003.obj"]
    assert [summary[key] for key in ("frames", "start", "end", "points", "crossings")] == [3, 1, 3, 49, 0]
    assert [report["substeps"] > 0 for report in summary["per_frame"]] == [False, True, True]
    assert 0 < sum(report["seconds"] for report in summary["per_frame"]) < summary["seconds"] + 0.001
    assert summary["stretch"] == max(report["stretch"] for report in summary["per_frame"]) < 0.05


def test_crossings_are_told(studio):
    studio.write("sunk.obj", studio.cape, [(studio.cape.points - [0, 0.51, 0]) @ TO_Z_UP + [0, 0.52, 0.1]])
    result = studio.call("drape sunk.obj --on box.obj --frames 1-2 -o out.pc2")
    assert "edges at frame" in result.out
    assert "edges pass through a face at the start frame, 1, on nClothShape1 at sunk.vtx[" in result.err
    places = studio.json("drape sunk.obj --on box.obj --frames 1-2 -o out.pc2")["start_crossings"]
    assert len(places) >= 7
    assert places == cmds.crossings(time=1)


def test_the_summary_notes_each_cheaper_kind_of_contact(studio):
    line = f"{DRAPE} --frames 1-1 -o out.pc2"
    assert studio.json(line)["may_cross"] == []
    result = studio.call(f"{line} --set nClothShape1.selfCollisionFlag=VertexFace")
    assert "may cross" in result.out.splitlines()[-1]
    assert "nClothShape1.selfCollisionFlag" in result.out.splitlines()[-1]
    assert "Warning" not in result.err
    assert studio.json(f"{line} --set nRigidShape1.clst=0.5")["may_cross"] == ["nRigidShape1.collideStrength"]
    edits = "--set nClothShape1.bsc=on --set nClothShape1.cofl=Edge --set nRigidShape1.useZones=on"
    assert studio.json(f"{line} {edits}")["may_cross"] == [
        "nClothShape1.collisionFlag",
        "nClothShape1.ballSelfCollide",
        "nRigidShape1.useZones",
    ]


def test_each_garment_is_half_a_layer_further_out_and_all_are_in_range(studio):
    for index in range(10):
        studio.write(f"coat{index}.obj", studio.cape, [studio.cape.points + np.array([0, 0.02 * index, 0])])
    coats = " ".join(f"coat{index}.obj" for index in range(10))
    studio.json(f"drape {coats} --on box.obj --frames 1-1 -o out.usdc --set nClothShape1.collisionGroup=1,on")
    layers = [cmds.getAttr(f"nClothShape{index + 1}.collisionLayer") for index in range(10)]
    assert layers == [0.5 * index for index in range(10)]
    assert cmds.getAttr("nucleus1.collisionLayerRange") > layers[-1]
    assert cmds.getAttr("nClothShape1.collisionGroup") == "1,on"


@pytest.mark.parametrize(
    ("header", "frames", "start", "count"),
    [
        (1001, "", 1001, 6),
        (1001, "--frames 1001-1006", 1001, 6),
        (1001, "--frames 1001-1004", 1001, 4),
        (1, "--frames 1001-1006", 1001, 6),
        (1, "--frames 1001-1003", 1001, 3),
        (0, "--frames 1-6", 1, 6),
        (1, "--frames -10--5", -10, 6),
    ],
)
def test_frame_numbers_do_not_change_the_motion(studio, header, frames, start, count):
    expected = draped(studio, DRAPE).samples
    studio.write("slide.pc2", studio.box, studio.slide, start=header)
    cache = draped(studio, f"{DRAPE} {frames}")
    assert cache.start == start
    np.testing.assert_array_equal(cache.samples, expected[:count])


@pytest.mark.parametrize(
    ("frames", "notice", "first_pose"),
    [
        ("3-5", "must fit the body as it is then", 2),
        ("0-2", "holds still until then", 0),
        ("1-7", "holds still after that", 0),
        ("11-12", "played from frame 11 instead", 0),
    ],
)
def test_a_range_unlike_the_motions_is_explained(studio, frames, notice, first_pose):
    assert notice in studio.call(f"{DRAPE} --frames {frames} -o out.pc2").err
    np.testing.assert_array_equal(read_point_cache("out.pc2").samples[0], studio.cape.points)
    np.testing.assert_allclose(cmds.points("box"), studio.slide[first_pose], atol=1e-7)


@pytest.mark.parametrize(
    ("options", "matrix"), [("--units centimetres", 100 * np.eye(3)), ("--up-axis Z", TO_Z_UP)]
)
def test_a_point_cache_is_in_the_garments_unit_and_axes(studio, options, matrix):
    expected = draped(studio, DRAPE).samples
    studio.write("cape.obj", studio.cape, through=matrix)
    studio.write("box.obj", studio.box, through=matrix)
    studio.write("slide.pc2", studio.box, studio.slide, through=matrix)
    samples = draped(studio, f"{DRAPE} {options}").samples
    np.testing.assert_allclose(samples @ np.linalg.inv(matrix), expected, atol=2e-3)


def test_options_speak_only_for_the_files_that_declare_nothing(studio):
    studio.write("cape.obj", studio.cape, through=100 * np.eye(3))
    studio.write("box.usda", studio.box, studio.slide, start=101, fps=30)
    summary = studio.json("drape cape.obj --on box.usda --units cm -o out.usda")
    assert summary["origins"] == {"unit": "given", "up_axis": "assumed", "fps": "from box.usda"}
    written = read_geometry("out.usda")
    assert (written.metres_per_unit, written.fps, written.meshes[0].cache.start) == (0.01, 30, 101)
    assert 50 < written.meshes[0].cache.samples[-1, :, 1].min() < 51


def test_options_overrule_files_that_all_declare(studio):
    studio.write("cape.usda", studio.cape, metres_per_unit=0.01)
    studio.write("box.usda", studio.box, studio.slide, metres_per_unit=0.01)
    assert studio.json("drape cape.usda --on box.usda --units m --fps 30 -o out.usda")["frames"] == 6
    written = read_geometry("out.usda")
    assert (written.metres_per_unit, written.fps) == (1, 30)
    np.testing.assert_array_equal(written.meshes[0].mesh.points, studio.cape.points)


def test_a_body_in_another_unit_draws_a_warning(studio):
    studio.write("giant.obj", studio.box, through=100 * np.eye(3))
    result = studio.call("drape cape.obj --on giant.obj --frames 1-1 -o out.pc2")
    assert "Warning: giant.obj: the body is 100 m across and the cloth 0.3 m." in result.err


def test_several_garments_keep_their_order_and_take_settings(studio):
    studio.write("coat.obj", studio.cape, [studio.cape.points + np.array([0, 0.02, 0])])
    edits = "--set fabric2.density=0.4 --set nCloth*.friction=0.25 --set nucleus1.gravityDirection=0,-2,0"
    studio.json(
        f"drape cape.obj coat.obj --on box.obj --frames 1-2 --fabric silk --quality draft {edits} "
        "--set nucleus1.usePlane=on -o out.usdc"
    )
    assert [item.name for item in read_geometry("out.usdc").meshes] == ["cape", "coat"]
    expected = {
        "fabric1.density": 0.06,
        "fabric2.density": 0.4,
        "nClothShape1.friction": 0.25,
        "nClothShape2.friction": 0.25,
        "nRigidShape1.friction": 0.5,
        "nucleus1.gravityDirectionY": -2,
        "nucleus1.usePlane": 1,
    }
    assert {plug: float(cmds.getAttr(plug)) for plug in expected} == pytest.approx(expected)
    assert cmds.getAttr("nucleus1.solverQuality", asString=True) == "draft"


def test_a_saved_scene_runs_to_the_same_bytes_whole_or_in_part(studio):
    expected = draped(studio, f"{DRAPE} --frames 1001-1006 --save-scene shot.dgs").samples
    np.testing.assert_array_equal(draped(studio, "run shot.dgs").samples, expected)
    np.testing.assert_array_equal(draped(studio, "run shot.dgs --frames 1004-1005").samples, expected[3:5])
    weightless = draped(studio, "run shot.dgs --set nucleus1.gravity=0").samples
    assert weightless[-1, :, 1].mean() == pytest.approx(0.51, abs=1e-3)


def test_the_demo_leaves_its_inputs_a_scene_a_cache_and_a_picture(studio):
    summary = studio.json("demo -o shots/first --frames 1-2")
    assert 5_000 < summary["points"] < 10_000
    assert summary["crossings"] == 0
    assert sorted(path.name for path in Path("shots/first").iterdir()) == [
        "dance.pc2",
        "mannequin.obj",
        *(f"sundress.{extension}" for extension in ("dgs", "obj", "png", "usdc")),
    ]


def test_a_lower_resolution_is_solved_and_the_whole_garment_is_written(studio):
    assert studio.json(f"{DRAPE} --resolution 50 --frames 1-2 -o out.pc2")["points"] == 49
    assert cmds.getAttr("nClothShape1.simulationResolution", asString=True) == "50%"
    result = studio.call(f"{DRAPE} --resolution 40 -o out.pc2")
    assert result.status == 1
    assert "give full, 50, 33 or 25" in result.err
