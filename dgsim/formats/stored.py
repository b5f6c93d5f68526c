"""Samples that lie one after another in a file, and are read as they are needed."""

from __future__ import annotations

import threading
import weakref
from pathlib import Path
from typing import BinaryIO

import numpy as np

from dgsim.base.errors import DgsimError, warn
from dgsim.base.open_files import open_held
from dgsim.formats.limits import check_limit
from dgsim.geometry.samples import Samples


def stored_samples(
    file: BinaryIO, offset: int, count: int, points: int, *, source: Path | str, dtype: str = "<f4"
) -> Samples:
    """Takes over `file`. Held open, it gives the same samples though another is renamed over it."""
    size, lock = 3 * points * np.dtype(dtype).itemsize, threading.Lock()

    def make(index: int) -> np.ndarray:
        with lock:
            file.seek(offset + index * size)
            content = file.read(size)
        if len(content) < size:
            raise DgsimError(f"{source}: the file was cut short while it was in use; import it again.")
        return np.frombuffer(content, dtype).reshape(points, 3)

    weakref.finalize(make, file.close)
    return Samples(count, points, make, source)


def claimed_samples(path: Path, offset: int, count: int, points: int, dtype: str = "<f4") -> Samples:
    """Those that a header promises, if the file holds them and they are finite."""
    held = max(path.stat().st_size - offset, 0) // (3 * points * np.dtype(dtype).itemsize)
    if held < count:
        raise DgsimError(
            f"{path}: the header promises {count} samples of {points} points, but the file is cut short "
            f"after {held}; export or copy it again."
        )
    check_limit(points, "points", path)
    check_limit(count, "samples", path)
    if held > count:
        warn(f"{path}: the file has room for {held} samples, but only the {count} in its header are read.")
    return check_all(stored_samples(open_held(path), offset, count, points, source=path, dtype=dtype))


def check_all(samples: Samples) -> Samples:
    """Read each once, so that a bad one is refused now and not in mid-run."""
    for _ in samples:
        pass
    return samples
