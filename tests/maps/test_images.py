"""The file texture, on images that other code wrote, and conversion to and from it."""

import shutil
import struct
import zlib

import numpy as np
import pytest
from maps.map_scenes import close, cloth, read, texture, unit_uvs
from PIL import Image

from dgsim import DgsimError, DgsimWarning, cmds
from dgsim.formats import image

U, V = unit_uvs().T
PIXELS = np.array([[0.1, 0.9], [0.4, 0.65]])  # the top row first


def bilinear(pixels):
    """Of 2 by 2 pixels, whose centres are at a quarter and at three quarters."""
    x, y = (2 * U - 0.5).clip(0, 1), (2 * V - 0.5).clip(0, 1)
    (a, b), (c, d) = pixels
    return y * (a + x * (b - a)) + (1 - y) * (c + x * (d - c))


def write_rgba_png16(path, pixels):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in np.round(pixels * 65535))
    head = chunk(b"IHDR", struct.pack(">IIBBBBB", 2, 2, 16, 6, 0, 0, 0))
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + head + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b""))


def write_exr(path, channels, dtype="<f4", corner=(0, 0), frame=(2, 2)):
    """Uncompressed scan lines."""
    names, (height, width) = sorted(channels), np.shape(next(iter(channels.values())))
    listed = b"".join(n.encode() + struct.pack("<xi4xii", int(dtype[2]) // 2, 1, 1) for n in names) + b"\0"
    fields = {
        "channels\0chlist": listed,
        "compression\0compression": b"\0",
        "dataWindow\0box2i": struct.pack("<4i", *corner, corner[0] + width - 1, corner[1] + height - 1),
        "displayWindow\0box2i": struct.pack("<4i", 0, 0, frame[0] - 1, frame[1] - 1),
        "lineOrder\0lineOrder": b"\0",
        "pixelAspectRatio\0float": struct.pack("<f", 1),
        "screenWindowCenter\0v2f": bytes(8),
        "screenWindowWidth\0float": struct.pack("<f", 1),
    }
    head = struct.pack("<ii", 20000630, 2)
    head += (
        b"".join(key.encode() + struct.pack("<xi", len(data)) + data for key, data in fields.items()) + b"\0"
    )
    rows = [np.array([channels[name][y] for name in names], dtype).tobytes() for y in range(height)]
    rows = [struct.pack("<ii", corner[1] + y, len(row)) + row for y, row in enumerate(rows)]
    offsets = len(head) + 8 * height + len(rows[0]) * np.arange(height)
    path.write_bytes(head + offsets.astype("<u8").tobytes() + b"".join(rows))


def grey_png(path, value):
    Image.new("L", (2, 2), value).save(path)


def of_file(path, output="outAlpha", **values):
    return read(texture("file", {}, fileTextureName=path, **values)[output])


@pytest.mark.parametrize(
    ("name", "dtype", "white", "within"),
    [
        ("a.png", np.uint8, 255, 4e-3),
        ("a.png", np.uint16, 65535, 2e-5),
        ("a.JPG", np.uint8, 255, 2e-2),
        ("a.tif", np.uint8, 255, 4e-3),
        ("a.tif", np.uint16, 65535, 2e-5),
        ("a.tiff", np.float32, 1, 1e-7),
    ],
)
def test_grey_images_are_read_raw_and_upright(name, dtype, white, within, tmp_path):
    options = {"quality": 100} if "JPG" in name else {}
    Image.fromarray((PIXELS * white).astype(dtype)).save(tmp_path / name, **options)
    for output in ("outAlpha", "outColorB"):
        close(of_file(tmp_path / name, output), bilinear(PIXELS), within)


@pytest.mark.parametrize("kind", ["png", "exr"])
def test_each_channel_keeps_its_depth_and_is_not_multiplied_by_alpha(kind, tmp_path):
    parts, path = (
        dict(zip("RGBA", [PIXELS, PIXELS.T, 1 - PIXELS, PIXELS / 2], strict=True)),
        tmp_path / f"a.{kind}",
    )
    write_exr(path, parts) if kind == "exr" else write_rgba_png16(path, np.stack([*parts.values()], -1))
    for part, pixels in parts.items():
        close(of_file(path, "outAlpha" if part == "A" else f"outColor{part}"), bilinear(pixels), 2e-5)
    luminance = 0.3 * parts["R"] + 0.59 * parts["G"] + 0.11 * parts["B"]
    close(of_file(path, alphaIsLuminance=True), bilinear(luminance), 2e-5)


@pytest.mark.parametrize("mode", ["1", "P", "LA", "RGB"])
def test_other_kinds_of_png(mode, tmp_path):
    pixels = np.array([[0, 1], [1, 1]])
    Image.fromarray(pixels.astype(np.uint8) * 255).convert(mode).save(tmp_path / "a.png")
    close(of_file(tmp_path / "a.png", "outColorG"), bilinear(pixels))


def test_an_exr_goes_beyond_1_and_may_store_only_part_of_its_frame(tmp_path):
    write_exr(tmp_path / "a.exr", {"Y": [[40.0]]}, "<f2", corner=(1, 0))
    close(of_file(tmp_path / "a.exr"), bilinear(np.array([[0, 40], [0, 0]])))


@pytest.mark.parametrize(
    ("given", "on_disk"),
    [
        ("v2.####.png", "v2.{:04d}.png"),
        ("v2.0009.png", "v2.{:04d}.png"),
        ("v2_10.png", "v2_{}.png"),
        ("v2.<f>.png", "v2.{:03d}.png"),
        ("v2.%03d.png", "v2.{:03d}.png"),
    ],
)
def test_sequences(given, on_disk, tmp_path):
    for frame in (9, 10):
        grey_png(tmp_path / on_disk.format(frame), 10 * frame)
    node, body = texture("file", fileTextureName=tmp_path / given, useFrameExtension=True), cloth()
    cmds.connectAttr("time1.outTime", node["frameExtension"])
    cmds.connectAttr(node["outAlpha"], f"{body}.bounceMap")
    for frame in (9, 10):
        close(cmds.getMap(body, "bounce", time=frame), 10 * frame / 255)
    with pytest.raises(
        DgsimError, match=r"bounceMap: file1.fileTextureName: .*11.png: there is no such file"
    ):
        cmds.getMap(body, "bounce", time=11)


def test_set_map_plays_a_sequence(tmp_path):
    for frame in (1, 2):
        grey_png(tmp_path / f"wet.{frame:02d}.png", 51 * frame)
    cmds.setMap(cloth(), "stickiness", file=tmp_path / "wet.##.png")
    close(cmds.getMap("sheet", "stickiness", time=2), 0.4)


def test_a_still_is_loaded_once_while_its_gain_is_keyed(tmp_path, monkeypatch):
    grey_png(tmp_path / "a.png", 255)
    loads, load = [], image.read_image
    monkeypatch.setattr(image, "read_image", lambda path: loads.append(path) or load(path))
    node = cmds.setMap(cloth(), "bounce", file=tmp_path / "a.png")
    cmds.connectAttr("time1.outTime", f"{node}.alphaGain")
    assert [cmds.getMap("sheet", "bounce", time=frame)[0] for frame in (2, 3)] == [2, 3]
    assert len(loads) == 1


def test_a_repainted_image_is_reloaded_on_request(tmp_path):
    grey_png(tmp_path / "a.png", 51)
    cmds.setMap(cloth(), "bounce", file=tmp_path / "a.png")
    grey_png(tmp_path / "a.png", 102)
    cmds.dgdirty("file1.image")
    close(cmds.getMap("sheet", "bounce"), 0.4)


@pytest.mark.parametrize("kind", ["png", "jpg", "tif", "exr"])
def test_a_damaged_image_is_named(kind, tmp_path):
    path, pixels = tmp_path / f"a.{kind}", np.random.default_rng(0).integers(0, 255, (64, 64), np.uint8)
    write_exr(path, {"Y": pixels}, frame=(64, 64)) if kind == "exr" else Image.fromarray(pixels).save(path)
    body, whole = cloth(), path.read_bytes()
    for content in (whole[: len(whole) // 2], b"not an image at all"):
        path.write_bytes(content)
        with pytest.raises(
            DgsimError, match=rf"nClothShape1.bounceMap: file1.fileTextureName: .*a.{kind}: this is no"
        ):
            cmds.setMap(body, "bounce", file=path)
    assert cmds.ls(type="file") == []


def test_a_pixel_that_is_no_number_is_named(tmp_path):
    write_exr(tmp_path / "a.exr", {"Y": [[0, np.nan], [0, 0]]})
    with pytest.raises(DgsimError, match=r"a.exr: pixel \(1, 0\) is not a finite"):
        of_file(tmp_path / "a.exr")


def test_a_scene_finds_its_texture_beside_it_and_opens_without_it(tmp_path, sent):
    (tmp_path / "old").mkdir()
    grey_png(tmp_path / "old/a.png", 51)
    cmds.setMap(cloth(), "friction", file=tmp_path / "old/a.png")
    cmds.file(tmp_path / "old/a.dgs", save=True)
    shutil.move(tmp_path / "old", tmp_path / "new")
    cmds.file(tmp_path / "new/a.dgs", open=True)
    close(sent("nClothShape1").surface.friction, 0.1 * 0.2)
    (tmp_path / "new/a.png").unlink()
    cmds.file(tmp_path / "new/a.dgs", open=True)
    with pytest.raises(
        DgsimError, match=r"frictionMap: file1.fileTextureName: .*a.png: there is no such file"
    ):
        sent("nClothShape1")
    cmds.setAttr("nClothShape1.frictionMapType", "None")
    assert sent("nClothShape1").surface.friction == 0.1


@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.exr"])
@pytest.mark.parametrize("uvs", [unit_uvs(), unit_uvs() * (40, 70) - 12])
def test_a_map_goes_to_a_texture_and_back(name, uvs, tmp_path):
    body, values = cloth(uvs=uvs), np.random.default_rng(0).uniform(0, 3, 25)
    cmds.setMap(body, "friction", values)
    cmds.convertMap(body, "friction", tmp_path / name, size=64)
    cmds.setAttr(f"{body}.frictionPerVertex", [])
    close(cmds.getMap(body, "friction"), values, 5e-5)
    cmds.convertMap(body, "friction")
    assert cmds.getAttr(f"{body}.frictionMapType", asString=True) == "Per-vertex"
    close(cmds.getAttr(f"{body}.frictionPerVertex"), values, 5e-5)


def test_the_written_image_interpolates_the_vertices(tmp_path):
    cmds.setMap(cloth(), "friction", 0.2 * U + 0.8 * V)
    cmds.convertMap("sheet", "friction", tmp_path / "a.png", size=100)
    centres = (np.arange(100) + 0.5) / 100
    close(np.array(Image.open(tmp_path / "a.png")) / 65535, 0.2 * centres + 0.8 * centres[::-1, None], 0.0051)


def test_uvs_that_overlap_cannot_hold_a_map(tmp_path):
    cmds.setMap(cloth(uvs=np.stack([abs(2 * U - 1), V], 1)), "friction", U)
    with pytest.warns(DgsimWarning, match="is off by up to 1 at the vertices"):
        cmds.convertMap("sheet", "friction", tmp_path / "a.png", size=32)
    close(cmds.getAttr("nClothShape1.frictionPerVertex"), U)
