"""Moving a scene's simulations towards a frame, a little at each call, while a worker does the steps."""

from __future__ import annotations

import functools

from dgsim import DgsimError
from dgsim.graph import Graph
from dgsim.nodes.nucleus.node import Nucleus
from dgsim.nodes.nucleus.preview import Preview
from dgsim.nodes.nucleus.waiting import Pending, without_waiting
from dgsim.solver.cast_state import CastState
from dgsim.solver.remote.worker import Worker
from dgsim_ui.reading import Reader, nuclei, step_at

_PROBE = "substepsTaken"  # an output that needs the frame, and costs nothing more


@functools.cache
def shared_worker() -> Worker:
    """Its process takes seconds to start, so it outlives a window."""
    return Worker()


class Driver:
    """Each method raises `Pending` until it has got there."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._played: dict[Nucleus, tuple[int, CastState]] = {}  # the step and state last shown in play

    def reach(self, graph: Graph, frame: float) -> None:
        """The true states."""
        with without_waiting(starts_work=True):
            for nucleus in nuclei(graph):
                nucleus[_PROBE].get(frame)

    def reach_shown(self, graph: Graph) -> None:
        """All that the present frame shows. A preview stands until it is ended."""
        with without_waiting(starts_work=True):
            for nucleus in nuclei(graph):
                if not self._preview_of(nucleus):
                    nucleus[_PROBE].get()
            for plug in list(self._reader.awaited):
                if plug.node.exists:
                    plug.get()
                self._reader.awaited.discard(plug)

    def play_to(self, graph: Graph, frame: float) -> None:
        """The frame after the present. Where an edit has outdated what is on show, that carries on."""
        for nucleus in nuclei(graph):
            with without_waiting(starts_work=True):
                if preview := self._preview_of(nucleus):
                    self._advance(nucleus, preview, step_at(nucleus, frame))
                elif not nucleus.simulation.has(step_at(nucleus, frame)):
                    nucleus[_PROBE].get(frame)

    def check_kept(self, graph: Graph) -> None:
        """Drop the later frames that an edit has changed, so that they are not shown as kept."""
        with without_waiting(starts_work=False):
            for nucleus in nuclei(graph):
                timeline, sampler = nucleus.simulation.timeline, nucleus.simulation.sampler
                if sampler and (steps := timeline.kept.steps):
                    timeline.check(sampler, steps[-1])

    def note_played(self, graph: Graph) -> None:
        self._played = {}
        for nucleus in nuclei(graph):
            reached, state = nucleus.simulation.timeline.latest(step := step_at(nucleus))
            if state and 0 < reached == step:
                self._played[nucleus] = step, state

    def forget_played(self) -> None:
        self._played = {}

    def end_previews(self) -> None:
        self._played = {}
        self._reader.previews.clear()

    def _preview_of(self, nucleus: Nucleus) -> Preview | None:
        previews = self._reader.previews
        if nucleus not in previews and (
            nucleus not in self._played or nucleus.simulation.has(self._played[nucleus][0])
        ):
            return None
        try:
            with without_waiting(starts_work=False):
                nucleus[_PROBE].get()
        except Pending as pending:
            if pending.is_checking:
                raise
            step = step_at(nucleus)
            if nucleus not in previews and self._played[nucleus][0] == step:
                previews[nucleus] = Preview(nucleus, *self._played[nucleus])
            if nucleus in previews and step in previews[nucleus].states:
                return previews[nucleus]
        previews.pop(nucleus, None)
        return None

    def _advance(self, nucleus: Nucleus, preview: Preview, step: int) -> None:
        assert nucleus.simulation.sampler
        try:
            while preview.step < step:
                preview.advance(nucleus.simulation.sampler)
        except Pending:
            raise
        except DgsimError:
            # Some edits cannot be made to a cloth in motion. The true run will show whether they are sound.
            self.end_previews()
            raise Pending(nucleus, is_checking=True) from None
