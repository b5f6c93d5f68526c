"""Other simulators, each installed on first use in an environment of its own, and running a scene in one."""

from __future__ import annotations

import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from benchmarks.recording import Recording

BLENDER = "bpy==5.0.1"  # needs Python 3.11
NEWTON = "newton==1.9.0 warp-lang==1.20.1"
_REQUIREMENTS = {"blender": BLENDER, "newton": NEWTON}
_ROOT = Path(__file__).resolve().parents[1]


class RunError(RuntimeError):
    """A simulator could not be installed, or stopped before the last frame."""


def record_in(simulator: str, module: str, *arguments: object, patience: float | None = None) -> Recording:
    """Run `python -m benchmarks.<module> <arguments> <output>` in a process of its own.

    `simulator` is "dgsim", "blender" or "newton". The module saves a `Recording` within `patience` seconds.
    """
    python = sys.executable if simulator == "dgsim" else _python_of(simulator)
    print("Running", module, *arguments, file=sys.stderr, flush=True)
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "run.npz"
        command = [python, "-m", f"benchmarks.{module}", *map(str, arguments), output]
        try:
            if subprocess.run(command, cwd=_ROOT, stdout=subprocess.DEVNULL, timeout=patience).returncode:
                raise RunError(f"{simulator} stopped")
        except subprocess.TimeoutExpired:
            raise RunError(f"{simulator} had not finished after {patience:.0f} s") from None
        return Recording.load(output)


def _python_of(peer: str) -> Path:
    home, wanted = Path.home() / ".cache" / "dgsim-peers" / peer, _REQUIREMENTS[peer]
    python = home / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    if not (home / "ready").exists():
        print(f"Installing {wanted} in {home}", file=sys.stderr, flush=True)
        venv.create(home, with_pip=True)
        if subprocess.run(
            [python, "-m", "pip", "install", "-q", *wanted.split()], stdout=sys.stderr
        ).returncode:
            raise RunError(f"{wanted} could not be installed")
        (home / "ready").touch()
    return python
