"""Torch tensors that kernels work on in place."""

from __future__ import annotations

import contextvars
import math
from typing import Any

import numpy as np
import torch
import warp as wp
from numpy.typing import ArrayLike

from dgsim.gpu.device import is_gpu, start_warp

_CACHE_LINE = 64  # bytes
recording = contextvars.ContextVar("recording", default=False)


def refuse_while_recording(what: str) -> None:
    if recording.get():
        raise RuntimeError(f"{what} would run once while recording and never be replayed; use a kernel.")


class Buffer:
    """A tensor on the device, with the flat Warp array that views it.

    On the CPU, copies go through numpy: torch's own would wake threads that then spin on the solver's cores.
    """

    def __init__(self, tensor: torch.Tensor, dtype: Any = None) -> None:
        start_warp()
        self.tensor, self._is_on_host = tensor, not is_gpu(tensor.device)
        flat = tensor.view(-1) if dtype is None else tensor.view(-1, *dtype._shape_)
        self.array = wp.from_torch(flat, dtype=dtype)

    @classmethod
    def of(cls, values: np.ndarray, device: torch.device, dtype: Any = None) -> Buffer:
        """`dtype` is the Warp vector type of the last axis, if it has one."""
        buffer = cls.zeros(values.shape, values.dtype, device, dtype)
        buffer.write(values)
        return buffer

    @classmethod
    def zeros(cls, shape: tuple[int, ...], scalar: Any, device: torch.device, dtype: Any = None) -> Buffer:
        refuse_while_recording("Making a buffer")
        if is_gpu(device):
            return cls(torch.zeros(shape, dtype=getattr(torch, np.dtype(scalar).name), device=device), dtype)
        # numpy's zeros cost neither time nor memory until they are used, and most of a list never is.
        size = math.prod(shape) * np.dtype(scalar).itemsize
        memory = np.zeros(size + _CACHE_LINE, np.uint8)
        aligned = memory[-memory.ctypes.data % _CACHE_LINE :][:size]
        return cls(torch.from_numpy(aligned.view(scalar)).view(shape), dtype)

    def write(self, values: ArrayLike | torch.Tensor, at: Any = ...) -> None:
        """`at` picks a part by slices and integers."""
        refuse_while_recording("Writing a buffer")
        if self._is_on_host:
            self.tensor.numpy()[at] = np.asarray(values)
        elif isinstance(values, torch.Tensor):
            self.tensor[at].copy_(values)
        elif np.ndim(values) == 0:  # a copy would spread it out on the host and send it all
            self.tensor[at].fill_(np.asarray(values).item())
        else:
            self.tensor[at].copy_(torch.from_numpy(np.array(values)))

    def read(self, at: Any = ...) -> np.ndarray:
        refuse_while_recording("Reading a buffer")
        if self._is_on_host:
            return self.tensor.numpy()[at].copy()
        return self.tensor[at].to("cpu", copy=True).numpy()

    def exchange(self, cells: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Write at these places of the flattened tensor, and return what was there."""
        refuse_while_recording("Writing a buffer")
        if self._is_on_host:
            flat = self.tensor.numpy().reshape(-1)
            earlier, flat[cells] = flat[cells], values
            return earlier
        places, new = (torch.from_numpy(np.array(own)).to(self.tensor.device) for own in (cells, values))
        earlier = self.tensor.take(places).cpu().numpy()
        self.tensor.view(-1)[places] = new
        return earlier

    def snapshot(self) -> torch.Tensor:
        """A copy that stays on the device."""
        return torch.from_numpy(self.read()) if self._is_on_host else self.tensor.clone()


def bundle(struct: Any, **fields: Any) -> Any:
    """An instance of a Warp struct. It keeps its buffers alive."""
    instance = struct()
    for name, value in fields.items():
        setattr(instance, name, value.array if isinstance(value, Buffer) else value)
    return instance
