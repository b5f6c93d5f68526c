"""Every kind of write, onto earlier files, on a disk that fills up and in a process that is killed.

Both come from a limit on the size of files. Its signal kills the process in the middle of a write, and where
the signal is ignored the write fails as on a full disk.
"""

import contextlib
import functools
import multiprocessing
import resource
import signal
import tempfile
from pathlib import Path

import numpy as np
from nodes.nucleus.cloth_scenes import key
from stress.features import CLOTH, LAST, SIDE, build
from stress.watching import outcome

from dgsim import cmds, current_scene
from dgsim.scene.saving import scene_document

MOST_SECONDS = 120
SHARES = (0, 0.1, 0.5, 0.9, 0.999)  # of the largest file, that there is room for


def _geometry(name):
    return lambda: cmds.exportGeometry(["sheet", "dense"], name, 1, LAST)


def _playblast(name):
    return lambda: cmds.playblast(name, endTime=3, widthHeight=(96, 64), forceOverwrite=True)


def _map_image(name):
    return lambda: cmds.convertMap(CLOTH, "bend", file=name, size=64)


def _autosave():
    from dgsim_ui.documents.autosave import write_copy

    write_copy(Path("copy.dgs"), scene_document(current_scene()), Path("shot.dgs"))


CACHES = ("a.usda", "a.usdc", "a.abc", "a.pc2", "a.####.obj", "a.mc", "a.mcx", "aFrame#.mcx")
WRITES = {
    **{name: _geometry(name) for name in CACHES},
    **{name: _playblast(name) for name in ("a.mp4", "a.mov", "a.####.png", "a.####.jpg")},
    **{name: _map_image(name) for name in ("map.png", "map.tif", "map.exr")},
    "a.####.vdb": lambda: cmds.exportVolume("pyroShape1", "a.####.vdb", 1, 4),
    "a.dgs": lambda: cmds.file("a.dgs", save=True),
    "autosave": _autosave,
    "a.dgmap": lambda: cmds.saveMaps("sheet", "a.dgmap"),
    "preset.json": lambda: cmds.savePreset(CLOTH, "./preset.json"),
    "createNCache": lambda: cmds.createNCache("a.xml", CLOTH, 1, LAST),
    "resumable.abc": lambda: cmds.exportGeometry("sheet", "resumable.abc", 1, LAST, resume=True),
}


def _files():
    """Less the hidden ones: scratch files and journals."""
    return {path.name: path.read_bytes() for path in Path().glob("[!.]*")}


def _prepare(gravity):
    build("smoke")
    cmds.setAttr("nucleus1.gravity", gravity)
    cmds.polyPlane(subdivisionsX=40, subdivisionsY=40, name="dense")  # a frame must outgrow a file's buffer
    key("dense.translateY", {1: 0, LAST: -gravity})
    cmds.setMap(CLOTH, "bend", np.random.default_rng(gravity).random(SIDE**2))
    cmds.currentTime(LAST)
    cmds.points("sheet")


def _in_child(write, room, is_killed):
    """Its outcome, or None if it died."""

    def limited():
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL if is_killed else signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        theirs.send(outcome(write))

    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    child = context.Process(target=limited)
    child.start()
    child.join()
    return ours.recv() if ours.poll() else None


def _written_in(folder, write):
    Path(folder).mkdir()
    with contextlib.chdir(folder):
        assert (result := _in_child(write, resource.RLIM_INFINITY, False))[0] == "ok", result
        return _files()


def check_interrupted(name, shares=SHARES):
    write, faults = WRITES[name], []
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        _prepare(5)
        earlier = _written_in("earlier", write)
        _prepare(9)
        whole = _written_in("whole", write)
        for share in shares:
            for is_killed in (False, True):
                Path(own := f"{share}{is_killed}").mkdir()
                with contextlib.chdir(own):
                    for file, content in earlier.items():
                        Path(file).write_bytes(content)
                    result = _in_child(write, int(share * max(map(len, whole.values()))), is_killed)
                    fault = _judged(result, is_killed, earlier, whole)
                    faults += [f"{share} {'killed' if is_killed else 'full'}: {fault}"] * bool(fault)
    assert not faults, faults


def _judged(result, is_killed, earlier, whole):
    """Of a sequence, each file may be the earlier one or the new one."""
    if (result is None) != is_killed or (result and (result[0] != "refused" or "space" not in result[1])):
        return f"it ended with {result}"
    if not is_killed and (litter := [path.name for path in Path().glob(".*part*")]):
        return f"it left {litter}"
    now = _files()
    spoilt = [
        file for file in earlier | now if now.get(file) not in (earlier.get(file, b""), whole.get(file))
    ]
    return spoilt and f"it spoilt {spoilt}"


def cases():
    return {name: functools.partial(check_interrupted, name) for name in WRITES}
