"""What the checks look at. Each part is worked out once, when a check first asks."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import attrs
import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.geometry.mesh import Mesh
from dgsim.graph import Graph, Node
from dgsim.nodes.nucleus import NCloth, Nucleus
from dgsim.nodes.nucleus.gathering import body_slots
from dgsim.nodes.nucleus.places import ACTIVE, Slot
from dgsim.nodes.particles import NParticle
from dgsim.scene.checks.cost import Trial, run_trial
from dgsim.scene.checks.findings import Finding


@attrs.frozen(eq=False)
class Body:
    """At its start, in the scene's units."""

    nucleus: Node
    slot: Slot
    node: Node
    mesh: Mesh
    thickness: float | np.ndarray  # with its map, if that can be read
    space_scale: float

    @property
    def is_cloth(self) -> bool:
        return isinstance(self.node, NCloth)

    @property
    def is_solved(self) -> bool:
        return self.slot.array == ACTIVE

    @property
    def extents(self) -> np.ndarray:
        return np.ptp(self.mesh.points.astype(np.float64), axis=0)

    def named(self, vertices: np.ndarray) -> dict[str, list[int]]:
        return {self.slot.object_name(self.nucleus): np.unique(vertices).tolist()}


class Survey:
    def __init__(self, graph: Graph, timed_frames: int) -> None:
        self.graph = graph
        self.findings: list[Finding] = []  # so far
        self.errors: list[tuple[Node, str]] = []  # met while reading or simulating, and on which node
        self.nuclei = [node for node in graph.nodes if isinstance(node, Nucleus)]
        self._timed_frames = timed_frames

    @cached_property
    def bodies(self) -> list[Body]:
        """Those that are switched on, and whose mesh can be read."""
        return [body for nucleus in self.nuclei for body in self._bodies_of(nucleus)]

    @cached_property
    def trials(self) -> list[Trial]:
        """Of each nucleus that is on and has something to solve."""
        nuclei = [nucleus for nucleus in self.nuclei if self._has_work(nucleus)]
        # With such a fault one frame may take minutes, and its time would say nothing of the mended scene.
        frames = 0 if any(finding.slows for finding in self.findings) else self._timed_frames
        trials = [run_trial(nucleus, frames) for nucleus in nuclei if nucleus["enable"].get()]
        self.errors += [(trial.nucleus, trial.error) for trial in trials if trial.error]
        return trials

    def _has_work(self, nucleus: Node) -> bool:
        has_body = any(body.nucleus is nucleus and body.is_solved for body in self.bodies)
        slots = (slot for slot in body_slots(nucleus).values() if slot.array == ACTIVE)
        sources = (nucleus[slot.array][slot.element].source for slot in slots)
        has_particles = any(source and isinstance(source.node, NParticle) for source in sources)
        return has_body or has_particles or bool(nucleus["pyro"].source)

    def _bodies_of(self, nucleus: Node) -> Iterator[Body]:
        for slot in body_slots(nucleus).values():
            source = nucleus[slot.array][slot.element].source
            assert source
            node, body = source.node, None
            if "startState" not in node or "inputMesh" not in node:
                continue
            try:
                start = node["startFrame"].get()
                mesh, scale = node["inputMesh"].get(start), nucleus["spaceScale"].get(start)
                if node["isDynamic"].get(start) and (len(mesh.topology.counts) or mesh.is_curves):
                    thickness = node["thickness"].get(start)
                    body = Body(nucleus, slot, node, mesh, thickness, scale)
                    body = attrs.evolve(
                        body, thickness=node["startState"].get().mapped("thickness", thickness)
                    )
            except DgsimError as error:
                self.errors.append((node, str(error)))
            if body:
                yield body
