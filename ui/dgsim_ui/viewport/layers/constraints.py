"""The links of constraints, seams and springs, paired as the solver pairs them."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait

import attrs
import numpy as np

from dgsim import DgsimError
from dgsim.base.content import content_key
from dgsim.geometry.mesh import Mesh
from dgsim.graph import Node
from dgsim.solver.tie_inputs import Anchor, Side, Tie
from dgsim_ui.viewport.drawn import Structure
from dgsim_ui.viewport.layers.meshes import LAST_SELECTED
from dgsim_ui.viewport.layers.ties import Staging, constraints_of
from dgsim_ui.viewport.marks import Dots, Lines, Mark, rgb
from dgsim_ui.viewport.picture import Layer, Picture

LINK = rgb("#3fe0e8")
_MOST_DRAWN = 20_000  # of one tie's links
_PATIENCE = 0.015  # s for which a picture waits for new links, before it is drawn without them
_pairer = ThreadPoolExecutor(1)  # it is given only immutable values, and never touches the graph


@attrs.frozen(eq=False)
class _Links:
    """Indices are into the first side's points followed by the second's."""

    point_counts: tuple[int, int]
    points: np.ndarray  # [k]
    corners: np.ndarray  # [k, 3]
    weights: np.ndarray  # [k, 3]


class Constraints(Layer):
    switch = "Constraints"

    def __init__(self) -> None:
        self._stagings: dict[Node, Staging] = {}
        self._revision: object = None
        # Pairing takes long, so links outlive the edits that do not change them.
        self._links: dict[bytes, Future[_Links]] = {}
        self._earlier_links: dict[bytes, Future[_Links]] = {}
        self._by_tie: dict[tuple[Node, str], Future[_Links]] = {}

    def marks(self, picture: Picture) -> Iterator[Mark]:
        graph = picture.session.graph
        if self._revision != (graph, graph.revision):
            self._revision, self._stagings, self._by_tie = (graph, graph.revision), {}, {}
            self._earlier_links, self._links = self._links or self._earlier_links, {}
        for nucleus in picture.nuclei:
            for node in constraints_of(nucleus):
                if _is_displayed(picture, node):
                    with contextlib.suppress(DgsimError):  # which the cloth shows
                        yield from self._marks_of(picture, nucleus, node)

    def _marks_of(self, picture: Picture, nucleus: Node, node: Node) -> Iterator[Mark]:
        if nucleus not in self._stagings:
            self._stagings[nucleus] = Staging(picture.session, nucleus)
        staging = self._stagings[nucleus]
        colour = LAST_SELECTED if picture.is_selected(node) else LINK
        for tie in staging.ties(node):
            first, second = (_points_now(picture, staging, side) for side in (tie.first, tie.second))
            if first is None or second is None:
                continue
            if (node, tie.key) not in self._by_tie:
                at_start = {each.key: each for each in staging.ties(node, staging.start_frame)}
                self._by_tie[node, tie.key] = self._links_of(staging, at_start.get(tie.key, tie))
            pairing = self._by_tie[node, tie.key]
            if not pairing.done():
                wait([pairing], None if picture.is_for_export else 0 if picture.is_unfinished else _PATIENCE)
            if not pairing.done():
                picture.is_unfinished = True
                continue
            links = pairing.result()
            if len(links.points) and links.point_counts == (len(first), len(second)):
                joined = np.concatenate([first, second])
                feet = np.einsum("kc,kcx->kx", links.weights, joined[links.corners])
                ends = np.stack([joined[links.points], feet], axis=1).reshape(-1, 3)
                yield Lines(ends, colour, opacity=0.7)
                yield Dots(ends, colour, size=np.interp(len(links.points), (20, 1000), (6, 3)))

    def _links_of(self, staging: Staging, tie: Tie) -> Future[_Links]:
        meshes = [staging.start_mesh(side) for side in (tie.first, tie.second)]
        sides = [(side.vertices, isinstance(side.body, Anchor)) for side in (tie.first, tie.second)]
        key = content_key(tie.pairing, tie.max_distance, tie.density, staging.space_scale, sides, meshes)
        found = (
            self._links.get(key)
            or self._earlier_links.get(key)
            or _pairer.submit(_paired, staging, tie, meshes)
        )
        self._links[key] = found
        return found


def _is_displayed(picture: Picture, node: Node) -> bool:
    switches = [
        (node, "displayConnections"),
        (node, "active"),
        *((it, "visibility") for it in node.lineage()),
    ]
    return all(picture.value(owner, name) for owner, name in switches if name in owner)


def _points_now(picture: Picture, staging: Staging, side: Side) -> np.ndarray | None:
    """None for a cloth that is hidden."""
    if isinstance(side.body, Anchor):
        return side.body.points / staging.space_scale
    body = staging.bodies[side.body]
    if body in picture.by_body:
        return picture.by_body[body].input_points
    mesh = None if staging.is_cloth(side) else picture.value(body, "inputMesh")
    return None if mesh is None else mesh.points


def _paired(staging: Staging, tie: Tie, meshes: list[Mesh]) -> _Links:
    from dgsim.solver.pairing import End, make_links  # slow to load

    counts = len(meshes[0].points), len(meshes[1].points)
    if tie.pairing == "carried":  # each vertex is drawn to the origin of the frame that carries it
        held = tie.first.vertices
        return _Links(counts, held, np.full((len(held), 3), counts[0]), np.full((len(held), 3), 1 / 3))
    ends = [
        End(
            mesh.points.astype(float) * staging.space_scale,
            Structure(mesh).triangles,
            side.vertices,
            staging.cloth_number(side),
        )
        for mesh, side in zip(meshes, (tie.first, tie.second), strict=True)
    ]
    links = make_links(tie, *ends)
    links = links[:: len(links) // _MOST_DRAWN + 1]
    shift = counts[0] * links["is_reversed"]
    return _Links(
        counts, links["point"] + shift, links["corners"] + (counts[0] - shift)[:, None], links["weights"]
    )
