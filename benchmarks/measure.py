"""Running a simulator in a process of its own, so that its peak memory is its own, and judging the run."""

from __future__ import annotations

import subprocess
import sys
import tempfile
import venv
from dataclasses import dataclass
from pathlib import Path

from benchmarks.judge import Verdict, judge
from benchmarks.recording import Recording
from benchmarks.scenes import SCENES

BLENDER = "bpy==5.0.1"
_ROOT = Path(__file__).resolve().parents[1]


class RunError(RuntimeError):
    """A simulator could not be installed, or stopped before the last frame."""


@dataclass(frozen=True)
class Result:
    recording: Recording
    verdict: Verdict


def measure_dgsim(scene: str, size: int, mode: str, runs: int) -> Result:
    """The fastest of several runs, since the first may compile and a machine is noisy."""
    recordings = (_record(sys.executable, "dgsim", scene, size, "--mode", mode) for _ in range(runs))
    return _judged(scene, size, min(recordings, key=lambda recording: recording.frame_seconds))


def measure_blender(scene: str, size: int) -> Result:
    return _judged(scene, size, _record(str(_blender_python()), "blender", scene, size))


def _judged(scene: str, size: int, recording: Recording) -> Result:
    return Result(recording, judge(scene, SCENES[scene](size), recording.points))


def _record(python: str, simulator: str, scene: str, size: int, *options: str) -> Recording:
    print(f"Running {scene} at {size} in {simulator} {' '.join(options)}", file=sys.stderr, flush=True)
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "run.npz"
        command = [python, "-m", f"benchmarks.run_{simulator}", scene, str(size), str(output), *options]
        if subprocess.run(command, cwd=_ROOT, stdout=subprocess.DEVNULL).returncode:
            raise RunError(f"{simulator} stopped")
        return Recording.load(output)


def _blender_python() -> Path:
    """Installed on first use in an environment of its own, since bpy chooses its own numpy."""
    home = Path.home() / ".cache" / "dgsim-peers" / "blender"
    python = home / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    if not (home / "ready").exists():
        print(f"Installing {BLENDER}, which needs Python 3.11, in {home}", file=sys.stderr, flush=True)
        venv.create(home, with_pip=True)
        if subprocess.run([python, "-m", "pip", "install", "-q", BLENDER], stdout=sys.stderr).returncode:
            raise RunError(f"{BLENDER} could not be installed")
        (home / "ready").touch()
    return python
