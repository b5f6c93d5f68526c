import importlib.util
import json
import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# The cores are shared out among processes already, and a solver's threads would wait for each other.
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ.setdefault("DGSIM_THREADS", "1")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real files. They are other people's, so they stay outside the repository."""
    if not (SHARED / "data").is_dir():
        pytest.skip("../shared/data is absent")
    return SHARED / "data"


@pytest.fixture(scope="session")
def blender_python():
    python = os.environ.get("DGSIM_BPY") or (importlib.util.find_spec("bpy") and sys.executable)
    if not python:
        pytest.skip("set DGSIM_BPY to a Python that has Blender as a module (pip install bpy)")
    return python


@pytest.fixture(scope="session")
def blender(tmp_path_factory, blender_python):
    """Runs a script in an empty Blender scene, with `bpy` and `np`. Returns what it leaves in `result`."""

    def run(script):
        answer = tmp_path_factory.mktemp("blender") / "result.json"
        lines = [
            "import bpy, json, os, pathlib, numpy as np",
            "bpy.ops.wm.read_factory_settings(use_empty=True)",
            "result = None",
            script,
            f"pathlib.Path({str(answer)!r}).write_text(json.dumps(result))",
            "os._exit(0)",
        ]
        done = subprocess.run([blender_python, "-c", "\n".join(lines)], capture_output=True, errors="replace")
        assert done.returncode == 0, done.stderr
        return json.loads(answer.read_text())

    return run


@pytest.fixture(scope="session")
def production_shot(tmp_path_factory, blender_python):
    """A folder with the inputs of examples/production_shot."""
    pytest.importorskip("alembic3d")
    pytest.importorskip("ufbx")
    folder = tmp_path_factory.mktemp("production_shot")
    script = Path(__file__).parents[1] / "examples/production_shot/make_inputs.py"
    runpy.run_path(str(script))["main"](folder, blender_python)
    return folder


@pytest.fixture
def scene():
    """A new current scene, as its graph."""
    from dgsim import cmds, current_scene

    cmds.file(new=True, force=True)
    return current_scene()


def pytest_generate_tests(metafunc):
    if "device" in metafunc.fixturenames:
        import torch

        metafunc.parametrize("device", ["cpu", "cuda"][: 1 + torch.cuda.is_available()], indirect=True)


@pytest.fixture
def device(request):
    """Runs a test on the CPU, and again on CUDA if there is a GPU. The value is torch's device."""
    from dgsim import configure
    from dgsim.gpu.device import torch_device

    configure(device=request.param)
    yield torch_device()
    configure()


@pytest.fixture
def measured():
    """Passes a value through and prints it, so that `pytest -rP` gives the figures of docs/validation.md."""

    def show(value):
        print(f"measured {value:.6g}")
        return value

    return show


@pytest.fixture
def passing_maya(monkeypatch):
    """Takes away the `maya` modules that a test installs."""
    monkeypatch.setattr(sys, "meta_path", sys.meta_path[:])
    monkeypatch.setenv("MAYA_LOCATION", "")
    monkeypatch.delenv("MAYA_LOCATION")
    yield
    for name in [name for name in sys.modules if name.partition(".")[0] == "maya"]:
        del sys.modules[name]
