"""Running a reader that rests on native code in a child process, so that its crash is only an error.

The child writes animation that it made lazily to a scratch file, which is then read a sample at a time. It
serves one file after another, unless a library must be left by `os._exit`.
"""

from __future__ import annotations

import atexit
import contextlib
import gc
import io
import os
import pickle
import subprocess
import sys
import tempfile
import threading
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import numpy as np

from dgsim.base.child_pipes import take_pipes
from dgsim.base.errors import DgsimError, DgsimWarning, warn
from dgsim.base.open_files import open_held
from dgsim.formats.source import read_bytes
from dgsim.formats.stored import stored_samples
from dgsim.geometry.samples import Samples
from dgsim.geometry.skin import Skin

_Result = TypeVar("_Result")
_PATIENCE = 60.0  # s in which the child has neither answered nor written a sample,
_SLOWEST = 1e6  # and one more for so many bytes of the file
_lock = threading.Lock()
_child: subprocess.Popen[bytes] | None = None


def read_isolated(read: Callable[..., _Result], path: Path, *arguments: Any, alone: bool = False) -> _Result:
    """`read(path, *arguments)`, a function of a module. With `alone`, its process is used for no other."""
    read_bytes(path, 32)
    with _lock, tempfile.TemporaryDirectory(prefix="dgsim", ignore_cleanup_errors=True) as folder:
        scratch = Path(folder, "samples")
        scratch.touch()
        try:
            answer = _exchange((os.getcwd(), scratch, alone, read, path, arguments), path, scratch)
        except BaseException:
            _stop()
            raise
        if alone:
            _stop()
        result, notes = _unpacked(answer, scratch)
    for note in notes:
        warn(note)
    if isinstance(result, DgsimError):
        raise result
    return result


def _exchange(request: object, path: Path, scratch: Path) -> bytes:
    child, answered, is_stuck = _started(), threading.Event(), threading.Event()
    assert child.stdin and child.stdout
    patience = _PATIENCE + path.stat().st_size / _SLOWEST

    def watch() -> None:
        written = 0
        while not answered.wait(patience):
            if written == (written := scratch.stat().st_size):
                is_stuck.set()
                child.kill()

    threading.Thread(target=watch, daemon=True).start()
    try:
        pickle.dump(request, child.stdin)
        child.stdin.flush()
        return pickle.load(child.stdout)
    except (OSError, EOFError, pickle.UnpicklingError):
        fault = "made no progress" if is_stuck.is_set() else "crashed"
        raise DgsimError(
            f"{path}: the library that reads it {fault}, so the file is probably damaged; export it again, "
            "or in another format."
        ) from None
    finally:
        answered.set()


def _started() -> subprocess.Popen[bytes]:
    global _child
    if _child and _child.poll() is None:
        return _child
    _stop()
    _child = subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    return _child


@atexit.register
def _stop() -> None:
    global _child
    if _child:
        with contextlib.suppress(OSError), _child:
            _child.kill()
    _child = None


def _unpacked(answer: bytes, scratch: Path) -> Any:
    class Unpacker(pickle.Unpickler):
        def persistent_load(self, known: Any) -> Any:
            if isinstance(known, list):
                known[0].flags.writeable = False
                return known[0]
            offset, count, points, source = known
            return stored_samples(open_held(scratch), offset, count, points, source=source)

    return Unpacker(io.BytesIO(answer)).load()


def _packed(value: object, scratch: BinaryIO) -> bytes:
    class Packer(pickle.Pickler):
        def persistent_id(self, item: object) -> object:
            if type(item) is np.ndarray and not item.flags.writeable:
                return [item.copy()]
            if not isinstance(item, Samples) or isinstance(getattr(item.make, "__self__", None), Skin):
                return None
            offset = scratch.tell()
            for sample in item:
                scratch.write(sample.astype("<f4").tobytes())
            return offset, len(item), item.shape[1], item.source

    stream = io.BytesIO()
    Packer(stream, 5).dump(value)
    return stream.getvalue()


def _answer(scratch: Path, read: Callable[..., object], path: Path, arguments: tuple[Any, ...]) -> bytes:
    with scratch.open("wb") as file, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = read(path, *arguments)
            notes = [str(one.message) for one in caught if one.category is DgsimWarning]
            return _packed((result, notes), file)
        except DgsimError as error:
            fault = error
        except Exception as error:  # a native library raises what it likes
            said = str(error).strip().partition("\n")[0][:200] or type(error).__name__
            fault = DgsimError(f"{path}: it cannot be read ({said}); export or copy it again.")
        return _packed((fault, []), file)


def serve() -> None:
    """The child's loop."""
    requests, answers = take_pipes()
    with contextlib.suppress(EOFError, KeyboardInterrupt):
        alone = False
        while not alone:
            folder, scratch, alone, read, path, arguments = pickle.load(requests)
            os.chdir(folder)
            answer = _answer(scratch, read, path, arguments)
            if not alone:
                gc.collect()  # closes the file, which on Windows nobody could otherwise write again
            pickle.dump(answer, answers)
            answers.flush()
    os._exit(0)
