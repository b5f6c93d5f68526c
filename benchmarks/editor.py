"""Time the editor on a scene, by default the built-in dress. Run it on a quiet machine that has a display.

The exit status is 1 if a figure misses its limit.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import report
from benchmarks.run_editor import OWN_SHARE

_LIMITS = {
    "Window up": 3000,
    "Slowest dock to open": 100,
    "Slowest node's attributes to open": 100,
    "Longest stall while kernels compile and the scene simulates": 100,
    OWN_SHARE: 10,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.editor", description=__doc__)
    parser.add_argument("scene", nargs="?", type=Path, help="a .dgs file")
    parser.add_argument("--frames", type=int, default=48, help="how many to simulate; by default, 48")
    parser.add_argument("--warm", action="store_true", help="use the kernels that are compiled already")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scene = options.scene or _built_in_dress(Path(folder))
        arguments = str(scene), str(options.frames), folder
        # With this, Mesa takes every call and draws nothing. This run also leaves the bytecode for the next.
        undrawn = _measure(*arguments, GALLIUM_NOOP="1")
        figures = _measure(*arguments, **({} if options.warm else {"WARP_CACHE_PATH": f"{folder}/kernels"}))
    figures[OWN_SHARE] = undrawn[OWN_SHARE]
    print(report.hardware(), report.header(("Measure", "ms", "Of", "Limit")), sep="\n\n")
    for name, (milliseconds, subject) in figures.items():
        print(report.row([name, f"{milliseconds:.1f}", subject, str(_LIMITS.get(name, ""))]))
    return int(any(figures[name][0] > limit for name, limit in _LIMITS.items()))


def _built_in_dress(folder: Path) -> Path:
    from dgsim import cmds
    from dgsim.cmds.examples import dress

    dress.build()
    return Path(cmds.file(folder / "dress.dgs", save=True))


def _measure(*arguments: str, **environment: str) -> dict[str, tuple[float, str]]:
    command = [sys.executable, "-m", "benchmarks.run_editor", str(time.time()), *arguments]
    # An installed editor has its bytecode.
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", **environment}
    done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout)


if __name__ == "__main__":
    sys.exit(main())
