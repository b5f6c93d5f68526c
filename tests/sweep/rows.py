"""The rows of the sweep. A plug is written with its node's type, and means a scene's first such node."""

import functools
from collections.abc import Callable

import attrs
import numpy as np

from dgsim import cmds
from dgsim.graph.schema import node_type

WIRED = "as the commands wire it"
# A step counts as a change only if it is both this share of the measure and this much in all.
LEAST_SHARE, LEAST_STEP = 0.1, 1e-4


@attrs.frozen
class From:
    """As a value, connects this plug. None leaves the input unconnected."""

    source: str | None


def in_scene(plug):
    kind, _, path = plug.partition(".")
    return f"{node_type(kind).default_name or kind}1.{path}"


def put(plug, value):
    """Sets a plug in place of whatever drives it. A dict gives stepped keys by their frames."""
    if value is WIRED:
        return
    plug = in_scene(plug)
    for source in cmds.listConnections(plug, destination=False, plugs=True) or ():
        cmds.disconnectAttr(source, plug)
    if isinstance(value, From):
        if value.source:
            cmds.connectAttr(value.source, plug)
    elif isinstance(value, dict):
        for frame, keyed in value.items():
            cmds.setKeyframe(plug, time=frame, value=keyed, outTangentType="step")
    else:
        cmds.setAttr(plug, *(value if isinstance(value, tuple) else [value]))


def put_all(kind, **values):
    for name, value in values.items():
        put(f"{kind}.{name}", value)


def given(scene, kind, **values):
    """The same scene, with these values on one of its nodes."""

    def build():
        scene()
        put_all(kind, **values)

    return build


@attrs.frozen(eq=False)
class Row:
    plug: str
    scene: Callable[[], object]

    @property
    def kind(self):
        return self.plug.partition(".")[0]

    @property
    def attribute(self):
        return node_type(self.kind).schema.by_name[self.plug.rpartition(".")[2].partition("[")[0]]

    def build(self):
        cmds.file(new=True, force=True)
        self.scene()


@attrs.frozen(eq=False)
class Sweep(Row):
    """From each value to the next, the measure moves the way of `sign`."""

    values: tuple
    measure: Callable[[], float]
    sign: int

    @functools.cached_property
    def results(self):
        found = []
        for value in self.values:
            self.build()
            put(self.plug, value)
            found.append(float(self.measure()))
        return np.array(found)

    def holds(self):
        results = self.results
        least = np.maximum(LEAST_SHARE * np.maximum(abs(results[:-1]), abs(results[1:])), LEAST_STEP)
        return len(results) > 1 and (self.sign * np.diff(results) > least).all()


@attrs.frozen(eq=False)
class Reading(Row):
    """At this frame, a figure of an output is what theory gives."""

    frame: float
    figure: Callable[[object], object]
    expected: object


def _sweep(sign, plug, values, scene, measure, **others):
    """`others` are set on the swept node."""
    return Sweep(plug, given(scene, plug.partition(".")[0], **others), tuple(values), measure, sign)


rises, falls = functools.partial(_sweep, 1), functools.partial(_sweep, -1)
OFF_ON = (False, True)


def vector_rises(plug, low, high, scene, measure):
    """Each child moves `measure(direction)` along its own axis, and the whole along the diagonal."""
    children = [
        rises(plug + name, (low, high), scene, measure(axis))
        for name, axis in zip("XYZ", np.eye(3), strict=True)
    ]
    return [*children, rises(plug, ((low,) * 3, (high,) * 3), scene, measure(np.ones(3)))]
