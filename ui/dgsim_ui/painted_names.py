"""Looking up vertex groups, point attributes and colour sets, without waiting for a simulation."""

from __future__ import annotations

from collections.abc import Iterable

from dgsim.geometry.painted import Painted
from dgsim.graph import Plug
from dgsim.nodes.maps.painted_name import MeshReader, mesh_inputs, names_on, why_missing
from dgsim_ui.session import Session


def shared_names(session: Session, inputs: Iterable[Plug], what: Painted) -> list[str]:
    found = [names for plug in inputs if (names := names_on(plug, what, _reader(session))) is not None]
    return sorted(set.intersection(*found)) if found else []


def lack_of(session: Session, plug: Plug, inputs: Iterable[Plug] | None = None) -> str:
    """`inputs` narrows the meshes that are asked."""
    return why_missing(plug, session.read(plug).value, inputs or mesh_inputs(plug), _reader(session))


def _reader(session: Session) -> MeshReader:
    return lambda plug: session.read_nearest(plug).value
