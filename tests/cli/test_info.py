from pathlib import Path

import pytest

from dgsim import cmds


@pytest.mark.parametrize(("name", "totals"), [("cape.obj", [49, 36, 0, 1]), ("slide.pc2", [8, 0, 0, 6])])
def test_totals(studio, name, totals):
    facts = studio.json(f"info {name}")
    assert [facts[key] for key in ("points", "faces", "curves", "frames")] == totals


def test_the_table_says_what_a_file_declares(studio):
    studio.write("box.usda", studio.box, studio.slide, start=1001, fps=30, metres_per_unit=0.01)
    assert studio.call("info box.usda").out.splitlines() == [
        "Format   USD",
        "Points   8",
        "Faces    6",
        "Frames   6, from 1001 to 1006",
        "Bounds   x -0.5 to 0.5, y -0.5 to 0.5, z -0.5 to 0.5",
        "Unit     0.01 m",
        "Up axis  Y",
        "Rate     30 frames/s",
        "Objects  box",
    ]
    assert studio.call("info box.obj").out.count("not declared") == 3


def test_a_scene_counts_each_object_once_and_names_its_nodes(studio):
    cmds.file(new=True, force=True)
    cmds.file("empty.dgs", save=True)
    cmds.nCloth(cmds.importGeometry("cape.obj"))
    cmds.nRigid(cmds.importGeometry("box.obj"))
    cmds.playbackOptions(minTime=5, maxTime=9)
    cmds.file("shot.dgs", save=True)
    facts = studio.json("info shot.dgs")
    assert (facts["points"], facts["faces"], facts["frames"]) == (57, 42, 5)
    assert facts["nodes"]["nCloth"] == ["nClothShape1"]
    assert "nRigidShape1" in studio.call("info shot.dgs").out
    assert studio.json("info empty.dgs")["points"] == 0


def test_a_scene_counts_its_curves(studio):
    facts = studio.json(f"info {Path(__file__).parents[1] / 'scene/samples/curves_v1.dgs'}")
    assert [facts[key] for key in ("points", "faces", "curves")] == [8, 0, 3]
