"""H.264 movies, through the optional package `av`."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.base.extras import require_extra
from dgsim.base.files import atomic_path, check_writable

EXTENSIONS = (".mp4", ".mov")
_BEST, _WORST = 10, 40  # x264's constant rate factor
_BT709 = 1  # FFmpeg's number for those primaries and that matrix
_SRGB = 13  # and for that transfer curve


def check_movie_path(path: Path) -> None:
    require_extra("movie", f"{path}: writing a movie", otherwise=f"write frames, as in {path.stem}.####.png")
    check_writable(path)


@contextlib.contextmanager
def open_movie(
    path: Path, size: tuple[int, int], fps: float, quality: float
) -> Iterator[Callable[[np.ndarray], None]]:
    """Yield a function that adds a picture. The movie replaces `path` when the block ends well.

    Players take only even sizes, so an odd one gains a copy of its last row or column.
    """
    import av

    width, height = size
    padding = (0, height % 2), (0, width % 2), (0, 0)
    try:
        with (
            atomic_path(path) as scratch,
            scratch.open("w+b") as file,  # FFmpeg would take a colon in a name for a protocol
            av.open(file, "w", format=path.suffix.lower()[1:]) as movie,
        ):
            factor = round(_WORST + (_BEST - _WORST) * quality / 100)
            # With no reordered frames and a key frame every half second, it scrubs well.
            options = {"crf": str(factor), "preset": "veryfast", "bf": "0", "g": "12"}
            stream = movie.add_stream("libx264", Fraction(fps).limit_denominator(1001), options)
            codec = stream.codec_context
            codec.width, codec.height, codec.pix_fmt = width + width % 2, height + height % 2, "yuv420p"
            codec.colorspace, codec.color_primaries, codec.color_trc = _BT709, _BT709, _SRGB

            def add(picture: np.ndarray) -> None:
                frame = av.VideoFrame.from_ndarray(np.pad(picture, padding, "edge"), "rgb24")
                movie.mux(stream.encode(frame.reformat(format="yuv420p", dst_colorspace="ITU709")))

            yield add
            movie.mux(stream.encode())
    except av.FFmpegError as error:
        raise DgsimError(
            f"{path}: cannot encode it ({error.strerror}); use another size or rate, or write frames."
        ) from None
