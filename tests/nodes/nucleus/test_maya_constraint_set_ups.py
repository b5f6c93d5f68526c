"""Maya's constraint nodes against its tables, and the scenes that `constrain` builds from them."""

import csv
import re

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import at, grid, sheet, table
from nodes.nucleus.test_schema import differences

from dgsim import DgsimError, cmds
from dgsim.cmds.resolve import find_node
from dgsim.nodes.maya_constraints import DynamicConstraint, NComponent
from dgsim.nodes.maya_constraints.elements import BORDERS, EDGE, FACE, LISTED, POINT, covered_vertices

SHAPE = "dynamicConstraintShape1"


def read_table(path):
    return list(csv.DictReader(path.read_text("utf-8").splitlines(), delimiter="\t"))


def components(constraint=SHAPE):
    """Each one's body, type, choice of elements and indices."""
    return [
        (
            cmds.listConnections(f"{node}.objectId", shapes=True)[0],
            cmds.getAttr(f"{node}.componentType"),
            cmds.getAttr(f"{node}.elements"),
            list(find_node(node)["componentIndices"].get().values()),
        )
        for node in cmds.listConnections(f"{constraint}.componentIds")
    ]


@pytest.mark.parametrize("kind", [DynamicConstraint, NComponent], ids=lambda kind: kind.type_name)
def test_every_row_of_mayas_table_is_there_as_it_is(kind, shared_data):
    path = shared_data.parent / f"maya/attributes/{kind.type_name}.tsv"
    rows, ours = {row["long"]: row for row in read_table(path)}, {one.name: one for one in kind.attributes}
    assert len(rows) > 15
    assert sorted(rows.keys() - ours.keys()) == []
    assert {name: found for name, row in rows.items() if (found := differences(ours[name], row))} == {}
    taken = {row[column] for row in rows.values() for column in ("long", "short")}
    assert not taken & {name for name, one in kind.schema.by_name.items() if one.name not in rows}


def test_each_set_up_has_the_values_of_mayas_table_and_otherwise_the_defaults(shared_data):
    sheet(), sheet("other", height=0.1)
    rows = read_table(shared_data.parent / "maya/constraints.tsv")
    assert len(rows) == 10
    for kind, listed, *_ in (row.values() for row in rows):
        node = find_node(cmds.constrain(kind, "sheet", "other"))
        wanted = {name: float(value) for name, value in re.findall(r"(\w+)=([\d.]+)", listed.split(";")[0])}
        plain = [one for one in node.attributes if one.keyable]
        assert {one.name: node[one.name].get() for one in plain} == {
            one.name: one.default for one in plain
        } | wanted
        assert node["strengthDropoff"].get() == {0: (0, 1, 1)} | ({1: (1, 0, 1)} if kind == "force" else {})


def test_names_and_wiring_are_mayas():
    sheet()
    assert cmds.constrain("transform", ["sheet.vtx[5]", "sheet.vtx[0:1]"]) == SHAPE
    for end, source in {
        "nComponent1.objectId": "nClothShape1.nucleusId",
        f"{SHAPE}.componentIds[0]": "nComponent1.outComponent",
        f"{SHAPE}.currentTime": "time1.outTime",
        "nucleus1.inputStart[0]": f"{SHAPE}.evalStart",
        "nucleus1.inputCurrent[0]": f"{SHAPE}.evalCurrent",
    }.items():
        assert cmds.listConnections(end, plugs=True)[0].removesuffix("[0]") == source
    assert components() == [("nClothShape1", 2, 0, [5, 0, 1])]
    assert cmds.getAttr("dynamicConstraint1.translate")[0] == pytest.approx((0, 0, -0.25))


CLOTH, RIGID = "nClothShape1", "nRigidShape1"


@pytest.mark.parametrize(
    ("kind", "a", "b", "expected"),
    [
        ("pointToSurface", "sheet.vtx[1]", "plain", [(RIGID, 6, 2, []), (CLOTH, 2, 0, [1])]),
        ("slideOnSurface", "sheet", "plain.f[2:3]", [(RIGID, 4, 0, [2, 3]), (CLOTH, 2, 2, [])]),
        ("pointToSurface", "sheet.e[0]", "plain.vtx[0:7]", [(RIGID, 4, 0, [0]), (CLOTH, 3, 0, [0])]),
        ("weldAdjacentBorders", "sheet", None, [(CLOTH, 3, 1, [])]),
        ("attractToMatchingMesh", "sheet", "plain", [(CLOTH, 2, 2, []), (RIGID, 2, 2, [])]),
        ("componentToComponent", ["sheet.e[4]", "sheet.e[1]"], None, [(CLOTH, 3, 0, [4, 1])]),
        ("forceField", "sheet", None, [(CLOTH, 2, 2, [])]),
        ("excludeCollidePairs", "sheet", "plain", [(CLOTH, 6, 2, []), (RIGID, 6, 2, [])]),
    ],
)
def test_components_are_mayas_and_a_plain_mesh_becomes_a_collider_in_one_undo_step(kind, a, b, expected):
    sheet()
    cmds.createMesh(*grid(height=-0.1), name="plain")
    cmds.createNode("nucleus")
    before = cmds.ls()
    cmds.constrain(kind, a, b)
    assert components() == expected
    assert cmds.getAttr(f"{SHAPE}.connectWithinComponent") == (b is None and kind != "forceField")
    cmds.undo()
    assert cmds.ls() == before


def test_the_selection_gives_the_sides_and_a_parent():
    sheet()
    table()
    hand = cmds.createNode("transform", name="hand")
    cmds.setAttr("hand.translate", 1, 2, 3)
    cmds.select("sheet.vtx[0]", hand)
    cmds.constrain("transform")
    assert cmds.listRelatives("dynamicConstraint1", parent=True) == [hand]
    assert cmds.getAttr("dynamicConstraint1.translate")[0] == pytest.approx((-1.25, -2, -3.25))
    cmds.select("table", "sheet.vtx[2:3]")
    assert components(cmds.constrain("pointToSurface")) == [(RIGID, 6, 2, []), (CLOTH, 2, 0, [2, 3])]


def test_a_groups_weights_become_the_strength_map():
    sheet()
    cmds.setVertexGroup("sheet", "hem", [1, 2], weights=[0.5, 1])
    cmds.constrain("transform", ["sheet.vtx[4]", "sheet.group[hem]"])
    assert components() == [(CLOTH, 2, 0, [4, 1, 2])]
    assert list(cmds.getAttr("nComponent1.strengthPerVertex")[:5]) == [0, 0.5, 1, 0, 1]


def test_elements_cover_their_vertices():
    mesh = find_node(cmds.createMesh(*grid(5), name="plain")).children[0]["worldMesh"].get()

    def covered(kind, elements, indices=(), edges=None):
        return covered_vertices(mesh, kind, elements, np.array(indices, int), edges).tolist()

    ring = [k for k in range(25) if k // 5 in (0, 4) or k % 5 in (0, 4)]
    assert covered(POINT, BORDERS) == covered(EDGE, BORDERS) == ring
    assert sorted(covered(FACE, BORDERS)) == [k for k in range(25) if k != 12]
    assert covered(FACE, LISTED, [5, 0]) == [6, 7, 12, 11, 0, 1, 5]
    assert covered(EDGE, LISTED, [1], np.array([[0, 1], [9, 4]])) == [9, 4]


def test_edges_are_numbered_as_on_a_plane_that_maya_wrote(shared_data):
    text = (shared_data / "maya/cloth_drop.ma").read_text("latin-1")
    edges = np.array(" ".join(re.findall(r'"\.ed\[\d+:\d+\]"([^;]*);', text)).split(), int).reshape(-1, 3)
    plane = find_node(cmds.polyPlane(subdivisionsX=14, subdivisionsY=14)[0]).children[0]["worldMesh"].get()
    ours = [covered_vertices(plane, EDGE, LISTED, np.array([k])) for k in range(420)]
    assert np.array_equal(ours, edges[:420, :2])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("transform",), "nothing to constrain"),
        (("transform", "sheet.vtx[36]"), "has 36 vertices"),
        (("transform", "sheet.e[60]"), "has 60 edges"),
        (("transform", "sheet.f[3:25]"), "has 25 faces"),
        (("transform", "table"), "table is not cloth"),
        (("transform", ["sheet", "table"]), "table is not cloth"),
        (("pointToSurface", "sheet"), "needs one surface"),
        (("pointToSurface", "sheet", "table.vtx[0]"), "surround no face"),
        (("match", "sheet", "table"), "36 of sheet and 4 of table"),
    ],
)
def test_a_bad_call_says_why_and_leaves_nothing(arguments, message):
    sheet(), table()
    cmds.select(clear=True)
    before = cmds.ls()
    with pytest.raises(DgsimError, match=message):
        cmds.constrain(*arguments)
    assert cmds.ls() == before


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"componentIndices[0]": 36}, "componentIndices: the mesh has no vertex 36; give 0 to 35"),
        ({"componentType": "Face", "componentIndices[0]": -1}, "componentIndices: the mesh has no face -1"),
        ({"edgeVertices": [0, 1, 2]}, "edgeVertices does not fit"),
        ({"weightMapType": 1, "weightPerVertex": [1, 1]}, "weightPerVertex: it has 2 values"),
    ],
)
def test_a_bad_component_is_named(values, message):
    sheet()
    cmds.constrain("transform", "sheet.vtx[0]")
    for name, value in values.items():
        find_node("nComponent1")[name] = value
    with pytest.raises(DgsimError, match=f"nComponent1.{message}"):
        at(2)


def test_deleting_a_constraint_takes_its_components_and_a_deleted_surface_lets_go():
    sheet(), table()
    cmds.constrain("pointToSurface", "sheet", "table")
    assert at(2)[:, 1].min() > -0.002
    cmds.removeNCloth("table")
    assert at(2)[:, 1].max() < -0.007
    cmds.undo()
    assert at(2)[:, 1].min() > -0.002
    cmds.delete("dynamicConstraint1")
    assert cmds.ls(type="nComponent") == []
    assert at(2)[:, 1].max() < -0.007
