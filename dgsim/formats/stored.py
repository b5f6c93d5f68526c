"""Samples that lie one after another in a file, and are read as they are needed."""

from __future__ import annotations

import threading
import weakref
from pathlib import Path
from typing import BinaryIO

import numpy as np

from dgsim.base.errors import DgsimError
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


def check_all(samples: Samples) -> Samples:
    """Read each once, so that a bad one is refused now and not in mid-run."""
    for _ in samples:
        pass
    return samples
