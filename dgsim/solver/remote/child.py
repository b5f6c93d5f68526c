"""The child's side: it does tasks from its standard input until that closes."""

from __future__ import annotations

import collections
import logging
import os
import pickle
import signal
import threading
from typing import BinaryIO

from dgsim.base.child_pipes import take_pipes
from dgsim.base.errors import DgsimError, SimulationError
from dgsim.base.garbage import collector_paused
from dgsim.base.hardware import configure, thread_count
from dgsim.solver.remote.channel import Channel
from dgsim.solver.tasks import done_and_reported


class _Voice(logging.Handler):
    """Answers, and between them the log's notices, which come from another thread."""

    def __init__(self, stream: BinaryIO) -> None:
        super().__init__()
        self._stream, self._turn = stream, threading.Lock()

    def say(self, kind: str, content: object) -> None:
        with self._turn:
            pickle.dump((kind, content), self._stream)
            self._stream.flush()

    def emit(self, record: logging.LogRecord) -> None:
        self.say("notice", record.getMessage())


def _device_name() -> str:
    import torch

    from dgsim.gpu.device import torch_device

    device, threads = torch_device(), thread_count()
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    return f"CPU, {threads} thread{'s' * (threads > 1)}"


def serve(requests: BinaryIO, voice: _Voice) -> None:
    with collector_paused():
        from dgsim.solver.cast import Cast

    channels, casts = collections.defaultdict[int, Channel](Channel), dict[int, Cast]()
    while requests.peek(1):  # type: ignore[attr-defined]
        client, gone, hardware, message = pickle.load(requests)
        for old in gone:
            channels.pop(old, None)
            casts.pop(old, None)
        channel, answer = channels[client], object()
        task = channel.unpacked(message)
        try:
            configure(*hardware)
            voice.say("device", _device_name())
            answer = task and done_and_reported(task, casts.setdefault(client, Cast(task.after.world)))
        except DgsimError as error:
            answer = error
        except Exception as error:
            casts.pop(client, None)
            answer = SimulationError(f"The solver failed with {type(error).__name__}: {error}")
        voice.say("answer", channel.packed(answer))
        channel.end_exchange()


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C in a terminal is for the parent
    requests, answers = take_pipes()
    voice = _Voice(answers)
    logging.getLogger("dgsim").addHandler(voice)
    try:
        serve(requests, voice)
    except (BrokenPipeError, pickle.UnpicklingError):  # the parent has gone
        os._exit(0)


if __name__ == "__main__":
    main()
