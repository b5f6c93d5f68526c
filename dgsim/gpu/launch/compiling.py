"""Compiling kernels, and saying so when it takes long enough to notice."""

from __future__ import annotations

import logging
import threading
from collections.abc import Iterable

import warp as wp

from dgsim.base.profile import stage

_log = logging.getLogger("dgsim.compile")
_PATIENCE = 1.5  # seconds; loading from Warp's disk cache takes less


@stage("compile or load kernels")
def load(modules: Iterable[wp.Module], device: wp.Device) -> None:
    notice = threading.Timer(_PATIENCE, _log.warning, ["Compiling kernels. They are kept for later runs."])
    notice.start()
    try:
        for module in sorted(modules, key=lambda module: module.name):
            wp.load_module(module, device=device)
    finally:
        notice.cancel()
