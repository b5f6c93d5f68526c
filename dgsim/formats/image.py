"""Images as data: PNG, JPEG, TIFF and EXR at their full depth, with no colour management."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.base.files import atomic_path, check_writable
from dgsim.formats.source import read_bytes

__all__ = ["check_image_path", "holds_any_number", "read_image", "write_image"]

_WRITTEN_AS = {".png": "uint16", ".tif": "float", ".tiff": "float", ".exr": "float"}
_KEPT_AS_STORED = ("uint8", "uint16", "half")
_MOST_PIXELS = 16384**2
_PNG_END = b"IEND\xaeB`\x82"


def read_image(path: Path) -> np.ndarray:
    """Read-only [rows from the top, columns, channels]: grey or RGB, and then alpha if there is one.

    Whole numbers stay so, to save memory; their largest value means 1.
    """
    import OpenImageIO as oiio

    read_bytes(path, 32)
    hints = oiio.ImageSpec()
    hints.attribute("oiio:UnassociatedAlpha", 1)
    source = oiio.ImageInput.open(str(path), hints)
    pixels = None
    if source:
        spec = source.spec()
        if spec.width * spec.height > _MOST_PIXELS:
            raise DgsimError(f"{path}: it has {spec.width} by {spec.height} pixels; scale it down.")
        pixels = source.read_image(str(spec.format) if str(spec.format) in _KEPT_AS_STORED else "float")
        if source.geterror():
            pixels = None
        source.close()
    oiio.geterror()  # or the library prints it on exit
    if pixels is None or pixels.ndim != 3:
        raise DgsimError(f"{path}: this is no PNG, JPEG, TIFF or EXR image, or it is damaged; save it again.")
    channels = [0, 1, 2] if spec.nchannels - (spec.alpha_channel >= 0) >= 3 else [0]
    channels += [spec.alpha_channel] if spec.alpha_channel > 0 else []
    if channels != list(range(spec.nchannels)):
        pixels = pixels[:, :, channels]
    if (spec.x, spec.y, spec.width, spec.height) != (
        spec.full_x,
        spec.full_y,
        spec.full_width,
        spec.full_height,
    ):
        pixels = _in_full_window(
            pixels, spec.y - spec.full_y, spec.x - spec.full_x, spec.full_height, spec.full_width, path
        )
    if pixels.dtype.kind == "f" and not np.isfinite(pixels).all():
        row, column, _ = np.argwhere(~np.isfinite(pixels))[0]
        raise DgsimError(f"{path}: pixel ({column}, {row}) is not a finite number; paint over it.")
    pixels.flags.writeable = False
    return pixels


def _in_full_window(
    pixels: np.ndarray, top: int, left: int, height: int, width: int, path: Path
) -> np.ndarray:
    """An EXR may store only the part that is not black, or more than its frame."""
    if height * width > _MOST_PIXELS:
        raise DgsimError(f"{path}: it has {width} by {height} pixels; scale it down.")
    full = np.zeros((height, width, pixels.shape[2]), pixels.dtype)
    inside = pixels[max(-top, 0) : max(height - top, 0), max(-left, 0) : max(width - left, 0)]
    full[max(top, 0) :, max(left, 0) :][: inside.shape[0], : inside.shape[1]] = inside
    return full


def check_image_path(path: Path) -> None:
    """Refuse a path that `write_image` would refuse, before there is anything to write."""
    if path.suffix.lower() not in _WRITTEN_AS:
        raise DgsimError(f"{path}: cannot write a map with this extension; use {', '.join(_WRITTEN_AS)}.")
    check_writable(path)


def holds_any_number(path: Path) -> bool:
    """Or else only those from 0 to 1."""
    return _WRITTEN_AS[path.suffix.lower()] == "float"


def write_image(path: Path, grey: np.ndarray) -> None:
    """From [rows from the top, columns]: a PNG of 16 bits, or a TIFF or EXR of 32."""
    import OpenImageIO as oiio

    check_image_path(path)
    spec = oiio.ImageSpec(grey.shape[1], grey.shape[0], 1, _WRITTEN_AS[path.suffix.lower()])
    with atomic_path(path) as scratch:
        output = oiio.ImageOutput.create(str(scratch))
        pixels = np.ascontiguousarray(grey[:, :, None], np.float32)
        done = output and output.open(str(scratch), spec) and output.write_image(pixels) and output.close()
        if not (done and _is_whole(scratch)):
            (output or oiio).geterror()
            raise DgsimError(f"{path}: cannot write it; free space or use another path.")


def _is_whole(path: Path) -> bool:
    """OpenImageIO does not notice when a full disk cuts off the last of what it writes."""
    if path.suffix.lower() == ".png":
        return path.read_bytes().endswith(_PNG_END)
    try:
        read_image(path)
    except DgsimError:
        return False
    return True
