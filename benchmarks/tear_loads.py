"""Whether random sheets tear at one load at two resolutions and qualities: `python -m benchmarks.tear_loads`.

Each has its own fabric, grain and width, and is loaded slowly. The load is its weight; or where pins or a
ball force it, the stretch of the pins or the square of the ball's depth.
"""

from __future__ import annotations

import argparse
import itertools
import sys
from typing import NamedTuple

import numpy as np
from scipy.spatial import Delaunay

from benchmarks import report
from dgsim import cmds

LOADINGS = "edge", "half edge", "corners", "hammock", "ball", "pulled", "hook"
THRESHOLDS = 0.003, 0.01, 0.03, 0.1
LENGTH, RADIUS, THICKNESS = 0.6, 0.1, 0.002  # m
ALIKE = 1.15
HOOK = 0.5, 0.25  # across and down
SETTLING = 60  # frames, in which a sheet on a hook folds up. Else it would tear while it still falls.


class Sheet(NamedTuple):
    loading: str
    threshold: float
    is_uneven: bool
    width: float
    grain: float  # radians
    warp: float
    weft: float
    shear: float

    @property
    def strength(self) -> float:
        return self.threshold * (self.warp * self.weft) ** 0.5


def drawn(random: np.random.Generator, loading: str, threshold: float, is_uneven: bool) -> Sheet:
    width = LENGTH if loading == "ball" else random.choice([0.3, 0.4, 0.6])
    warp = random.choice([1000.0, 2000.0, 4000.0])
    weft = warp / random.choice([1, 2, 3])
    grain, shear = random.uniform(0, np.pi / 2), weft / random.choice([4, 15, 50])
    return Sheet(loading, threshold, is_uneven, width, grain, warp, weft, shear)


def meshed(sheet: Sheet, cells: int) -> tuple[np.ndarray, np.ndarray]:
    """[points, across and down], and the faces."""
    size, counts = np.array([sheet.width, LENGTH]), (cells, round(cells * LENGTH / sheet.width))
    flat = np.stack(np.meshgrid(*(np.linspace(0, 1, count + 1) for count in counts)), axis=2)
    at, flat = np.arange(flat.size // 2).reshape(flat.shape[:2]), flat.reshape(-1, 2)
    if not sheet.is_uneven:
        return flat * size, np.stack([at[:-1, :-1], at[:-1, 1:], at[1:, 1:], at[1:, :-1]], 2).reshape(-1, 4)
    is_inside = np.minimum(flat, 1 - flat).min(1, keepdims=True) > 0
    if sheet.loading == "hook":  # it hangs by the same place on any mesh
        is_inside[np.square(flat - HOOK).sum(1).argmin()] = False
    flat = (flat + np.random.default_rng(0).uniform(-0.35, 0.35, flat.shape) / counts * is_inside) * size
    return flat, Delaunay(flat).simplices


def build(sheet: Sheet, cells: int, quality: str, loads: np.ndarray) -> None:
    """With one of the `loads` in each frame. At 1, an even tension would be about the sheet's strength."""
    cmds.file(new=True, force=True)
    flat, faces = meshed(sheet, cells)
    cos, sin = np.cos(sheet.grain), np.sin(sheet.grain)
    points = np.pad(flat * (1, -1), ((0, 0), (0, 1)))
    cloth = cmds.nCloth(cmds.createMesh(points, faces, flat @ [[-sin, cos], [cos, sin]], name="sheet"))
    is_forced = sheet.loading in ("ball", "pulled")
    density = 0.3 if is_forced else 0.075 * sheet.strength
    cmds.fabric(cloth, density=density, stretchWarp=sheet.warp, stretchWeft=sheet.weft, shear=sheet.shear)
    values = {"tearing": 1, "tearThreshold": sheet.threshold, "thickness": THICKNESS, "selfCollide": 0}
    for name, value in (values | {"damp": 6}).items():
        cmds.setAttr(f"{cloth}.{name}", value)
    for name, setting in (("solverQuality", quality), ("airDensity", 0), ("gravity", 0)):
        cmds.setAttr(f"nucleus1.{name}", setting)

    across, down = (flat / (sheet.width, LENGTH)).round(9).T
    top, ends, sides = down == 0, np.isin(down, (0, 1)), np.isin(across, (0, 1))
    pins = {"edge": top, "half edge": top & (across <= 0.5), "corners": top & sides, "ball": ends | sides}
    pins["hook"] = [np.hypot(across - HOOK[0], down - HOOK[1]).argmin()]
    cmds.pin(cloth, pins.get(sheet.loading, ends))
    plug, keys = "nucleus1.gravity", loads * sheet.strength / (density * LENGTH)
    if sheet.loading == "hammock":
        cmds.setAttr("nucleus1.gravityDirection", 0, 0, -1)
        keys *= 5 * sheet.threshold**0.5
    elif sheet.loading == "hook":  # exactly upright, what is above the pin would stand and never fold over
        cmds.setAttr("nucleus1.gravityDirection", 0, -0.96, -0.28)
    elif sheet.loading == "pulled":
        plug, keys = "sheet.scaleY", 1 + loads * sheet.threshold
    elif sheet.loading == "ball":
        ball = cmds.polySphere(radius=RADIUS, subdivisionsX=32, subdivisionsY=32)[0]
        cmds.setAttr(f"{ball}.translate", LENGTH / 2, -LENGTH / 2, 1)
        cmds.setAttr(f"{cmds.nRigid(ball)}.thickness", THICKNESS)
        plug, keys = f"{ball}.translateZ", RADIUS + 2 * THICKNESS - 0.4 * np.sqrt(loads * sheet.threshold)
    for frame, value in enumerate(keys, 1):
        cmds.setKeyframe(plug, time=frame, value=value)


def tearing_load(sheet: Sheet, cells: int, quality: str, loads: np.ndarray) -> float:
    """Infinite if it bears them all."""
    build(sheet, cells, quality, loads)
    whole = len(cmds.points("sheet"))
    for frame, load in enumerate(loads[1:], 2):
        cmds.currentTime(frame)
        if len(cmds.points("sheet")) > whole:
            return load
    return np.inf


def spread(sheet: Sheet, cells: int) -> float:
    """The highest of four loads over the lowest. A quick trial finds about where they lie."""
    rough = tearing_load(sheet, cells, "normal", np.append(0, 0.02 * 1.15 ** np.arange(60)))
    pause = np.full(SETTLING * (sheet.loading == "hook"), 0.3)
    loads = rough * np.concatenate([np.linspace(0, 0.3, 15, endpoint=False), pause, np.arange(0.3, 2, 0.02)])
    found = [tearing_load(sheet, n, own, loads) for n in (cells, 2 * cells) for own in ("normal", "high")]
    return max(found) / min(found)


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--loadings", nargs="+", choices=LOADINGS, default=LOADINGS)
    parser.add_argument("--thresholds", nargs="+", type=float, default=THRESHOLDS)
    parser.add_argument("--cells", type=int, default=24, help="across the coarser mesh; an even number")
    parser.add_argument("--sheets", type=int, default=4, help="for each loading and threshold")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args(arguments)
    print(report.header(("Loading", "Sheets", "Within 15 %", "Median spread", "Worst", "At the threshold")))
    for loading in options.loadings:
        random = np.random.default_rng([options.seed, LOADINGS.index(loading)])
        kinds = itertools.product(options.thresholds, range(options.sheets))
        sheets = [drawn(random, loading, threshold, k % 2 == 1) for threshold, k in kinds]
        spreads = np.array([spread(sheet, options.cells) for sheet in sheets])
        shares = [f"{100 * (own - 1):.0f} %" for own in (np.median(spreads), spreads.max())]
        counts = str(len(sheets)), str((spreads <= ALIKE).sum())
        print(report.row([loading, *counts, *shares, str(sheets[spreads.argmax()].threshold)]), flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
