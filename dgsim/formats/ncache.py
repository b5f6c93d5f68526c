"""Reading Maya's nCache: any channel at any time, or its positions as a point cache."""

from __future__ import annotations

import bisect
import functools
import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from dgsim.base.errors import DgsimError, warn
from dgsim.base.wording import some
from dgsim.formats.contents import FileSummary, PointCache, Reading, bounds_of
from dgsim.formats.limits import check_limit
from dgsim.formats.ncache_chunks import DIALECTS, DataFile, Span, StoredArray
from dgsim.formats.ncache_description import (
    TICKS_A_SECOND,
    Channel,
    Description,
    description_path,
    frame_files,
    read_description,
)
from dgsim.formats.sampling import even_frames
from dgsim.formats.source import file_stamp, read_bytes
from dgsim.formats.spacing import is_even, tidy_timing
from dgsim.geometry.samples import Samples

_SAME_TICK = 0.51  # a frame's time was rounded to a tick
_USUAL_TICKS_A_FRAME = 250
_VECTOR_MEANINGS = (
    *("positions", "position", "velocities", "velocity", "normals", "internalState", "acceleration"),
    *("worldPosition", "worldVelocity", "worldVelocityInObjectSpace", "force", "rgbPP", "rotationPP"),
)


class NCache:
    """Opened by its XML or by any of its data files. A sample is read when it is asked for."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = path = Path(path)
        xml = description_path(path)
        self.description: Description | None = read_description(xml) if os.path.exists(xml) else None
        self._file: DataFile | None = None
        self._places: dict[int, Span | Path] = dict(sorted(self._find_samples(xml).items()))
        self.ticks = list(self._places)
        if not self.ticks:
            raise DgsimError(f"{path}: the cache holds no samples; cache it again.")
        if (described := self.description) and described.end - self.ticks[-1] >= described.ticks_a_frame:
            held, promised = (tick / described.ticks_a_frame for tick in (self.ticks[-1], described.end))
            warn(f"{xml}: it runs to frame {promised:g}, but the data ends at {held:g}; cache it again.")
        self._paths = [place for place in self._places.values() if isinstance(place, Path)]
        self._stamps = {file: file_stamp(file) for file in self._paths}
        self._held: tuple[int, DataFile, dict[str, StoredArray]] | None = None
        listed = self.description.channels if self.description else ()
        self.channels = {channel.name: channel for channel in listed or self._guessed_channels()}

    @property
    def files(self) -> list[Path]:
        """The XML first, if there is one."""
        data = [self._file.path] if self._file else self._paths
        return [description_path(self.path)] * bool(self.description) + data

    @property
    def is_per_frame(self) -> bool:
        return self._file is None

    @property
    def format(self) -> str:
        return self._sample(0)[0].dialect.name

    @property
    def fps(self) -> float | None:
        return TICKS_A_SECOND / self.description.ticks_a_frame if self.description else None

    @property
    def point_channels(self) -> list[Channel]:
        return [channel for channel in self.channels.values() if channel.holds_points]

    @staticmethod
    def tick_of(frame: float, fps: float) -> float:
        return frame * TICKS_A_SECOND / fps

    def is_of_particles(self, name: str) -> bool:
        return f"{self.channels[name].owner}_id" in self.channels

    def sample(self, index: int) -> dict[str, np.ndarray]:
        """As it is stored. It may have no channels."""
        return {name: self._values(index, name) for name in self._sample(index)[1]}

    def at(self, name: str, tick: float) -> np.ndarray:
        """Linear between samples, and held beyond them. Particles come and go, and are never blended."""
        if name not in self.channels:
            raise DgsimError(
                f"{self.path}: it has no channel '{name}'; pick from {some(list(self.channels))}."
            )
        last = bisect.bisect_right(self.ticks, tick + _SAME_TICK) - 1
        if self.is_of_particles(name):
            if self._first_with(name, [max(last, 0)]) is None:
                return np.zeros((0, 3) if "Vector" in self.channels[name].type else 0)
            return self._values(max(last, 0), name)
        before = self._first_with(name, range(last, -1, -1))
        if before is not None and tick - self.ticks[before] <= _SAME_TICK:
            return self._values(before, name)
        after = self._first_with(name, range(last + 1, len(self.ticks)))
        ends = [self._values(index, name) for index in (before, after) if index is not None]
        if not ends:
            raise DgsimError(f"{self.path}: no sample has the channel '{name}'; give this cache its own XML.")
        is_held = self.channels[name].meaning == "internalState"  # which cannot be blended
        if before is None or after is None or is_held or ends[0].shape != ends[1].shape:
            return ends[0]
        share = (tick - self.ticks[before]) / (self.ticks[after] - self.ticks[before])
        return (1 - share) * ends[0].astype(np.float64) + share * ends[1]

    def _find_samples(self, xml: Path) -> dict[int, Span | Path]:
        path, described = self.path, self.description
        extensions = [it.extension for it in DIALECTS.values()]
        given = described.dialect.extension if described else path.suffix
        for extension in dict.fromkeys([given, *extensions] if path == xml else [path.suffix]):
            if extension.lower() not in extensions:
                continue
            single = path if path != xml and path.stem == xml.stem else xml.with_suffix(extension)
            many = frame_files(xml, extension)
            check_limit(len(many), "samples", path)
            is_per_frame = described.is_per_frame if described else path.stem != xml.stem
            if os.path.exists(single) and not is_per_frame:
                self._file = DataFile(single)
                return {**self._file.samples()}
            if many and described and is_per_frame:
                timed = {frame * described.ticks_a_frame + tick: file for (frame, tick), file in many.items()}
                return {
                    tick: file for tick, file in timed.items() if described.start <= tick <= described.end
                }
            if many and not described:
                return self._undescribed(list(many.values()))
        if not described:
            read_bytes(path, 1)  # for the usual error
        wanted = f"{xml.stem}{'Frame1' if described and described.is_per_frame else ''}{given}"
        raise DgsimError(f"{path}: its data is missing; put files such as {wanted} beside it.")

    def _undescribed(self, files: list[Path]) -> dict[int, Span | Path]:
        return {tick: file for file in files for tick in list(DataFile(file).samples())[:1]}

    def _guessed_channels(self) -> list[Channel]:
        """From the first sample that has any. A cloth's only channel has the bare name of its shape."""
        arrays = next(filter(None, (self._sample(index)[1] for index in range(len(self.ticks)))), {})

        def meaning(name: str) -> str:
            ending = name.rpartition("_")[2]
            return "positions" if arrays[name].kind.row and ending not in _VECTOR_MEANINGS else ending

        return [Channel(name, array.kind.name, meaning(name)) for name, array in arrays.items()]

    def _sample(self, index: int) -> tuple[DataFile, dict[str, StoredArray]]:
        if not ((held := self._held) and held[0] == index):
            place = self._places[self.ticks[index]]
            if isinstance(place, Span):
                assert self._file
                held = index, self._file, self._file.arrays(place)
            else:
                file = DataFile(place)
                if file_stamp(place) != self._stamps[place]:
                    raise DgsimError(
                        f"{place}: the file changed while it was in use; attach the cache again."
                    )
                spans = list(file.samples().values())
                held = index, file, file.arrays(spans[0]) if spans else {}
            self._held = held
        return held[1:]

    def _first_with(self, name: str, indices: Iterable[int]) -> int | None:
        return next((index for index in indices if name in self._sample(index)[1]), None)

    def _values(self, index: int, name: str) -> np.ndarray:
        file, arrays = self._sample(index)
        values, place = file.values(arrays[name]), f"{file.path}: {name} at tick {self.ticks[index]}"
        if name in self.channels and ("Vector" in self.channels[name].type) != (values.ndim == 2):
            raise DgsimError(f"{place} is no {self.channels[name].type}; give this cache its own XML.")
        with np.errstate(invalid="ignore"):
            if values.ndim == 2 and not (np.abs(values) <= np.finfo(np.float32).max).all():
                raise DgsimError(f"{place} has a point that is not finite; cache it again.")
        values.flags.writeable = False
        return values


def read(path: Path, reading: Reading | None = None) -> PointCache:
    """The positions of all its objects, end to end. It is timed in seconds, as MDD is."""
    cache, fps = NCache(path), (reading or Reading()).fps
    if not (channels := cache.point_channels):
        raise DgsimError(f"{path}: none of its channels holds positions; give a cache of cloth or geometry.")
    if particles := [it.owner for it in channels if cache.is_of_particles(it.name)]:
        raise DgsimError(
            f"{path}: {particles[0]} is particles, which come and go, and cannot move a mesh; give a cache "
            "of cloth or geometry."
        )
    start, step, ticks = _even(cache, fps)
    counts = [len(cache.at(it.name, ticks[0])) for it in channels]
    check_limit(sum(counts), "points", path)
    if not sum(counts):
        raise DgsimError(f"{path}: its first sample has no points; cache it again.")

    @functools.lru_cache(2)  # its objects ask in turn
    def make(index: int) -> np.ndarray:
        return np.concatenate([cache.at(it.name, ticks[index]) for it in channels])

    samples = Samples(len(ticks), sum(counts), make, path)
    samples[-1]  # another count of points shows at the end
    return PointCache(samples, start, step, tuple(zip((it.owner for it in channels), counts, strict=True)))


def _even(cache: NCache, fps: float) -> tuple[float, float, np.ndarray]:
    """A start and a step in frames, and the tick of each."""
    ticks = np.array(cache.ticks, float)
    frames = ticks * fps / TICKS_A_SECOND
    if is_even(frames):
        return *tidy_timing(frames), ticks
    if cache.is_per_frame and np.diff(ticks).max() > 1.5 * np.median(np.diff(ticks)):
        after = cache.files[bool(cache.description) + int(np.diff(ticks).argmax())]
        warn(
            f"{cache.path}: files are missing after {after.name}, so the points move straight across the gap."
        )
    start, step, count = even_frames(frames, str(cache.path))
    return start, step, (start + step * np.arange(count)) * TICKS_A_SECOND / fps


def summarize(path: Path) -> FileSummary:
    """Particles are counted at the last sample."""
    cache = NCache(path)
    start, step, ticks = _even(cache, cache.fps or TICKS_A_SECOND / _USUAL_TICKS_A_FRAME)
    names = [channel.name for channel in cache.point_channels]
    parts = [cache.at(name, ticks[-1 if cache.is_of_particles(name) else 0]) for name in names]
    points = np.concatenate([np.zeros((0, 3)), *parts])
    return FileSummary(
        format=f"nCache ({cache.format})",
        points=len(points),
        frames=len(ticks),
        start=start,
        step=step,
        bounds=bounds_of(points),
        fps=cache.fps,
        objects=tuple(cache.channels),
    )
