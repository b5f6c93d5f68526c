"""The command that makes strands."""

from __future__ import annotations

from typing import Any

from dgsim.cmds.bodies import UNTANGLING, Recipe, make_bodies
from dgsim.cmds.cloth_constraints import make_attach, target_surface
from dgsim.cmds.components import is_component
from dgsim.cmds.flags import command
from dgsim.cmds.presets import applyPreset
from dgsim.cmds.resolve import find_geometry, find_nodes, flattened
from dgsim.geometry.widths import widths_of
from dgsim.graph import Float, Node, Plug

_STRANDS = Recipe("nStrands", UNTANGLING, lengths={}, output_name="outputCurves#", takes_curves=True)
_STIFFNESSES = ("stretchStiffness", "bendingStiffness", "twistStiffness")


@command(n="name", p="preset")
def nStrands(curves: Any = None, preset: Any = None, name: str | None = None, attachTo: Any = None) -> Any:
    """Make curves strands on the active nucleus, and return the body's shape, such as `nStrandsShape1`.

    `preset` is Hair, whose roots are pinned, or Rope (the default), Cable or String, which start free.
    Curves that have widths keep them. `attachTo` is a mesh, such as a scalp, that the roots are fixed to.
    With no curves, this acts on the selection. Several objects give a list.
    """
    made = make_bodies(_STRANDS, curves, name)
    for body in find_nodes([made]):
        applyPreset(body, "Rope" if preset is None else preset)
        _keep_widths(body)
        if attachTo is not None:
            _attach(body, attachTo)
    return made


def _attach(body: Node, target: Any) -> None:
    """Only an attach node can keep to a part of a mesh."""
    if any(map(is_component, named := flattened([target]))) or len(named) != 1:
        make_attach(f"{find_geometry(body).transform}.group[roots]", target, None, {})
    else:
        target_surface(find_geometry(named[0]), body).connect(body["attachTo"])


def _keep_widths(body: Node) -> None:
    """Stiffness goes with the cross-section, as mass does, so that the strands still move as their preset."""
    widths = widths_of(body["inputMesh"].get(body["startFrame"].get()).topology)
    if widths is None or not widths.max() > 0:
        return
    radius = float(widths.max()) / 2
    for stiffness in _STIFFNESSES:
        _set_within_limits(body[stiffness], body[stiffness].get() * (radius / body["radius"].get()) ** 2)
    _set_within_limits(body["radius"], radius)


def _set_within_limits(plug: Plug, value: float) -> None:
    assert isinstance(plug.attribute, Float)
    plug.set(plug.attribute.clamped(value))
