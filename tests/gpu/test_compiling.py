"""Every kernel compiles for CUDA with no GPU present, and as vector code for the CPU."""

import importlib
import pkgutil

import pytest
import warp as wp

import dgsim.gpu
from dgsim.gpu import render_fog, render_kernels
from dgsim.gpu.device import start_warp
from dgsim.gpu.launch.passes import ALL_PASSES

for found in pkgutil.walk_packages(dgsim.gpu.__path__, "dgsim.gpu."):
    importlib.import_module(found.name)
PASS_MODULES = sorted({work.kernel.module.name for work in ALL_PASSES if "dgsim." in work.kernel.module.name})


@pytest.mark.parametrize("name", [*PASS_MODULES, render_kernels.__name__, render_fog.__name__])
@pytest.mark.slow
def test_compiles_for_cuda(name):
    start_warp()
    (ptx,) = wp.compile_aot_module(name, arch=90, use_ptx=True)
    assert ".entry" in ptx.read_text()


def cpu_compiler_output(module, folder, capfd):
    """An empty folder keeps Warp from answering out of its cache."""
    start_warp()
    wp.compile_aot_module(module, device="cpu", module_dir=folder / "built")
    return "".join(capfd.readouterr())


@pytest.mark.parametrize("name", PASS_MODULES)
@pytest.mark.slow
def test_vector_passes_are_vectorised(name, tmp_path, capfd):
    assert "not vectorized" not in cpu_compiler_output(name, tmp_path, capfd)


def test_a_pass_that_cannot_be_vectorised_is_noticed(tmp_path, capfd):
    from gpu.scalar_pass import LOOPING

    assert "not vectorized" in cpu_compiler_output(LOOPING.kernel.module, tmp_path, capfd)
