"""A picture of time against size: one panel for each scene, with logarithmic axes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from benchmarks.comparison import NAMES, vertices
from benchmarks.ledger import Run

_COLOURS = {"dgsim": "#0072b2", "blender": "#e69f00", "newton": "#009e73"}
_FINE = 3  # it is drawn this much larger, and then reduced
_WIDTH, _HEIGHT, _LEFT, _TOP, _GAP, _BOTTOM = (_FINE * size for size in (200, 260, 64, 56, 28, 48))
_DOT = 4 * _FINE


def save_plot(runs: Sequence[Run], path: Path) -> None:
    scenes = list(dict.fromkeys(run.case.scene for run in runs))
    places = {run.case: (math.log10(vertices(run.case)), math.log10(run.frame_seconds())) for run in runs}
    xs, ys = zip(*places.values(), strict=True)
    left, right, low, high = min(xs) - 0.2, max(xs) + 0.2, math.floor(min(ys)), math.floor(max(ys)) + 1
    size = _LEFT + max(len(scenes), 3) * (_WIDTH + _GAP), _TOP + _HEIGHT + _BOTTOM
    image = Image.new("RGB", size, "white")
    draw = ImageDraw.Draw(image)
    draw.font = ImageFont.load_default(12 * _FINE)

    def at(panel: int, x: float, y: float) -> tuple[float, float]:
        across = _LEFT + panel * (_WIDTH + _GAP) + _WIDTH * (x - left) / (right - left)
        return across, _TOP + _HEIGHT * (high - y) / (high - low)

    def dot(x: float, y: float, colour: str, *, is_full: bool) -> None:
        draw.ellipse((x - _DOT, y - _DOT, x + _DOT, y + _DOT), colour if is_full else "white", colour, 5)

    for y in range(low, high + 1):
        label = f"{10**y:g} s" if y >= 0 else f"{10 ** (y + 3):g} ms"
        draw.text((_LEFT - 2 * _DOT, at(0, left, y)[1]), label, "black", anchor="rm")
    for panel, scene in enumerate(scenes):
        middle = at(panel, (left + right) / 2, high)[0]
        draw.text((middle, _TOP - _DOT), scene, "black", anchor="md")
        draw.text((middle, size[1] - 2 * _DOT), "vertices", "black", anchor="md")
        for y in range(low, high + 1):
            draw.line([at(panel, left, y), at(panel, right, y)], "#dddddd", _FINE)
        for x in range(math.ceil(left), math.floor(right) + 1):
            draw.line([at(panel, x, low), at(panel, x, high)], "#dddddd", _FINE)
            draw.text((at(panel, x, low)[0], _TOP + _HEIGHT + _DOT), f"{10**x:,}", "black", anchor="ma")
        for simulator, colour in _COLOURS.items():
            own = [run for run in runs if (run.case.scene, run.case.simulator) == (scene, simulator)]
            draw.line([at(panel, *places[run.case]) for run in own], colour, 2 * _FINE)
            for run in own:
                dot(*at(panel, *places[run.case]), colour, is_full=run.is_whole)
    legend = [(NAMES[name], colour, True) for name, colour in _COLOURS.items()]
    draw.text((2 * _DOT, 4 * _DOT), "Time for a frame", "black", anchor="lm")
    for place, (label, colour, is_full) in enumerate(
        [*legend, ("timed on its first frames only", "gray", False)]
    ):
        across = (140 + 90 * place) * _FINE
        dot(across, 4 * _DOT, colour, is_full=is_full)
        draw.text((across + 2 * _DOT, 4 * _DOT), label, "black", anchor="lm")
    image.reduce(_FINE).save(path, optimize=True)
