"""Ramps, checkers, noise and placements against their formulas."""

import csv

import numpy as np
import pytest
from maps.map_scenes import close, cloth, read, texture, unit_uvs

from dgsim import DgsimError, cmds
from dgsim.graph.schema import node_type

U, V = unit_uvs().T
GREY = lambda value: (value,) * 3  # noqa: E731


@pytest.mark.parametrize("name", ["file", "ramp", "checker", "place2dTexture"])
def test_the_schemas_are_mayas(name, shared_data):
    text = (shared_data.parent / f"maya/attributes/{name}.tsv").read_text("utf-8")
    for row in csv.DictReader(text.splitlines(), delimiter="\t"):
        attribute = node_type(name).schema.by_name[row["long"]]
        flags = [*attribute.flags, *([f"parent={attribute.parent.name}"] if attribute.parent else [])]
        assert (attribute.short, attribute.type, ",".join(flags)) == (row["short"], row["type"], row["flags"])
        if row["default"]:
            assert np.ravel(attribute.default).tolist() == list(map(float, row["default"].split()))
        if row["enum"]:
            assert ":".join(f"{label}={value}" for label, value in attribute.labels.items()) == row["enum"]


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("V Ramp", V),
        ("U Ramp", U),
        ("Diagonal Ramp", (U + V) / 2),
        ("Radial Ramp", 0.5 + np.angle(V - 0.5 + 1j * (U - 0.5)) / (2 * np.pi)),
        ("Circular Ramp", np.hypot(U - 0.5, V - 0.5) / np.hypot(0.5, 0.5)),
        ("Box Ramp", np.maximum(abs(2 * U - 1), abs(2 * V - 1))),
        ("UV Ramp", U * V),
        ("Four Corner Ramp", U * (1 - V)),
        ("Tartan Ramp", abs(U - 0.5) + abs(V - 0.5)),
    ],
)
def test_ramp_types(kind, expected):
    close(read(texture("ramp", type=kind)["outAlpha"]), expected)


@pytest.mark.parametrize(
    ("interpolation", "expected"),
    [
        ("None", V == 1),
        ("Exponential Up", V**2),
        ("Exponential Down", 1 - (1 - V) ** 2),
        ("Smooth", np.sin(np.pi / 2 * V) ** 2),
        ("Bump", np.sin(np.pi / 2 * V)),
        ("Spike", 1 - np.cos(np.pi / 2 * V)),
    ],
)
def test_ramp_interpolations(interpolation, expected):
    close(read(texture("ramp", interpolation=interpolation)["outAlpha"]), expected)


def test_ramp_entries_come_in_any_order_and_each_channel_is_a_map():
    entries = {7: (0.9, (0.2, 1, 0)), 0: (0.4, (1, 0, 0)), 3: (0.1, (0.5, 0.3, 1))}
    ramp = texture("ramp", colorEntryList=entries)
    colors = np.array([(0.5, 0.3, 1), (1, 0, 0), (0.2, 1, 0)])
    channels = [np.interp(V, [0.1, 0.4, 0.9], part) for part in colors.T]
    for part, expected in zip("RGB", channels, strict=True):
        close(read(ramp[f"outColor{part}"]), expected)
    close(read(ramp["outAlpha"]), np.array([0.3, 0.59, 0.11]) @ channels)
    close(read(texture("ramp", colorEntryList=[(0.5, GREY(0.4))])["outAlpha"]), 0.4)


def test_checker():
    is_first = (U < 0.5) == (V < 0.5)
    assert read(texture("checker")["outAlpha"]).tolist() == is_first.tolist()
    faded = texture("checker", color1=GREY(0.8), color2=GREY(0.4), contrast=0.5)
    close(read(faded["outAlpha"]), np.where(is_first, 0.7, 0.5))


def test_colour_balance():
    ramp = texture("ramp", invert=True, alphaGain=2, alphaOffset=3, colorGainG=4, colorOffsetG=5)
    close(read(ramp["outAlpha"]), 2 * (1 - V) + 3)
    close(read(ramp["outColorG"]), 4 * (1 - V) + 5)
    close(read(ramp["outColorR"]), 1 - V)


def test_get_attr_reads_at_uv_coord_which_a_map_ignores():
    ramp = texture("ramp", uvCoord=(0.9, 0.3))
    assert cmds.getAttr("ramp1.outAlpha") == pytest.approx(0.3)
    close(cmds.getAttr("ramp1.outColor"), [GREY(0.3)])
    close(read(ramp["outAlpha"]), V)


@pytest.mark.parametrize(
    ("placement", "expected"),
    [
        ({}, V),
        ({"repeatV": 2}, np.where(V == 1, 1, 2 * V % 1)),
        ({"repeatV": -1}, 1 - V),
        ({"offsetV": 0.3}, (V + 0.3) % 1),
        ({"rotateUV": 90}, U),
        ({"rotateUV": 180}, 1 - V),
        ({"repeatV": 2, "wrapV": False}, np.where(V > 0.5, 0.2, 2 * V)),
        ({"offsetU": -0.3, "wrapU": False}, np.where(U < 0.3, 0.2, V)),
    ],
)
def test_placement(placement, expected):
    close(read(texture("ramp", placement, defaultColor=GREY(0.2))["outAlpha"]), expected)


@pytest.mark.parametrize("uvs", [unit_uvs() * 1.000002 - 1e-6, unit_uvs() + 1, unit_uvs() - 3])
def test_a_border_is_exact_in_any_tile_and_however_it_was_rounded(uvs):
    values = read(texture("ramp")["outAlpha"], uvs=uvs)
    assert (set(values[V == 0]), set(values[V == 1])) == ({0}, {1})


def test_a_vertex_on_a_seam_takes_the_mean_of_its_sides():
    points = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0)]
    corners = [(0, 0), (0, 0.2), (1, 0.4), (0, 0.6), (0, 0.8), (1, 1)]
    body = cmds.nCloth(cmds.createMesh(points, [(0, 1, 2), (1, 3, 2)], uvs=corners))
    cmds.setMap(body, "friction", texture=texture("ramp"))
    close(cmds.getMap(body, "friction"), [0, 0.4, 0.7, 0.8])


def test_textures_drive_each_other_until_they_are_disconnected():
    across, remap = texture("ramp", type="U Ramp"), texture("ramp", interpolation="Exponential Up")
    across["outAlpha"] >> remap["vCoord"]
    texture("ramp")["outAlpha"] >> remap["alphaGain"]
    close(read(remap["outAlpha"]), U**2 * V)
    remap["vCoord"].disconnect()
    close(cmds.getMap("sheet", "friction"), V**3)


def noise(side=24, **values):
    return read(texture("noise", **values)["outAlpha"], side).reshape(side, side)


def roughness(values):
    return np.abs(np.diff(values)).mean() / values.std()


def test_noise_is_grey_on_average_and_each_attribute_acts():
    usual = noise()
    assert abs(usual.mean() - 0.5) < 0.03 and 0.08 < usual.std() < 0.2
    assert np.array_equal(usual, noise())
    close(noise(amplitude=0.5, threshold=0.1), 0.6 + (usual - 0.5) / 2)
    assert noise(amplitude=9).min() == 0 and noise(amplitude=9).max() == 1
    smooth = noise(frequency=2)
    assert roughness(noise(frequency=2, depthMax=1)) < roughness(smooth) < roughness(usual)
    assert roughness(noise(frequency=2, ratio=0.2)) < roughness(smooth)
    assert roughness(noise(frequency=2, frequencyRatio=3)) > roughness(smooth)
    close(noise(depthMax=1, inflection=True), (0.25 + 2 * abs(noise(depthMax=1) - 0.5)).clip(0, 1))
    likeness = [np.corrcoef(usual.ravel(), noise(time=time).ravel())[0, 1] for time in (0.02, 2)]
    assert likeness[0] > 0.95 and abs(likeness[1]) < 0.2


def test_missing_uvs_are_named():
    body = cloth(uvs=None)
    cmds.connectAttr(texture("ramp")["outAlpha"], f"{body}.bounceMap")
    with pytest.raises(DgsimError, match=r"nClothShape1.bounceMap, from ramp1.outAlpha: the mesh has no UVs"):
        cmds.getAttr(f"{body}.currentState")


def test_faces_without_uvs_are_named(tmp_path):
    (tmp_path / "a.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nvt 0 0\nf 1/1 2/1 3/1\nf 2 4 3\n")
    body = cmds.nCloth(cmds.importGeometry(tmp_path / "a.obj"))
    with pytest.raises(DgsimError, match="no UVs at 1 of its vertices, such as vertex 3"):
        cmds.setMap(body, "bounce", texture=texture("ramp"))
