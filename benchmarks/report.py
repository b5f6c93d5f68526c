"""Results as Markdown."""

from __future__ import annotations

import contextlib
import platform
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from benchmarks.measure import Result

COLUMNS = (
    "ms a frame",
    "Substeps",
    "ms a substep",
    "Peak MB",
    "Scene's MB",
    "Worst stretch",
    "Frames with crossings",
    "Verdict",
)


def header(names: Sequence[str]) -> str:
    return f"{row(names)}\n|{'---|' * len(names)}"


def row(cells: Iterable[object]) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def cells(result: Result) -> list[str]:
    """One for each of `COLUMNS`. The scene's memory is the peak less the libraries and the recording."""
    recording, verdict = result.recording, result.verdict
    before, peak = recording.peak_bytes / 1e6
    return [
        milliseconds(result),
        f"{recording.mean_substeps:.0f}",
        f"{1e3 * recording.frame_seconds / recording.mean_substeps:.3f}",
        f"{peak:.0f}",
        f"{max(peak - before - recording.points.nbytes / 1e6, 0):.0f}",
        f"{100 * verdict.stretch:.1f} %",
        str(verdict.crossed_frames),
        str(verdict),
    ]


def milliseconds(result: Result) -> str:
    return f"{1e3 * result.recording.frame_seconds:.1f}"


def speedup(result: Result, over: Result) -> str:
    return f"{over.recording.frame_seconds / result.recording.frame_seconds:.2f}"


def hardware() -> str:
    import torch

    from dgsim.base.hardware import thread_count
    from dgsim.gpu.device import torch_device

    device, threads = torch_device(), thread_count()
    if device.type == "cuda":
        return f"Processor: {_processor()}. dgsim runs on {torch.cuda.get_device_name(device)}."
    return f"Processor: {_processor()}. dgsim uses up to {threads} thread{'s' * (threads > 1)}."


def _processor() -> str:
    with contextlib.suppress(OSError, StopIteration, subprocess.CalledProcessError):
        if sys.platform == "darwin":
            return subprocess.check_output(["sysctl", "-n", "machdep.cpu.brand_string"], text=True).strip()
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        return next(line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return platform.processor() or platform.machine()
