"""Commands for smoke and fire."""

from __future__ import annotations

from typing import Any

from dgsim.base.errors import DgsimError
from dgsim.cmds.bodies import active_nucleus
from dgsim.cmds.current import scene
from dgsim.cmds.flags import attribute_flags, command, set_all
from dgsim.cmds.resolve import find_node
from dgsim.cmds.shapes import create_shape
from dgsim.geometry.volume import Volume
from dgsim.graph import Selected
from dgsim.nodes.pyro import PyroShape

_BOX = 2.0  # m
_SOURCE = 0.15  # of the box's shortest side


@command(n="name")
def pyro(name: str | None = None, **attributes: Any) -> str:
    """Give the active nucleus a box of smoke and fire, and return its shape, such as `pyroShape1`.

    `attributes` are set on the shape. The box stands on the origin, and is 2 m a side by default.
    """
    attributes = attribute_flags("pyro", attributes, PyroShape)
    nucleus = active_nucleus()
    if other := nucleus["pyro"].source:
        raise DgsimError(
            f"pyro: {nucleus} solves {other.node} already; edit that, or select another nucleus."
        )
    shape = create_shape("pyro", name or "pyro#")
    shape["size"] = (_BOX / nucleus["spaceScale"].get(),) * 3
    set_all(shape, attributes)
    assert shape.parent
    shape.parent["translateY"] = shape["sizeY"].get() / 2
    shape["outPyro"].connect(nucleus["pyro"])
    nucleus["outputVolume"].connect(shape["nextState"])
    scene().selection = [Selected(shape)]
    return str(shape)


@command(n="name")
def pyroSource(pyro: Any = None, name: str | None = None, **attributes: Any) -> str:
    """Add a source to a pyro, and return it. With no pyro, this takes the selected one, or else the last.

    It starts as a small ball near the floor of the box. `attributes`, such as translate, are set on it.
    """
    source = scene().create("pyroSource", name)
    attributes = attribute_flags("pyroSource", attributes, type(source))
    shape = find_pyro(pyro, "pyroSource")
    placement = shape["placement"].get()
    sides = abs(placement.diagonal()[:3]) * shape["size"].get()
    source["scale"] = (width := _SOURCE * sides.min(),) * 3
    source["translate"] = tuple(placement[3, :3] + (0, width - sides[1] / 2, 0))
    set_all(source, attributes)
    source["outSource"].connect(shape["sources"].next_element())
    scene().selection = [Selected(source)]
    return str(source)


@command(edits=False)
def volume(pyro: Any = None) -> Volume:
    """A pyro's fields at the current time. `volume().dense("density")` is an array by x, y and z."""
    shape = find_pyro(pyro, "volume")
    found: Volume | None = shape["outputVolume"].get()
    if found is None:
        raise DgsimError(f"volume: {shape} is not simulated; turn on its enable and that of its nucleus.")
    return found


def find_pyro(given: Any, command_name: str) -> PyroShape:
    graph = scene()
    named = (
        [find_node(given)] if given is not None else [*graph.nodes, *(own.node for own in graph.selection)]
    )
    found = [own for node in named for own in (node, *node.children) if isinstance(own, PyroShape)]
    if not found:
        fault = "there is no pyro" if given is None else f"{named[0]} is no pyro"
        raise DgsimError(f"{command_name}: {fault}; make one with the pyro command.")
    return found[-1]
