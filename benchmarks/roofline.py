"""How far the local solver's elastic passes on `hang` are from what this processor could do at most."""

from __future__ import annotations

import collections
import functools
import re
import timeit
from collections.abc import Callable, Sequence

from benchmarks import report
from benchmarks.scenes import hang

_COLUMNS = (
    "Vertices",
    "ms a substep",
    "MB of tables",
    "Memory's limit, ms",
    "Million operations",
    "Arithmetic's limit, ms",
    "Times the higher limit",
)
_ARITHMETIC = re.compile(r"^\s*(?:add|sub|mul|fma|div|rcp|r?sqrt|min|max|setp)\.\S*f32\b", re.MULTILINE)
_STAGES, _FRAMES, _MATRIX = ("bend", "cords", "stretch"), 3, 1024


def table(sizes: Sequence[int]) -> str:
    return "\n".join([report.header(_COLUMNS), *map(_row, sizes)])


def _row(size: int) -> str:
    import torch

    from benchmarks import run_dgsim
    from dgsim import cmds
    from dgsim.base.hardware import thread_count
    from dgsim.base.profile import profiling

    with profiling("graph") as profile:
        sheet = run_dgsim.build(hang(size))
        cmds.setAttr("nClothShape1.solverMode", "local")
        cmds.currentTime(1 + _FRAMES)
        cmds.points(sheet)
    substeps = profile.passes["predict"]["advance_point"].runs
    each: dict[str, float] = collections.defaultdict(float)
    for stage in _STAGES:
        for name, own in profile.passes[stage].items():
            each["seconds"] += own.seconds / substeps
            each["bytes"] += own.table_bytes / substeps
            each["operations"] += own.table_elements * _operations(name) / substeps
    torch.set_num_threads(thread_count())
    as_large, square = torch.ones(int(each["bytes"]) // 4), torch.ones(_MATRIX, _MATRIX)
    reading = _least_seconds(as_large.sum)
    reckoning = each["operations"] * _least_seconds(lambda: square @ square) / _MATRIX**3
    figures = (
        1e3 * each["seconds"],
        each["bytes"] / 1e6,
        1e3 * reading,
        each["operations"] / 1e6,
        1e3 * reckoning,
    )
    ratio = each["seconds"] / max(reading, reckoning)
    return report.row([f"{size**2:,}", *(f"{figure:.3g}" for figure in figures), f"{ratio:.1f}"])


def _least_seconds(work: Callable[[], object]) -> float:
    return min(timeit.repeat(work, number=1, repeat=20))


@functools.cache
def _operations(name: str) -> int:
    """For one element, counted in the pass as compiled for CUDA. A division or a multiply-add is one."""
    import warp as wp

    from dgsim.gpu.launch.passes import ALL_PASSES

    module = next(work.kernel.module for work in ALL_PASSES if work.name == name)
    (ptx,) = wp.compile_aot_module(module, arch=90, use_ptx=True)
    entry = next(text for text in ptx.read_text().split(".entry ") if text.startswith(f"{name}_pass"))
    return len(_ARITHMETIC.findall(entry))
