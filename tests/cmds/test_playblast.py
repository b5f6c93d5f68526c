from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import dgsim
from dgsim import DgsimError, cmds
from dgsim.base.errors import SimulationError


@pytest.fixture(autouse=True)
def cloth(scene, tmp_path, monkeypatch):
    """Frames 1 to 3 of a sheet that is not simulated, and flies to the right."""
    monkeypatch.chdir(tmp_path)
    sheet = cmds.polyPlane(sx=2, sy=2, name="sheet")[0]
    cmds.setKeyframe(sheet, attribute="tx", time=1, value=0)
    cmds.setKeyframe(sheet, attribute="tx", time=3, value=4)
    cmds.setAttr(f"{cmds.nCloth(sheet)}.isDynamic", False)
    cmds.playbackOptions(min=1, max=3)


def blast(**flags):
    cmds.playblast(f="shot", fmt="image", wh=(64, 32), az=0, el=60, orn=False, fo=True, **flags)
    return np.array([np.array(Image.open(path), int) for path in sorted(Path().glob("shot.*.png"))])


def is_cloth(pictures):
    return pictures[..., 0] > pictures[..., 1] + 50


def test_one_steady_camera_holds_the_whole_motion(scene):
    before = scene.time, scene.last_edit
    seen = is_cloth(blast())
    middles = [np.nonzero(frame)[1].mean() for frame in seen]
    assert middles[0] < 16 and middles[1] == pytest.approx(31.5, abs=1) and middles[2] > 48
    assert not seen[:, :, [0, -1]].any() and not seen[:, [0, -1]].any()
    assert (scene.time, scene.last_edit) == before


def test_hidden_objects_are_left_out_frame_by_frame():
    alone = blast()
    group = cmds.createNode("transform")
    cmds.parent(cmds.polyCube(w=9)[0], group)
    cmds.setAttr(f"{group}.visibility", False)
    assert (blast() == alone).all()
    for frame, shown in enumerate([1, 0, 1], 1):
        cmds.setKeyframe("sheet", attribute="visibility", time=frame, value=shown)
    assert is_cloth(blast()).any((1, 2)).tolist() == [True, False, True]


def test_a_file_is_replaced_only_when_that_is_asked_for():
    assert cmds.playblast("shot", st=2, et=2, w=64, h=32, p=50, fmt="image", fp=2) == "shot.##.png"
    assert Image.open("shot.02.png").size == (32, 16)
    with pytest.raises(DgsimError, match=r"shot\.02\.png exists"):
        cmds.playblast("shot.##.png")


def test_the_frames_before_a_failure_are_drawn():
    cmds.setAttr("nClothShape1.isDynamic", True)
    cmds.setKeyframe("nucleus1", attribute="subSteps", time=2, value=3)
    cmds.setKeyframe("nucleus1", attribute="subSteps", time=3, value=5000)
    with pytest.raises(SimulationError, match=r"Frame 3: .* keeps frames 1 to 2\."):
        blast()
    assert len(list(Path().glob("*.png"))) == 2


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"f": None}, "give a filename"),
        ({"f": "shot.gif"}, "this extension"),
        ({"f": "a/b/shot.png"}, "does not exist"),
        ({"fmt": "image"}, "does not fit"),
        ({"wh": "big"}, "two numbers"),
        ({"wh": (0, 5)}, "picture size"),
        ({"el": 100}, "elevation"),
        ({"st": 4}, "no whole frame"),
        ({"qlt": 101}, "quality"),
    ],
)
def test_a_bad_flag_writes_nothing(flags, message):
    with pytest.raises(DgsimError, match=message):
        cmds.playblast(**{"f": "shot.mp4", **flags})
    assert not list(Path().iterdir())


def test_a_scene_with_nothing_visible_is_refused():
    dgsim.node("sheet")["visibility"] = False
    with pytest.raises(DgsimError, match="no mesh is visible"):
        blast()


def test_strands_are_drawn_as_wide_as_they_are_and_where_they_fall():
    cmds.file(new=True, force=True)
    rope = cmds.nStrands(cmds.createCurves([np.linspace((-0.5, 0, 0), (0.5, 0, 0), 5)]))
    cmds.setAttr(f"{rope}.radius", 0.05)
    cmds.playblast(f="rope", fmt="image", wh=(192, 192), az=0, el=0, orn=False, st=1, et=5)
    first, last = (is_cloth(np.array(Image.open(f"rope.{frame:04}.png"), int)) for frame in (1, 5))
    metre = first.any(0).sum() / 1.1  # with its round ends
    assert first[:, 96].sum() / metre == pytest.approx(0.1, rel=0.2)
    fall = np.nonzero(last[:, 96])[0].mean() - np.nonzero(first[:, 96])[0].mean()
    assert fall / metre == pytest.approx(9.8 / 2 * (4 / 24) ** 2, rel=0.2)
