"""The solver's checks against theory hold for the GPU's code too, as far as a CPU can run it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

TESTS = Path(__file__).parents[1]
CHECKS = {
    "cloth": "solver/test_stretch.py solver/test_stiff_cloth.py",
    "contact": "gpu/test_boxes.py solver/test_friction.py solver/test_meeting.py solver/test_lips.py",
    "soft bodies and strands": "solver/test_solids.py solver/test_stiff_solids.py solver/test_rods.py",
    "grains and smoke": "particles/test_grain_coupling.py particles/test_grain_manners.py pyro/test_gas.py",
}


@pytest.mark.slow
@pytest.mark.parametrize("subject", CHECKS)
def test_the_gpus_code_passes_on_the_cpu(subject):
    files = [TESTS / name for name in CHECKS[subject].split()]
    command = [sys.executable, "-m", "pytest", "-p", "gpu.as_gpu", "-q", "-x", "-k", "not cuda", *files]
    paths = os.pathsep.join([str(TESTS), *sys.path])
    variables = os.environ | {"PYTHONPATH": paths, "DGSIM_DEVICE": "cpu"}
    done = subprocess.run(command, cwd=TESTS.parent, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-2000:]
