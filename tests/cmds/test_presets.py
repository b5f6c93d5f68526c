import csv
import json
from pathlib import Path

import numpy as np
import pytest

import dgsim
from dgsim import DgsimError, DgsimWarning, cmds

SAMPLE = Path(__file__).parents[1] / "scene" / "samples" / "felt_v1.json"


@pytest.fixture(autouse=True)
def two_cloths(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DGSIM_PRESET_PATH", str(tmp_path / "library"))
    for name in ("a", "b"):
        cmds.nCloth(cmds.polyPlane(name=name, sx=4, sy=4)[0])


def settings(name):
    node = dgsim.node(name)
    numbers = [
        part for part in node.schema.roots if part.family == "number" and part.input and not part.array
    ]
    return {part.name: node[part.name].get() for part in numbers}


def test_the_built_in_presets_have_mayas_figures(shared_data):
    with (shared_data.parent / "maya" / "presets.tsv").open() as table:
        rows = {row.pop("preset"): row for row in csv.DictReader(table, delimiter="\t")}
    assert cmds.listPresets("a") == list(rows)
    for name, row in rows.items():
        cmds.applyPreset("a", name)
        known = {key: float(text) for key, text in row.items() if text and key != "evidence"}
        assert {key: cmds.getAttr(f"nClothShape1.{key}") for key in known} == known


def test_a_preset_does_not_depend_on_the_one_before_and_is_one_undo_step():
    cmds.fabric("a", "denim")
    for name in cmds.listPresets():
        cmds.applyPreset("a", name)
        before = settings("nClothShape1")
        assert cmds.applyPreset(["a", "b"], "Heavy Denim") == ["nClothShape1", "nClothShape2"]
        assert settings("nClothShape1") == settings("nClothShape2")
        cmds.undo()
        assert settings("nClothShape1") == before
    assert cmds.ls(type="fabric") == []


def test_a_cloth_takes_a_fabrics_name_and_a_blend_goes_part_of_the_way():
    cmds.select("a")
    cmds.applyPreset("denim")
    assert cmds.getAttr("fabric1.density") == 0.324
    cmds.applyPreset("b", "heavyDenim", blend=0.25)
    assert cmds.getAttr("nClothShape2.stretchResistance") == 20 + 0.25 * (50 - 20)
    assert cmds.getAttr("nClothShape2.scalingRelation") == 0


def test_locked_and_keyed_plugs_are_left_with_a_warning():
    cmds.setAttr("nClothShape1.pointMass", lock=True)
    cmds.setKeyframe("nClothShape1.friction")
    with pytest.warns(DgsimWarning, match="burlap leaves nClothShape1.friction, pointMass alone"):
        cmds.applyPreset("a", "burlap")
    values = settings("nClothShape1")
    assert (values["pointMass"], values["friction"], values["bendResistance"]) == (1, 0.1, 3)


def test_a_saved_cloth_comes_back_with_its_fabric_and_leaves_maps_alone():
    cmds.applyPreset("a", "burlap")
    cmds.fabric("a", "silk", bend=3e-6)
    assert cmds.savePreset("a", "my sack") == str(Path("library/nCloth/my sack.json").resolve())
    assert cmds.listPresets("nCloth")[-1] == "my sack"
    cmds.setAttr("nClothShape2.bendMapType", 1)
    cmds.setAttr("nClothShape2.bendPerVertex", np.ones(25))
    cmds.applyPreset("b", "mySack")
    assert settings("nClothShape2") == settings("nClothShape1") | {"bendMapType": 1}
    assert settings("fabric2") == settings("fabric1")


@pytest.mark.parametrize("kind", dgsim.node_types(), ids=lambda kind: kind.type_name)
def test_any_nodes_preset_is_saved_and_applied(kind):
    node = "time1" if kind.singleton else cmds.createNode(kind.type_name)
    path = cmds.savePreset(node, "one.json")
    assert json.loads(Path(path).read_text("utf-8"))["type"] == kind.type_name
    assert cmds.applyPreset(node, path) == node


def test_chosen_attributes_are_saved_alone_and_ones_own_name_wins():
    cmds.setAttr("nucleus1.gravityDirection", 1, 0, 0)
    cmds.savePreset("nucleus1", "sideways", attributes=["grdi"])
    other = dgsim.create_node("nucleus", gravity=2)
    cmds.applyPreset(other, "sideways")
    assert (other["gravityDirection"].get(), other["gravity"].get()) == ((1, 0, 0), 2)
    cmds.savePreset(cmds.fabric("a", density=0.07), "silk")
    cmds.applyPreset(cmds.fabric("b"), "silk")
    assert cmds.getAttr("fabric2.density") == 0.07


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_version_1_file_is_applied_in_the_scenes_unit(encoding):
    Path("felt.json").write_text(SAMPLE.read_text("utf-8"), encoding, newline="\r\n")
    cmds.applyPreset("a", "felt.json")
    values = settings("nClothShape1")
    assert [values[name] for name in ("thickness", "friction", "selfCollide")] == [0.002, 0.9, False]
    assert cmds.getAttr("nClothShape1.collisionGroup") == "feutre épais"
    assert cmds.getAttr("fabric1.density") == 0.45


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "version 2 .* upgrade dgsim"),
        ('"version": 1,', "", "'version'"),
        ("dgsim preset", "other", "'format' is not 'dgsim preset'"),
        ("0.9,", "0,9,", "line 8: it is not JSON"),
        ("0.9", "NaN", "friction cannot be nan"),
        ("0.45", "-1", "density cannot be -1"),
        ("friction", "frction", "Did you mean 'friction'"),
        ("friction", "thickness", "'thickness' twice"),
        ("friction", "inputMesh", "inputMesh cannot be set by a preset"),
        ('"fabric"', '"fabrics"', "unknown key 'fabrics'"),
        ("0.01", "0", "'metres_per_unit' to be above 0"),
        ("0.01", "null", "'metres_per_unit' to be above 0"),
        ("nCloth", "nucleus", "for nucleus nodes"),
    ],
)
def test_a_bad_file_is_named_and_changes_nothing(old, new, message):
    Path("felt.json").write_text(SAMPLE.read_text("utf-8").replace(old, new), "utf-8")
    before = settings("nClothShape1")
    with pytest.raises(DgsimError, match=rf"felt\.json.*{message}"):
        cmds.applyPreset("a", "felt.json")
    assert settings("nClothShape1") == before
    assert cmds.ls(type="fabric") == []


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("applyPreset('a', 'berlap')", "Did you mean 'burlap'"),
        ("applyPreset('nucleus1', 'silk')", "no nucleus preset 'silk'"),
        ("applyPreset('a', 'silk', blend=2)", "from 0 to 1"),
        ("applyPreset('a', 'gone.json')", "no such file"),
        ("savePreset('a', '../up')", "cannot name a preset"),
        ("savePreset('a', 'mine', attributes='inputMesh')", "cannot go in a preset"),
    ],
)
def test_a_bad_call_gets_a_remedy(call, message):
    with pytest.raises(DgsimError, match=message):
        eval(f"cmds.{call}")
