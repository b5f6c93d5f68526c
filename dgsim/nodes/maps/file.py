"""The texture that reads an image, or a sequence of them."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.graph import Bool, Context, FilePath, Generic, Int, Plug, is_on
from dgsim.nodes.maps.texture import Inputs, Texture
from dgsim.nodes.maps.varied import Spots

FRAME_MARK = re.compile(r"#+|<f>|%0?\d?d")
_LAST_NUMBER = re.compile(r"\d+(?=\D*$)")


class File(Texture, type_name="file"):
    """A PNG, JPEG, TIFF or EXR image, whose values are taken as they are stored. v = 0 is its bottom row."""

    file_texture_name = FilePath("ftn", section="File", doc="The image. The scene saves only the path.")
    use_frame_extension = Bool(
        "ufe",
        section="File",
        doc="Reads a sequence: frameExtension replaces #### in the file's name, or else its last number.",
    )
    frame_extension = Int(
        "fe",
        1,
        section="File",
        applies_if=is_on("useFrameExtension"),
        doc="The image's number. Connect time1.outTime, or key it.",
    )
    image = Generic(
        "img",
        affected_by=[file_texture_name, use_frame_extension],
        sampled=[frame_extension],
        affects=[Texture.out_color, Texture.out_alpha],
        connectable=False,
        hidden=True,
        doc="The pixels, which stay loaded while other attributes change.",
    )
    alpha_is_luminance = Bool(
        "ail",
        affects=[Texture.out_alpha],
        section="Color Balance",
        doc="outAlpha is the luminance even if the image has an alpha channel.",
    )

    def compute(self, plug: Plug, context: Context) -> Any:
        if plug.attribute is not self.image:
            return super().compute(plug, context)
        from dgsim.formats.image import read_image

        name = context[self.file_texture_name]
        if not name:
            raise DgsimError(f"{self}.fileTextureName is empty; give the path of an image.")
        try:
            is_sequence = context[self.use_frame_extension]
            return read_image(
                numbered_path(Path(name), context[self.frame_extension]) if is_sequence else Path(name)
            )
        except DgsimError as error:
            raise DgsimError(f"{self}.fileTextureName: {error}") from None

    def colors(self, inputs: Inputs, u: np.ndarray, v: np.ndarray, spots: Spots) -> np.ndarray:
        """Linear between the pixels' centres. The outermost ones hold to the border."""
        pixels = inputs["image"]
        height, width, channels = pixels.shape
        (left, right, across), (top, bottom, down) = _between(u, width), _between(1 - v, height)
        upper = (1 - across) * pixels[top, left] + across * pixels[top, right]
        lower = (1 - across) * pixels[bottom, left] + across * pixels[bottom, right]
        values = ((1 - down) * upper + down * lower) / (
            np.iinfo(pixels.dtype).max if pixels.dtype.kind == "u" else 1
        )
        return values if channels > 2 else values[:, [0, 0, 0, 1][: channels + 2]]


def _between(along: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The pixels on either side, and [m, 1] the share of the second."""
    position = (along * count - 0.5).clip(0, count - 1)
    first = position.astype(np.intp)
    return first, np.minimum(first + 1, count - 1), (position - first)[:, None]


def numbered_path(path: Path, frame: int) -> Path:
    """Padded as the name is. `<f>`, and a number with no leading zero, match any padding."""
    found = [*FRAME_MARK.finditer(path.stem)] or [*_LAST_NUMBER.finditer(path.stem)]
    if not found:
        raise DgsimError(
            f"{path}: the name has no frame number; put #### in its place, or turn useFrameExtension off."
        )
    mark = found[-1]
    width = int(mark[0][1:-1] or 1) if mark[0][0] == "%" else len(mark[0])
    widths = [width, *range(1, 9)] if mark[0][0] in "<123456789" else [width]
    names = [
        f"{path.stem[: mark.start()]}{frame:0{w}d}{path.stem[mark.end() :]}{path.suffix}" for w in widths
    ]
    paths = [path.with_name(name) for name in names]
    return next(filter(Path.exists, paths), paths[mark[0] == "<f>"])
