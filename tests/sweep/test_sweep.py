"""Every attribute of every simulation node does what its doc says, or is marked as having no effect.

A new node or attribute fails here until it has a row in the `ROWS` of a `*_rows.py` beside this file.
What soft bodies and strands inherit is swept in full on cloth, and on each of them by a few rows. Their files
also give, in `BUSY`, the scene in which their inert attributes are tried.
"""

import importlib
from pathlib import Path

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import afresh, at
from sweep import scenes as s
from sweep.rows import LEAST_STEP, From, Reading, Sweep, in_scene, put, put_all

import dgsim
from dgsim import cmds
from dgsim.graph import Enum, FloatArray, Generic, Node, Shape, VectorArray
from dgsim.graph.numbers import Number
from dgsim.nodes.mesh import MeshShape
from dgsim.nodes.mesh_data import MeshData
from dgsim.nodes.nucleus import Deformable, NCloth
from dgsim.nodes.nucleus.links import Link
from dgsim.nodes.nucleus.maps import Maps
from dgsim.nodes.particles import NParticle
from dgsim.nodes.transform import Transform

pytestmark = pytest.mark.filterwarnings("ignore:.*pass.* through a face at the start:dgsim.DgsimWarning")

_FILES = sorted(Path(__file__).parent.glob("*_rows.py"))
_MODULES = [importlib.import_module(f"sweep.{path.stem}") for path in _FILES]
ROWS = [row for module in _MODULES for row in module.ROWS]
BUSY = {kind: build for module in _MODULES for kind, build in getattr(module, "BUSY", {}).items()}
FEWEST_INHERITED = 4
SWEEPS = [row for row in ROWS if isinstance(row, Sweep)]
READINGS = [row for row in ROWS if isinstance(row, Reading)]

# These, and what inherits them, give only geometry, animation, textures or data. Any other type is swept.
NOT_SIMULATION = {
    *("polyTweak", "transformGeometry", "deleteComponent", "unitConversion", "joint", "constraint"),
    *("time", "animCurve", "mesh", "polyPrimitive", "pointAnimator", "texture2d", "place2dTexture"),
    *(
        "geometryFilter",
        "takeGroup",
        "cacheFile",
        "unknown",
        "unknownDag",
        "unknownTransform",
        "objectSet",
        "locator",
        "network",
        "polyTriangulate",
    ),
}
KINDS = [
    kind
    for kind in dgsim.node_types()
    if kind.__module__.startswith("dgsim.") and kind is not Transform
    if NOT_SIMULATION.isdisjoint(kind.type_names()) or kind is NParticle
]


def own_attributes(kind):
    """Those of the general base classes have their own tests, as the viewport's have in tests/ui."""
    general = {attribute for base in (Node, Shape, MeshShape, Transform) for attribute in base.attributes}
    return [
        attribute
        for attribute in kind.attributes
        if attribute not in general and attribute.root.section != "Display"
        if attribute.input or attribute.computed
    ]


def shared_with_cloth(kind):
    if kind is NCloth or not issubclass(kind, Deformable):
        return set()
    names = {attribute.name for attribute in Deformable.attributes}
    return {one for one in kind.attributes if one.name in names or one in NCloth.attributes}


def has_no_source(attribute):
    """A link that no type of node gives yet cannot be connected. The first that does must bring a row."""
    outputs = (output for kind in KINDS for output in kind.attributes if output.computed)
    return isinstance(attribute, Link) and not any(map(attribute.accepts, outputs))


def _maps_by_rule():
    """Each triple that has no rows of its own, with the first row of the attribute that it scales."""
    for kind in KINDS:
        rows = {row.attribute: row for row in reversed(SWEEPS) if row.kind == kind.type_name}
        for maps in getattr(kind, "declarations", ()):
            if isinstance(maps, Maps) and maps.of in rows and maps.kind not in rows:
                yield pytest.param(maps, rows[maps.of], id=f"{kind.type_name}.{maps.stem}")


MAPS = list(_maps_by_rule())


def plug_of(row):
    return row.plug


@pytest.mark.parametrize("row", SWEEPS, ids=plug_of)
@pytest.mark.slow
def test_the_result_changes_as_documented(row):
    assert row.holds(), f"{row.results} should {'rise' if row.sign > 0 else 'fall'}: {row.attribute.doc}"


@pytest.mark.parametrize("row", READINGS, ids=plug_of)
def test_an_output_gives_what_is_documented(row):
    row.build()
    cmds.currentTime(row.frame)
    assert row.figure(cmds.getAttr(in_scene(row.plug))) == row.expected, row.attribute.doc


@pytest.mark.parametrize(("maps", "row"), MAPS)
def test_an_even_map_turns_the_last_value_of_a_row_into_its_first(maps, row):
    first, last = row.values[0], row.values[-1]
    assert first and last, "a map of 0 would not show that it multiplies"
    mapped, plain = (pytest.approx(row.results[end], abs=0.02 * np.ptp(row.results)) for end in (0, -1))
    row.build()
    put(row.plug, last)
    count = cmds.getAttr(in_scene(f"{row.kind}.nextId"))
    cmds.createNode("transform", name="dial")
    put(f"{row.kind}.{maps.texture.name}", From("dial.translateX"))

    def result(map_type, per_vertex, connected):
        put_all(row.kind, **{maps.kind.name: map_type, maps.per_vertex.name: [per_vertex] * count})
        cmds.setAttr("dial.translateX", connected)
        return row.measure()

    assert result("Per-vertex", first / last, 1) == mapped
    assert result("Texture", 1, first / last) == mapped
    assert result("None", first / last, first / last) == plain


def busy_scene():
    """Cloth swings in a wind and a field, against itself and a moving collider."""
    s.held("nRigid", s.square(-0.05, size=1), forceField=2, fieldMagnitude=0.1)
    s.key("table.translateX", {1: 0, 6: 0.1})
    cmds.pin(s.cloth(s.joined(s.square(side=4), s.square(0.02, size=0.1)), selfCollide=True), range(4))
    put_all("nucleus", windSpeed=2)


@pytest.mark.parametrize(
    "plug",
    [
        "nRigid.friction",
        "nRigid.fieldMagnitude",
        "nCloth.selfCollideWidthScale",
        "nCloth.damp",
        "nCloth.drag",
    ],
)
def test_the_scene_for_inert_attributes_would_show_an_effect(plug, scene):
    busy_scene()
    usual = at(6)
    put(plug, 0.5)
    assert np.abs(at(6) - usual).max() > LEAST_STEP


def other_values(attribute, count):
    """Legal, and not the default. A compound is changed through its children."""
    if isinstance(attribute, Enum):
        return [value for value in attribute.labels.values() if value != attribute.default]
    if attribute.name.endswith("Map"):
        return [{1: 0.3}]
    if isinstance(attribute, Number):
        values = (0, 1) if attribute.type == "bool" else (0, 7)
        return {attribute.received(value, attribute) for value in values} - {attribute.default}
    if isinstance(attribute, FloatArray | VectorArray):
        return [np.full((count, 3) if isinstance(attribute, VectorArray) else count, 0.3)]
    if attribute.type == "string":
        return ["other"]
    if attribute.name == "nextState":
        return [From("nucleus1.outputObjects[0]")]
    assert isinstance(attribute, Generic | MeshData), f"give other_values a value for {attribute}"
    return [From("tableShape.worldMesh")]


@pytest.mark.parametrize(
    "kind",
    [kind for kind in KINDS if any(one.inert for one in kind.attributes)],
    ids=lambda kind: kind.type_name,
)
def test_an_inert_attribute_has_a_reason_and_changes_nothing(kind, scene):
    BUSY.get(kind.type_name, busy_scene)()
    if kind.type_name in ("dynamicConstraint", "nComponent"):
        cmds.constrain("transform", "sheet.vtx[15]")
    expected, name = at(6), kind.type_name
    count = cmds.getAttr(in_scene(f"{name}.nextId")) if "nextId" in kind.schema.by_name else 0
    for attribute in filter(lambda attribute: attribute.inert, kind.attributes):
        assert len(attribute.inert.split()) > 3 and attribute.inert.endswith("."), attribute
        if attribute.children:
            assert all(child.inert for child in attribute.children)
            continue
        values = other_values(attribute, count)
        assert values, attribute
        element = f"{parent.name}[0]." if (parent := attribute.parent) and parent.array else ""
        for value in values:
            put(f"{name}.{element}{attribute.name}" + "[0]" * attribute.array, value)
            assert np.array_equal(at(6), expected), (attribute, value)
    # Kept frames answered above, and would hide an effect that their keys miss.
    assert np.array_equal(afresh(6), expected)


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.type_name)
def test_every_attribute_is_either_swept_or_inert(kind):
    covered = {row.attribute for row in ROWS if row.kind == kind.type_name}
    covered |= {
        part
        for maps, row in (case.values for case in MAPS)
        if row.kind == kind.type_name
        for part in maps.attributes
    }
    shared = shared_with_cloth(kind)
    missing = [one for one in own_attributes(kind) if not (one in covered or one.inert or has_no_source(one))]
    assert [one.name for one in missing if one not in shared] == []
    assert not shared or len(shared & covered) >= FEWEST_INHERITED
    assert [one.name for one in covered if one.inert] == []


def test_only_outputs_are_merely_read():
    assert [row.plug for row in READINGS if not row.attribute.computed] == []


def test_every_label_of_an_enum_is_swept():
    unseen = {
        (row.kind, row.attribute): set(row.attribute.labels.values())
        for row in SWEEPS
        if isinstance(row.attribute, Enum)
    }
    for row in SWEEPS:
        if labels := unseen.get((row.kind, row.attribute)):
            labels -= {row.attribute.checked(value, row.plug) for value in row.values}
    assert {key: labels for key, labels in unseen.items() if labels} == {}
