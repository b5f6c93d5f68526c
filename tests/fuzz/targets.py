"""Each parser of ours, with sound files to start from. Whatever it is fed, it may raise only `DgsimError`."""

import contextlib
import importlib
import io
import itertools
import json
import struct
import tempfile
import warnings
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import attrs
import numpy as np
from formats import fbx_files, gltf_files, ncache_files, plain_files

from dgsim import DgsimError, DgsimWarning, cmds
from dgsim.cmds.mel.builtins import files as mel_files
from dgsim.cmds.mel.interpreter import Interpreter
from dgsim.cmds.mel.runner import Runner
from dgsim.formats import read_geometry, read_point_cache, summarize
from dgsim.formats.fbx_bytes import checked_bytes
from dgsim.formats.journal import Journal

TESTS = Path(__file__).resolve().parents[1]
# A zip's checksums stop nearly every change. So its members are also given in the open, with this between.
_BETWEEN = b"\n--member--\n"


class Target(NamedTuple):
    file_name: str
    use: Callable[[Path], object]
    seeds: Callable[[], list[bytes]]
    pack: Callable[[bytes], bytes] = bytes

    def feed(self, content, folder):
        """Whether the file was accepted."""
        path = folder / self.file_name
        path.write_bytes(self.pack(content))
        with contextlib.suppress(DgsimError), warnings.catch_warnings():
            warnings.simplefilter("error", RuntimeWarning)
            warnings.simplefilter("ignore", DgsimWarning)
            self.use(path)
            return True
        return False


def _describe(path):
    json.dumps(attrs.asdict(summarize(path)), allow_nan=False)


def _geometry(path):
    for item in read_geometry(path).meshes:
        topology = item.mesh.topology
        assert item.mesh.is_sound and len(item.mesh.points)
        values = [*topology.attributes.values(), *topology.color_sets.values(), topology.uvs]
        assert all(array is None or np.isfinite(array).all() for array in values)
        if item.cache:
            _play(item.cache)
    _describe(path)


def _play(cache):
    assert np.isfinite(cache.start) and 0 < cache.step < np.inf
    assert np.isfinite([cache.samples[0], cache.samples[-1]]).all()


def _cache(path):
    _play(read_point_cache(path))
    _describe(path)


def _described_cache(path):
    path.with_suffix(".mc").write_bytes(ncache_files.data(ncache_files.cloth()))
    _cache(path)


def _new_cloth():
    cmds.file(new=True, force=True)
    return cmds.nCloth(cmds.polyPlane(sx=2, sy=2)[0])


def _scene(path):
    cmds.file(path, open=True, force=True)
    cmds.file(rename=path.with_name("again.dgs"))
    cmds.file(save=True)


def _maya_scene(path):
    path.with_name("rig.ma").write_bytes((TESTS / "scene/samples/rig.ma").read_bytes())
    _scene(path)
    try:
        cmds.file(path.with_name("again.dgs"), open=True, force=True)
    except DgsimError as error:
        raise AssertionError(f"what was saved does not open: {error}") from None


def _samples(pattern):
    return [path.read_bytes() for path in sorted(TESTS.glob(pattern))]


def _with_opened(zips):
    def opened(content):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = [name.encode() + b"\n" + archive.read(name) for name in archive.namelist()]
        return _BETWEEN.join(members)

    return [*map(opened, zips), zips[0]]


def _zipped(content):
    if content.startswith(b"PK"):
        return content
    members = dict(part.partition(b"\n")[::2] for part in content.split(_BETWEEN))
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive, warnings.catch_warnings(action="ignore"):
        for name, member in members.items():
            archive.writestr(zipfile.ZipInfo(name[:99].decode("latin-1")), member)
    return stream.getvalue()


def _scenes():
    """The samples, and one with the kinds of value that they lack."""
    cmds.file(new=True, force=True)
    points = np.eye(3)
    cmds.createMesh(points, [[0, 1, 2]], points[:, :2], "sheet", {"$wear": [1, 2, 3]}, {"paint": points})
    cmds.animatePoints("sheet", [points, points + 1], start=1)
    cmds.setKeyframe("sheet.ty", t=1, v=0.1)
    cmds.setKeyframe("sheet.ty", t=5, v=2, itt="linear")
    cmds.setMap(cmds.nCloth("sheet"), "friction", [1, 2, 3])
    cmds.addAttr("sheet", ln="mood", at="enum", en="calm:wild=5", dv=5)
    cmds.addAttr("sheet", ln="size", at="double", min=0, max=2)
    for name, kind in ("aim", "double3"), ("weights", "doubleArray"), ("note", "string"):
        cmds.addAttr("sheet", ln=name, dt=kind)
    cmds.setAttr("sheet.weights", [0.5, 2], lock=True)
    cmds.setAttr("sheet.t", keyable=False)
    with tempfile.TemporaryDirectory() as folder:
        cmds.file(rename=Path(folder, "a.dgs"))
        cmds.file(save=True)
        return _with_opened([*_samples("scene/samples/*.dgs"), Path(folder, "a.dgs").read_bytes()])


def _presets():
    values = {"friction": 0.3, "selfCollide": True, "thickness": 0.01, "localForce": [0, 1, 0]}
    cloth = {"format": "dgsim preset", "version": 1, "type": "nCloth", "metres_per_unit": 0.01}
    whole = cloth | {"values": values, "fabric": {"density": 0.2}}
    return [*_samples("scene/samples/*.json"), json.dumps(whole, indent=1).encode()]


class _Confined(Interpreter):
    """It has MEL's language, but neither files nor commands."""

    def call(self, name, arguments):
        if name == "source" or name in mel_files.FUNCTIONS or name in cmds.__all__:
            raise DgsimError("left out")
        return super().call(name, arguments)


def _mel(path):
    """A loop may be endless in a sound script, so it is stopped."""
    steps, step = itertools.count(), Runner._sequence

    def counted(runner, statements):
        if next(steps) > 2000:
            raise DgsimError("stopped")
        return step(runner, statements)

    with mock.patch.object(Runner, "_sequence", counted), contextlib.redirect_stdout(io.StringIO()):
        _Confined().source(str(path))


def _fbx_files():
    text = fbx_files.Fbx()
    text.mesh(text.node("étoffe"))
    return [text.text().encode(), *_samples("formats/samples/*.fbx")]


def _states(path):
    importlib.import_module("dgsim.solver.tasks")
    with contextlib.closing(Journal(path)) as journal:
        for place, _ in list(journal.labels()):
            journal.value(place)


def _checksummed(content):
    """Each whole record is given the checksum that lets it through."""
    content, place = bytearray(content), 16
    while place + 16 <= len(content):
        end = place + 16 + sum(struct.unpack_from("<IQ", content, place))
        struct.pack_into("<I", content, place + 12, zlib.crc32(content[place + 16 : end]))
        place = end
    return bytes(content)


TARGETS = {
    "fbx": Target("a.fbx", checked_bytes, _fbx_files),  # the rest is ufbx's, in a child process
    "obj": Target("a.obj", _geometry, plain_files.obj_files),
    "ply": Target("a.ply", _geometry, plain_files.ply_files),
    "stl": Target("a.stl", _geometry, plain_files.stl_files),
    "mdd": Target("a.mdd", _cache, plain_files.mdd_files),
    "pc2": Target("a.pc2", _cache, lambda: [plain_files.pc2()]),
    "ncache": Target("a.mc", _cache, ncache_files.seeds),
    "ncache_xml": Target("a.xml", _described_cache, lambda: [ncache_files.xml()]),
    "gltf": Target("a.gltf", _geometry, gltf_files.seeds),
    "dgmap": Target(
        "a.dgmap",
        lambda path: cmds.loadMaps(_new_cloth(), path),
        lambda: _with_opened(_samples("maps/samples/*.dgmap")),
        _zipped,
    ),
    "states": Target("a.resume", _states, lambda: _samples("formats/samples/*.resume"), _checksummed),
    "preset": Target("a.json", lambda path: cmds.applyPreset(_new_cloth(), path), _presets),
    "mel": Target("a.mel", _mel, lambda: _samples("mel/samples/language.mel")),
    "mel_preset": Target(
        "a.mel", lambda path: cmds.applyPreset(_new_cloth(), path), lambda: _samples("mel/samples/oil*.mel")
    ),
    "ma": Target("a.ma", _maya_scene, lambda: _samples("scene/samples/*.ma")),
    "dgs": Target("a.dgs", _scene, _scenes, _zipped),
}
