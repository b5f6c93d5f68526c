"""Run dgsim from a fresh clone. The first run makes a Python environment in .venv, beside this file.

python start.py demo         simulate the built-in dress, to a cache and a picture in demo/
python start.py edit         open the desktop editor
python start.py test         run the tests; anything after it goes to pytest
python start.py install      only make the environment, with the test and lint tools
python start.py drape ...    any other dgsim command
"""

from __future__ import annotations

import contextlib
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
TORCH = "torch==2.13.0"
TORCH_BUILDS = "https://download.pytorch.org/whl"
NEWEST_PYTHON = (3, 14)  # for which every dependency is known to have a wheel
COMMAND_EXTRAS = {"edit": ["editor", "movie"], "playblast": ["movie"], "wedge": ["wedge"]}
PIP_INSTALL = ["-m", "pip", "install", "--disable-pip-version-check"]


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - the one file that an older Python is asked to run
        sys.exit(f"dgsim needs Python 3.11 or later, and this is {sys.version.split()[0]}; use a newer one.")
    if arguments[:1] in ([], ["-h"], ["--help"]):
        print(__doc__)
        return 0
    if arguments[0] == "install":
        install(["test", "lint"])
        return 0
    if arguments[0] == "test":
        install(["test"])
        return call([PYTHON, "-m", "pytest", "-n", "auto", *arguments[1:]], folder=ROOT)
    install(["alembic", "fbx", *COMMAND_EXTRAS.get(arguments[0], [])])
    return call([PYTHON, "-m", "dgsim", *arguments])


def install(extras: list[str]) -> None:
    """Install dgsim and these extras, unless that was done for this folder and this pyproject.toml."""
    wanted = os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes()
    stamps = [ENVIRONMENT / f"{part}.installed" for part in ["dgsim", *extras]]
    if PYTHON.exists() and all(stamp.exists() and stamp.read_bytes() == wanted for stamp in stamps):
        return
    if (sys.platform, platform.machine()) == ("darwin", "x86_64"):
        sys.exit("Warp has no build for Intel Macs. On Apple silicon, use a Python that is built for arm64.")
    print(f"Installing dgsim in {ENVIRONMENT}. The first time, this takes a few minutes.", file=sys.stderr)
    make_environment()
    install_torch()
    if not python_succeeds([*PIP_INSTALL, "--editable", f".[{','.join(extras)}]" if extras else "."]):
        remedy = "put that right and run this again"
        if sys.version_info[:2] > NEWEST_PYTHON:
            remedy = "this Python may be too new, so delete .venv and use {}.{}".format(*NEWEST_PYTHON)
        sys.exit(f"pip could not install dgsim, for the reason above; {remedy}. See docs/installing.md.")
    for stamp in stamps:
        stamp.write_bytes(wanted)


def make_environment() -> None:
    if PYTHON.exists() and python_succeeds(["-m", "pip", "--version"], silent=True):
        return
    if call([sys.executable, "-m", "venv", ENVIRONMENT]):
        sys.exit(f"Python could not make {ENVIRONMENT}. On Debian or Ubuntu, install python3-venv first.")


def install_torch() -> None:
    """If no build that suits the machine is within reach, pip later takes the default one."""
    if python_succeeds(["-m", "pip", "show", "torch"], silent=True):
        return
    print("Installing torch.", file=sys.stderr)
    for choice in torch_choices(sys.platform, has_gpu=shutil.which("nvidia-smi") is not None):
        if python_succeeds([*PIP_INSTALL, "--retries", "1", *choice], silent=True):
            return


def torch_choices(system: str, *, has_gpu: bool) -> list[list[str]]:
    """pip's arguments, best first. The default build has gigabytes of CUDA on Linux, and none on Windows."""
    if system == "linux" and not has_gpu:
        # pip's own sources come first, since a studio's mirror may be all that the machine can reach.
        return [[f"{TORCH}+cpu"], [TORCH, "--index-url", f"{TORCH_BUILDS}/cpu"]]
    if system == "win32" and has_gpu:
        return [[TORCH, "--index-url", f"{TORCH_BUILDS}/cu130"], [TORCH]]
    return [[TORCH]]


def python_succeeds(arguments: list[str], *, silent: bool = False) -> bool:
    # Standard output is kept for the command that the user asked for, which may print JSON.
    output = subprocess.DEVNULL if silent else sys.stderr
    return subprocess.run([PYTHON, *arguments], cwd=ROOT, stdout=output, stderr=output).returncode == 0


def call(command: list[str | Path], *, folder: Path | None = None) -> int:
    process = subprocess.Popen(command, cwd=folder)
    # Ctrl-C reaches the command too, and it needs time to save its finished frames.
    while process.returncode is None:
        with contextlib.suppress(KeyboardInterrupt):
            process.wait()
    return process.returncode


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit("Stopped. Run this again to go on installing.")
