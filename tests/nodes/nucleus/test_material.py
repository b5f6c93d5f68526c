"""The attributes for a cloth's material and rest shape."""

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import afresh, at, flag, grid, key, set_all, sheet
from scipy.ndimage import map_coordinates

from dgsim import DgsimError, cmds
from dgsim.solver.layout import Layout

pytestmark = pytest.mark.usefixtures("device")


def floating(side=9, **values):
    """Weightless, and calm."""
    cloth = sheet(side=side)
    set_all("nucleus1", gravity=0, airDensity=0)
    set_all(cloth, **{"selfCollide": False, "damp": 8} | values)
    return cloth


def paint(cloth, stem, values):
    cmds.setAttr(f"{cloth}.{stem}PerVertex", np.asarray(values, float), type="doubleArray")
    cmds.setAttr(f"{cloth}.{stem}MapType", 1)


def rows(points, side):
    """[side - 1] the mean length of the edges from each row to the next."""
    return np.linalg.norm(np.diff(points.reshape(side, side, 3), axis=0), axis=2).mean(1)


def strip(cells=12, length=0.24, bent=None):
    """Level along X and three points wide, with its first two rows pinned. `bent` gives its frames."""
    x, z = np.meshgrid(
        np.linspace(0, length, cells + 1), np.linspace(0, 2 * length / cells, 3), indexing="ij"
    )
    points, index = np.stack([x, 0 * x, z], -1).reshape(-1, 3), np.arange(x.size).reshape(x.shape)
    quads = np.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]], -1).reshape(-1, 4)
    mesh = cmds.createMesh(points, quads, name="sheet")
    if bent:
        cmds.animatePoints(mesh, bent(points))
    cloth = cmds.nCloth(mesh)
    set_all(cloth, selfCollide=False, scalingRelation=2, damp=4)
    set_all("nucleus1", airDensity=0)
    cmds.pin(cloth, range(6))
    return cloth


def slope(points):
    """Of the strip's last edge, in degrees above level."""
    x, y, _ = points[-2] - points[-5]
    return np.degrees(np.arctan2(y, x))


def material(steps):
    at(2)
    return steps[-1][1].bodies[0].material


@pytest.mark.parametrize(
    ("relation", "finer", "larger"),
    [
        ("Link", (0.5**0.25, 0.125), (2**0.25, 8)),
        ("Object Space", (1, 1), (2, 8)),
        ("World Space", (1, 1), (1, 1)),
    ],
)
def test_the_scaling_relations(relation, finer, larger, steps):
    def stiffness(side, size):
        cmds.file(new=True, force=True)
        set_all(sheet(side=side, size=size), scalingRelation=relation, selfCollide=False)
        found = material(steps)
        return np.array([found.stretch_warp, found.bend])

    usual = stiffness(41, 1)
    assert usual == pytest.approx([2000, 2e-5], rel=1e-5)
    assert stiffness(11, 1) / stiffness(6, 1) == pytest.approx(finer, rel=1e-5)
    assert stiffness(6, 2) / stiffness(6, 1) == pytest.approx(larger, rel=1e-5)


def test_a_sheet_hangs_alike_at_20_40_and_80_points_a_side(measured):
    """In object space. World space differs from it only by a factor for the size."""

    def hung(side):
        cmds.file(new=True, force=True)
        cloth = sheet(side=side, size=1)
        cmds.pin(cloth, [0, side - 1])
        set_all(cloth, scalingRelation="Object Space", damp=2, selfCollide=False, drag=0.3)
        places = np.mgrid[0:1:11j, 0:1:11j] * (side - 1)
        return [map_coordinates(part, places, order=1) for part in at(48).T.reshape(3, side, side)]

    shapes = np.array([hung(side) for side in (20, 40, 80)])
    assert shapes[0, 1].min() < -0.95
    assert measured(np.linalg.norm(shapes - np.roll(shapes, 1, 0), axis=1).max()) < 0.05


def test_in_object_space_a_larger_sheet_droops_alike():
    def droop(size):
        cmds.file(new=True, force=True)
        cloth = sheet(side=9, size=size)
        cmds.pin(cloth, range(18))
        set_all(cloth, scalingRelation="Object Space", bendResistance=1000, damp=5, selfCollide=False)
        return at(40)[-1, 1] / size

    assert -0.7 < droop(0.5) < -0.2
    assert droop(1.5) == pytest.approx(droop(0.5), rel=0.05)


@pytest.mark.parametrize("scale", [0.5, 1.4])
def test_rest_length_scale_sets_the_size_without_a_burst(scale):
    floating(restLengthScale=scale, compressionResistance=200)
    assert max(np.abs(at(frame) - at(frame - 1)).max() for frame in range(2, 12)) < 0.04
    assert rows(at(20), 9) == pytest.approx(scale * 0.5 / 8, rel=0.01)
    assert abs(cmds.getAttr("nucleus1.stretch")) < 0.01


def test_a_keyed_rest_length_is_followed_there_and_back_with_the_same_bytes():
    key(f"{floating(compressionResistance=200)}.restLengthScale", {2: 1, 8: 0.7, 14: 1})
    assert [rows(at(frame), 9).mean() * 16 for frame in (5, 8, 20)] == pytest.approx([0.85, 0.7, 1], abs=0.02)
    assert at(16).tobytes() == afresh(16).tobytes()


def test_cords_follow_a_rest_length_map():
    cloth = strip(cells=20, length=0.5)
    set_all(cloth, compressionResistance=200)
    set_all("nucleus1", gravityDirection=(1, 0, 0))
    scales = 1 + 0.1 * np.sin(np.linspace(0, np.pi, 21))  # the ends of the long cords do not grow
    paint(cloth, "restLengthScale", scales.repeat(3))
    lengths = np.linalg.norm(np.diff(at(24)[1::3], axis=0), axis=1)
    assert lengths * 40 == pytest.approx((scales[1:] + scales[:-1]) / 2, abs=0.01)


def test_a_soft_band_stretches_though_cords_pass_over_it():
    cloth = flag(side=21)
    set_all(cloth, scalingRelation=2, selfCollide=False, damp=3)
    set_all("nucleus1", gravityDirection=(0, 0, 1), airDensity=0, solverQuality="high")
    paint(cloth, "stretch", np.where(np.isin(np.arange(21), [9, 10, 11]), 0.005, 1).repeat(21))
    strains = rows(at(30), 21) * 40 - 1
    assert strains[9:11].mean() == pytest.approx(0.2 * 9.8 * 0.25 / 10, rel=0.1)
    assert strains[:7].max() < 0.01


def rolled(points, radius):
    angle = points[:, 2] / radius
    return np.column_stack([points[:, 0], radius * (1 - np.cos(angle)), radius * np.sin(angle)])


def span(points):
    """From the first row to the last."""
    return np.linalg.norm(points[:9] - points[-9:], axis=1).mean()


def test_cloth_follows_an_animated_rest_shape_that_lies_elsewhere():
    cloth, (points, quads) = floating(bendResistance=50, damp=3), grid(9)
    rest = cmds.createMesh(points + 5, quads, name="rest")
    cmds.animatePoints(rest, [5 + rolled(points, 1 / curvature) for curvature in np.linspace(1e-3, 6, 10)])
    cmds.connectAttr("restShape.worldMesh", f"{cloth}.restShapeMesh")
    assert span(at(2)) == pytest.approx(0.5, abs=0.005)
    assert span(at(40)) == pytest.approx(2 / 6 * np.sin(1.5), rel=0.02)
    assert np.abs(at(40)).max() < 0.5


def test_a_rest_shape_of_other_faces_is_refused():
    cloth = floating()
    cmds.createMesh(*grid(5), name="rest")
    cmds.connectAttr("restShape.worldMesh", f"{cloth}.restShapeMesh")
    with pytest.raises(DgsimError, match=r"nClothShape1.restShapeMesh has 25 vertices.*reshaped copy"):
        at(2)


@pytest.mark.parametrize("scale", [0, 0.5, 1.5])
def test_bend_angle_scale_scales_the_curvature(scale):
    points, quads = grid(9)
    cloth = cmds.nCloth(cmds.createMesh(rolled(points, 0.25), quads, name="sheet"))
    set_all("nucleus1", gravity=0, airDensity=0)
    set_all(cloth, bendAngleScale=scale, bendResistance=50, damp=3, selfCollide=False)
    assert span(at(40)) == pytest.approx(0.5 * np.sinc(scale / np.pi), rel=0.02)


@pytest.mark.parametrize("scale", [0.04, -0.02])
def test_a_wrinkle_map_displaces_the_rest_shape(scale):
    cloth = floating(wrinkleMapScale=scale, bendResistance=50, damp=3)
    assert np.abs(at(3) - at(1)).max() < 1e-6
    heights = np.cos(np.linspace(0, 2 * np.pi, 9)).repeat(9)
    paint(cloth, "wrinkle", heights)
    down = at(40)[:, 1]  # the grid's normals point down
    assert down - down.mean() == pytest.approx(-scale * (heights - heights.mean()), abs=0.1 * abs(scale))


def test_bend_angle_dropoff_softens_a_gentle_bend():
    cloth = strip()

    def droop(dropoff):
        set_all(cloth, bendResistance=200, bendAngleDropoff=dropoff)
        return -np.mean([at(frame)[-1, 1] for frame in range(10, 40)])

    whole = droop(0)
    assert whole == pytest.approx(0.2 * 9.8 * 0.23**4 / (8 * 0.04), rel=0.1)
    assert droop(0.5) == pytest.approx(2 * whole, rel=0.1)


def test_a_bend_map_that_fades_lets_a_cantilever_droop_with_no_jolt(steps):
    cloth = strip()
    set_all(cloth, bendResistance=400, damp=10)
    cmds.setAttr(f"{cloth}.bendMapType", 2)
    key(f"{cloth}.bendMap", {20: 1, 40: 0.02})
    tips = np.array([at(frame)[-1, 1] for frame in range(1, 56)])
    assert len(steps) == 54
    assert tips[18] > -0.02 and tips[-1] < -0.15
    assert (np.diff(tips[19:40]) < 1e-4).all()
    assert np.abs(np.diff(tips[15:], 2)).max() < 9.8 / 24**2


def folded_by(degrees):
    def frames(points):
        arms, angles = np.maximum(points[:, 0] - 0.12, 0), np.radians(degrees) * np.linspace(0, 1, 8)[:, None]
        return points + np.stack([arms * (np.cos(angles) - 1), arms * np.sin(angles), 0 * arms * angles], -1)

    return frames


@pytest.mark.parametrize(("fold", "substeps", "crease"), [(90, 3, 60), (90, 200, 60), (25, 3, 0)])
def test_a_fold_beyond_the_restitution_angle_leaves_a_crease(fold, substeps, crease):
    cloth = strip(bent=folded_by(fold))
    set_all(cloth, restitutionAngle=30, bendResistance=5, damp=20)
    set_all("nucleus1", gravity=0, subSteps=substeps)
    held = [vertex for vertex in range(39) if vertex // 3 != 6]
    key(f"{cmds.pin(cloth, held)}.strength", {31: 1, 45: 0})
    assert slope(at(31)) == pytest.approx(fold, abs=0.1)
    assert slope(at(70)) == pytest.approx(crease, abs=3)
    assert at(70).tobytes() == afresh(70).tobytes()


@pytest.mark.parametrize(("pull", "kept"), [(0.01, 0), (0.05, 0.03)])
def test_cloth_that_is_pulled_beyond_the_restitution_tension_stays_longer(pull, kept):
    cloth = strip(bent=lambda points: [points * (1 + pull * share, 1, 1) for share in np.linspace(0, 1, 8)])
    set_all(cloth, stretchResistance=1, compressionResistance=50, restitutionTension=0.02)
    set_all("nucleus1", gravity=0, solverQuality="reference")
    key(f"{cmds.pin(cloth, range(36, 39))}.strength", {1: 1, 10: 0.999, 11: 0}, "step")
    ends = at(20)[[4, 37], 0]
    assert (ends[1] - ends[0]) / 0.22 - 1 == pytest.approx(kept, abs=0.002)


@pytest.mark.parametrize(
    ("solver", "is_unwound"), [("Simple", False), ("High Quality", False), ("Flip Tracking", True)]
)
def test_only_flip_tracking_unwinds_a_fold_that_was_held_past_half_a_turn(solver, is_unwound):
    cloth = strip(cells=3, length=0.18, bent=folded_by(230))
    set_all(cloth, bendSolver=solver, bendResistance=0.5)
    set_all("nucleus1", gravity=0)
    cmds.pin(cloth, range(9))
    key(f"{cmds.pin(cloth, range(9, 12))}.strength", {1: 0.99, 12: 0}, "step")
    assert (slope(at(13)) % 360 < 230) == is_unwound


def test_high_quality_goes_on_resisting_a_fold_that_flips_within_a_frame():
    cloth = strip(cells=3, length=0.18, bent=folded_by(170))
    set_all(cloth, bendResistance=0.5, damp=0, stretchDamp=0)
    set_all("nucleus1", gravity=0, subSteps=100)
    cmds.pin(cloth, range(9))
    key(f"{cmds.pin(cloth, range(9, 12))}.strength", {1: 1, 9: 0}, "step")
    tracked = slope(at(9)) % 360
    set_all(cloth, bendSolver="Simple")
    assert 180 < tracked < slope(at(9)) % 360 - 3


def test_without_cross_links_only_shear_resistance_braces_a_quad():
    cloth = flag()
    set_all(cloth, selfCollide=False, damp=5)
    set_all("nucleus1", gravityDirection=(1, 0, 0), airDensity=0)

    def skew(**values):
        set_all(cloth, **values)
        return (at(12) - at(1))[-1, 0]

    assert skew() < 0.01
    assert skew(addCrossLinks=False) > 0.2
    assert skew(shearResistance=1) == pytest.approx(skew(shearResistance=0, addCrossLinks=True))


def hanging(**values):
    """[61, 3, 3] a strip that has too few substeps."""
    cmds.file(new=True, force=True)
    set_all(strip(cells=60, length=1.2), stretchResistance=200, **values)
    set_all("nucleus1", gravityDirection=(1, 0, 0), subSteps=20, maxSubSteps=20)
    return at(20).reshape(61, 3, 3)


def test_the_parallel_order_stretches_more_and_has_no_bias():
    sequential, parallel = hanging(), hanging(evaluationOrder="Parallel")
    biases = [np.abs(points[:, 1, 2] - 0.02).max() for points in (sequential, parallel)]
    assert parallel[-1, 1, 0] - 1.2 > 2 * (sequential[-1, 1, 0] - 1.2) > 0
    assert biases[1] < biases[0] / 5


def test_sorted_links_lessen_the_worst_stretch():
    def worst(points):
        return np.linalg.norm(np.diff(points, axis=0), axis=2).max() * 50 - 1

    assert worst(hanging(sortLinks=True)) < 0.8 * worst(hanging())


def test_links_shorter_than_usual_soften_in_proportion(steps):
    set_all(sheet(side=6, size=0.05), selfCollide=False, thickness=0.001)
    assert material(steps).stretch_warp == pytest.approx(2000 * 10 / 25)


def test_cells_of_over_a_metre_resist_compression_as_they_do_stretch(steps):
    set_all(sheet(side=6, size=10), stretchResistance=10, compressionResistance=10)
    assert material(steps).compression == pytest.approx(material(steps).stretch_warp)


def test_only_limp_cloth_is_much_softer_in_compression(steps):
    cloth = sheet(side=6, size=0.125)
    set_all(cloth, stretchResistance=10, compressionResistance=10)
    assert material(steps).compression == pytest.approx(material(steps).stretch_warp / 50)
    set_all(cloth, bendResistance=20)
    assert material(steps).compression == pytest.approx(material(steps).stretch_warp)


def test_a_fabric_by_volume_is_multiplied_by_a_thickness(steps):
    cloth = sheet()
    set_all(cloth, thickness=0.002)
    cmds.fabric(cloth, volumeDensity=1100, modulus=1e6)
    found = material(steps)
    assert (found.density, found.stretch_warp, found.stretch_weft) == pytest.approx((2.2, 2000, 2000))
    cmds.fabric(cloth, thickness=0.0005)
    assert (material(steps).density, material(steps).stretch_warp) == pytest.approx((0.55, 500))
    cmds.fabric(cloth, "silk")
    assert material(steps).density == 0.06


def test_the_thickness_and_its_map_give_the_section_of_a_plate(steps):
    cloth = sheet()
    set_all(cloth, thickness=0.002)
    cmds.fabric(cloth, shearModulus=3e5, bendModulus=9e5)
    assert (material(steps).shear, material(steps).bend) == pytest.approx((600, 6e-4))
    cmds.setMap(cloth, "thickness", [1, 2] * 18)
    assert material(steps).shear[:2] == pytest.approx((600, 1200))
    assert material(steps).bend[:2] == pytest.approx((6e-4, 8 * 6e-4))
    cmds.fabric(cloth, "silk")
    assert (material(steps).shear, material(steps).bend) == (10, 1e-6)


@pytest.mark.parametrize("has_fabric", [False, True])
def test_maps_multiply_resistances_and_fabrics_alike(has_fabric, steps):
    cloth = sheet()
    if has_fabric:
        cmds.fabric(cloth, "denim")
    plain, weights = material(steps), np.linspace(0.5, 2, 36)
    for stem in ("mass", "stretch", "shear", "bend"):
        paint(cloth, stem, weights)
    for name in ["density", "stretch_warp", "stretch_weft", "shear", "bend"] + ["compression"] * (
        not has_fabric
    ):
        assert getattr(material(steps), name) == pytest.approx(getattr(plain, name) * weights), name


@pytest.mark.parametrize(("scale", "size"), [(0, 0.5), (0.4, 0.4)])
def test_a_cloth_relaxes_to_the_flat_pattern_in_its_uvs(scale, size, steps):
    points, quads = grid(9)
    uvs = points[:, [0, 2]] * 2
    points[:, 2] += 0.6 * (points[:, 2] > 0.01)  # as a seam that was welded across a gap
    points[:, 1] = 0.1 * points[:, 2] ** 2
    cloth = cmds.nCloth(cmds.createMesh(points, quads, uvs=uvs, name="sheet"))
    set_all("nucleus1", gravity=0, airDensity=0)
    set_all(cloth, restFromUVs=True, patternScale=scale, damp=8, bendResistance=20, selfCollide=False)
    assert rows(at(60), 9) == pytest.approx(size / 8, rel=0.01)
    assert np.linalg.svd(at(60) - at(60).mean(0))[1][2] < 0.005
    ((_, built),) = Layout(steps[0][0].bodies).cloths
    assert built.point_areas.sum() == pytest.approx(size**2, rel=0.01)


def test_a_pattern_needs_uvs():
    set_all(sheet(), restFromUVs=True)
    with pytest.raises(
        DgsimError, match=r"nClothShape1.restFromUVs is on, but its mesh has faces with no UVs"
    ):
        at(2)
