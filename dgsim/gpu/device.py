"""The device that `dgsim.configure` chose, as torch and Warp name it."""

from __future__ import annotations

import functools
import os
import sys

import torch
import warp as wp

from dgsim.base.errors import DgsimError
from dgsim.base.hardware import requested_device, thread_count


def torch_device() -> torch.device:
    wanted = requested_device() or ("cuda" if torch.cuda.is_available() else "cpu")
    if wanted == "cpu":
        return torch.device("cpu")
    index, found = torch.device(wanted).index or 0, torch.cuda.device_count()
    if index >= found:
        raise DgsimError(
            f"The device '{wanted}' was asked for, but torch finds {found} CUDA devices; "
            "use 'cpu', or install a CUDA build of torch and a driver."
        )
    return torch.device("cuda", index)


def is_gpu(device: torch.device) -> bool:
    """Whether work is laid out as for a GPU. The tests can have the CPU take that form too."""
    return device.type != "cpu"


def hardware() -> tuple[torch.device, int]:
    """The device, and how many threads of the host share its work."""
    device = torch_device()
    return device, 1 if is_gpu(device) else thread_count()


def warp_device() -> wp.Device:
    start_warp()
    return wp.device_from_torch(torch_device())


@functools.cache
def start_warp() -> None:
    wp.config.log_level = wp.LOG_WARNING
    if torch.cuda.is_available() or sys.stderr is None:
        wp.init()
        return
    # Having no GPU is no fault, but Warp's native code reports it on the error stream whatever the log level.
    sys.stderr.flush()
    stream = os.dup(2)
    try:
        with open(os.devnull, "w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
            wp.init()
    finally:
        os.dup2(stream, 2)
        os.close(stream)
