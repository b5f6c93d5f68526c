"""All besides its inputs on which the bytes of a state depend."""

from __future__ import annotations

import functools
import hashlib
import importlib
import platform
from pathlib import Path

_PACKAGES = ("geometry", "gpu", "solver")
_LIBRARIES = {"numpy": "numpy", "scipy": "scipy", "warp-lang": "warp"}  # and their modules


def provenance() -> dict[str, str]:
    """In words that a message can show. It loads torch."""
    import torch

    from dgsim.gpu.device import torch_device

    device = torch_device()
    name = torch.cuda.get_device_name(device) if device.type == "cuda" else platform.machine()
    return {"device": f"{device.type} ({name})", "solver": solver_version(), **_library_versions()}


@functools.cache
def _library_versions() -> dict[str, str]:
    """From the modules themselves: a studio's own build, on the path, has no record of being installed."""
    return {name: importlib.import_module(module).__version__ for name, module in _LIBRARIES.items()}


@functools.cache
def solver_version() -> str:
    """A key of its code, since the version's number does not rise with every change."""
    code, root = hashlib.sha256(), Path(__file__).parents[1]
    for path in sorted(path for package in _PACKAGES for path in (root / package).rglob("*.py")):
        code.update(path.read_bytes())
    return code.hexdigest()[:12]
