"""Writing Maya's nCache: an XML file, and beside it one data file or one for each sample."""

from __future__ import annotations

import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import attrs
import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.base.files import atomic_path, check_writable, remove_leftovers
from dgsim.base.open_files import replace
from dgsim.formats.ncache_chunks import DIALECTS, header_bytes, kind_of, sample_bytes
from dgsim.formats.ncache_description import (
    EXTENSIONS,
    TICKS_A_SECOND,
    Channel,
    Description,
    frame_files,
    frame_path,
)
from dgsim.formats.writer import FrameWriter, Shot
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.particles import AGE, VELOCITY
from dgsim.geometry.widths import WIDTH

VELOCITIES, INTERNAL_STATE = "velocities", "internalState"  # a mesh's measures that become channels
_PER_FRAME = re.compile(r"(.+)Frame#+", re.DOTALL)
_LAST_TICK = 2**31 - 1


@attrs.frozen
class NCacheStyle:
    """What the name of the output leaves open."""

    doubles: bool = False
    notes: tuple[str, ...] = ()


def written_description(path: Path) -> Path:
    found = _PER_FRAME.fullmatch(path.stem)
    return path if path.suffix.lower() == ".xml" and not found else path.with_name(f"{_stem(path)}.xml")


def remove_unfinished(path: Path) -> None:
    """What a killed process left of this output."""
    stem = re.escape(_stem(path))
    for extension in EXTENSIONS:
        remove_leftovers(path.parent, stem, extension)
    for folder in path.parent.iterdir():
        if re.fullmatch(rf"\.{stem}\.\w{{8}}\.part", folder.name):
            shutil.rmtree(folder, ignore_errors=True)


def _stem(path: Path) -> str:
    found = _PER_FRAME.fullmatch(path.stem)
    return found[1] if found else path.stem


class NCacheWriter(FrameWriter):
    """`.mc` is mcc, and `.xml` or `.mcx` is mcx. A name such as `clothFrame#.mcx` gives a file to a sample.

    No file of an earlier cache is touched until the last sample is in.
    """

    holds_changing_topology = False
    holds_particles = True
    style = NCacheStyle()

    def __init__(self, path: Path, shot: Shot) -> None:
        super().__init__(path, shot)
        self._dialect = DIALECTS["mcc" if path.suffix.lower() == ".mc" else "mcx"]
        self._is_per_frame = _stem(path) != path.stem
        self._xml = written_description(path)
        self._data = self._xml.with_suffix(self._dialect.extension) if path == self._xml else path
        self._ticks_a_frame = max(round(TICKS_A_SECOND / shot.fps), 1)
        self._channels: tuple[Channel, ...] = ()
        self._ends: list[int] = []  # of each sample in the one file
        self._file: BinaryIO | None = None
        self._folder: Path | None = None
        for target in (self._xml, self._data):
            check_writable(target)
        if shot.seconds_apart * TICKS_A_SECOND < 1:
            raise DgsimError(f"{path}: an nCache has {TICKS_A_SECOND} ticks a second; give a longer step.")
        if twice := [name for name in shot.names if shot.names.count(name) > 1]:
            raise DgsimError(f"{path}: two objects would have the channel {twice[0]}; rename one.")

    def _tick(self, sample: int) -> int:
        return round(self._shot.frame(sample) * TICKS_A_SECOND / self._shot.fps)

    def _append(self, frame: float, meshes: list[Mesh]) -> None:
        if abs(tick := self._tick(self.frame_count)) > _LAST_TICK:
            raise DgsimError(
                f"{self._path}: frame {frame:g} is beyond an nCache's times; write earlier ones."
            )
        named = zip(self._shot.names, meshes, strict=True)
        channels = dict(pair for name, mesh in named for pair in self._arrays(name, mesh, frame))
        self._channels = tuple(channels)
        arrays = {channel.name: values for channel, values in channels.items()}
        if self._is_per_frame:
            content = header_bytes(self._dialect, tick, tick) + sample_bytes(self._dialect, None, arrays)
            (self._scratch_folder() / self._frame_path(tick).name).write_bytes(content)
            return
        if self._file is None:
            self._xml_scratch = self._resources.enter_context(atomic_path(self._xml))
            scratch = self._resources.enter_context(atomic_path(self._data))
            self._file = self._resources.enter_context(scratch.open("wb"))
            self._file.write(header_bytes(self._dialect, 0, 1))  # as Maya does, whatever the range
        self._file.write(sample_bytes(self._dialect, tick, arrays))
        self._ends.append(self._file.tell())

    def _arrays(self, name: str, mesh: Mesh, frame: float) -> Iterator[tuple[Channel, np.ndarray]]:
        if mesh.is_particles:
            own = mesh.topology.attributes
            arrays = {
                "id": np.asarray(mesh.topology.ids, float),
                "count": np.array([len(mesh.points)], float),
                "position": mesh.points,
                "velocity": own[VELOCITY],
                "age": own[AGE].astype(float),
                "birthTime": frame / self._shot.fps - own[AGE].astype(float),
                "radiusPP": own[WIDTH].astype(float) / 2,
            }
        else:
            extra = {key: mesh.measures[key] for key in (VELOCITIES, INTERNAL_STATE) if key in mesh.measures}
            arrays = {"positions": mesh.points, **extra}
        for meaning, values in arrays.items():
            if values.ndim == 2 or not mesh.is_particles:
                values = values.astype(np.float64 if self.style.doubles else np.float32)
            if not np.isfinite(values).all():
                raise DgsimError(f"{self._path}: at frame {frame:g} the {meaning} of {name} are not finite.")
            channel_name = name if len(arrays) == 1 else f"{name}_{meaning}"
            yield Channel(channel_name, kind_of(values).name, meaning), values

    def _scratch_folder(self) -> Path:
        if self._folder is None:
            self._xml_scratch = self._resources.enter_context(atomic_path(self._xml))
            folder = tempfile.TemporaryDirectory(".part", f".{self._xml.stem}.", self._xml.parent)
            self._folder = Path(self._resources.enter_context(folder))
        return self._folder

    def _frame_path(self, tick: int) -> Path:
        return frame_path(self._xml, self._dialect, tick, self._ticks_a_frame)

    def _finish(self, *, stopped: bool) -> None:
        ticks = list(map(self._tick, range(self.frame_count)))
        gaps = set(np.diff(ticks).tolist()) or {self._tick(1) - self._tick(0)}
        description = Description(
            *(self._dialect, self._is_per_frame, self._ticks_a_frame, ticks[0], ticks[-1]),
            channels=self._channels,
            notes=self.style.notes,
            rate=gaps.pop() if len(gaps) == 1 else 0,
        )
        self._xml_scratch.write_text(description.text(), encoding="utf-8")
        if self._file:
            self._file.truncate(self._ends[self.frame_count - 1])
            self.paths += [self._xml, self._data]
            return
        files = list(map(self._frame_path, ticks))
        for file in files:
            replace(self._scratch_folder() / file.name, file)
        written = set(files)
        for (frame, tick), file in frame_files(self._xml, self._dialect.extension).items():
            if file not in written and ticks[0] <= frame * self._ticks_a_frame + tick <= ticks[-1]:
                file.unlink()  # an earlier cache's sample, which would be played among these
        self.paths += [self._xml, *files]
