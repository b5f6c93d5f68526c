"""Strain, stress and damage against theory, and on their way to plugs, files and pictures."""

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import afresh, at, key, set_all
from nodes.nucleus.data_scenes import G, column, read, rope, strip
from nodes.nucleus.tear_scenes import hung_off_the_grain, mesh_of, pulled_sheet
from PIL import Image

from dgsim import DgsimWarning, cmds
from dgsim.solver.wear import Wear

NAMES = "strain", "stress", "damage"
BODIES = strip, rope, column


def depths():
    """Of each vertex at rest, below the top."""
    heights = at(1)[:, 1]
    return heights.max() - heights


def error(found, expected, where):
    return np.abs(found - expected)[where].max() / expected.max()


@pytest.mark.parametrize(("stretch", "quality"), [(400, "normal"), (1e5, "normal"), (1e5, "draft")])
def test_a_hanging_cloth_carries_the_weight_below_whatever_its_false_stretch(stretch, quality, measured):
    body = strip(stretch=stretch, damp=2)
    cmds.setAttr("nucleus1.solverQuality", quality)
    rows = np.round(12 * depths()).astype(int)
    load, inner = G * (1 - np.arange(13) / 12), np.s_[1:-1]
    stress, strain = (np.bincount(rows, read(body, name, 72)) / 13 for name in ("stress", "strain"))
    assert measured(error(stress, load, inner)) < 0.03
    assert error(strain, load / stretch, inner) < 0.03


def test_cloth_that_is_pulled_on_the_bias_has_the_strain_that_shows(measured):
    points, faces = mesh_of("grid", 1.0, 12)
    points = points * (1, 1, 0.25)
    uvs = np.stack([points[:, 0] + points[:, 2], points[:, 2] - points[:, 0]], axis=1)
    body = cmds.nCloth(cmds.createMesh(points, faces, uvs=uvs, name="sheet"))
    cmds.fabric(body, density=0.2, stretchWarp=2000, stretchWeft=2000, shear=20)
    set_all(body, simulationData=True, selfCollide=False, damp=2)
    set_all("nucleus1", gravity=0, solverQuality="reference")  # so that little of what shows is false
    cmds.pin(body, np.isin(points[:, 0], (0, 1)))
    key("sheet.scaleX", {1: 1, 6: 1.04})
    before, middle, after = (np.isclose(points[:, 0], k / 12) for k in (5, 6, 7))
    shown = 6 * (at(24)[after, 0] - at(24)[before, 0]).mean() - 1
    assert measured(read(body, "strain", 24)[middle].mean() / shown) == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize(("kind", "cells", "quality"), [("grid", 40, "normal"), ("irregular", 60, "high")])
@pytest.mark.parametrize("stretch", [0.03, 0.12])
def test_stiff_cloth_that_pins_pull_apart_has_the_stress_that_they_force(
    kind, cells, quality, stretch, measured
):
    body = pulled_sheet(kind, cells=cells, pace=0, tearing=False, simulationData=True, selfCollide=False)
    cmds.fabric(body, "cotton")
    set_all("nucleus1", solverQuality=quality)
    key("sheet.scaleX", {5: 1 + stretch, 101: 1 + stretch})
    assert measured(read(body, "stress", 7).mean() / (10_000 * stretch)) == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("degrees", [5, 25])
def test_stress_off_the_grain_has_no_pattern_of_the_quads_diagonals(degrees, measured):
    body = hung_off_the_grain(*mesh_of("grid", 1.0, 24), degrees)
    cmds.fabric(body, density=0.2, stretchWarp=2000, stretchWeft=2000, shear=100)
    set_all(body, simulationData=True, selfCollide=False)
    stress = np.reshape(read(body, "stress", 24), (25, 25))[4:-4, 4:-4]
    is_black = np.indices(stress.shape).sum(0) % 2 == 0
    assert measured(stress[is_black].mean() / stress[~is_black].mean()) == pytest.approx(1, abs=0.05)


def test_a_yarn_at_its_limit_has_no_more_strain_than_that():
    body = strip(cells=6, stretch=20)
    cmds.fabric(body, stretchLimit=0.05)
    assert read(body, "strain", 24).max() == pytest.approx(0.05, rel=0.1)


def test_a_hanging_rope_carries_the_weight_below(measured):
    body = rope()
    load = G * np.minimum(1 - depths() + 0.025, 0.975)  # at the middle of the segment above
    assert measured(error(read(body, "stress", 36), load, np.s_[:])) < 0.005
    assert error(read(body, "strain", 36), load / 400, np.s_[:]) < 0.005


@pytest.mark.parametrize("scale", [1, 0.5])
def test_a_column_carries_the_weight_above(scale, measured):
    body = column()
    cmds.setAttr("nucleus1.spaceScale", scale)
    load, clear = 1000 * G * scale * depths(), np.abs(depths() - 0.175) < 0.13  # of the ends
    assert measured(error(read(body, "stress", 30), load, clear)) < 0.03
    assert error(read(body, "strain", 30), load / 2e5, clear) < 0.03


def custom_strip():
    body = strip(cells=17)
    points, faces = mesh_of("grid", 1.0, 8)
    cmds.setSimulationMesh(body, cmds.createMesh(points[:, [0, 2, 1]] * (1, -1, 1), faces))
    return body


@pytest.mark.parametrize(
    "build",
    [
        lambda: strip(cells=20, simulationResolution="25%"),
        custom_strip,
        lambda: rope(count=4, guideDensity="50%", segmentResolution="50%"),
    ],
    ids=["reduced", "custom", "guides"],
)
def test_the_detailed_surface_has_the_stress_of_its_proxy_and_no_steps(build, measured):
    body = build()
    set_all(body, damp=2)
    stress, load = read(body, "stress", 60), G * (1 - depths())
    rows = np.unique(depths().round(4), return_inverse=True)[1]
    means, expected = (np.bincount(rows, values) / np.bincount(rows) for values in (stress, load))
    assert measured(error(means, expected, np.s_[3:-3])) < 0.07
    assert (np.diff(means[3:-3]) < 0).all()


@pytest.mark.parametrize("build", BODIES)
def test_measuring_leaves_the_motion_as_it_is_and_scrubbing_gives_the_same_bytes(build):
    body = build(simulationData=False, selfCollide=True, damageStart=0.002)
    set_all("nucleus1", gravityDirection=(0.3, -1, 0.5), windSpeed=3)
    plain = at(8)
    cmds.setAttr(f"{body}.simulationData", True)
    assert np.array_equal(at(8), plain)
    first = [read(body, name, 8) for name in NAMES]
    afresh(3)
    assert all(own.any() for own in first) and np.array_equal([read(body, name, 8) for name in NAMES], first)


def test_while_it_is_off_a_plug_is_empty_and_says_what_to_do():
    body = strip(cells=3, simulationData=False)
    with pytest.warns(DgsimWarning, match=rf"{body}.strain is empty .* set {body}.simulationData"):
        assert not cmds.getAttr(f"{body}.strain", time=3)


def test_it_is_zero_at_rest_or_unsolved_and_blends_between_frames():
    body = strip(cells=3)
    assert read(body, "stress", 1).tolist() == read(body, "stress", -5).tolist() == [0] * 16
    for frame in (1, 3):
        blend = 0.75 * read(body, "stress", frame) + 0.25 * read(body, "stress", frame + 1)
        assert read(body, "stress", frame + 0.25) == pytest.approx(blend, rel=1e-5)
    cmds.setAttr(f"{body}.isDynamic", False)
    assert read(body, "stress", 4).tolist() == [0] * 16


@pytest.mark.parametrize(("rate", "substeps"), [(24, 3), (60, 3), (24, 100)])
def test_damage_grows_above_its_start_and_fades_below_at_any_rate(rate, substeps):
    cmds.currentUnit(time=f"{rate}fps")
    body = rope(points=5, pinPoints="None", damageStart=0.02, damageBuildUp=20, damageRecovery=0.3)
    set_all("nucleus1", gravity=0, subSteps=substeps)
    set_all(body, density=100, damping=0)
    cmds.pin(body, [0, 4])
    key("sheet.scaleY", {1: 1, 1 + rate / 2: 1.05, 1 + rate: 1.05, 1 + 1.5 * rate: 1})
    ramp = 20 * 0.3 * 0.03 / 2  # 0.3 s above the start
    assert read(body, "damage", 1 + rate) == pytest.approx([ramp + 20 * 0.03 * 0.5] * 5, rel=0.01)
    assert read(body, "damage", 1 + 1.5 * rate) == pytest.approx([2 * ramp + 0.3 - 0.3 * 0.2] * 5, rel=0.01)


def test_one_long_step_of_damage_is_many_short_ones_and_stays_from_0_to_1():
    random, wear = np.random.default_rng(1), Wear(start=0.1, build_up=30, recovery=0.8)
    damage, first, last = random.random((3, 500)) * [[1], [0.2], [0.2]]
    stepped = damage
    for share in (np.arange(4000) + 0.5) / 4000:
        excess = first + share * (last - first) - 0.1
        stepped = np.clip(stepped + np.where(excess > 0, 30 * excess, -0.8) / 4000, 0, 1)
    assert wear.after(damage, first, last, 1.0) == pytest.approx(stepped, abs=1e-3)


def test_both_lips_of_a_tear_keep_their_damage():
    body = pulled_sheet(cells=8, pace=0.02, simulationData=True, damageStart=0.02, damageBuildUp=5)
    counts = [len(at(frame)) for frame in range(1, 14)]
    frame = 1 + int(np.argmax(np.array(counts) > 81))
    assert frame > 1
    whole, torn = (np.ravel(cmds.faces("sheet")) for _ in map(at, (1, frame)))
    damage = read(body, "damage", frame)
    assert damage.min() > 0 and np.array_equal(damage[torn], damage[whole])
    assert [len(read(body, name, 13)) for name in NAMES] == [counts[-1]] * 3
    assert (read(body, "damage", 13)[: len(damage)] >= damage).all()


def test_a_torn_proxy_leaves_a_value_for_each_visible_vertex():
    body = pulled_sheet(cells=12, pace=0.03, simulationData=True, simulationResolution="50%")
    assert len(read(body, "stress", 12)) == 169
    assert read(body, "stress", 12).mean() < read(body, "stress", 3).mean() / 2


@pytest.mark.parametrize("build", [*BODIES, lambda: pulled_sheet(cells=6, pace=0.06, simulationData=True)])
def test_usd_holds_a_primvar_of_each_at_every_frame(build, tmp_path):
    from pxr import Usd, UsdGeom

    body = build()
    set_all(body, damageStart=0.001)
    stage = Usd.Stage.Open(cmds.exportGeometry("sheet", tmp_path / "out.usdc", 1, 6))
    prim = stage.GetPrimAtPath("/Root/sheet")
    for name in NAMES:
        primvar = UsdGeom.PrimvarsAPI(prim).GetPrimvar(name)
        assert primvar.GetInterpolation() == "vertex" and primvar.GetTimeSamples() == [1, 2, 3, 4, 5, 6]
        for frame in (2, 6):
            assert list(primvar.Get(frame)) == read(body, name, frame).tolist()
            assert len(primvar.Get(frame)) == len(prim.GetAttribute("points").Get(frame))
        assert max(primvar.Get(2)) > 0
    cmds.setAttr(f"{body}.simulationData", False)
    stage = Usd.Stage.Open(cmds.exportGeometry("sheet", tmp_path / "off.usdc", 1, 2))
    assert not UsdGeom.PrimvarsAPI(stage.GetPrimAtPath("/Root/sheet")).HasPrimvar("strain")


def test_a_measure_replaces_an_inputs_attribute_of_its_name_also_on_loops_among_open_curves(tmp_path):
    from pxr import Usd

    square = [(0, 0, 0), (0.2, 0, 0), (0.2, -0.2, 0), (0, -0.2, 0)]
    curves = cmds.createCurves(
        [square, np.add(square, 1)], [True, False], name="sheet", attributes={"strain": np.ones((8, 3))}
    )
    body = cmds.nStrands(curves)
    set_all(body, simulationData=True, pinPoints="Roots")
    stage = Usd.Stage.Open(cmds.exportGeometry("sheet", tmp_path / "out.usda", 1, 3))
    written = stage.GetAttributeAtPath("/Root/sheet.primvars:strain").Get(3)
    assert list(written) == read(body, "strain", 3)[[0, 1, 2, 3, 0, 4, 5, 6, 7]].tolist()


def test_the_command_line_writes_the_primvars(tmp_path):
    from pxr import Usd
    from typer.testing import CliRunner

    from dgsim.cli.app import app

    body, scene, out = strip(cells=3, simulationData=False), tmp_path / "in.dgs", tmp_path / "out.usda"
    cmds.file(scene, save=True)
    words = ["run", str(scene), "--frames", "1-3", "--set", f"{body}.simulationData=1", "-o", str(out)]
    assert CliRunner().invoke(app, words).exit_code == 0
    stage = Usd.Stage.Open(str(out))
    assert max(stage.GetAttributeAtPath("/Root/sheet.primvars:stress").Get(3)) > 1


@pytest.mark.parametrize(("build", "top"), [(strip, 8), (rope, 8), (column, 2500)])
def test_a_playblast_shows_the_heat_map_and_choosing_one_simulates_nothing(build, top, steps, tmp_path):
    def heights_of_red_and_blue():
        cmds.playblast(tmp_path / "a.png", st=20, et=20, wh=(500, 240), fo=True, orn=False, az=0)
        red, green, blue = np.array(Image.open(tmp_path / "a.0020.png")).astype(int)[:, 160:].T
        return [
            np.nonzero(own > 1.8 * np.maximum(green, other))[1] for own, other in ((red, blue), (blue, red))
        ]

    body = build()
    at(20)
    steps.clear()
    set_all(body, previewColor="Stress", stressMax=top)
    red, blue = heights_of_red_and_blue()
    assert red.min() > blue.max() if build is column else red.max() < blue.min()
    set_all(body, previewColor="Strain", strainMax=10)
    red, blue = heights_of_red_and_blue()
    assert len(blue) > 100 and not len(red) and not steps
