import json
from pathlib import Path

import av
import pytest

from dgsim import cmds
from dgsim.formats import picture


@pytest.fixture
def shot(studio, scene):
    cmds.currentUnit(time="pal")
    cmds.nCloth(cmds.polyPlane(sx=2, sy=2)[0])
    cmds.playbackOptions(max=4)
    cmds.file("shot.dgs", save=True)
    return studio


def test_playblast_writes_the_frames_asked_for_at_the_scenes_rate(shot):
    facts = shot.json("playblast shot.dgs -o shot.mp4 --frames 2-4 --size 48x32")
    with av.open("shot.mp4") as movie:
        assert movie.streams.video[0].average_rate == facts["fps"] == 25
        assert [(frame.width, frame.height) for frame in movie.decode(video=0)] == [(48, 32)] * 3
    assert (facts["files"], facts["start"], facts["end"]) == (["shot.mp4"], 2, 4)


def test_ctrl_c_keeps_the_frames_that_were_drawn(shot, monkeypatch):
    drawn, render = [], picture.render

    def interrupted(*meshes, **camera):
        if len(drawn) == 2:
            raise KeyboardInterrupt
        drawn.append(render(*meshes, **camera))
        return drawn[-1]

    monkeypatch.setattr(picture, "render", interrupted)
    result = shot.call("playblast shot.dgs -o shot.mp4 --size 16x16 --set nucleus1.enable=off")
    assert result.status == 130 and "shot.mp4 keeps frames 1 to 2." in result.err
    with av.open("shot.mp4") as movie:
        assert len(list(movie.decode(video=0))) == 2


@pytest.mark.parametrize("options", ["--size big", "--size 0x9", "--elevation 99", "--set nope.tx=1"])
def test_a_bad_option_is_one_plain_message(shot, options):
    result = shot.call(f"playblast shot.dgs -o shot.mp4 {options}")
    assert result.status == 1 and result.err.startswith("Error: ") and result.err.count("\n") == 1
    assert not Path("shot.mp4").exists()


def test_the_status_of_check_tells_warnings_from_errors(shot):
    sound = shot.call("check shot.dgs")
    assert sound.status == 0 and "nothing wrong" in sound.out and "for 3 frames" in sound.out
    thick = shot.call("check shot.dgs --timed-frames 0 --set nClothShape1.thickness=0.4")
    assert thick.status == 2 and "Warning: nClothShape1.thickness is 0.4" in thick.out
    assert "Set it to about 0.075" in thick.out
    failing = shot.call("check shot.dgs --set nucleus1.subSteps=5000 --json")
    assert failing.status == 1 and json.loads(failing.out)["cost"] is None


def test_check_names_a_missing_plugin_until_it_is_loaded(studio, scene):
    Path("gadgets.py").write_text(
        "from dgsim.graph import Node\nclass Gadget(Node, type_name='checkedGadget'):\n    'A gadget.'\n"
    )
    cmds.loadPlugin("gadgets.py")
    cmds.createNode("checkedGadget", name="gadget")
    cmds.file("shot.dgs", save=True)
    cmds.unloadPlugin("gadgets", force=True)
    result = studio.call("check shot.dgs")
    assert (result.status, result.err) == (1, "")
    assert "gadget has no effect, as the plug-in 'gadgets' is not loaded" in result.out
    assert studio.call("check shot.dgs --plugin gadgets.py").status == 0
    cmds.unloadPlugin("gadgets", force=True)
