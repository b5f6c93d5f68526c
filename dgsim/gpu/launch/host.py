"""Kernels that run once at set-up, on the CPU whatever the device, over numpy arrays."""

from typing import Any

import numpy as np
import warp as wp

from dgsim.gpu.device import start_warp
from dgsim.gpu.launch.compiling import load


def run_on_host(kernel: wp.Kernel, threads: int, *arguments: Any) -> None:
    """Arrays are passed without a copy, so they must be contiguous and of the kernel's scalar types."""
    start_warp()
    load([kernel.module], wp.get_device("cpu"))
    views = [
        wp.array(value, dtype=wanted.type.dtype, device="cpu", copy=False)
        if isinstance(value, np.ndarray)
        else value
        for value, wanted in zip(arguments, kernel.adj.args, strict=True)
    ]
    wp.launch(kernel, threads, views, device="cpu")
