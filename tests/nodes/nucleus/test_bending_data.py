"""The strain and stress of bending, twist and compression, against the theory of beams, shafts and plates."""

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import at, key, set_all
from nodes.nucleus.data_scenes import G, column, read, rope
from nodes.nucleus.plastic_scenes import LENGTH, bent, eased, strip
from nodes.nucleus.tear_scenes import mesh_of, pulled_sheet

from dgsim import cmds

RADIUS, THICKNESS, BEND = 0.01, 0.004, 0.01
PLATE = {"thickness": THICKNESS, "bend": BEND, "stretchWarp": 7500, "stretchWeft": 7500, "shear": 3750}


def test_a_clamped_rod_has_the_strain_and_stress_of_a_beam(measured):
    body = rope(bendingStiffness=40, stretchStiffness=1e6, clampEnds=True)
    set_all("nucleus1", gravityDirection=(1, 0, 0))
    moments = G * np.linspace(1, 0, 21) ** 2 / 2
    strains = moments / 40 * RADIUS
    assert measured(np.abs(read(body, "strain", 48) - strains).max() / strains[0]) < 0.01
    assert read(body, "stress", 48) == pytest.approx(4 * moments / RADIUS, abs=0.01 * 4 * moments[0] / RADIUS)
    cmds.setAttr(f"{body}.measureBending", False)
    assert read(body, "stress", 48).max() < 0.05 * G


def test_a_twisted_ring_has_the_shear_of_a_shaft_and_its_drawn_bend_counts_for_nothing(measured):
    angles = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    ring = np.stack([np.cos(angles), np.sin(angles), 0 * angles], 1) * 0.1
    body = cmds.nStrands(cmds.createCurves([ring], True, name="sheet"))
    set_all(body, radius=RADIUS, bendingStiffness=0.1, twistStiffness=0.002, simulationData=True)
    set_all("nucleus1", gravity=0)
    assert read(body, "strain", 3).max() < 1e-5
    set_all(body, restShape="Straight")
    assert read(body, "strain", 12) == pytest.approx(RADIUS / 0.1, rel=0.01)
    assert read(body, "damage", 12).min() > 0
    set_all(body, loopTwist=720)
    shear, moment, torque = RADIUS * 20, 0.1 / 0.1, 0.002 * 20
    principal = 0.05 + np.hypot(0.05, shear / 2)
    assert measured(read(body, "strain", 16).mean() / principal) == pytest.approx(1, abs=0.01)
    von_mises = np.hypot(4 * moment, np.sqrt(3) * 2 * torque) / RADIUS
    assert read(body, "stress", 16) == pytest.approx(von_mises, rel=0.01)


def test_a_pivot_and_the_ends_at_a_break_bear_no_moment():
    body = rope(clampEnds=False, breakage=True, breakStrain=0.01, bendingStiffness=0.01)
    set_all("nucleus1", gravityDirection=(1, -1, 0))
    strain = read(body, "strain", 20)
    assert cmds.getAttr("outputCurves1.worldMesh", time=20).topology.curve_counts.size > 1
    assert strain.max() < 0.01


def shaped(kind, form, *, size=0.3, flips=False):
    """A plate that pins hold in a shape from frame 2. Returns it, and which points are clear of its rim."""
    points, faces = mesh_of(kind, (0.3, size), (12, 12))
    faces = np.where(flips & (np.arange(len(faces)) % 3 == 0)[:, None], faces[:, ::-1], faces)
    mesh = cmds.createMesh(points, faces, name="sheet")
    cmds.animatePoints(mesh, [points, form(*points.T)])
    cloth = cmds.nCloth(mesh)
    cmds.fabric(cloth, **PLATE)
    cmds.pin(cloth, range(len(points)))
    set_all(cloth, simulationData=True, selfCollide=False)
    return cloth, (np.abs(points[:, ::2] / (0.3, size) - 0.5) < 0.35).all(1)


def rolled_on_the_bias(x, y, z):
    along, across = 0.8 * x + 0.6 * z, 0.8 * z - 0.6 * x
    return np.stack([np.sin(3 * along) / 3, (1 - np.cos(3 * along)) / 3, across], 1)


@pytest.mark.parametrize(
    ("kind", "options", "tolerance"),
    [
        ("grid", {}, 0.02),
        ("grid", {"size": 0.1, "flips": True}, 0.02),
        ("irregular", {}, 0.1),
        ("irregular", {"flips": True}, 0.1),
    ],
)
def test_a_rolled_plate_has_half_its_thickness_times_its_curvature(kind, options, tolerance, measured):
    cloth, inner = shaped(kind, rolled_on_the_bias, **options)
    ratios = read(cloth, "strain", 3)[inner] / (3 * THICKNESS / 2)
    assert measured(ratios.mean()) == pytest.approx(1, abs=tolerance)
    assert measured(ratios.std()) < 2 * tolerance
    assert read(cloth, "stress", 3)[inner].mean() == pytest.approx(6 * BEND * 3 / THICKNESS, rel=tolerance)


def test_woven_cloth_bears_only_the_force_that_folds_it():
    cloth, inner = shaped("grid", rolled_on_the_bias)
    cmds.fabric(cloth, thickness=0, stretchWarp=1, stretchWeft=1, shear=1)
    assert read(cloth, "stress", 3)[inner] == pytest.approx(BEND * 3**2, rel=0.02)


def test_a_clamped_plate_has_the_stress_of_a_beam(measured):
    cloth, points = strip(fabric=PLATE | {"density": 0.01}, cells=2, plasticity=False, simulationData=True)
    cmds.pin(cloth, points[:, 0] < 0.07)
    set_all("nucleus1", gravity=G, subSteps=200)
    stresses, is_free = 6 / THICKNESS * 0.01 * G * (LENGTH - points[:, 0]) ** 2 / 2, points[:, 0] > 0.07
    assert measured(np.abs(read(cloth, "stress", 48) - stresses)[is_free].max() / stresses.max()) < 0.05


def test_a_crease_and_a_rest_shape_count_for_nothing():
    cloth, _ = bent(3, fabric=PLATE, cells=3, simulationData=True, **{"yield": 0.002})
    assert np.median(read(cloth, "strain", 9)) == pytest.approx(0.002, rel=0.1)
    assert np.median(read(cloth, "strain", 40)) < 1e-4  # the crease itself is 0.004
    cmds.file(new=True, force=True)
    cloth, inner = shaped("grid", rolled_on_the_bias)
    rest = cmds.createMesh(at(2), cmds.faces("sheet"), name="rest")
    cmds.connectAttr(f"{rest}.worldMesh", f"{cloth}.restShapeMesh")
    assert read(cloth, "strain", 9)[inner].max() < 2e-4


def test_a_plate_that_is_pushed_together_shows_it():
    fabric = PLATE | {"density": 1}
    cloth, points = strip(fabric=fabric, plasticity=False, simulationData=True)
    cmds.pin(cloth, points[:, 0] == 0)
    set_all("nucleus1", gravity=1, gravityDirection=(-1, 0, 0))
    middle = np.isclose(points[:, 0], LENGTH / 2)
    assert read(cloth, "stress", 24)[middle].mean() == pytest.approx(LENGTH / 2, rel=0.05)


@pytest.mark.parametrize("kind", ["grid", "irregular"])
def test_the_wrinkles_of_a_gathered_curtain_do_no_damage(kind):
    points, faces = mesh_of(kind, 0.5, 20)
    points = points[:, [0, 2, 1]] * (1, -1, 1)
    mesh = cmds.createMesh(points, faces, name="sheet")
    pleats = np.outer(np.sin(points[:, 0] * 40 * np.pi / 2), (0, 0, 0.02))
    cmds.animatePoints(mesh, [points * (1 - 0.5 * share, 1, 1) + share * pleats for share in eased(12)])
    cloth = cmds.nCloth(mesh)
    cmds.pin(cloth, points[:, 1] == 0)
    set_all(cloth, simulationData=True)
    assert np.ptp(at(24)[points[:, 1] < -0.25, 2]) > 0.02
    assert not read(cloth, "damage", 24)[points[:, 1] < -0.04].any()


def test_a_tear_is_no_fold():
    body = pulled_sheet("irregular", cells=8, pace=0.03, simulationData=True, damp=4)
    cmds.fabric(body, **PLATE | {"stretchLimit": 1})
    assert len(at(20)) > len(at(1)) and read(body, "strain", 20).max() < 0.02


def test_a_soft_body_under_even_pressure_shows_it(measured):
    body = column()
    cmds.pin(body, range(len(at(1))))
    set_all("nucleus1", gravity=0)
    for axis in "XYZ":
        key(f"sheet.scale{axis}", {1: 1, 6: 0.99})
    pressure = 2e5 / (3 - 6 * 0.3) * (1 - 0.99**3)
    assert measured(read(body, "stress", 20).mean() / pressure) == pytest.approx(1, abs=0.03)
    assert read(body, "strain", 20) == pytest.approx(0.01, rel=0.05)


def test_a_body_that_keeps_its_volume_shows_no_false_pressure():
    body = column(poissonRatio=0.49)
    assert read(body, "stress", 30).max() < 1000 * G * 0.4
