"""A list of passes, recorded once and replayed: as a CUDA graph, or as one graph for each CPU thread."""

from __future__ import annotations

import contextlib
import itertools
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
import warp as wp
from torch.overrides import TorchFunctionMode

from dgsim.base.errors import DgsimError
from dgsim.base.profile import current_profile, stage
from dgsim.gpu.device import is_gpu
from dgsim.gpu.launch import control
from dgsim.gpu.launch.compiling import load
from dgsim.gpu.launch.host import finish_started
from dgsim.gpu.launch.memory import Buffer, bundle, recording, refuse_while_recording
from dgsim.gpu.launch.passes import Pass
from dgsim.gpu.launch.stopwatch import END_LAP, Lap, Stopwatch
from dgsim.gpu.launch.tables import LANES, FixedTable, GrowingList
from dgsim.gpu.launch.team import LINE, Team, system_calls

_MOST_GPU_THREADS = 1 << 18
_GPU_BLOCK = 256  # threads, which can wait for each other far more quickly than a launch can begin
_MOST_LOOPS = 32
_NAP = 5e-5  # s
_STEERING = "steer"


class _RefuseTorch(TorchFunctionMode):
    """Makes the CPU refuse what only CUDA would get wrong."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        refuse_while_recording(f"The torch operation {func.__name__}")


class Recorder:
    """What one worker does in a program. Each pass ends before the next begins."""

    def __init__(self, program: Program, worker: int, launch: Callable[..., None]) -> None:
        self._program, self._worker, self._launch = program, worker, launch
        self._loops, self._stage = 0, ""
        self.laps: list[Lap] = []

    def play(self, script: Callable[[Recorder], None]) -> None:
        self._end_lap()
        with self.stage(_STEERING):
            self.once(control.SET_UP_THREAD, control.Copy())
        script(self)

    @contextlib.contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """What a profile calls these passes. One that is in no stage goes by its own name."""
        outer, self._stage = self._stage, name
        yield
        self._stage = outer

    def each(self, work: Pass, arguments: Any, last: int, first: int = 0) -> None:
        if last > first:
            self._run(work, arguments, first, last, last - first)

    def once(self, work: Pass, arguments: Any) -> None:
        self._run(work, arguments, 0, 1, 1)

    def over_list(self, work: Pass, arguments: Any, elements: GrowingList) -> None:
        self._run(work, arguments, 0, 0, elements.capacity)

    def over_blocks(self, work: Pass, arguments: Any, blocks: range) -> None:
        if blocks:
            self._run(work, arguments, blocks.start, blocks.stop, len(blocks) * LANES)

    def over_table(self, work: Pass, arguments: Any, table: FixedTable, colours: range | None = None) -> None:
        sizes = np.diff(table.starts).tolist()
        colours = range(len(sizes)) if colours is None else colours
        if is_gpu(self._program.torch_device):
            for first, last, threads in gpu_launches([size * LANES for size in sizes], colours):
                self._run(work, arguments, first, last, threads, table)
        elif colours:
            self._run(work, arguments, colours.start, colours.stop, 1, table)

    def loop(self, condition: wp.array, body: Callable[[], None]) -> None:
        """Repeat `body` while the one integer in `condition` is not 0."""
        own = self._copy(condition)

        def turn() -> None:
            body()
            self._copy(condition, own)

        self._launch(wp.capture_while, turn, own)

    def when(self, condition: wp.array, body: Callable[[], None]) -> None:
        self._launch(wp.capture_if, body, self._copy(condition))

    def _copy(self, condition: wp.array, own: wp.array | None = None) -> wp.array:
        # Each worker branches on a copy, since a quicker one may go on to change the original.
        if self._program.workers == 1:
            return condition
        if own is None:
            self._loops += 1
            own = self._program.cells[self._worker][self._loops - 1]
        with self.stage(self._stage or _STEERING):
            self._run(control.COPY, bundle(control.Copy, source=condition, target=own), 0, 1, 1)
        return own

    def _run(
        self,
        work: Pass,
        arguments: Any,
        first: int,
        last: int,
        elements: int,
        table: FixedTable | None = None,
    ) -> None:
        self._start(work, arguments, first, last, elements)
        size = table.size_of(first, last) if table else ()
        self.laps.append(Lap(self._stage or work.name.replace("_", " "), work.name, *size))
        self._end_lap()

    def _end_lap(self) -> None:
        if self._program.stopwatch and self._worker == 0:
            self._start(END_LAP, self._program.stopwatch.arguments, len(self.laps), 0, 1)

    def _start(self, work: Pass, arguments: Any, first: int, last: int, elements: int) -> None:
        program = self._program
        threads = min(elements, _MOST_GPU_THREADS) if is_gpu(program.torch_device) else 1
        team = bundle(
            Team,
            worker=self._worker,
            workers=program.workers,
            threads=threads,
            backwards=int(program.backwards),
            barrier=program.barrier,
            **system_calls(),
        )
        self._launch(work, threads, [team, first, last, arguments])


def gpu_launches(sizes: Sequence[int], colours: range) -> Iterator[tuple[int, int, int]]:
    """The first colour, the stop and the threads of each. Small colours in a row share one block."""
    for are_small, run in itertools.groupby(colours, lambda colour: sizes[colour] <= _GPU_BLOCK):
        if not are_small:
            yield from ((colour, colour + 1, sizes[colour]) for colour in run)
        elif filled := [colour for colour in run if sizes[colour]]:
            yield filled[0], filled[-1] + 1, _GPU_BLOCK


def _check_gpu(workers: int) -> None:
    if workers != 1:
        raise ValueError(f"A GPU is one worker, not {workers}.")
    if not wp.is_conditional_graph_supported():
        raise DgsimError(
            "Simulating on a GPU needs a driver for CUDA 12.4 or later; update it, or use the device 'cpu'."
        )


class Program:
    """`backwards` reverses each CPU worker's share of every pass: changed bits then betray a race."""

    @stage("set up")
    def __init__(
        self,
        script: Callable[[Recorder], None],
        device: torch.device,
        workers: int,
        *,
        backwards: bool = False,
    ) -> None:
        if device.type == "cuda":
            _check_gpu(workers)
        self.torch_device, self.workers, self.backwards = device, workers, backwards
        self.barrier = Buffer.zeros((2 * LINE + workers,), np.int32, device)
        self.device = self.barrier.array.device
        cells = Buffer.zeros((workers * _MOST_LOOPS * LINE,), np.int32, device).array
        self.cells = [
            [cells[k * LINE : k * LINE + 1] for k in range(worker * _MOST_LOOPS, (worker + 1) * _MOST_LOOPS)]
            for worker in range(workers)
        ]
        self.passes: list[Pass] = []
        self._arguments: list[Any] = []  # a graph does not keep its tensors alive
        self.stopwatch: Stopwatch | None = None
        rehearsal = Recorder(self, 0, self._rehearse)
        rehearsal.play(script)
        if current_profile():
            self.stopwatch = Stopwatch(rehearsal.laps, device)
            self.passes.append(END_LAP)
        load({work.kernel.module for work in self.passes}, self.device)
        finish_started()
        self._graphs = [self._record(script, worker) for worker in range(workers)]

    def _rehearse(self, work: Any, detail: Any, arguments: Any) -> None:
        """Find out which kernels to compile, since none can be while recording."""
        if isinstance(work, Pass):
            self.passes.append(work)
        else:
            detail()

    def _capture(self, work: Any, detail: Any, arguments: Any) -> None:
        if isinstance(work, Pass):
            self._arguments.append(arguments)
            wp.launch(work.kernel, detail, arguments, device=self.device, block_dim=_GPU_BLOCK)
        else:
            work(arguments, detail)

    def _record(self, script: Callable[[Recorder], None], worker: int) -> wp.Graph:
        token = recording.set(True)
        try:
            with (
                wp.ScopedDevice(self.device),
                wp.ScopedCapture(force_module_load=False) as capture,
                _RefuseTorch(),
            ):
                Recorder(self, worker, self._capture).play(script)
        finally:
            recording.reset(token)
        return capture.graph

    def run(self) -> None:
        profile = current_profile()
        with self.stopwatch.timing(profile) if self.stopwatch and profile else contextlib.nullcontext():
            self._replay()

    def _replay(self) -> None:
        if self.device.is_cuda:
            # On torch's stream, so that tensor operations before and after stay in order.
            wp.capture_launch(self._graphs[0], stream=wp.stream_from_torch(self.torch_device))
        else:
            self._run_threads()

    def _run_threads(self) -> None:
        # The caller is no worker: Ctrl-C would leave the others waiting for it, and workers change how
        # their thread rounds.
        done, failures = threading.Event(), []

        def follow(graph: wp.Graph) -> None:
            # A new thread often starts on its maker's core and stays for milliseconds. One that wakes from
            # a sleep is given an idle core, if there is one.
            time.sleep(_NAP)
            wp.capture_launch(graph)

        def lead() -> None:
            others = [threading.Thread(target=follow, args=(graph,)) for graph in self._graphs[1:]]
            try:
                for thread in others:
                    thread.start()
                wp.capture_launch(self._graphs[0])
                for thread in others:
                    thread.join()
            except Exception as failure:
                failures.append(failure)
            finally:
                done.set()

        leader = threading.Thread(target=lead)
        try:
            leader.start()
            done.wait()
        finally:
            if leader.ident is not None:
                done.wait()
        if failures:
            raise failures[0]
