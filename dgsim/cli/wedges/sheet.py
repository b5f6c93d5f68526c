"""A wedge's contact sheet: each variant's pictured frames, labelled, through one camera."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import attrs
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from dgsim.cli.snapshots import Snapshot, outline
from dgsim.cli.wedges.stored_snapshots import load_snapshots
from dgsim.cli.wedges.table import Result, names_scenes
from dgsim.cli.wedges.variants import headings
from dgsim.cmds.playblast import View
from dgsim.formats.picture import Camera, contact_sheet, fit_camera, save_picture

_MOST_COLUMNS = 12
_CELLS_A_PAGE = 100
_MOST_WIDENING = 4  # how much smaller a shot may look for sharing its camera with other shots
_SHEET = re.compile(r"sheet(\.\d+)?\.png")


def remove_sheets(folder: Path) -> None:
    """Those of an earlier wedge, which would not match the table."""
    for path in folder.iterdir():
        if _SHEET.fullmatch(path.name):
            path.unlink()


def save_sheets(folder: Path, results: Sequence[Result], view: View, row: int | None) -> list[Path]:
    """`row` is the number of variants that belong side by side, if there is one."""
    cameras, frames = _cameras(results, view), max(len(result.job.pictured) for result in results) or 1
    if frames > 1:
        row = 1
    elif not row or row > _MOST_COLUMNS:
        row = min(len(results) if len(results) <= 4 else math.ceil(math.sqrt(len(results))), _MOST_COLUMNS)
    each_page, scene = row * max(1, _CELLS_A_PAGE // (row * frames)), names_scenes(results)
    paths = []
    for page, first in enumerate(range(0, len(results), each_page), 1):
        cells = [
            _captioned(picture, _caption(result, note, scene))
            for result in results[first : first + each_page]
            for note, picture in _pictures(result, cameras, view, frames)
        ]
        paths.append(folder / ("sheet.png" if page == 1 else f"sheet.{page}.png"))
        save_picture(paths[-1], contact_sheet(cells, columns=row * frames))
    return paths


def _snapshots(result: Result) -> dict[float, Snapshot]:
    stored = load_snapshots(result.job.snapshots) if result.outcome.is_whole else {}
    return {frame: stored[frame] for frame in result.outcome.pictured if frame in stored}


def _cameras(results: Sequence[Result], view: View) -> dict[Path, Camera]:
    """By shot. They are all one, unless the shots are so far apart or so unlike in size that one is lost."""
    outlines: dict[Path, list[np.ndarray]] = {}
    for result in results:
        if snapshots := _snapshots(result):
            outlines.setdefault(result.variant.source, []).extend(outline(snapshots.values()))
    own = {source: fit_camera(points, **attrs.asdict(view)) for source, points in outlines.items()}
    if len(own) < 2:
        return own
    shared = fit_camera([part for points in outlines.values() for part in points], **attrs.asdict(view))
    fits = all(shared.radius <= _MOST_WIDENING * camera.radius for camera in own.values())
    return dict.fromkeys(own, shared) if fits else own


def _pictures(
    result: Result, cameras: dict[Path, Camera], view: View, count: int
) -> Iterator[tuple[str, np.ndarray]]:
    snapshots = _snapshots(result)
    for frame, snapshot in snapshots.items():
        yield f"frame {frame:g}", snapshot.drawn(cameras[result.variant.source])
    for _ in range(count - len(snapshots)):
        yield result.outcome.status, np.full((*view.size[::-1], 3), 96, np.uint8)


def _caption(result: Result, note: str, names_scene: bool) -> list[str]:
    values = result.variant.values
    settings = map("{} = {}".format, headings(list(values)), values.values())
    return [f"#{result.number}   {note}", *[str(result.variant.source)] * names_scene, *settings]


def _captioned(picture: np.ndarray, lines: Sequence[str]) -> np.ndarray:
    """With the lines on a plate below it, and a gutter. A long line is set smaller."""
    height, width, _ = picture.shape
    size = max(11, width // 24)
    pitch, margin = size * 5 // 4, size // 2
    cell = Image.new("RGB", (width + 2, height + len(lines) * pitch + 2 * margin), (32, 34, 37))
    cell.paste(Image.fromarray(picture), (1, 0))
    pen = ImageDraw.Draw(cell)
    for index, line in enumerate(lines):
        fit = min(1, (width - 2 * margin) / pen.textlength(line, ImageFont.load_default(size)))
        font = ImageFont.load_default(max(7, int(size * fit)))
        pen.text((margin, height + margin + index * pitch), line, fill=(235, 235, 235), font=font)
    return np.array(cell)
