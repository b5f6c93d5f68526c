"""`drape` on a character's file: picking meshes and takes, and pins that follow skinning or the body."""

import numpy as np
import pytest
from formats.gltf_files import Gltf, about_z

from dgsim import cmds
from dgsim.formats import read_geometry
from dgsim.geometry.build import build_mesh
from dgsim.geometry.primitives import cube, plane
from dgsim.geometry.triangulate import triangulate

SHEET = plane(0.3, 0.3, 4, 4)
EDGE = SHEET.points[:, 2] < -0.14


@pytest.fixture
def hero(studio, tmp_path):
    """A box with two sheets above it, skinned to one joint. "tilt" turns that by 2 degrees a frame."""
    file = Gltf()
    joint = file.add("nodes", name="hip")
    skin, material = file.add("skins", joints=[joint]), file.add("materials", name="silk")

    def part(name, mesh, lift, **extra):
        count = len(mesh.points)
        own = {"JOINTS_0": file.array(np.zeros((count, 4)), "uint8"), **extra}
        own["WEIGHTS_0"] = file.array(np.tile([1, 0, 0, 0], (count, 1)))
        points = mesh.points + np.array([0, lift, 0])
        primitive = file.primitive(
            points, mesh.topology.indices[triangulate(mesh)[0]], own, material=material
        )
        return file.shown(primitive, name=name, skin=skin)

    paint = {"COLOR_0": file.array(np.outer(EDGE, [0, 1, 0]))}
    clothes = [part("coat", SHEET, 0.9, **paint), part("vest é", SHEET, 0.7, **paint)]
    parts = [part("body", cube(), 0), file.add("nodes", name="clothes", children=clothes)]
    file.add("nodes", name="hero", children=[joint, *parts, part("prop", cube(), -3)])
    file.clip(joint, "translation", [0, 2 / 24], [[0, 0, 0], [0.01, 0, 0]], name="idle")
    file.clip(joint, "rotation", [1 / 24, 5 / 24], [about_z(0), about_z(8)], name="tilt")
    return file.save(tmp_path / "hero.glb")


def tilted(points, degrees):
    c, s = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return points @ np.array([[c, s, 0], [-s, c, 0], [0, 0, 1]])


def test_skinned_garments_in_the_bodys_file_drive_their_pins(studio, hero):
    picks = "--garment-mesh vest* --garment-mesh coat --body-mesh body --take tilt"
    studio.json(f"drape hero.glb --on hero.glb {picks} --pin COLOR_0.G -o out.usdc")
    assert [cmds.getAttr(f"{cloth}.collisionLayer") for cloth in cmds.ls(type="nCloth")] == [0, 0.5]
    assert (len(cmds.ls(type="nRigid")), cmds.ls(type="wrap")) == (1, [])
    vest, coat = read_geometry("out.usdc").meshes
    assert (vest.path, coat.path) == ("hero/clothes/vest é", "hero/clothes/coat")
    for item in vest, coat:
        first, *_, last = item.cache.samples
        assert (item.cache.start, len(item.cache.samples)) == (1, 5)
        np.testing.assert_allclose(last[EDGE], tilted(first, 8)[EDGE], atol=1e-5)
        assert (last - tilted(first, 8))[:, 1].min() < -0.05


def test_a_finer_step_poses_the_skeleton_between_frames(studio, hero):
    picks = "--garment-mesh coat --body-mesh body --take tilt"
    studio.json(f"drape hero.glb --on hero.glb {picks} --pin COLOR_0.G --step 0.5 --frames 1-2 -o out.usdc")
    first, between, _ = read_geometry("out.usdc").meshes[0].cache.samples
    np.testing.assert_allclose(between[EDGE], tilted(first, 1)[EDGE], atol=1e-5)  # a chord is 1.4e-4 off


def test_the_body_is_the_rest_of_the_file_and_unheld_skinning_is_pointed_out(studio, hero):
    result = studio.call("drape hero.glb --on ./hero.glb --garment-mesh clothes -o out.pc2")
    assert result.status == 0 and "only with --pin or --follow" in result.err
    assert (len(cmds.ls(type="nCloth")), len(cmds.ls(type="nRigid"))) == (2, 2)


def test_the_pins_of_an_unskinned_garment_take_the_bodys_motion(studio, hero):
    flag = SHEET.with_points(SHEET.points[:, [0, 2, 1]] + np.array([0, 0.3, 0.53]))
    studio.write("flag.obj", flag)
    studio.json("drape flag.obj --on hero.glb --body-mesh body --take tilt --pin top -o out.usdc")
    top, last = flag.points[:, 1] > 0.44, read_geometry("out.usdc").meshes[0].cache.samples[-1]
    np.testing.assert_allclose(last[top], tilted(flag.points, 8)[top], atol=1e-4)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("hero.glb --on hero.glb", "--garment-mesh: hero/body, hero/clothes/coat"),
        ("hero.glb --on hero.glb --garment-mesh cot", "Did you mean 'coat'"),
        ("cape.obj --on hero.glb --garment-mesh coat", "no object 'coat'; pick from cape"),
        ("cape.obj --on hero.glb --body-mesh leg*", "no object 'leg*'; pick from hero/body"),
        ("cape.obj --on hero.glb --take run", "no take 'run'; pick from idle, tilt"),
        ("cape.obj --on box.obj --take run", "it has no takes"),
        ("hero.glb --on box.obj --pin hem", "use 'top', 'silk', 'COLOR_0'"),
    ],
)
def test_a_wrong_name_lists_the_right_ones(studio, hero, line, message):
    result = studio.call(f"drape {line} -o out.pc2")
    assert result.status and message in " ".join(result.err.split())


def test_info_lists_takes_and_objects(studio, hero):
    assert studio.call("info hero.glb").out.splitlines()[-2:] == [
        "Takes    idle, tilt",
        "Objects  hero/body, hero/clothes/coat, hero/clothes/vest é, hero/prop",
    ]


def test_the_take_step_and_rate_stay_editable_and_are_saved(studio, hero):
    cmds.file(new=True, force=True)
    cmds.currentUnit(linear="cm", time=48)
    coat, vest = cmds.importGeometry(hero, meshes="clothes", take="tilt")
    assert cmds.listRelatives(coat, parent=True, fullPath=True) == ["|hero|clothes"]
    assert cmds.getAttr(f"{vest}.exportName") == "vest é"
    cmds.file(rename="a.dgs")
    cmds.file(save=True)
    cmds.file("a.dgs", open=True, force=True)
    player, modelled = cmds.ls(type="pointCache")[0], 100 * SHEET.points + np.array([0, 90, 0])

    def miss(frame, expected):
        cmds.currentTime(frame)
        return np.abs(cmds.points(coat) - expected).max()

    assert miss(10, tilted(modelled, 8)) < 1e-4 < 1e-3 < miss(2.5, tilted(modelled, 0.5))
    cmds.setAttr(f"{player}.sampleStep", 0.5)
    assert miss(2.5, tilted(modelled, 0.5)) < 1e-4
    cmds.setAttr(f"{player}.frameRate", 24)
    assert miss(3, tilted(modelled, 4)) < 1e-4
    cmds.setAttr(f"{player}.take", "idle", type="string")
    assert miss(2, modelled + np.array([1, 0, 0])) < 1e-4


def skirt(around=40, down=12):
    """For the figure's bind pose: an oval cone from its waist to its knees."""
    turn, drop = np.meshgrid(np.linspace(0, 2 * np.pi, around, endpoint=False), np.linspace(0, 1, down + 1))
    wide, deep = 0.135 + 0.13 * drop**0.7, 0.118 + 0.13 * drop**0.7
    points = np.stack([wide * np.cos(turn), 0.76 - 0.38 * drop, 0.005 + deep * np.sin(turn)], axis=-1)
    grid = np.arange(turn.size).reshape(turn.shape)
    beside = np.roll(grid, -1, axis=1)
    faces = np.stack([grid[:-1], beside[:-1], beside[1:], grid[1:]], axis=-1)
    return build_mesh(points.reshape(-1, 3), faces.reshape(-1, 4), source="skirt")


@pytest.mark.slow
def test_a_skirt_walks_with_a_real_character_from_one_command(studio, shared_data):
    character = shared_data / "gltf/CesiumMan.glb"
    studio.write("skirt.obj", modelled := skirt())
    studio.json(f"drape skirt.obj --on {character} --pin top --preroll 12 -o skirt.usdc")
    cloth, body = (read_geometry(path).meshes[0] for path in ("skirt.usdc", character))
    worn, (a, b) = cloth.cache.samples[:], modelled.topology.sides.T
    assert (cloth.cache.start, len(worn)) == (1, 48)
    stretch = np.linalg.norm(worn[:, a] - worn[:, b], axis=2)
    stretch /= np.linalg.norm(modelled.points[a] - modelled.points[b], axis=1)
    assert np.percentile(stretch, 95, axis=1).max() < 1.05
    waist, hem = worn[:, :40].mean(1), worn[:, -40:].mean(1)
    belt = body.cache.samples[:, np.abs(body.skin.points - (0, 0.74, 0)).max(1) < 0.13].mean(1)
    assert np.ptp(waist - belt, axis=0).max() < 0.03 < np.ptp(waist[:, 1])
    assert (waist - hem)[:, 1].min() > 0.25  # of 0.38, so it never rides up
