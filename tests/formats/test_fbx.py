"""What FBX files mean, against geometry and against Blender."""

from pathlib import Path

import numpy as np
import pytest
from formats.fbx_files import SQUARE, Fbx, array, layer, moved, properties
from scipy.spatial.transform import Rotation

from dgsim import DgsimError, DgsimWarning, cmds
from dgsim.formats import read_geometry, summarize
from dgsim.formats.contents import Reading

SAMPLES = Path(__file__).parent / "samples"
STRIP = np.array([[x, y, 0.0] for x in range(3) for y in range(2)])
STRIP_FACES = [(0, 2, 3, 1), (2, 4, 5), (2, 5, 3)]


def assert_near(actual, expected, within=1e-5):
    np.testing.assert_allclose(actual, expected, atol=within, rtol=0)


def turn(axes, degrees):
    return Rotation.from_euler(axes, degrees, degrees=True).apply


def read(file, folder, **asked):
    return {item.name: item for item in read_geometry(file.save(folder), Reading(**asked)).meshes}


def volume(mesh):
    quads = mesh.points[mesh.topology.indices.reshape(-1, 4)].astype(float)
    quads -= quads.mean((0, 1))
    return (np.linalg.det(quads[:, :3]) + np.linalg.det(quads[:, [0, 2, 3]])).sum() / 6


def test_a_character_moves_as_it_did_in_blender():
    file, blenders = read_geometry(SAMPLES / "character.fbx"), np.load(SAMPLES / "character_points.npz")
    assert (file.metres_per_unit, file.up_axis, file.fps, file.takes) == (0.01, "y", 25, ("Scene",))
    body, hat = file.meshes
    assert (body.name, hat.name, hat.parents) == ("body 体", "hat", ("rig", "bone0", "bone1", "bone2"))
    for item, expected in ((body, blenders["body"]), (hat, blenders["hat"])):
        assert (item.cache.start, item.cache.step, len(item.cache.samples)) == (1001, 1, 100)
        assert_near(
            item.cache.samples[blenders["frames"] - 1001], expected[..., [0, 2, 1]] * [1, 1, -1], 1e-3
        )
    assert volume(hat.mesh) == pytest.approx(20 * 20 * 40), "its faces look outwards, though it is mirrored"
    assert body.mesh.topology.groups["shirt"].vertices.tolist() == list(range(24, 54))

    skin = body.skin
    assert skin.skeleton.names == ["rig", "bone0", "bone1", "bone2"]
    assert skin.skeleton.parents.tolist() == [-1, 0, 1, 2]
    assert_near(skin.posed(skin.binds), skin.points)
    assert_near(skin.points[:, 1], np.linspace(0, 170, 9).repeat(6), 1e-3)
    assert_near(np.ptp(hat.skin.points[:, 1]), 20, 1e-3)  # level, on the unbent tube


def test_import_converts_a_characters_units_and_rate(scene):
    cmds.currentUnit(linear="m", time="pal")
    body, _ = cmds.importGeometry(SAMPLES / "character.fbx")
    cmds.currentTime(1060)
    expected = np.load(SAMPLES / "character_points.npz")["body"][3]
    assert_near(cmds.points(body), expected[:, [0, 2, 1]] * [0.01, 0.01, -0.01])


def test_polygons_uvs_colours_and_groups(tmp_path):
    file = Fbx()
    node = file.node("it&quot;s / ü")
    uvs = array("UV", STRIP[:, :2] / 2) + array("UVIndex", [0, 2, 3, 1, -1, -1, -1, 2, 5, 3, 0, 1])
    reds = np.ones((12, 4))
    reds[:, 0] = [0, 0, 0, 0, 0.3, 0.3, 0.3, 0.6, 0.6, 0.6, 0, 0]
    more = (
        array("Edges", [0, 1, 5])
        + layer("UV", "ByPolygonVertex", uvs)
        + layer("Color", "ByPolygonVertex", array("Colors", reds), indexed=False)
        + layer("Color", "ByVertice", array("Colors", np.eye(6, 4)), "paint", indexed=False, number=1)
        + layer("Material", "ByPolygon", array("Materials", [1, 0, 0, 1]))
        + layer("PolygonGroup", "ByPolygon", array("PolygonGroup", [7, 7, 3, 7]), indexed=False)
    )
    file.mesh(node, points=STRIP, faces=[*STRIP_FACES, (0, 1)], more=more)
    for name in ("silk", "wool", "unused"):
        file.add("Material", name, "", "", node)
    for name, part, members in (("pins", "Vertex", [1, 5]), ("hem", "Edge", [2]), ("patch", "Polygon", [1])):
        chosen = file.add("Collection", name, "SelectionSet")
        file.link(node, file.add("SelectionNode", name, "", array(f"{part}IndexArray", members), chosen))

    ((name, item),) = read(file, tmp_path).items()
    topology = item.mesh.topology
    assert name == 'it"s / ü' and item.cache is None and item.skin is None and item.mesh.is_sound
    assert_near(item.mesh.points, STRIP)
    assert topology.counts.tolist() == [4, 3, 3], "the loose edge is no face"
    assert topology.indices.tolist() == [corner for face in STRIP_FACES for corner in face]
    assert topology.uv_indices.tolist() == [0, 2, 3, 1, -1, -1, -1, 2, 5, 3]
    assert_near(topology.uvs, STRIP[:, :2] / 2)
    assert_near(topology.color_sets["colorSet1"][:, 0], [0, 0, 0.3, 0.3, 0.3, 0.45])
    assert_near(topology.color_sets["paint"], np.eye(6, 4))
    assert {name: group.vertices.tolist() for name, group in topology.groups.items()} == {
        "silk": [2, 3, 4, 5],
        "wool": [0, 1, 2, 3],
        "polygonGroup3": [2, 3, 5],
        "polygonGroup7": [0, 1, 2, 3, 4, 5],
        "pins": [1, 5],
        "hem": [4, 5],
        "patch": [2, 4, 5],
    }


def test_transforms_and_instances(tmp_path):
    file = Fbx()
    group = file.node(
        "group", Lcl_Translation=(10, 0, 0), Lcl_Scaling=(2, 3, 4), GeometricTranslation=(9, 9, 9)
    )
    tilted = {"Lcl_Rotation": (0, 0, 30), "Lcl_Translation": (1, 1, 0)}
    nodes = [
        file.node("sheared", group, **tilted),
        file.node("by axis", group, InheritType=0, **tilted),
        file.node("compensated", group, InheritType=2, **tilted),
        file.node("offset", Lcl_Rotation=(90, 0, 0), GeometricTranslation=(0, 5, 0)),
        file.node("pivoted", Lcl_Rotation=(0, 0, 90), RotationPivot=(1, 1, 0)),
        file.node(
            "ordered", Lcl_Rotation=(10, 20, 30), RotationOrder=5, PreRotation=(0, 40, 0), RotationActive=1
        ),
        file.node("mirrored", Lcl_Scaling=(-1, 1, 1)),
    ]
    file.mesh(*nodes)
    tilt, scale, place = turn("z", 30), np.array([2, 3, 4]), np.array([12, 3, 0])
    expected = {
        "sheared": tilt(SQUARE) * scale + place,
        "by axis": tilt(SQUARE * scale) + place,
        "compensated": tilt(SQUARE) + place,
        "offset": turn("x", 90)(SQUARE + np.array([0, 5, 0])),
        "pivoted": turn("z", 90)(SQUARE - SQUARE[2]) + SQUARE[2],
        "ordered": turn("y", 40)(turn("zyx", (30, 20, 10))(SQUARE)),
        "mirrored": SQUARE * [-1, 1, 1],
    }
    found = read(file, tmp_path)
    assert list(found) == list(expected)
    for name, points in expected.items():
        assert_near(found[name].mesh.points, points)
    assert found["sheared"].parents == ("group",)
    assert found["mirrored"].mesh.topology.indices.tolist() == [0, 3, 2, 1]


@pytest.mark.parametrize(
    ("right", "up", "front", "declared", "expected", "corners"),
    [
        ("+x", "+z", "-y", "z", (1, 2, 3), [0, 1, 2, 3]),
        ("+y", "+z", "+x", "y", (2, 3, 1), [0, 1, 2, 3]),
        ("+x", "+y", "-z", "y", (1, 2, -3), [0, 3, 2, 1]),
    ],
)
def test_axes_and_units(tmp_path, right, up, front, declared, expected, corners):
    settings = {}
    for name, (sign, axis) in {"CoordAxis": right, "UpAxis": up, "FrontAxis": front}.items():
        settings |= {name: "xyz".index(axis), f"{name}Sign": int(f"{sign}1")}
    file = Fbx(UnitScaleFactor=2.54, **settings)
    file.mesh(file.node("square", Lcl_Translation=(1, 2, 3)))
    found = read_geometry(file.save(tmp_path))
    assert (found.up_axis, found.metres_per_unit) == (declared, pytest.approx(0.0254))
    assert_near(found.meshes[0].mesh.points[0], expected)
    assert found.meshes[0].mesh.topology.indices.tolist() == corners


def test_takes_and_steps(tmp_path):
    file = Fbx()
    cart = file.node("cart")
    file.mesh(file.node("load", cart), file.node("ground"))
    file.take("empty", 1, 50)
    file.key(file.take("roll", 1001, 1003), cart, "Lcl Rotation", {1001: (0, 0, 0), 1003: (0, 0, 160)})
    file.key(file.take("lift"), cart, "Lcl Translation", {-2: (0, 0, 0), 2: (0, 8, 0)})

    found = read(file, tmp_path, step=0.25)
    rolled = found["load"].cache
    assert (rolled.start, rolled.step) == (1001, 0.25) and found["ground"].cache is None
    assert_near(rolled.samples, [turn("z", angle)(SQUARE) for angle in range(0, 161, 20)])
    lifted = read(file, tmp_path, take="lift")["load"].cache
    assert lifted.start == -2
    assert_near(lifted.samples[:, 0, 1], [0, 2, 4, 6, 8])
    assert read(file, tmp_path, take="empty")["load"].cache is None
    with pytest.raises(DgsimError, match=r"no take 'rol'; pick from .*empty.*roll.*lift.*mean 'roll'"):
        read(file, tmp_path, take="rol")
    file.current_take = "lift"
    summary = summarize(file.save(tmp_path))
    assert (summary.start, summary.takes) == (-2, ("empty", "roll", "lift"))
    assert summary.objects == ("cart/load", "ground")


def test_late_frames_at_a_television_rate_stay_whole(tmp_path):
    file, fps = Fbx(TimeMode=9), 30000 / 1001
    node = file.node("square")
    file.mesh(node)
    file.key(
        file.take("", 90000, 90002, fps), node, "Lcl Translation", {90000: (0,) * 3, 90002: (2,) * 3}, fps
    )
    cache = read(file, tmp_path)["square"].cache
    assert cache.start == 90000
    assert_near(cache.samples[:, 0, 0], [0, 1, 2])


def test_weights_are_normalised_and_a_point_with_none_follows_its_node(tmp_path):
    file = Fbx()
    hips, node = file.node("hips"), file.node("square", Lcl_Translation=(0, 0, 7))
    hand = file.node("hand", file.node("arm", hips, Lcl_Translation=(1, 0, 0)), Lcl_Translation=(1, 0, 0))
    file.skin(file.mesh(node), [(hand, moved(2, 0, 0), [0, 1, 0.3, 0]), (hips, np.eye(4), [1, 0, 0.1, 0])])
    file.key(file.take("wave", 0, 1), hand, "Lcl Rotation", {0: (0, 0, 0), 1: (0, 0, 90)})
    item = read(file, tmp_path)["square"]
    assert_near(item.cache.samples[1], [[0, 0, 0], [2, -1, 0], [1, -0.5, 0], [0, 1, 7]])
    skin = item.skin
    assert skin.skeleton.names == ["hips", "square", "arm", "hand"]
    assert_near(skin.binds[2], moved(1, 0, 0))


@pytest.mark.parametrize(("method", "share"), [("Linear", 0), ("DualQuaternion", 1), ("Blend", 0.25)])
def test_dual_quaternions_keep_the_girth_of_a_twist(tmp_path, method, share):
    file = Fbx()
    root = file.node("root", Lcl_Translation=(0, 0, 5), Lcl_Scaling=(2, 2, 2))
    wrist = file.node("wrist", root, Lcl_Translation=(0, 3, 0), Lcl_Rotation=(120, 0, 0))
    more = f'SkinningType: "{method}"\n' + array("Indexes", range(4)) + array("BlendWeights", [0.25] * 4)
    clusters = [(root, np.eye(4), [0.5] * 4), (wrist, moved(0, 3, 0), [0.5] * 4)]
    file.skin(file.mesh(file.node("square")), clusters, more)
    girth = share + (1 - share) * np.cos(np.radians(60))
    expected = turn("x", 60)(SQUARE - np.array([0, 3, 0])) * [1, girth, girth] + [0, 3, 0]
    assert_near(read(file, tmp_path)["square"].mesh.points, expected * 2 + [0, 0, 5])


def test_a_blend_shape_passes_through_its_in_between(tmp_path):
    file = Fbx()
    deformer = file.add(
        "Deformer", "", "BlendShape", "", file.mesh(file.node("square", Lcl_Scaling=(2, 2, 2)))
    )
    content = properties(DeformPercent=0) + array("FullWeights", [50, 100])
    channel = file.add("Deformer", "smile", "BlendShapeChannel", content, deformer)
    for offset in ((0, 0, 1), (4, 0, 1)):
        file.add("Geometry", "", "Shape", array("Indexes", [2]) + array("Vertices", offset), channel)
    file.key(file.take("", 0, 6), channel, "DeformPercent", {0: -25, 6: 125})
    offsets = np.array(read(file, tmp_path)["square"].cache.samples) / 2 - SQUARE
    assert_near(offsets[:, 2, 0], [0, 0, 0, 0, 2, 4, 6])
    assert_near(offsets[:, 2, 2], [-0.5, 0, 0.5, 1, 1, 1, 1])
    assert not offsets[:, [0, 1, 3]].any()


def test_curves(tmp_path):
    file = Fbx()
    content = array("Points", [*SQUARE, *(SQUARE + 5)]) + array("PointsIndex", [0, 1, ~2, 4, 5, 6, 7, ~4])
    file.add("Geometry", "", "Line", content, file.node("lines", Lcl_Translation=(0, 0, 1)))
    arc = array("Points", [(2, 0, 0, 1), (2, 2, 0, 0.5**0.5), (0, 2, 0, 1)]) + array(
        "KnotVector", [0] * 3 + [1] * 3
    )
    loop = array("Points", np.c_[SQUARE, np.ones(4)]) + array("KnotVector", range(-3, 8))
    for name, order, form, content in (("arc", 3, "Open", arc), ("loop", 4, "Periodic", loop)):
        file.add("Geometry", "", "NurbsCurve", f'Order: {order}\nForm: "{form}"\n{content}', file.node(name))
    surface = 'NurbsSurfaceOrder: 2,2\nDimensions: 2,2\nStep: 4,4\nForm: "Open", "Open"\n'
    surface += (
        array("Points", np.ones(16)) + array("KnotVectorU", [0, 0, 1, 1]) + array("KnotVectorV", [0, 0, 1, 1])
    )
    file.add("Geometry", "", "NurbsSurface", surface, file.node("patch"))
    with pytest.warns(DgsimWarning, match="NURBS surfaces are left out"):
        lines, arc, loop = (item.mesh for item in read(file, tmp_path).values())
    assert (lines.topology.curve_counts.tolist(), lines.topology.cyclic.tolist()) == ([3, 4], [False, True])
    assert_near(lines.points, np.vstack([SQUARE[:3], SQUARE + 5]) + np.array([0, 0, 1]))
    assert_near(arc.points, [[2, 0, 0], [2**0.5, 2**0.5, 0], [0, 2, 0]])
    assert loop.topology.cyclic.all()
    assert_near(loop.points, (SQUARE + 4 * np.roll(SQUARE, -1, 0) + np.roll(SQUARE, -2, 0)) / 6)


def test_a_cache_that_the_file_names_is_in_its_meshs_space(tmp_path, scene):
    file = Fbx(UnitScaleFactor=100)
    mesh = file.mesh(file.node("square", Lcl_Translation=(0, 0, 3), Lcl_Rotation=(0, 0, 90)))
    file.add("Deformer", "", "VertexCacheDeformer", "", mesh)
    cmds.exportGeometry(cmds.createMesh(SQUARE * 2, [[0, 1, 2, 3]]), tmp_path / "local.pc2", 1, 2)
    (square,) = cmds.importGeometry(file.save(tmp_path), cache=tmp_path / "local.pc2")
    assert_near(cmds.points(square), turn("z", 90)(SQUARE * 2) + np.array([0, 0, 3]))


def test_a_prop_may_grow_from_nothing(tmp_path):
    file = Fbx()
    hand = file.node("hand")
    file.mesh(file.node("prop", hand, Lcl_Translation=(0, 0, 1)))
    file.key(file.take("", 0, 1), hand, "Lcl Scaling", {0: (0, 0, 0), 1: (2, 2, 2)})
    assert_near(read(file, tmp_path)["prop"].cache.samples, [SQUARE * 0, 2 * SQUARE + np.array([0, 0, 2])])
