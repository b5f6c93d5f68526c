"""Pictures in time: a movie, or a numbered file for each frame."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable
from pathlib import Path
from typing import Self

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.formats import movie, picture

USUAL_QUALITY = 70
_FRAME_PATTERN = re.compile(r"#+(?=[^#]*$)")
_EXTENSIONS = (*movie.EXTENSIONS, *picture.EXTENSIONS)


def is_movie(path: Path) -> bool:
    return path.suffix.lower() in movie.EXTENSIONS


def check_footage_path(path: Path) -> None:
    """Refuse a path before there is anything to write. The last folder is made, for numbered frames."""
    if path.suffix.lower() not in _EXTENSIONS:
        raise DgsimError(
            f"{path}: cannot write a playblast with this extension; use {', '.join(_EXTENSIONS)}."
        )
    if is_movie(path):
        movie.check_movie_path(path)
        return
    with contextlib.suppress(OSError):
        path.parent.mkdir()
    picture.check_picture_path(path)


def numbered_name(path: Path, digits: int = 4) -> Path:
    """A picture's name gains a run of # before its extension, unless it has one."""
    if is_movie(path) or "#" in path.name:
        return path
    return path.with_name(f"{path.stem}.{'#' * digits}{path.suffix}")


def frame_path(path: Path, frame: int) -> Path:
    """The frame's number replaces the last run of #."""
    return path.with_name(
        _FRAME_PATTERN.sub(lambda run: f"{frame:0{len(run[0])}d}", numbered_name(path).name)
    )


def first_taken(path: Path, frames: range) -> Path | None:
    """The first file that writing these frames would replace."""
    targets = [path] if is_movie(path) else (frame_path(path, frame) for frame in frames)
    return next(filter(Path.exists, targets), None)


class Footage:
    """However it is closed, the output holds the frames written so far. With none, nothing is touched."""

    def __init__(
        self, path: Path, fps: float, *, quality: float = USUAL_QUALITY, numbered: bool = True
    ) -> None:
        """`numbered` burns in each frame's number. `quality`, from 0 to 100, is a movie's."""
        check_footage_path(path)
        self.path = path
        self.frames: list[int] = []
        self._fps, self._quality, self._numbered = fps, quality, numbered
        self._resources = contextlib.ExitStack()
        self._add: Callable[[np.ndarray], None] | None = None

    def write(self, frame: int, pixels: np.ndarray) -> None:
        """`pixels` is uint8 [height, width, 3], of one size throughout."""
        if self._numbered:
            pixels = picture.labelled(pixels, str(frame))
        if is_movie(self.path):
            self._add_to_movie(pixels)
        else:
            picture.save_picture(frame_path(self.path, frame), pixels)
        self.frames.append(frame)

    def _add_to_movie(self, pixels: np.ndarray) -> None:
        # A failure goes through the movie's own block, which discards it. So does Ctrl-C with no frame yet.
        try:
            if self._add is None:
                size = pixels.shape[1], pixels.shape[0]
                opened = movie.open_movie(self.path, size, self._fps, self._quality)
                self._add = self._resources.enter_context(opened)
            self._add(pixels)
        except BaseException as error:
            if self.frames and isinstance(error, KeyboardInterrupt):
                raise
            self.frames.clear()
            with self._resources:
                raise

    @property
    def files(self) -> list[Path]:
        if is_movie(self.path):
            return [self.path] if self.frames else []
        return [frame_path(self.path, frame) for frame in self.frames]

    @property
    def outcome(self) -> str:
        """A sentence for when the work has stopped early."""
        frames = self.frames
        return f"{self.path} " + (
            f"keeps frames {frames[0]} to {frames[-1]}." if frames else "was not written."
        )

    def close(self) -> None:
        self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
