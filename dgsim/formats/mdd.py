"""MDD point caches: the counts of samples and points, each sample's time in seconds, then the samples.

All is big-endian. The file declares no frame rate, so `Reading.fps` says what a frame is.
"""

from __future__ import annotations

import struct
from pathlib import Path

import numpy as np

from dgsim.base.errors import DgsimError, warn
from dgsim.formats.contents import FileSummary, PointCache, Reading, cache_summary
from dgsim.formats.limits import check_limit
from dgsim.formats.source import read_bytes
from dgsim.formats.spacing import is_even, tidy_timing
from dgsim.formats.stored import claimed_samples
from dgsim.geometry.samples import Samples

_HEADER = struct.Struct(">ii")


def read(path: Path, reading: Reading | None = None) -> PointCache:
    header = read_bytes(path, 32)
    if len(header) < _HEADER.size:
        raise DgsimError(f"{path}: the file ends inside its header; export or copy it again.")
    count, points = _HEADER.unpack_from(header)
    if count < 1 or points < 1:
        raise DgsimError(
            f"{path}: the header gives {points} points and {count} samples, which cannot be; export it again."
        )
    offset = _HEADER.size + 4 * count
    samples = claimed_samples(path, offset, count, points, ">f4")
    seconds = np.frombuffer(read_bytes(path, offset), ">f4", count, _HEADER.size)
    if not np.isfinite(seconds).all():
        raise DgsimError(
            f"{path}: the time of sample {np.isfinite(seconds).argmin()} is no number; export it again."
        )
    frames = seconds.astype(np.float64) * (reading or Reading()).fps
    gaps = np.diff(frames)
    if count > 1 and not gaps.any():
        warn(f"{path}: all its samples have one time, so they are played a frame apart.")
        frames = frames[0] + np.arange(count)
    elif (gaps <= 0).any():
        raise DgsimError(
            f"{path}: sample {(gaps <= 0).argmax() + 1} is not later than the one before it; export it again."
        )
    elif not is_even(frames):
        samples, frames = _evenly(samples, frames)
    return PointCache(samples, *tidy_timing(frames))


def summarize(path: Path) -> FileSummary:
    return cache_summary("MDD", read(path))


def _evenly(samples: Samples, frames: np.ndarray) -> tuple[Samples, np.ndarray]:
    """Linear between the samples, at about their usual spacing or a frame's, whichever is less."""
    count = np.round((frames[-1] - frames[0]) / min(np.median(np.diff(frames)), 1)) + 1
    check_limit(count, "samples", samples.source)
    even = np.linspace(frames[0], frames[-1], int(count))
    positions = np.interp(even, frames, np.arange(len(frames)))

    def make(index: int) -> np.ndarray:
        before = min(int(positions[index]), len(samples) - 2)
        share = positions[index] - before
        return (1 - share) * samples[before].astype(np.float64) + share * samples[before + 1]

    return Samples(len(even), samples.shape[1], make, samples.source), even
