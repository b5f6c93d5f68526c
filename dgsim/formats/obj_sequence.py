"""Numbered OBJ files as animation. A run of `#` in the name stands for the frame, as in `body.####.obj`."""

from __future__ import annotations

import contextlib
import functools
import os
import re
from pathlib import Path

import attrs
import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.formats import obj_reader
from dgsim.formats.contents import FileSummary, GeometryFile, PointCache, Reading
from dgsim.formats.limits import check_limit
from dgsim.formats.obj_text import ObjText
from dgsim.formats.obj_writer import pattern_for
from dgsim.formats.source import file_stamp
from dgsim.formats.spacing import is_even, tidy_timing
from dgsim.geometry.samples import Samples

_PATTERN = re.compile(r"(.*?)(?:#+(?:\.#+)?|%0?[0-9]?d)([^#]*)", re.DOTALL)  # around the last run
_FRAME = r"(-?[0-9]{1,9}(?:\.[0-9]+)?)"


def read(path: Path, reading: Reading | None = None) -> GeometryFile:
    """One file, or the first of a sequence with the motion of all."""
    if not _is_pattern(path):
        return obj_reader.read(_checked_single(path))
    first, whole = _opened(path)
    parts = obj_reader.parts(first, _name(path))
    moving = [(vertices, attrs.evolve(item, cache=_part_of(whole, vertices))) for vertices, item in parts]
    return obj_reader.geometry_file(first, moving)


def read_cache(path: Path, reading: Reading | None = None) -> PointCache:
    if not _is_pattern(path):
        raise DgsimError(
            f"{_checked_single(path)}: one OBJ file holds no motion; name a sequence, with # for the frame, "
            "as in body.####.obj."
        )
    return _opened(path)[1]


def summarize(path: Path) -> FileSummary:
    if not _is_pattern(path):
        return obj_reader.summarize(_checked_single(path))
    first, cache = _opened(path)
    summary = attrs.evolve(obj_reader.summarize(first.path), format="OBJ sequence")
    return attrs.evolve(summary, frames=len(cache.samples), start=cache.start, step=cache.step)


def files_of(path: str | os.PathLike[str]) -> list[Path]:
    """The files that a path stands for now: itself, or those of its sequence."""
    path = Path(path)
    return [file for _, file in _numbered(path)] if _is_pattern(path) else [path] * os.path.exists(path)


def _is_pattern(path: Path) -> bool:
    return path.suffix.lower() == ".obj" and bool(_PATTERN.fullmatch(path.stem)) and not os.path.exists(path)


def _checked_single(path: Path) -> Path:
    if not os.path.exists(path) and _numbered(pattern := pattern_for(path)):
        raise DgsimError(f"{path}: there is no such file; for the sequence beside it, give {pattern.name}.")
    return path


def _around(pattern: Path) -> tuple[str, ...]:
    found = _PATTERN.fullmatch(pattern.stem)
    assert found
    return found.groups()


def _name(pattern: Path) -> str:
    before, after = _around(pattern)
    return (before.rstrip("._- ") + after).strip("._- ") or pattern.parent.name


def _numbered(pattern: Path) -> list[tuple[float, Path]]:
    """Each frame and its file, in order. Numbers may have any padding."""
    before, after = map(re.escape, _around(pattern))
    name = re.compile(rf"{before}{_FRAME}{after}\.(?i:obj)")
    with contextlib.suppress(OSError, ValueError):
        matches = filter(None, map(name.fullmatch, os.listdir(pattern.parent)))
        return sorted((float(found[1]), pattern.with_name(found[0])) for found in matches)
    return []


def _even_files(pattern: Path) -> tuple[np.ndarray, list[Path]]:
    if not (numbered := _numbered(pattern)):
        raise DgsimError(f"{pattern}: there is no such file, nor any with a frame for the #; check the path.")
    check_limit(len(numbered), "samples", pattern)
    frames, files = np.array([frame for frame, _ in numbered]), [file for _, file in numbered]
    gaps = np.diff(frames)
    if not gaps.all():
        one, other = files[gaps.argmin() :][:2]
        raise DgsimError(f"{pattern}: {one.name} and {other.name} are the same frame; move one away.")
    if not is_even(frames):
        at = int((gaps > 1.05 * gaps.min()).argmax())
        raise DgsimError(
            f"{pattern}: frame {frames[at] + gaps.min():.10g} is missing, between {files[at].name} and "
            f"{files[at + 1].name}; export every frame, and move away files of other exports."
        )
    return frames, files


def _opened(pattern: Path) -> tuple[ObjText, PointCache]:
    """The first file, and the points of all. Only the first and the last are read now."""
    frames, files = _even_files(pattern)
    stamps, first = [file_stamp(file) for file in files], ObjText(files[0])
    points, contents = len(obj_reader.points(first)), _contents(first)

    @functools.lru_cache(2)  # a mesh and its curves ask in turn
    def make(index: int) -> np.ndarray:
        text = ObjText(files[index])
        if file_stamp(text.path) != stamps[index]:
            raise DgsimError(
                f"{text.path}: the file changed while it was in use; import {pattern.name} again."
            )
        if _contents(text) != contents:
            raise DgsimError(
                f"{text.path}: it has {_contents(text)}, but {files[0].name} has {contents}; "
                "export one topology, or import a single frame."
            )
        return obj_reader.points(text)

    make(len(files) - 1)  # what tears or is cut short shows at the end
    return first, PointCache(Samples(len(files), points, make, pattern), *tidy_timing(frames))


def _contents(text: ObjText) -> str:
    vertices, faces, lines = (len(text.lines_of(keyword)) for keyword in (b"v", b"f", b"l"))
    return f"{vertices:,} vertices and {faces:,} faces" + (f" and {lines:,} lines" if lines else "")


def _part_of(whole: PointCache, vertices: np.ndarray) -> PointCache:
    samples = whole.samples
    assert isinstance(samples, Samples)
    part = Samples(len(samples), len(vertices), lambda index: samples[index][vertices], samples.source)
    return attrs.evolve(whole, samples=part)
