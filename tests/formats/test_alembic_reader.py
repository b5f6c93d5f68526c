"""Archives that Alembic's own library, Blender and other programs wrote."""

import csv
import re

import numpy as np
import pytest
from scipy.interpolate import BSpline

from dgsim import DgsimError, DgsimWarning, cmds
from dgsim.formats import Reading, read_geometry, summarize

alembic = pytest.importorskip("alembic3d")
imath = pytest.importorskip("imath")
Abc, Geom, Core = alembic.Abc, alembic.AbcGeom, alembic.AbcCoreAbstract
Scope = Geom.GeometryScope

POINTS = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [2, 0, 0]], np.float32)
CLOCKWISE = [3, 2, 1, 0, 2, 4, 1]  # a square and a triangle that face +Z


def array(kind, values):
    made = getattr(imath, f"{kind}Array")(len(values))
    np.asarray(made)[:] = values
    return made


def timing_index(parent, timing):
    return parent.getArchive().addTimeSampling(timing) if timing else 0


def add_mesh(parent, name, samples=(POINTS,), timing=None, uvs=None):
    mesh = Geom.OPolyMesh(parent, name, timing_index(parent, timing))
    for points in samples:
        sample = Geom.OPolyMeshSchemaSample(
            array("V3f", points), array("Int", CLOCKWISE), array("Int", [4, 3])
        )
        if uvs:
            sample.setUVs(uvs)
        mesh.getSchema().set(sample)
    return mesh


def add_xform(parent, name, places, timing=None, scale=(1, 1, 1), inherits=True):
    xform = Geom.OXform(parent, name, timing_index(parent, timing))
    for place in places:
        sample = Geom.XformSample()
        sample.setTranslation(imath.V3d(*map(float, place)))
        sample.setScale(imath.V3d(*scale))
        sample.setInheritsXforms(inherits)
        xform.getSchema().set(sample)
    return xform


def add_curves(parent, points, counts, kind="kCubic", basis="kBsplineBasis", periodic=False, **more):
    sample = Geom.OCurvesSchemaSample()
    sample.setPositions(positions := array("V3f", points))
    sample.setCurvesNumVertices(sizes := array("Int", counts))
    sample.setType(getattr(Geom.CurveType, kind))
    sample.setBasis(getattr(Geom.BasisType, basis))
    sample.setWrap(Geom.CurvePeriodicity.values[periodic])
    for name, value in more.items():
        getattr(sample, f"set{name}")(value)
    Geom.OCurves(parent, "curves").getSchema().set(sample)
    del positions, sizes  # the sample only pointed at them


def timing(frames, cycle=None):
    times = Core.TimeVector()
    times[:] = [frame / 24 for frame in frames]
    kind = (len(frames), cycle / 24) if cycle else (Core.AcyclicFlag.kAcyclic,)
    return Core.TimeSampling(Core.TimeSamplingType(*kind), times)


@pytest.fixture
def written(tmp_path):
    """The archive is finished when the last of its objects is let go."""

    def write(fill, fps=None):
        path = tmp_path / "衣装 shot.ABC"
        archive = Abc.CreateArchiveWithInfo(str(path), *[float(fps or 0)] * bool(fps), "test", "")
        fill(archive.getTop())
        return path

    return write


def normal(mesh):
    a, b, c = mesh.points[mesh.topology.indices[:3]]
    return np.cross(b - a, c - a).tolist()


def test_real_files_have_the_listed_counts(shared_data):
    with (shared_data / "SOURCES.tsv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.reader(file, delimiter="\t") if row[0].endswith(".abc")]
    assert rows
    for name, *_, facts in rows:
        items, summary = read_geometry(shared_data / name).meshes, summarize(shared_data / name)
        listed = re.findall(r"(\d+) points, (\d+) (?:faces|curves)[^;]*?(\d+) sample", facts)
        found = [
            (
                len(item.mesh.points),
                len(item.mesh.topology.counts) + len(item.mesh.topology.curve_counts),
                len(item.cache.samples) if item.cache else 1,
            )
            for item in items
        ]
        assert found == [tuple(map(int, counts)) for counts in listed], name
        assert summary.points == sum(points for points, _, _ in found)
        assert all(item.mesh.is_sound for item in items)


def test_a_real_flag_moves_as_its_usd_twin(shared_data):
    ours, twin = (
        read_geometry(shared_data / name) for name in ("alembic/flag_blender.abc", "usd/flag_blender.usdc")
    )
    (flag,), (other,) = ours.meshes, twin.meshes
    assert (ours.fps, flag.cache.start, flag.cache.step) == (24, 1, 1)
    x, y, z = np.moveaxis(other.cache.samples[:], 2, 0)
    expected = np.stack([x, z, -y] if twin.up_axis == "z" else [x, y, z], axis=2)
    assert flag.cache.samples[:] == pytest.approx(expected, abs=1e-6)
    assert flag.mesh.topology.indices.tolist() == other.mesh.topology.indices.tolist()


def test_uvs_colours_attributes_and_face_sets(written):
    def fill(top):
        places, rows = array("V2f", POINTS[:, :2]), imath.UnsignedIntArray(array("Double", CLOCKWISE))
        mesh = add_mesh(top, "cloth", uvs=Geom.OV2fGeomParamSample(places, rows, Scope.kFacevaryingScope))
        for kind, name, scope, values in [
            ("C3f", "paint", Scope.kUniformScope, imath.C3fArray(array("V3f", [[1, 0, 0], [0, 0, 1]]))),
            ("Float", "mass", Scope.kVaryingScope, array("Float", range(5))),
            ("Int32", "id", Scope.kConstantScope, array("Int", [7])),
        ]:
            made = getattr(Geom, f"O{kind}GeomParam")(
                mesh.getSchema().getArbGeomParams(), name, False, scope, 1
            )
            made.set(getattr(Geom, f"O{kind}GeomParamSample")(values, scope))
        faces = array("Int", [1])
        mesh.getSchema().createFaceSet("裾").getSchema().set(Geom.OFaceSetSchemaSample(faces))

    (item,) = read_geometry(written(fill)).meshes
    topology = item.mesh.topology
    assert normal(item.mesh) == [0, 0, 1]
    assert topology.uvs[topology.uv_indices].tolist() == POINTS[topology.indices, :2].tolist()
    assert topology.color_sets["paint"][:, 0].tolist() == [1, 0.5, 0.5, 1, 0]
    assert {name: values.tolist() for name, values in topology.attributes.items()} == {
        "mass": [0, 1, 2, 3, 4]
    }
    assert topology.groups["裾"].vertices.tolist() == [1, 2, 4]


def test_transforms_instances_names_and_parents(written):
    def fill(top):
        rig = add_xform(top, "rig", [(0, 0, 0), (0, 4, 0), (0, 8, 0)], Core.TimeSampling(1 / 30, 1001 / 30))
        left = add_xform(rig, "left", [(5, 0, 0)])
        shape = add_mesh(left, "leftShape")
        add_xform(rig, "right", [(-5, 0, 0)], scale=(-1, 1, 1)).addChildInstance(shape, "copy")
        prop = add_xform(rig, "prop", [(0, 0, 3)], inherits=False)
        add_mesh(prop, "a"), add_mesh(prop, "b")

    file = read_geometry(written(fill, fps=30))
    left, right, a, _ = file.meshes
    assert ["/".join([*item.parents, item.name]) for item in file.meshes] == [
        *("rig/left", "rig/right", "rig/prop/a", "rig/prop/b")
    ]
    assert (file.fps, left.cache.start, left.cache.step, a.cache) == (30, 1001, 1, None)
    assert left.cache.samples[2].tolist() == np.add(POINTS, [5, 8, 0]).tolist()
    assert right.cache.samples[1].tolist() == (POINTS * [-1, 1, 1] + [-5, 4, 0]).tolist()
    assert a.mesh.points.tolist() == np.add(POINTS, [0, 0, 3]).tolist()
    assert normal(left.mesh) == normal(right.mesh) == [0, 0, 1]


@pytest.mark.parametrize(
    ("frames", "cycle", "start", "step"),
    [
        ([1001, 1001.25, 1001.5, 1001.75], 0.25, 1001, 0.25),
        ([0.8, 1, 1.2, 1.8, 2, 2.2], 1, 0.8, 0.2),
        ([-2, 1, 2, 6], None, -2, 1),
    ],
    ids=["uniform", "cyclic", "acyclic"],
)
def test_every_sample_is_met(written, frames, cycle, start, step):
    sampling = timing([frame for frame in frames if frame < frames[0] + (cycle or 99)], cycle)
    heights = np.arange(len(frames)) ** 2
    path = written(lambda top: add_mesh(top, "m", [np.add(POINTS, [0, y, 0]) for y in heights], sampling))
    cache = read_geometry(path).meshes[0].cache
    assert (cache.start, cache.step) == (start, step)
    times = np.arange(start, frames[-1] + step / 2, step)
    assert cache.samples[:, 0, 1] == pytest.approx(np.interp(times, frames, heights), abs=1e-5)


def test_an_archive_with_no_rate_is_timed_in_seconds(written, scene):
    path = written(lambda top: add_mesh(top, "m", [POINTS, POINTS + 1], Core.TimeSampling(1 / 25, 4)))
    file = read_geometry(path, Reading(fps=25))
    assert (file.fps, file.meshes[0].cache.start, file.meshes[0].cache.step) == (None, 100, 1)
    (name,) = cmds.importGeometry(path)
    cmds.currentTime(96.48)
    assert np.asarray(cmds.points(name)) == pytest.approx(POINTS + 0.5, abs=1e-5)


CONTROL = np.random.default_rng(0).normal(size=(7, 3)).astype(np.float32)


def distance_to(points, curve):
    return np.linalg.norm(points[:, None] - curve, axis=2).min(axis=1).max()


@pytest.mark.parametrize("knots", [None, [2, 2, 2, 2, 2.5, 3, 7, 9, 9, 9, 9], list(range(11))])
def test_a_b_spline_follows_its_knots(written, knots):
    more = {"Knots": array("Float", knots * 2)} if knots else {}
    path = written(lambda top: add_curves(top, np.vstack([CONTROL + 1, CONTROL]), [7, 7], **more))
    points, knots = read_geometry(path).meshes[0].mesh.points[7:], knots or [0, 0, 0, 0, 1, 2, 3, 4, 4, 4, 4]
    curve = BSpline(knots, CONTROL, 3)(np.linspace(knots[3], knots[7], 50_000))
    assert distance_to(points, curve) < 1e-3
    assert points[[0, -1]] == pytest.approx(curve[[0, -1]], abs=1e-5)


def test_weights_and_orders_make_an_exact_arc(written):
    more = {"Orders": array("UnsignedChar", [3]), "PositionWeights": array("Float", [1, 0.5**0.5, 1])}
    path = written(lambda top: add_curves(top, POINTS[1:4], [3], "kVariableOrder", **more))
    assert np.linalg.norm(read_geometry(path).meshes[0].mesh.points, axis=1) == pytest.approx(1)


@pytest.mark.parametrize("repeats", [0, 1, 3])
def test_a_periodic_b_spline_is_the_same_loop_however_it_overlaps(written, repeats):
    given = np.vstack([CONTROL, CONTROL[:repeats]])
    mesh = (
        read_geometry(written(lambda top: add_curves(top, given, [len(given)], periodic=True))).meshes[0].mesh
    )
    loop = BSpline(np.arange(14), np.vstack([CONTROL, CONTROL[:3]]), 3)
    assert mesh.topology.cyclic.tolist() == [True]
    assert mesh.points == pytest.approx(loop(np.linspace(3, 10, len(given), endpoint=False)), abs=1e-5)


@pytest.mark.parametrize(
    ("given", "expected"), [([1], [2] * 5), ([1, 2], [2, 2, 4, 4, 4]), ([1, 2, 3, 4, 5], [2, 4, 6, 8, 10])]
)
def test_widths_scale_with_the_transform(written, given, expected):
    def fill(top):
        values, parent = array("Float", given), add_xform(top, "hair", [(0, 0, 0)], scale=(2, 2, 2))
        widths = Geom.OFloatGeomParamSample(values, Scope.kUnknownScope)
        add_curves(parent, POINTS, [2, 3], "kLinear", Widths=widths)

    mesh = read_geometry(written(fill)).meshes[0].mesh
    assert mesh.points.tolist() == (2 * POINTS).tolist()
    assert mesh.topology.attributes["width"] == pytest.approx(expected)


def test_blenders_curves_and_sub_frames(blender, tmp_path):
    path = tmp_path / "shot.abc"
    blender(f"""
bpy.context.scene.render.fps = 25
bpy.ops.curve.primitive_bezier_circle_add()
bpy.ops.curve.primitive_nurbs_circle_add()
bpy.ops.mesh.primitive_cube_add()
cube = bpy.context.object
for frame, x in (1001, 0), (1003, 2):
    cube.location.x = x
    cube.keyframe_insert("location", frame=frame)
bpy.ops.wm.alembic_export(filepath={str(path)!r}, start=1001, end=1003, xsamples=4, gsamples=4)
""")
    file = read_geometry(path)
    bezier, cube, nurbs = sorted(file.meshes, key=lambda item: item.name)
    assert (file.fps, cube.cache.start, cube.cache.step) == (25, 1001, 0.25)
    assert cube.cache.samples[4].mean(axis=0) == pytest.approx([1, 0, 0], abs=1e-5)
    assert np.dot(normal(cube.mesh), cube.mesh.points[cube.mesh.topology.indices[0]]) > 0
    for circle in bezier.mesh, nurbs.mesh:
        radii = np.linalg.norm(circle.points, axis=1)
        assert circle.topology.cyclic.all()
        assert np.ptp(radii) < 0.05
        assert np.linalg.norm(np.diff(circle.points[circle.topology.segments], axis=1), axis=2).min() > 0.3


def test_changing_topology_is_refused_but_described(written):
    def fill(top):
        schema = Geom.OPolyMesh(top, "torn").getSchema()
        for corners in [0, 1, 2], [1, 2, 3]:
            schema.set(
                Geom.OPolyMeshSchemaSample(array("V3f", POINTS), array("Int", corners), array("Int", [3]))
            )

    path = written(fill)
    with pytest.raises(DgsimError, match=r"/torn: its faces or curves change.*one topology"):
        read_geometry(path)
    assert summarize(path).faces == 1


def test_what_is_not_read_is_named(written):
    with pytest.warns(DgsimWarning, match="Points objects"):
        read_geometry(written(lambda top: [Geom.OPoints(top, "dust"), add_mesh(top, "m")]))
    with pytest.raises(DgsimError, match="no PolyMesh"):
        read_geometry(written(lambda top: Geom.OPoints(top, "dust")))


def test_bad_files_get_plain_errors(written):
    path = written(lambda top: add_mesh(top, "m", [POINTS, POINTS * np.nan]))
    whole = path.read_bytes()
    for content, message in [
        (whole, "not a finite number"),
        (whole[: len(whole) // 2], "cut short"),
        (whole[:5] + b"\0" + whole[6:], "never finished"),
        (b"\x89HDF\r\n\x1a\n" + bytes(99), "HDF5.*Ogawa"),
        (b"X:1\nT:A tune in ABC notation", "not an Alembic file"),
    ]:
        path.write_bytes(content)
        with pytest.raises(DgsimError, match=message):
            read_geometry(path)


@pytest.mark.filterwarnings("ignore::dgsim.DgsimWarning")
def test_a_damaged_file_is_refused_or_sound(written):
    path = written(lambda top: add_mesh(add_xform(top, "x", [(0, 0, 0), (1, 0, 0)]), "m"))
    whole, random, refused = path.read_bytes(), np.random.default_rng(1), 0
    for place in random.integers(16, len(whole), 40):
        path.write_bytes(whole[:place] + random.bytes(2) + whole[place + 2 :])
        try:
            assert all(item.mesh.is_sound for item in read_geometry(path).meshes)
        except DgsimError:
            refused += 1
    assert refused
