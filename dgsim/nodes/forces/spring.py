"""Springs between pairs of a cloth's vertices."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from dgsim.base.content import frozen_array
from dgsim.base.errors import DgsimError
from dgsim.geometry.mesh import Mesh
from dgsim.graph import Float, IntArray, Node
from dgsim.nodes.constraints.sides import coinciding
from dgsim.nodes.forces.base import OUT_FORCE, Force
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, sent_to
from dgsim.nodes.nucleus.forces import ForceDescription
from dgsim.solver.tie_inputs import Side, Tie, Ties, Unwelded

STIFFNESS_PER_STIFF = 100.0  # N/m
DAMPING_PER_DAMP = 1000.0  # N s/m


def checked_pairs(vertices: np.ndarray | None, place: object) -> np.ndarray:
    """[k, 2]"""
    if vertices is None or len(vertices) % 2:
        got = "no vertices" if vertices is None else f"an odd number of vertices, {len(vertices)}"
        raise DgsimError(
            f"{place} has {got}; give two of one cloth for each spring, or join two cloths with a stitch "
            f"constraint."
        )
    pairs = vertices.reshape(-1, 2)
    if len(same := pairs[pairs[:, 0] == pairs[:, 1], 0]):
        raise DgsimError(f"{place} joins the vertex {same[0]} to itself; give two different ones.")
    return pairs


class Spring(Force, type_name="sySpring"):
    """Joins pairs of vertices. Each pulls with 100 stiff (l - rest) + 1000 damp dl/dt, in N, m and s."""

    joins_vertices = True

    vertices = IntArray(
        "vts",
        array=True,
        section="Force",
        doc="The two ends of each spring in turn, for the body at the same index of outForce.",
    )

    _spring = sent_to(OUT_FORCE, "Spring", min=0, max=1e9)
    length = Float(
        "len",
        1,
        soft_max=2,
        doc="With one spring, its length at rest in scene units. With several, a factor on the length that "
        "each has at the start. Ends that begin apart close no further than the cloth's thickness.",
        **_spring,
    )
    stiff = Float("stf", 10, soft_max=100, doc="Each spring's stiffness, in steps of 100 N/m.", **_spring)
    damp = Float(
        "dmp", 0.0001, soft_max=0.01, doc="Each spring's damping, in steps of 1000 N s/m.", **_spring
    )

    def aim(self, element: int, cloth: Node, mesh: Mesh, vertices: np.ndarray | None, **flags: Any) -> None:
        """Add springs. As the second comes, an unconnected `length` turns into the factor that it means."""
        pairs = checked_pairs(vertices if vertices is not None and len(vertices) else None, self)
        known, length = self["vertices"].get(), self["length"]
        count = sum(map(len, known.values())) // 2
        if not length.source and count + len(pairs) == 1:
            length.set(_distance(mesh, pairs[0]))
        elif not length.source and count == 1:
            first = _distance(mesh, known[element]) if len(known.get(element, ())) == 2 else 0
            length.set(length.get() / first if first else 1)
        self["vertices"][element] = np.append(known.get(element, ()), pairs)

    @classmethod
    def effects(cls, force: ForceDescription, body: BodyDescription, setting: Setting) -> Iterator[object]:
        return iter(())

    @classmethod
    def standing_effects(
        cls, force: ForceDescription, body: BodyDescription, setting: Setting
    ) -> Iterator[object]:
        """An inactive spring is there with no strength, so that its length is still measured at the start."""
        if force.vertices is None or not len(force.vertices):
            return
        values, pairs = force.values, checked_pairs(force.vertices, f"{force.node}.vertices[{force.element}]")
        first, second = (frozen_array(ends, np.int32) for ends in pairs.T)
        is_single = sum(map(len, values["vertices"].values())) == 2
        tie = Tie(
            name=str(force.node),
            key=force.key,
            first=Side(vertices=first, strength=float(values["active"])),
            second=Side(vertices=second),
            pairing="listed",
            length=values["length"] * setting.space_scale if is_single else None,
            length_scale=1.0 if is_single else values["length"],
            stiffness=STIFFNESS_PER_STIFF * values["stiff"],
            damping=DAMPING_PER_DAMP * values["damp"],
            is_seam=values["active"],
        )
        yield Ties((tie,))
        if len(apart := coinciding(setting.start.mesh, first, second)):
            yield Unwelded(apart)


def _distance(mesh: Mesh, pair: np.ndarray) -> float:
    return float(np.linalg.norm(np.subtract(*mesh.points[pair], dtype=np.float64)))
