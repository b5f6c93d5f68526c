"""The device that `dgsim.configure` chose, as torch and Warp name it."""

from __future__ import annotations

import torch
import warp as wp

from dgsim.base.errors import DgsimError
from dgsim.base.hardware import requested_device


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


def warp_device() -> wp.Device:
    wp.config.log_level = wp.LOG_WARNING
    wp.init()
    return wp.device_from_torch(torch_device())
