"""Reading plugs for display, which never waits for a simulation."""

from __future__ import annotations

import math
from typing import Any

import attrs

from dgsim import DgsimError
from dgsim.graph import Graph, Plug
from dgsim.nodes.nucleus.node import Nucleus
from dgsim.nodes.nucleus.preview import Preview
from dgsim.nodes.nucleus.simulation import steps_between
from dgsim.nodes.nucleus.waiting import Pending, without_waiting


@attrs.frozen
class Reading:
    """A plug's value, or why there is none."""

    value: Any = None
    error: str = ""
    is_pending: bool = False  # it needs a frame that has not been simulated yet
    frame: float | None = None  # the one that the value belongs to, if that is not the one asked for
    is_preview: bool = False  # it comes of an edit during play, and differs from what an export will give

    @property
    def has_value(self) -> bool:
        return not (self.error or self.is_pending)


def nuclei(graph: Graph) -> list[Nucleus]:
    return [node for node in graph.nodes if isinstance(node, Nucleus)]


def step_at(nucleus: Nucleus, time: float | None = None) -> int:
    """The whole frames since its start, rounded up."""
    return math.ceil(steps_between(nucleus["startFrame"].get(time), nucleus["currentTime"].get(time)))


class Reader:
    def __init__(self) -> None:
        self.is_simulating = True
        self.previews: dict[Nucleus, Preview] = {}
        self.awaited: set[Plug] = set()  # on show, and pending for a frame other than the present

    def read(self, plug: Plug, time: float | None) -> Reading:
        try:
            with without_waiting(starts_work=False):
                return Reading(plug.get(time))
        except Pending:
            return Reading(is_pending=True)
        except DgsimError as error:
            return Reading(error=str(error))

    def read_nearest(self, plug: Plug) -> Reading:
        """Each nucleus that is behind has a stand-in for its outputs, in a scratch context."""
        graph, reading, stood_in = plug.node.graph, Reading(), set[object]()
        given: dict[Plug, Any] = {}
        if not self.is_simulating:
            given = {
                output: None for own in nuclei(graph) for output in (*_outputs(own), own["outputVolume"])
            }
        while True:
            try:
                with without_waiting(starts_work=False):
                    value = graph.at(graph.time, given).value(plug.single) if given else plug.get()
                return attrs.evolve(reading, value=value)
            except Pending as pending:
                if pending.nucleus in stood_in:
                    self.awaited.add(plug)
                    return Reading(is_pending=True)
                assert isinstance(pending.nucleus, Nucleus)
                stood_in.add(pending.nucleus)
                try:
                    reading = self._stand_in(pending.nucleus, given, plug.attribute.name == "outputVolume")
                except DgsimError as error:
                    return Reading(error=str(error))
            except DgsimError as error:
                return Reading(error=str(error))

    def _stand_in(self, nucleus: Nucleus, given: dict[Plug, Any], with_volume: bool) -> Reading:
        step, simulation = step_at(nucleus), nucleus.simulation
        if (preview := self.previews.get(nucleus)) and (state := preview.states.get(step)):
            reached, reading = step, Reading(is_preview=True)
        else:
            reached, state = simulation.timeline.latest(step)
            reading = Reading(
                frame=None if reached == step else nucleus["startFrame"].get() + max(reached, 0)
            )
        if with_volume:
            given[nucleus["outputVolume"]] = simulation.volume_of(state, max(reached, 0))
        meshes = simulation.meshes_of(state)
        given.update({output: meshes.get(output.index or 0) for output in _outputs(nucleus)})
        return reading


def _outputs(nucleus: Nucleus) -> list[Plug]:
    return [nucleus["outputObjects"][index] for index in nucleus["inputActive"].indices]
